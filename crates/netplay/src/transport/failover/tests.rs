//! Two ends of a link, with paths that each test opens and cuts.

use super::{
    Path::{Main, Relay, Spare},
    *,
};

/// `a` sends messages to `b`.
struct Pair {
    a: Failover,
    b: Failover,
}

impl Pair {
    fn new(open: &[Path]) -> Self {
        let mut pair = Self {
            a: Failover::new(PeerId(2)),
            b: Failover::new(PeerId(1)),
        };
        for &path in open {
            pair.open(path);
        }
        pair
    }

    fn open(&mut self, path: Path) {
        self.a.on_opened(path);
        self.b.on_opened(path);
    }

    /// Exchanges probes over the paths that work in each direction. Returns the messages that `b` got.
    fn run(&mut self, probes: u32, to_a: &[Path], to_b: &[Path]) -> Vec<Vec<u8>> {
        let mut received = Vec::new();
        for _ in 0..probes {
            self.a.probe();
            self.b.probe();
            deliver(&mut self.b, &mut self.a, to_a);
            received.extend(deliver(&mut self.a, &mut self.b, to_b));
        }
        received
    }

    fn paths_of_an_input(&mut self) -> Vec<Path> {
        self.a.send(Channel::Unreliable, b"input".into());
        sent_by(&mut self.a)
            .iter()
            .map(|packet| packet.path)
            .collect()
    }
}

fn sent_by(end: &mut Failover) -> Vec<Outgoing> {
    std::iter::from_fn(|| end.poll_outgoing()).collect()
}

fn deliver(from: &mut Failover, to: &mut Failover, working: &[Path]) -> Vec<Vec<u8>> {
    let mut messages = Vec::new();
    for packet in sent_by(from) {
        if working.contains(&packet.path)
            && let Some(Received::Message(_, message)) =
                to.receive(packet.path, packet.channel, &packet.bytes)
        {
            messages.push(message);
        }
    }
    messages
}

#[test]
fn packets_have_the_documented_layout() {
    let reliable = Packet::Reliable {
        sequence: 1,
        message: b"x",
    };
    let probe = Probe {
        number: 3,
        reliable_received: 1,
        answers: Some(2),
    };
    for (packet, path, bytes) in [
        (&reliable, Main, &[1, 0, b'x'][..]),
        (&reliable, Relay, &[4, 1, 0, b'x']),
        (&Packet::Unreliable(b"z"), Main, &[0, b'z']),
        (&Packet::Probe(probe), Spare, &[1, 3, 1, 0, 2]),
        (&Packet::Bye(Bye::Dropped), Relay, &[2]),
        (&Packet::Bye(Bye::Leaving), Main, &[3]),
    ] {
        let sent = packet.on(path);
        assert_eq!(sent.bytes, bytes);
        assert_eq!(Packet::read(sent.channel, bytes).as_ref(), Some(packet));
    }
}

#[test]
fn after_a_cut_the_spare_takes_over_and_each_reliable_message_arrives_once() {
    let mut pair = Pair::new(&[Main, Spare]);
    pair.run(300, &[Main, Spare], &[Main, Spare]);
    pair.a.send(Channel::Reliable, b"late".into());
    let held_up = pair.a.poll_outgoing().unwrap();

    // Hearing the peer is no proof that it hears us, so the spare stays quiet in a one-way cut.
    assert!(pair.run(300, &[Spare], &[]).is_empty());
    assert_eq!(pair.paths_of_an_input(), []);

    assert_eq!(pair.run(2, &[Spare], &[Spare]), [b"late"]);
    assert_eq!(pair.paths_of_an_input(), [Spare]);
    assert_eq!(pair.b.receive(Main, held_up.channel, &held_up.bytes), None);
}

