//! Real processes, a real relay and real WebRTC, each test in a network namespace of its own.

mod common;

use std::{path::Path, thread::sleep, time::Duration};

use common::{Home, Process, TWINWELL, in_own_network, wait_for, with_no_network};
use twinwell_play::Replay;

const BAD_LINK: &str = "--lag 75 --jitter 15 --loss 5";

/// Starts two peers in turn, so that `a` creates the room. They save `a.twr` and `b.twr`.
fn duel(home: &Home, relay: &str, flags: [&str; 2]) -> [Process; 2] {
    let peers = [0, 1].map(|seat| {
        let (name, flags) = (["a", "b"][seat], flags[seat]);
        let peer = home.start(&format!(
            "duel My-Room --relay {relay} --headless --json --name {name} --out {name}.twr {flags}"
        ));
        peer.wait_for_line("Waiting in room");
        sleep(Duration::from_millis(700));
        peer
    });
    peers
        .iter()
        .for_each(|peer| drop(peer.wait_for_line("The match begins")));
    peers
}

fn wait_for_frames(home: &Home, file: &str, frames: u32) {
    wait_for("the match to get going", || {
        Replay::open(home.path(file))
            .ok()
            .filter(|it| it.frames() >= frames)
    });
}

fn holes(home: &Home) -> Vec<u8> {
    let replay = Replay::open(home.path("a.twr")).unwrap();
    (0..replay.frames())
        .map(|frame| replay.input(0, frame).hole())
        .filter(|&hole| hole != 0)
        .collect()
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn two_lagging_peers_write_identical_replays_and_one_seed_gives_other_holes_next_time() {
    in_own_network(|| {
        let columns = [(); 2].map(|()| {
            let home = Home::new();
            let (relay, address) = home.relay();
            let flags = [
                format!("{BAD_LINK} --pps 8 --seed 5 --first-to 1"),
                format!("{BAD_LINK} --pps 3"),
            ];
            let peers = duel(&home, &address, [&flags[0], &flags[1]]);
            // The match no longer needs it.
            drop(relay);
            let [a, b] =
                peers.map(|peer| peer.end().says(0, "chosen by the room's creator").json());
            assert_eq!(home.read("a.twr"), home.read("b.twr"));
            home.run("verify a.twr b.twr --rollback").succeeded();
            assert_eq!(
                (&a["seed"], &a["ended"], &a["checksum"]),
                (&5.into(), &"knockout".into(), &b["checksum"])
            );
            for (seat, net) in [&a["net"], &b["net"]].into_iter().enumerate() {
                assert!(
                    net["seat"] == seat
                        && net["rollbacks"].as_u64() > Some(20)
                        && net["ping_ms"].as_u64() > Some(120),
                    "{net}"
                );
                assert!(
                    net["own_well_rewrites"] == 0 && net["desyncs"] == 0,
                    "{net}"
                );
            }
            assert!(
                a["players"].to_string().contains("GGGG"),
                "no garbage rose: {a}"
            );
            holes(&home)
        });
        assert!(
            columns[0]
                .iter()
                .zip(&columns[1])
                .any(|(first, second)| first != second),
            "{columns:?}"
        );
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn skewed_clocks_and_a_late_start_end_level_and_quitting_forfeits() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let [a, b] = duel(
            &home,
            &address,
            [
                "--lag 75 --bot classic --pps 5 --clock-skew 1",
                "--lag 75 --bot classic --pps 5",
            ],
        );
        b.signal("STOP");
        sleep(Duration::from_millis(600));
        b.signal("CONT");
        wait_for_frames(&home, "a.twr", 1800);
        b.signal("INT");
        let [a, b] = [a, b].map(|peer| peer.end().succeeded().json());
        assert_eq!((&a["winner"], &b["ended"]), (&0.into(), &"forfeit".into()));
        assert_eq!(home.read("a.twr"), home.read("b.twr"));
        let [fast, slow] = [a, b].map(|report| report["net"]["mean_rollback"].as_f64().unwrap());
        assert!((fast - slow).abs() <= 1.0, "{fast} {slow}");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_killed_peer_leaves_an_unfinished_replay_and_the_other_no_winner() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let [a, b] = duel(&home, &address, ["--bot classic"; 2]);
        wait_for_frames(&home, "b.twr", 400);
        drop(b);
        let survivor = a.end().says(1, "interrupted with no winner").json();
        let killed = home.run("info b.twr --json").json();
        assert_eq!(
            (&survivor["winner"], &killed["ended"]),
            (&serde_json::Value::Null, &"unfinished".into())
        );
        assert!(survivor["frames"].as_i64().unwrap() - killed["frames"].as_i64().unwrap() < 180);
        home.run("verify a.twr").succeeded();
        home.run("verify b.twr").says(1, "unfinished");
        home.run("verify b.twr --allow-unfinished").succeeded();
        let relation = home.run("diff a.twr b.twr --json").json();
        assert!(
            relation["result"] == "prefix"
                || relation["message"]
                    .as_str()
                    .unwrap()
                    .contains("frames agree"),
            "{relation}"
        );
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn eight_spectators_get_the_players_replay_though_one_is_killed_and_a_third_player_is_refused() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let watch = |index: usize| {
            home.start(&format!(
                "spectate myroom --relay {address} --headless --json --out s{index}.twr"
            ))
        };
        let mut spectators = vec![watch(0)];
        let [a, b] = duel(&home, &address, ["--bot classic"; 2]);
        wait_for_frames(&home, "a.twr", 300);
        spectators.extend((1..8).map(watch));
        (0..8).for_each(|index| wait_for_frames(&home, &format!("s{index}.twr"), 300));
        drop(spectators.pop());
        home.run(&format!("duel MYROOM --relay {address} --headless"))
            .says(1, "the room is full");

        wait_for_frames(
            &home,
            "a.twr",
            Replay::open(home.path("a.twr")).unwrap().frames() + 300,
        );
        a.signal("INT");
        let results: Vec<_> = [a, b]
            .into_iter()
            .chain(spectators)
            .map(|it| it.end().succeeded().json())
            .collect();
        assert!(results.iter().all(|result| result["winner"] == 1));
        (0..7)
            .for_each(|index| assert_eq!(home.read(&format!("s{index}.twr")), home.read("a.twr")));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_friend_joins_by_typing_what_host_prints_and_a_full_disk_only_warns() {
    in_own_network(|| {
        let home = Home::new();
        let host = home.start("host --headless --first-to 1 --pps 15 --out /dev/full");
        let typed = host.wait_for_line("twinwell duel");
        assert!(typed.ends_with("--relay ws://10.77.0.1:3536"), "{typed}");
        host.wait_for_line("Waiting in room");
        sleep(Duration::from_millis(700));
        let friend = home.start(&format!(
            "{} --headless --pps 2",
            typed.trim_start_matches("twinwell")
        ));
        host.end()
            .says(0, "No space left")
            .says(0, "wins by knockout");
        friend.end().succeeded();
        home.run("verify replays").says(0, "2 verified");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn quick_match_pairs_strangers() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let peers = [(); 4].map(|()| {
            home.start(&format!(
                "duel --quick --relay {address} --headless --bot classic"
            ))
        });
        let mut matches = peers
            .each_ref()
            .map(|peer| peer.wait_for_line("The match begins"));
        matches.sort();
        assert!(
            matches[0] == matches[1] && matches[1] != matches[2] && matches[2] == matches[3],
            "{matches:?}"
        );
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_relay_that_is_down_silent_or_stopped_gives_a_plain_message() {
    in_own_network(|| {
        let (home, silent) = (
            Home::new(),
            std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
        );
        let waiting = home.start(&format!(
            "duel x --headless --relay {}",
            silent.local_addr().unwrap()
        ));
        home.run("duel x --headless --relay 127.0.0.1:9")
            .says(1, "cannot reach the relay at ws://127.0.0.1:9");
        let (relay, address) = home.relay();
        let alone = home.start(&format!("duel x --headless --relay {address}"));
        relay.wait_for_line("a peer joined");
        relay.signal("TERM");
        relay.end().succeeded();
        alone.end().says(1, "the relay is shutting down");
        waiting.end().says(1, "no answer");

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
fn a_malformed_offer_does_not_end_a_match() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let [a, b] = duel(&home, &address, ["--bot classic"; 2]);
        let (mut socket, _) = tungstenite::connect(format!("{address}/myroom")).unwrap();
        let mut answered = 0;
        while answered < 2 {
            let event: serde_json::Value =
                serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
            if event["Signal"]["data"].get("Offer").is_some() {
                let junk = serde_json::json!({"Signal": {"receiver": event["Signal"]["sender"], "data": {"Answer": "junk"}}});
                socket.send(junk.to_string().into()).unwrap();
                answered += 1;
            }
        }
        a.wait_for_line("someone could not join");
        wait_for_frames(&home, "a.twr", 400);
        a.signal("INT");
        assert_eq!(
            [a, b].map(|peer| peer.end().succeeded().json()["winner"].clone()),
            [1, 1]
        );
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn three_processes_of_the_example_game_save_the_same_replay() {
    in_own_network(|| {
        let (home, scramble) = (Home::new(), Path::new(TWINWELL).with_file_name("scramble"));
        let (_relay, address) = home.relay();
        let start = |words: &str| home.spawn(&mut home.command(&scramble, words));
        [0, 1, 2]
            .map(|seat| start(&format!("online {address} rink {seat}.twr")))
            .into_iter()
            .for_each(|it| drop(it.end().succeeded()));
        assert!(
            home.read("0.twr") == home.read("1.twr") && home.read("1.twr") == home.read("2.twr")
        );
        start("verify 0.twr --rollback").end().says(0, "400 frames");
        start("diff 0.twr 2.twr").end().says(0, "identical");
        home.run("info 0.twr").says(2, "another game, \"scramble\"");
    });
}

#[test]
#[ignore = "needs Linux network namespaces and a graphics adapter"]
fn with_no_display_the_game_runs_the_demo_over_webrtc() {
    in_own_network(|| {
        let home = Home::new();
        let demo = home
            .run("")
            .says(0, "no display")
            .says(0, "The two replays are identical");
        assert!(
            !demo.stderr.contains("loopback") && !demo.stderr.contains("error"),
            "{}",
            demo.stderr
        );
        assert!(home.read("demo/last-frame.png").starts_with(b"\x89PNG"));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn with_no_network_a_duel_says_so_and_the_demo_falls_back_to_udp() {
    with_no_network(|| {
        let home = Home::new();
        home.run("duel x --headless --relay 127.0.0.1")
            .says(1, "this machine has no network");
        let mut without_adapter = home.command(TWINWELL, "demo --out here");
        let demo = home
            .spawn(without_adapter.env("WGPU_BACKEND", "noop"))
            .end();
        demo.says(0, "loopback UDP")
            .says(0, "identical")
            .says(0, "no graphics adapter");
    });
}
