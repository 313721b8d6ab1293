//! Real processes that meet through a real Nostr relay, each test in a network namespace of its own.

mod common;

use std::{net::TcpListener, time::Duration};

use common::{
    Home, in_own_network,
    nostr::{DEAD_NOSTR_RELAY, NostrRelay, SlowOffers, StrfryDates},
    wait_for,
};
use nostr_relay_builder::prelude::{JsonUtil, RelayBuilderNip42};
use twinwell_play::Replay;

#[test]
#[ignore = "needs Linux network namespaces"]
fn two_players_and_two_spectators_meet_with_one_of_two_relays_dead() {
    in_own_network(|| {
        let home = Home::new();
        let relay = NostrRelay::start();
        let relays = format!("--relay {DEAD_NOSTR_RELAY} --relay {}", relay.address);
        home.write(
            "settings.toml",
            format!("[online]\nrelays = [{:?}]", relay.address),
        );
        let start = |name: &str, words: &str| {
            home.start(&format!("{words} --headless --json --out {name}.twr"))
        };
        let a = start(
            "a",
            &format!("duel Secret-Lunch {relays} --bot classic --seed 5"),
        );
        wait_for("the first hello", || relay.events().pop());
        let early = start("early", &format!("spectate secretlunch {relays}"));
        let b = start(
            "b",
            &format!("duel SECRETLUNCH {relays} --bot classic --seed 6"),
        );
        b.wait_for_line("The match begins");
        let late = start("late", "spectate secretlunch");
        for file in ["early.twr", "late.twr"] {
            wait_for(file, || {
                let replay = Replay::open(home.path(file)).ok();
                replay.filter(|replay| replay.frames() >= 300)
            });
        }
        home.run("duel secretlunch --headless")
            .says(1, "the room is full");

        for event in relay.events() {
            let json = event.as_json();
            assert!(event.kind.is_ephemeral(), "{json}");
            assert!(
                !json.contains("secretlunch") && !json.contains("10.77."),
                "{json}"
            );
        }
        // The match no longer needs it.
        drop(relay);
        a.signal("INT");
        for result in [a, b, early, late].map(|peer| peer.end().succeeded().json()) {
            assert_eq!(result["seed"], 5);
            assert_eq!(result["winner"], 1);
        }
        for file in ["b.twr", "early.twr", "late.twr"] {
            assert_eq!(home.read(file), home.read("a.twr"), "{file}");
        }
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn players_meet_through_a_relay_that_wants_work_and_has_another_time() {
    in_own_network(|| {
        let home = Home::new();
        let relay =
            NostrRelay::with(|relay| relay.min_pow(8).write_policy(StrfryDates::ahead_by(600)));
        let words = format!("duel lunch --relay {} --headless", relay.address);
        // A server that only a browser can use must not get in the way.
        let a = home.start(&format!("{words} --ice turns:ann:pw@10.77.0.1 --out a.twr"));
        let b = home.start(&format!("{words} --out b.twr"));
        a.wait_for_line("skipping turns:10.77.0.1");
        for peer in [&a, &b] {
            peer.wait_for_line("The match begins");
        }
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn players_meet_through_a_relay_that_is_slower_than_a_handshake_may_be() {
    in_own_network(|| {
        let home = Home::new();
        let slow = SlowOffers::by(Duration::from_secs(17));
        let relay = NostrRelay::with(|relay| relay.write_policy(slow));
        let words = format!("duel lunch --relay {} --headless", relay.address);
        for peer in &[home.start(&words), home.start(&words)] {
            peer.wait_for_line("The match begins");
            assert!(!peer.output().contains("could not"), "{}", peer.output());
        }
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_player_rejoins_and_no_game_traffic_passes_the_relay() {
    in_own_network(|| {
        let home = Home::new();
        let relay = NostrRelay::start();
        let duel = |name: &str, pps: u32| {
            let flags = format!("--pps {pps} --first-to 1 --headless --json --out {name}.twr");
            home.start(&format!(
                "duel lunch --relay {} --name {name} {flags}",
                relay.address
            ))
        };
        let a = duel("a", 12);
        let b = duel("b", 1);
        wait_for("some frames", || {
            let replay = Replay::open(home.path("b.twr")).ok();
            replay.filter(|replay| replay.frames() >= 240)
        });
        drop(b);

        for peer in [duel("b", 1), a] {
            let result = peer.end().succeeded().json();
            assert_eq!(result["net"]["route"], "direct");
        }
        assert_eq!(home.read("a.twr"), home.read("b.twr"));
        // A few seconds of ticks would be several times this many.
        assert!(relay.events().len() < 100, "{}", relay.events().len());
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn with_no_relay_that_works_the_message_says_why_for_each() {
    in_own_network(|| {
        let wants_work = NostrRelay::with(|relay| relay.min_pow(30));
        let wants_login = NostrRelay::with(|relay| relay.nip42(RelayBuilderNip42::default()));
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let silent = format!("nostr+ws://{}", silent.local_addr().unwrap());
        let relays = [
            DEAD_NOSTR_RELAY,
            &wants_work.address,
            &wants_login.address,
            &silent,
        ];
        let command = format!("duel x --headless --relay {}", relays.join(" --relay "));
        Home::new()
            .run(&command)
            .says(1, "no Nostr relay works")
            .says(1, "Connection refused")
            .says(1, "pow:")
            .says(1, "auth-required:")
            .says(1, "no answer");
    });
}