#[test]
fn traffic_starts_on_the_relay_moves_to_a_connection_that_works_and_moves_back() {
    let mut pair = Pair::new(&[Relay]);
    pair.run(3, &[Relay], &[Relay]);
    pair.open(Main);
    pair.run(300, &[Relay, Main], &[Relay]);
    assert_eq!(pair.a.route(), Route::Relay, "it works only one way");

    pair.run(2, &[Relay, Main], &[Relay, Main]);
    assert_eq!(pair.paths_of_an_input(), [Main]);

    pair.a.send(Channel::Reliable, b"kept".into());
    pair.run(3, &[Relay], &[Relay]);
    assert_eq!(pair.paths_of_an_input(), [Main, Relay]);
    assert_eq!(pair.run(2, &[Relay], &[Relay]), [b"kept"]);
    assert_eq!(pair.paths_of_an_input(), [Relay]);
}

#[test]
fn what_the_relay_lost_is_sent_again_in_order() {
    let mut pair = Pair::new(&[Relay]);
    pair.a.send(Channel::Reliable, b"first".into());
    pair.run(5, &[], &[]);
    pair.a.send(Channel::Reliable, b"other".into());
    assert_eq!(pair.run(5, &[Relay], &[Relay]), [b"first", b"other"]);
    assert!(pair.a.unacknowledged.is_empty());
}

#[test]
fn messages_wait_while_every_path_is_closed() {
    let mut pair = Pair::new(&[Relay]);
    pair.a.on_closed(Relay);
    pair.a.send(Channel::Reliable, b"held".into());
    assert!(pair.run(30, &[Relay], &[Relay]).is_empty());
    pair.open(Spare);
    assert_eq!(pair.run(1, &[Spare], &[Spare]), [b"held"]);
    assert_eq!(pair.paths_of_an_input(), [Spare]);
}

#[test]
fn on_a_long_path_the_connections_take_turns_until_a_cut() {
    for (answer_age, turns) in [(1, [Main, Main]), (2, [Main, Spare])] {
        let mut pair = Pair::new(&[Main, Spare]);
        for number in 1..=20_u8 {
            pair.a.probe();
            for path in [Main, Spare] {
                let probe = Probe {
                    number,
                    reliable_received: 0,
                    answers: Some(number.saturating_sub(answer_age)),
                };
                let packet = Packet::Probe(probe).on(path);
                pair.a.receive(path, packet.channel, &packet.bytes);
            }
        }
        sent_by(&mut pair.a);
        let paths_of_two =
            |pair: &mut Pair| [pair.paths_of_an_input(), pair.paths_of_an_input()].concat();
        assert_eq!(paths_of_two(&mut pair), turns);
        pair.run(4, &[], &[]);
        assert_eq!(paths_of_two(&mut pair), [Main, Main]);
    }
}

#[test]
fn the_probes_between_two_timeouts_of_a_cut_fit_the_smallest_congestion_window() {
    const CHUNK_HEADER_BYTES: usize = 16;
    let between_timeouts = std::time::Duration::from_secs(8);
    let probes = between_timeouts.div_duration_f32(crate::timer::Timer::Probe.duration()) as usize;
    let mut end = Pair::new(&[Spare]).a;
    end.probe();
    let probe_bytes = CHUNK_HEADER_BYTES + end.poll_outgoing().unwrap().bytes.len();
    assert!(probes * probe_bytes < 1100);
}

#[test]
fn a_peer_that_answers_probes_but_takes_no_message_is_sent_few_copies() {
    let mut pair = Pair::new(&[Relay]);
    pair.a.send(Channel::Reliable, b"unwanted".into());
    let mut copies = 0;
    for _ in 0..1000 {
        pair.a.probe();
        pair.b.probe();
        deliver(&mut pair.b, &mut pair.a, &[Relay]);
        for packet in sent_by(&mut pair.a) {
            if packet.bytes.ends_with(b"unwanted") {
                copies += 1;
            } else {
                pair.b.receive(Relay, packet.channel, &packet.bytes);
            }
        }
    }
    assert!((2..=12).contains(&copies), "{copies}");
}
