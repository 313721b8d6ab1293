//! Players who are killed, and run the same command again.

use crate::{
    common::{Home, Process, in_own_network, nostr::NostrRelay},
    peers::{ENDLESS, duel, wait_for_frames, wait_until_in_room},
};

/// So that a loaded machine has time to start the game again.
const PATIENT: &str = "--headless --json --bot classic --wait 200";

/// `survivor` saves `a.twr`, and the player whom `words` starts `b.twr`.
fn rejoin_and_finish(home: &Home, survivor: Process, words: &str) {
    let back = home.start(words);
    let line = back.wait_for_line("You have your seat back");
    let frame: u32 = line.rsplit(' ').next().unwrap().parse().unwrap();
    survivor.wait_for_line("play goes on in");
    wait_for_frames(home, "b.twr", frame + 120);

    survivor.signal("INT");
    let winner = back.end().says(0, "The match resumes").json();
    assert_eq!(winner["winner"], winner["net"]["seat"]);
    assert_eq!(survivor.end().succeeded().json()["ended"], "forfeit");
    assert_eq!(home.read("a.twr"), home.read("b.twr"));
    home.run("verify b.twr").succeeded();
    assert!(home.list("tickets").is_empty());
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_player_rejoins_by_the_same_command_and_a_stranger_cannot() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let flags = ENDLESS.map(|flags| format!("{flags} --wait 200"));
        let [a, b] = duel(&home, &url, [&flags[0], &flags[1]]);
        wait_for_frames(&home, "b.twr", 300);
        drop(b);

        let words = format!("duel My-Room --relay {url} {PATIENT} --out b.twr");
        Home::new()
            .run(&format!("{words} --name b"))
            .says(1, "the room is full");
        home.run(&format!("{words} --name c"))
            .says(1, "the room is full");
        a.wait_for_line("more seconds for b");
        rejoin_and_finish(&home, a, &format!("{words} --name b"));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_host_comes_back_with_its_relay_and_its_random_code() {
    in_own_network(|| {
        let home = Home::new();
        let words = format!("host --listen 0.0.0.0:0 {PATIENT} --out b.twr");
        let host = home.start(&words);
        let typed = host.wait_for_line("twinwell duel");
        wait_until_in_room(&host);
        let invitation = typed.trim_start_matches("twinwell");
        let friend = home.start(&format!("{invitation} {PATIENT} --out a.twr"));
        wait_for_frames(&home, "b.twr", 300);
        drop(host);
        rejoin_and_finish(&home, friend, &words);
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_player_rejoins_a_quick_match_that_the_relay_carries() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let words = |file| format!("duel --quick --relay {url} --via relay {PATIENT} --out {file}");
        let [a, b] = ["a.twr", "b.twr"].map(|file| home.start(&words(file)));
        wait_for_frames(&home, "b.twr", 300);
        drop(b);
        rejoin_and_finish(&home, a, &words("b.twr"));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_player_rejoins_through_nostr() {
    in_own_network(|| {
        let home = Home::new();
        let relay = NostrRelay::start();
        let words = |file| {
            format!(
                "duel lunch --relay {} {PATIENT} --out {file}",
                relay.address
            )
        };
        let [a, b] = ["a.twr", "b.twr"].map(|file| home.start(&words(file)));
        wait_for_frames(&home, "b.twr", 300);
        drop(b);
        rejoin_and_finish(&home, a, &words("b.twr"));
    });
}
