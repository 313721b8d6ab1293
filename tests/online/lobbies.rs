//! Waiting for an opponent, in a room or in the quick match queue, while things go wrong.

use std::{thread::sleep, time::Duration};

use crate::{
    common::{Home, Process, in_own_network},
    peers::{join, spectate, wait_for_frames},
};

fn queue(home: &Home, relay: &str, flags: &str) -> Process {
    let words = format!("duel --quick --relay {relay} --headless --bot classic {flags}");
    let player = home.start(&words);
    player.wait_for_line("Waiting in quick match");
    player
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_player_who_is_paired_with_a_frozen_one_goes_on_to_play_the_next() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let frozen = queue(&home, &url, "--name X");
        frozen.wait_for_line("you included: 1");
        frozen.signal("STOP");
        let a = queue(&home, &url, "--name A");
        a.wait_for_line("Reached a relay");
        // Long enough to be paired.
        sleep(Duration::from_secs(1));
        drop(frozen);

        let b = queue(&home, &url, "--name B");
        let line = a.wait_for_line("The match begins");
        assert_eq!(b.wait_for_line("The match begins"), line);
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_strangers_seed_and_rounds_never_reach_a_quick_match() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let stranger = queue(&home, &url, "--name X --seed 5 --first-to 99");
        stranger.wait_for_line("--seed is not used");
        stranger.wait_for_line("you included: 1");
        let a = queue(&home, &url, "--name A --seed 5");
        a.wait_for_line("you included: 2");

        let _b = queue(&home, &url, "--name B");
        let line = a.wait_for_line("The match begins");
        assert!(
            line.contains("first to 2,") && line.contains("drawn by both"),
            "{line}"
        );
        assert!(!line.contains('X'), "{line}");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_lobby_notices_a_frozen_relay_and_outlives_its_restart() {
    in_own_network(|| {
        let home = Home::new();
        let (relay, url) = home.relay();
        let a = join(&home, &url, "a", "--wait 200 --first-to 7");
        a.wait_for_line("Nobody else is in this room");
        relay.signal("STOP");
        a.wait_for_line("The relay has stopped answering");

        drop(relay);
        let _relay = home.start(&format!(
            "relay --listen {}",
            url.trim_start_matches("ws://")
        ));
        a.wait_for_line("The relay is back");
        let b = join(&home, &url, "b", "");
        assert!(b.wait_for_line("The match begins").contains("first to 7"));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn the_reports_name_the_route_that_was_asked_for() {
    in_own_network(|| {
        for route in ["relay", "direct"] {
            let home = Home::new();
            let (_relay, url) = home.relay();
            let a = join(&home, &url, "a", &format!("--bot classic --via {route}"));
            home.write("settings.toml", format!("online.via = '{route}'"));
            let b = home.start(&format!(
                "duel myroom --relay {url} --headless --bot classic"
            ));
            wait_for_frames(&home, "a.twr", 60);
            b.signal("INT");
            assert_eq!(a.end().succeeded().json()["net"]["route"], route);
            b.end()
                .says(0, &format!("route {route}"))
                .says(0, "You lose");
        }
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_spectator_does_not_blame_the_connection_when_both_players_quit() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        // With this lag, each quits before it hears that the other has.
        let players = ["a", "b"].map(|name| join(&home, &url, name, "--bot classic --lag 400"));
        let spectator = spectate(&home, &url, "s.twr");
        wait_for_frames(&home, "s.twr", 60);
        for player in &players {
            player.signal("INT");
        }
        spectator
            .end()
            .says(1, "the players both quit")
            .never_says("connection was lost");
    });
}

#[test]
fn an_empty_name_and_an_impossible_route_are_refused() {
    let home = Home::new();
    home.run("duel x --headless --relay 127.0.0.1:9 --name=")
        .says(2, "a name cannot be empty");
    home.run("duel x --headless --relay 127.0.0.1:9 --via tunnel")
        .says(2, "direct");
    home.run("spectate x --headless --relay nostr+ws://127.0.0.1:9 --via relay")
        .says(2, "Twinwell relay");
}
