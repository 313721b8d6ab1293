//! Rosters on a simulated relay.

use std::{collections::BTreeMap, time::Duration};

use futures::FutureExt;
use twinwell_core::Mulberry32;

use super::{
    super::{
        event::RoomKeys,
        roster::{MAX_CONTACTS, Note, Roster},
        work::Miner,
    },
    id, signals,
};
use crate::timer::Timer;
use crate::transport::webrtc::{
    signal::{RelayEvent, Signal},
    websocket::MAX_MESSAGE_BYTES,
};

const SECOND: Duration = Duration::from_secs(1);
const NOON: Duration = Duration::from_secs(1_800_000_000);

struct Peer {
    roster: Roster,
    joined: Duration,
    heard: Vec<RelayEvent>,
}

/// Each note reaches each peer through two relays, late or not at all.
struct Room {
    rng: Mulberry32,
    loss: f64,
    now: Duration,
    peers: Vec<Peer>,
    on_the_way: Vec<Delivery>,
    published: Vec<Note>,
}

struct Delivery {
    due: Duration,
    peer: usize,
    note: Note,
}

impl Room {
    fn new(seed: u32, loss: f64) -> Self {
        Self {
            rng: Mulberry32::new(seed),
            loss,
            now: Duration::ZERO,
            peers: Vec::new(),
            on_the_way: Vec::new(),
            published: Vec::new(),
        }
    }

    fn join(&mut self, number: u128, wall_clock: Duration) {
        let roster = Roster::new(id(number), wall_clock + self.now);
        let hello = roster.hello(Duration::ZERO);
        self.peers.push(Peer {
            roster,
            joined: self.now,
            heard: Vec::new(),
        });
        self.publish(hello);
    }

    fn publish(&mut self, note: Note) {
        for peer in (0..self.peers.len()).flat_map(|peer| [peer; 2]) {
            if self.rng.next_f64() >= self.loss {
                let due = self.now + SECOND.mul_f64(self.rng.next_f64() / 2.0);
                self.on_the_way.push(Delivery {
                    due,
                    peer,
                    note: note.clone(),
                });
            }
        }
        self.published.push(note);
    }

    /// Whoever is told of a new peer sends it `signals`.
    fn run(&mut self, time: Duration) {
        for _ in 0..time.div_duration_f32(Timer::NostrNote.duration()) as u32 {
            self.now += Timer::NostrNote.duration();
            let due = self
                .on_the_way
                .extract_if(.., |delivery| delivery.due <= self.now);
            for Delivery { peer, note, .. } in due {
                let Peer {
                    roster,
                    joined,
                    heard,
                } = &mut self.peers[peer];
                for event in roster.receive(note, self.now - *joined) {
                    if let RelayEvent::NewPeer(new) = event {
                        for signal in signals() {
                            roster.send(new, signal);
                        }
                    }
                    heard.push(event);
                }
            }
            for index in 0..self.peers.len() {
                let peer = &mut self.peers[index];
                if let Some(note) = peer.roster.due_note(self.now - peer.joined) {
                    self.publish(note);
                }
            }
        }
    }

    /// For each peer, how many came before it. Each of those must have sent `signals` exactly.
    fn places(&self) -> Vec<usize> {
        let place = |peer: &Peer| {
            let mut by_sender = BTreeMap::<_, Vec<_>>::new();
            for event in peer.heard.clone() {
                if let RelayEvent::Signal { sender, data } = event {
                    by_sender.entry(sender).or_default().push(data);
                }
            }
            assert!(
                by_sender.values().all(|sent| *sent == signals()),
                "{by_sender:?}"
            );
            by_sender.len()
        };
        self.peers.iter().map(place).collect()
    }
}

#[test]
fn a_crowd_on_lossy_relays_agrees_on_one_order_and_gets_each_signal_once() {
    for seed in 0..100 {
        let mut room = Room::new(seed, 0.4);
        for number in 0..5 {
            let wall_clock = NOON + SECOND.mul_f64(room.rng.next_f64());
            room.join(number, wall_clock);
            room.run(Timer::NostrNote.duration() * (seed % 4));
        }
        room.run(60 * SECOND);
        let mut places = room.places();
        places.sort_unstable();
        assert_eq!(places, [0, 1, 2, 3, 4], "seed {seed}");
    }
}

#[test]
fn a_wrong_clock_jumps_no_queue() {
    for seed in 0..20 {
        let mut room = Room::new(seed, 0.0);
        for (number, hours_slow) in [(9, 1), (7, 3), (8, 0), (1, 5)] {
            room.join(number, NOON - 3600 * hours_slow * SECOND);
            room.run(3 * SECOND);
        }
        room.run(3 * SECOND);
        assert_eq!(room.places(), [0, 1, 2, 3], "seed {seed}");
    }
}

#[test]
fn the_notes_of_an_earlier_meeting_bring_nobody_in_and_crowd_nobody_out() {
    let mut earlier = Room::new(1, 0.0);
    earlier.join(0, NOON);
    earlier.join(1, NOON);
    earlier.run(5 * SECOND);

    let mut room = Room::new(2, 0.0);
    room.join(2, NOON);
    for note in earlier.published {
        room.publish(note);
    }
    for absent in 100..100 + 2 * MAX_CONTACTS as u128 {
        room.publish(Roster::new(id(absent), NOON).hello(SECOND));
    }
    room.run(30 * SECOND);
    assert_eq!(room.peers[0].heard, []);
    room.join(3, NOON);
    room.run(5 * SECOND);
    assert_eq!(room.places(), [0, 1]);
}

#[test]
fn a_meeting_and_a_long_wait_take_few_events() {
    let mut room = Room::new(3, 0.0);
    room.join(0, NOON);
    room.run(600 * SECOND);
    assert!(room.published.len() <= 26, "{}", room.published.len());
    room.published.clear();
    room.join(1, NOON);
    room.run(5 * SECOND);
    assert!(
        room.places() == [0, 1] && room.published.len() <= 10,
        "{}",
        room.published.len()
    );
}

#[test]
fn an_event_hides_the_code_and_signals_and_fits_the_size_limit() {
    let mut roster = Roster::new(id(0), NOON);
    for number in 1..40 {
        roster.receive(Roster::new(id(number), NOON).hello(SECOND), SECOND);
        for _ in 0..200 {
            roster.send(id(number), Signal::Offer("10.1.2.3".repeat(100)));
        }
    }
    let keys = RoomKeys::new("lunch");
    let (note, miner) = (roster.due_note(SECOND).unwrap(), Miner::default());
    let sealed = keys.seal(&note, NOON.as_secs(), 0, &miner).now_or_never();
    let event = sealed.expect("no work was asked for").message;
    assert!(event.len() < MAX_MESSAGE_BYTES && !event.contains("10.1.2.3"));

    let event: serde_json::Value = serde_json::from_str(&event).unwrap();
    let content = event[1]["content"].as_str().unwrap();
    assert!(keys.open(content).is_some() && RoomKeys::new("dinner").open(content).is_none());
    // From the reference implementation of Argon2. Another topic would part us from old releases.
    assert_eq!(
        event[1]["tags"][0][1],
        "036a2a639746a6cbdac6142d2092664177ba6b43f32d837dd14b7f7a94e3844c"
    );
}
