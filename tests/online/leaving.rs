//! Peers who quit, freeze or are killed during a match.

use serde_json::Value;

use crate::{
    common::{Home, in_own_network},
    peers::{ENDLESS, duel, spectate, wait_for_frames},
};

const NO_WINNER: &str = "interrupted with no winner";

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_peer_leaves_an_unfinished_replay_and_the_other_no_winner() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let [a, b] = duel(&home, &url, ["--bot classic --wait 5"; 2]);
        wait_for_frames(&home, "b.twr", 400);
        drop(b);

        let survivor = a.end().says(1, NO_WINNER).json();
        let killed = home.run("info b.twr --json").json();
        assert_eq!(survivor["winner"], Value::Null);
        assert_eq!(killed["ended"], "unfinished");
        let lost_frames = survivor["frames"].as_i64().unwrap() - killed["frames"].as_i64().unwrap();
        assert!(lost_frames < 180, "{lost_frames}");

        home.run("verify a.twr").succeeded();
        home.run("verify b.twr").says(1, "unfinished");
        home.run("verify b.twr --allow-unfinished").succeeded();
        // The two are equally long if the kill came just after a write.
        let relation = home.run("diff a.twr b.twr --json").json();
        let are_equally_long = relation["message"].to_string().contains("frames agree");
        assert!(
            relation["result"] == "prefix" || are_equally_long,
            "{relation}"
        );
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_spectator_leaves_at_the_first_signal_and_saves_a_replay_with_an_ending() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let [a, b] = duel(&home, &url, ENDLESS);
        for signal in ["INT", "TERM"] {
            let file = format!("{signal}.twr");
            let spectator = spectate(&home, &url, &file);
            wait_for_frames(&home, &file, 120);
            spectator.signal(signal);

            let report = spectator.end().says(1, "stopped watching").json();
            assert_eq!(report["ended"], "interrupted");
            assert_eq!(home.run(&format!("info {file} --json")).json(), report);
            home.run(&format!("verify {file}")).succeeded();
        }

        // The match went on without them.
        a.signal("INT");
        assert_eq!(b.end().succeeded().json()["ended"], "forfeit");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_match_resumes_after_a_cut_but_not_when_a_player_quits_during_one() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let [a, b] = duel(&home, &url, ENDLESS);
        wait_for_frames(&home, "a.twr", 60);
        a.signal("STOP");
        b.wait_for_line("The link is cut");
        a.signal("CONT");
        b.wait_for_line("The match resumes");

        drop([a, b]);
        let home = Home::new();
        let (_relay, url) = home.relay();
        let [a, b] = duel(&home, &url, ENDLESS);
        wait_for_frames(&home, "a.twr", 60);
        b.signal("STOP");
        a.wait_for_line("The link is cut");
        a.signal("INT");
        let report = a.end().says(1, NO_WINNER).never_says("resumes").json();
        assert_eq!(report["ended"], "interrupted");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn when_both_players_quit_both_fail() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        // With this lag, each quits before it hears that the other has.
        let players = duel(&home, &url, ["--bot classic --lag 400"; 2]);
        wait_for_frames(&home, "a.twr", 60);
        for player in &players {
            player.signal("INT");
        }
        for player in players {
            let report = player.end().says(1, NO_WINNER).never_says("resumes").json();
            assert_eq!(report["ended"], "interrupted");
        }
    });
}
