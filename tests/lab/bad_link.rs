//! The bridge itself, and a duel through it. `stalls.rs` measures such duels.

use std::{
    net::UdpSocket,
    time::{Duration, Instant},
};

use twinwell_play::Replay;

use crate::{
    bridge::{Bridge, Conditions, NEAR},
    common::{Home, TWINWELL, wait_for, with_no_network},
};

const BAD: Conditions = Conditions {
    delay: Duration::from_millis(200),
    jitter: Duration::from_millis(30),
    loss_percent: 10.0,
};
const LOSSLESS: Conditions = Conditions {
    loss_percent: 0.0,
    ..BAD
};

#[test]
#[ignore = "needs Linux network namespaces and ethtool"]
fn the_bridge_delays_reorders_and_loses_packets() {
    with_no_network(|| {
        let home = Home::new();
        let bridge = Bridge::start(LOSSLESS, BAD, 1);
        let socket = UdpSocket::bind((NEAR, 9000)).unwrap();
        let script = format!("for n in {{1..100}}; do printf $n >/dev/udp/{NEAR}/9000; done");
        let mut sender = home.command("nsenter", &bridge.far_host());
        let started = Instant::now();
        let sender = home.spawn(sender.args(["bash", "-ec", &script]));

        socket
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        let mut buffer = [0; 8];
        socket.peek(&mut buffer).unwrap();
        assert!(started.elapsed() >= BAD.delay - BAD.jitter);
        sender.end().succeeded();
        let counts = wait_for("all to reach the bridge", || {
            Some(bridge.lines[1].counts()).filter(|counts| counts.passed + counts.lost == 100)
        });
        assert!((3..=20).contains(&counts.lost), "{} were lost", counts.lost);
        let mut numbers: Vec<u32> = Vec::new();
        for _ in 0..counts.passed {
            let length = socket.recv(&mut buffer).unwrap();
            numbers.push(str::from_utf8(&buffer[..length]).unwrap().parse().unwrap());
        }
        assert!(!numbers.is_sorted());
    });
}

#[test]
#[ignore = "needs Linux network namespaces and ethtool"]
fn a_duel_at_400_ms_with_jitter_and_loss_gives_both_the_same_replay() {
    with_no_network(|| {
        let home = Home::new();
        // Lost handshakes are sent again ever more slowly, which would make the test's length a lottery.
        let bridge = Bridge::start(LOSSLESS, LOSSLESS, 1);
        let relay = home.start(&format!("relay --listen {NEAR}:3536"));
        relay.wait_for_line("Listening on");
        let duel = |name: &str| {
            format!(
                "duel lab --relay {NEAR} --ice none --via direct --headless --json --bot classic \
                 --pps 5 --first-to 99 --name {name} --out {name}.twr"
            )
        };
        let near = home.start(&duel("near"));
        relay.wait_for_line("a peer joined");
        let mut far = home.command("nsenter", &bridge.far_host());
        let far = home.spawn(far.arg(TWINWELL).args(duel("far").split(' ')));
        far.wait_for_line("The match begins");
        for line in &bridge.lines {
            line.set(BAD);
        }

        wait_for("ten seconds of play", || {
            let replay = Replay::open(home.path("near.twr")).ok()?;
            (replay.frames() >= 600).then_some(())
        });
        far.signal("INT");
        for peer in [near, far] {
            let result = peer.end().succeeded().json();
            let net = &result["net"];
            assert_eq!(net["desyncs"], 0, "{net}");
            assert_eq!(net["own_well_rewrites"], 0, "{net}");
            assert!(net["deepest_rollback"].as_u64() >= Some(10), "{net}");
        }
        assert_eq!(home.read("near.twr"), home.read("far.twr"));
        home.run("verify near.twr").succeeded();
        assert!(bridge.lines.iter().all(|line| line.counts().lost > 0));
    });
}
