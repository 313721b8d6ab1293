//! Getting into a room, and what is said when that fails.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::{
    common::{Home, in_own_network, with_no_network},
    peers::{ENDLESS, duel, wait_for_frames, wait_until_in_room},
};

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_friend_joins_by_typing_what_host_prints_and_a_full_disk_only_warns() {
    in_own_network(|| {
        let home = Home::new();
        let host = home.start("host --headless --first-to 1 --pps 15 --out /dev/full");
        let typed = host.wait_for_line("twinwell duel");
        assert!(typed.ends_with("--relay ws://10.77.0.1:3536"), "{typed}");
        wait_until_in_room(&host);

        let words = typed.trim_start_matches("twinwell");
        let friend = home.start(&format!("{words} --headless --pps 2"));
        host.end()
            .says(0, "No space left")
            .says(0, "wins by knockout");
        friend.end().succeeded();
        home.run("verify replays").says(0, "2 verified");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn an_escape_character_in_link_base_or_a_room_code_is_not_printed() {
    in_own_network(|| {
        let home = Home::new();
        home.write(
            "settings.toml",
            r#"online.link_base = "https://a.example/\u001B[2J""#,
        );
        let host = home.start("host lunch\u{B}time --headless");
        host.wait_for_line("Waiting in room");
        host.signal("INT");
        host.end()
            .says(1, "stopped before a match began")
            .never_says("\u{1B}")
            .never_says("\u{B}");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn quick_match_pairs_strangers() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        let words = format!("duel --quick --relay {url} --headless --bot classic");
        let players: Vec<_> = (0..4).map(|_| home.start(&words)).collect();

        // The line names the seed, which tells the two matches apart.
        let mut matches: Vec<_> = players
            .iter()
            .map(|player| player.wait_for_line("The match begins"))
            .collect();
        matches.sort();
        assert_eq!(matches[0], matches[1]);
        assert_ne!(matches[1], matches[2]);
        assert_eq!(matches[2], matches[3]);
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_relay_that_is_down_silent_or_stopped_gives_a_plain_message() {
    in_own_network(|| {
        let home = Home::new();
        let join = |relay: &str| home.start(&format!("duel x --headless --relay {relay}"));

        // Started first, since it takes longest.
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let unanswered = join(&silent.local_addr().unwrap().to_string());

        join("127.0.0.1:9")
            .end()
            .says(1, "cannot reach the relay at ws://127.0.0.1:9");

        let (relay, url) = home.relay();
        let alone = join(&format!("{url} --wait 2"));
        relay.wait_for_line("a peer joined");
        relay.signal("TERM");
        relay.end().succeeded();
        alone.end().says(1, "the relay is shutting down");

        unanswered.end().says(1, "no answer");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn unreadable_settings_do_not_send_a_player_to_the_public_relays() {
    with_no_network(|| {
        let home = Home::new();
        home.write(
            "settings.toml",
            "name = “Zoë”\nonline.relays = '127.0.0.1:9'",
        );
        home.run("duel x --headless")
            .says(2, "fix settings.toml first");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn with_no_network_a_duel_says_so() {
    with_no_network(|| {
        Home::new()
            .run("duel x --headless --relay 127.0.0.1 --via direct")
            .says(1, "this machine has no network");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_malformed_offer_does_not_end_a_match() {
    in_own_network(|| {
        let home = Home::new();
        // Where the relay carries, only a seated player is made an offer.
        let relay = home.start("relay --listen 127.0.0.1:3536 --no-carry");
        relay.wait_for_line("Listening on");
        let url = "ws://127.0.0.1:3536";
        let [a, b] = duel(&home, url, ENDLESS);

        // A third peer answers each player's offer with nonsense.
        let (mut socket, _) = tungstenite::connect(format!("{url}/myroom?key={:032}", 1)).unwrap();
        let mut answered = 0;
        while answered < 2 {
            let message = socket.read().unwrap();
            let event: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
            let signal = &event["Signal"];
            if signal["data"].get("Offer").is_some() {
                let answer = json!({"receiver": signal["sender"], "data": {"Answer": "junk"}});
                socket
                    .send(json!({"Signal": answer}).to_string().into())
                    .unwrap();
                answered += 1;
            }
        }

        a.wait_for_line("someone could not join");
        wait_for_frames(&home, "a.twr", 400);
        a.signal("INT");
        for player in [a, b] {
            assert_eq!(player.end().succeeded().json()["winner"], 1);
        }
    });
}
