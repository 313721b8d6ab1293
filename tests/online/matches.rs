//! Matches that are played to a result.

use std::{path::Path, thread::sleep, time::Duration};

use twinwell_play::Replay;

use crate::{
    common::{Home, TWINWELL, in_own_network},
    peers::{ENDLESS, duel, spectate, wait_for_frames},
};

const BAD_NETWORK: &str = "--lag 75 --jitter 15 --loss 5";

/// Plays seed 5 over a bad network, checks both peers, and returns the first one's garbage holes.
fn play_lagging_match() -> Vec<u8> {
    let home = Home::new();
    let (relay, url) = home.relay();
    let creator = format!("{BAD_NETWORK} --pps 8 --seed 5 --first-to 1");
    let guest = format!("{BAD_NETWORK} --pps 3");
    let peers = duel(&home, &url, [&creator, &guest]);
    // A match that goes directly no longer needs the relay. On a busy machine it may begin through it.
    for peer in &peers {
        peer.wait_for_line("The match goes directly");
    }
    drop(relay);

    let [a, b] = peers.map(|peer| peer.end().says(0, "chosen by the room's creator").json());
    assert_eq!(home.read("a.twr"), home.read("b.twr"));
    home.run("verify a.twr b.twr --rollback").succeeded();
    assert_eq!(a["seed"], 5);
    assert_eq!(a["ended"], "knockout");
    assert_eq!(a["checksum"], b["checksum"]);
    assert!(a["players"].to_string().contains("GGGG"), "no garbage: {a}");
    for (seat, net) in [&a["net"], &b["net"]].into_iter().enumerate() {
        assert_eq!(net["seat"], seat);
        assert!(net["rollbacks"].as_u64() > Some(20), "{net}");
        assert!(net["ping_ms"].as_u64() > Some(120), "{net}");
        assert_eq!(net["own_well_rewrites"], 0);
        assert_eq!(net["desyncs"], 0);
    }

    let replay = Replay::open(home.path("a.twr")).unwrap();
    let holes = (0..replay.frames()).map(|frame| replay.input(0, frame).hole());
    holes.filter(|&hole| hole != 0).collect()
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn two_lagging_peers_write_identical_replays_and_one_seed_gives_other_holes_next_time() {
    in_own_network(|| {
        let first = play_lagging_match();
        let second = play_lagging_match();
        let shared = first.len().min(second.len());
        assert_ne!(first[..shared], second[..shared]);
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn skewed_clocks_and_a_late_start_end_level_and_quitting_forfeits() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let usual = "--lag 75 --bot classic --pps 5";
        let [a, b] = duel(&home, &url, [&format!("{usual} --clock-skew 1"), usual]);
        b.signal("STOP");
        sleep(Duration::from_millis(600));
        b.signal("CONT");
        wait_for_frames(&home, "a.twr", 1800);
        b.signal("INT");

        let [a, b] = [a, b].map(|peer| peer.end().succeeded().json());
        assert_eq!(a["winner"], 0);
        assert_eq!(b["ended"], "forfeit");
        assert_eq!(home.read("a.twr"), home.read("b.twr"));
        let fast = a["net"]["mean_rollback"].as_f64().unwrap();
        let slow = b["net"]["mean_rollback"].as_f64().unwrap();
        assert!((fast - slow).abs() <= 1.0, "{fast} {slow}");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn eight_spectators_get_the_players_replay_though_one_is_killed_and_a_third_player_is_refused() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let files: Vec<_> = (0..8).map(|index| format!("s{index}.twr")).collect();

        // One comes before the match, and the others in the middle of it.
        let mut spectators = vec![spectate(&home, &url, &files[0])];
        let [a, b] = duel(&home, &url, ENDLESS);
        wait_for_frames(&home, "a.twr", 300);
        for file in &files[1..] {
            spectators.push(spectate(&home, &url, file));
        }
        for file in &files {
            wait_for_frames(&home, file, 300);
        }

        drop(spectators.pop());
        home.run(&format!("duel MYROOM --relay {url} --headless"))
            .says(1, "the room is full");
        let frames_so_far = Replay::open(home.path("a.twr")).unwrap().frames();
        wait_for_frames(&home, "a.twr", frames_so_far + 300);

        a.signal("INT");
        for peer in [a, b].into_iter().chain(spectators) {
            assert_eq!(peer.end().succeeded().json()["winner"], 1);
        }
        for file in &files[..7] {
            assert_eq!(home.read(file), home.read("a.twr"));
        }
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn three_processes_of_the_example_game_save_the_same_replay() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let scramble = Path::new(TWINWELL).with_file_name("scramble");
        let start = |words: &str| home.spawn(&mut home.command(&scramble, words));

        let peers = [0, 1, 2].map(|seat| start(&format!("online {url} rink {seat}.twr")));
        for peer in peers {
            peer.end().succeeded();
        }
        assert_eq!(home.read("0.twr"), home.read("1.twr"));
        assert_eq!(home.read("0.twr"), home.read("2.twr"));
        start("verify 0.twr --rollback").end().says(0, "400 frames");
        start("diff 0.twr 2.twr").end().says(0, "identical");
        home.run("info 0.twr").says(2, "another game, \"scramble\"");
    });
}
