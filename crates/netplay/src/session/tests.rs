//! Two sessions, joined directly by a network that each test steers frame by frame.

use std::{collections::VecDeque, time::Duration};

use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Header, Replay};

use super::{Certainty, Phase, Session, Ticket};
use crate::{
    Channel, Incoming, Pacing, PeerId, Transport,
    outbox::Outbox,
    test_game::{Bug, Tally, with_bug},
    timer::Waits,
    wire::{Message, Participant, is_tick, to_bytes},
};

const FRAME: Duration = Duration::from_micros(16_667);
const MATCH_ID: u32 = 7;
const WINDOW: u32 = Tally::<1>::WINDOW_FRAMES;

/// What a session has sent.
#[derive(Default)]
struct Packets(VecDeque<(Channel, Vec<u8>)>);

impl Transport for Packets {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        None
    }

    fn send(&mut self, _peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.0.push_back((channel, bytes));
    }

    fn disconnect(&mut self, _peer: PeerId) {}
}

struct Side {
    session: Session<Tally>,
    outbox: Outbox,
    /// Whether what it sends stays in its outbox.
    is_held: bool,
    /// Its next input. Those after it are 0.
    next_input: u16,
    bug: Option<Bug>,
    events: Vec<(u16, Certainty)>,
}

impl Side {
    fn new(seat: usize, frames: u32) -> Self {
        let replay = Replay::new(Header::new(frames, 1)).unwrap();
        let participant = |seat: usize| Participant {
            rank: seat as u32,
            token: 0,
            seats: vec![seat],
        };
        let ticket = Ticket::new(
            MATCH_ID,
            seat,
            Pacing::default_of::<Tally>(),
            &[(&[0], [0; 32]), (&[1], [0; 32])],
        );
        let others = vec![(participant(1 - seat), PeerId(0))];
        Self {
            session: Session::new(ticket, replay, participant(seat), others, Duration::ZERO),
            outbox: Outbox::default(),
            is_held: false,
            next_input: 0,
            bug: None,
            events: Vec::new(),
        }
    }

    fn take_sent(&mut self) -> Packets {
        let mut packets = Packets::default();
        if !self.is_held {
            self.outbox.flush(&mut packets, Duration::ZERO);
        }
        packets
    }

    fn update(&mut self, now: Duration, received: Packets) {
        self.session.begin_update(now, Waits::default());
        for (channel, bytes) in received.0 {
            match channel {
                Channel::Unreliable if is_tick(&bytes) => self.session.on_tick(PeerId(0), &bytes),
                Channel::Unreliable => self.session.on_datagram(PeerId(0), decode(&bytes).unwrap()),
                Channel::Reliable => {
                    self.session
                        .on_message(PeerId(0), decode(&bytes).unwrap(), &mut self.outbox)
                }
            }
        }
        with_bug(self.bug, || {
            self.session.update(&mut self.outbox, &mut |_| {
                std::mem::take(&mut self.next_input)
            });
        });
        self.events.extend(self.session.events());
    }

    fn ending(&self) -> Option<Ending> {
        self.session.replay().ending()
    }

    fn resign(&mut self) {
        self.session.resign(&mut self.outbox);
    }
}

/// Each packet takes one frame, unless its sender is held.
struct Pair {
    a: Side,
    b: Side,
    now: Duration,
}

impl Pair {
    /// A match of this many frames, which has just been agreed.
    fn agreed(frames: u32) -> Self {
        Self {
            a: Side::new(0, frames),
            b: Side::new(1, frames),
            now: Duration::ZERO,
        }
    }

    /// The same, about ten frames in.
    fn playing(frames: u32) -> Self {
        let mut pair = Self::agreed(frames);
        pair.run(20);
        assert!(pair.a.session.replay().frames() > 0);
        pair
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.now += FRAME;
            let from_a = self.a.take_sent();
            let from_b = self.b.take_sent();
            self.a.update(self.now, from_b);
            self.b.update(self.now, from_a);
        }
    }

    #[track_caller]
    fn assert_same_replay(&self, ending: Ending) {
        assert_eq!(self.a.ending(), Some(ending));
        let bytes = |side: &Side| side.session.replay().to_bytes().unwrap();
        assert_eq!(bytes(&self.a), bytes(&self.b));
    }
}

#[test]
fn both_begin_on_the_same_frame() {
    let mut pair = Pair::agreed(100);
    pair.a.next_input = 1;
    pair.b.next_input = 1;
    while pair.a.next_input == 1 {
        assert_eq!(pair.b.next_input, 1);
        pair.run(1);
    }
    assert_eq!(pair.b.next_input, 0);
}

#[test]
fn an_opponent_who_never_begins_interrupts_the_match() {
    let mut pair = Pair::agreed(100);
    pair.b.is_held = true;
    pair.run(17 * 60);
    assert_eq!(pair.a.ending(), None);
    pair.run(2 * 60);
    assert_eq!(pair.a.ending(), Some(Ending::Interrupted));
    assert_eq!(pair.a.session.replay().frames(), 0);
}

#[test]
fn a_late_input_is_rolled_back_and_reported_once() {
    let mut pair = Pair::playing(100);
    pair.b.is_held = true;
    pair.b.next_input = 9;
    pair.run(5);
    assert_ne!(pair.a.session.state(), pair.b.session.state());

    pair.b.is_held = false;
    pair.run(120);
    pair.assert_same_replay(Ending::Finished);
    assert_eq!(pair.a.session.state(), pair.b.session.state());
    assert_eq!(pair.a.session.stats().rollbacks, 1);
    assert_eq!(pair.a.session.stats().deepest_rollback, 5);
    assert_eq!(pair.a.events, [(9, Certainty::Confirmed)]);
    assert_eq!(
        pair.b.events,
        [(9, Certainty::Predicted), (9, Certainty::Confirmed)]
    );
}

#[test]
fn a_full_window_stalls_and_then_shows_a_pause() {
    let mut pair = Pair::playing(500);
    pair.b.is_held = true;
    pair.run(WINDOW + 10);
    let stalled = pair.a.session.state().clone();
    assert!(pair.a.session.stats().stalled_frames >= 10);
    assert_eq!(pair.a.session.paused(), None);

    pair.run(60);
    assert_eq!(*pair.a.session.state(), stalled);
    assert_eq!(pair.a.session.paused().unwrap().as_secs(), 16);

    pair.b.is_held = false;
    pair.run(3);
    assert_eq!(pair.a.session.paused(), None);
}

#[test]
fn the_last_frame_is_confirmed_only_once_it_has_been_compared() {
    let mut pair = Pair::playing(30);
    while pair.a.ending().is_none() {
        assert!(!pair.a.session.confirmed_state().is_over());
        pair.run(1);
    }
    pair.run(2);
    pair.assert_same_replay(Ending::Finished);
    assert_eq!(pair.a.session.replay().frames(), 30);
    assert!(pair.a.session.is_settled() && pair.b.session.is_settled());
}

#[test]
fn a_divergence_after_the_last_periodic_checksum_is_a_desync() {
    let mut pair = Pair::playing(600);
    pair.b.bug = Some(Bug::WrongTotalAt(581));
    pair.run(620);
    for side in [&pair.a, &pair.b] {
        assert_eq!(side.ending(), Some(Ending::Desync));
        assert!(side.session.desync_report().is_some());
    }
}

#[test]
fn a_finished_game_stands_if_the_opponent_never_answers() {
    let mut pair = Pair::playing(30);
    while !matches!(pair.a.session.phase, Phase::Closing(_)) {
        pair.run(1);
    }
    pair.b.is_held = true;
    pair.run(170);
    assert_eq!(pair.a.ending(), None);
    pair.run(20);
    assert_eq!(pair.a.ending(), Some(Ending::Finished));

    // The opponent may only be cut off, and still needs our last inputs.
    pair.run(17 * 60);
    assert!(!pair.a.session.is_settled());
    pair.run(60);
    assert!(pair.a.session.is_settled());
}

#[test]
fn a_forfeit_keeps_every_frame_that_both_gave_an_input_for() {
    let mut pair = Pair::playing(500);
    let confirmed = pair.a.session.replay().frames();
    pair.a.is_held = true;
    pair.b.is_held = true;
    pair.run(10);
    pair.a.resign();

    pair.a.is_held = false;
    pair.b.is_held = false;
    pair.run(4);
    pair.assert_same_replay(Ending::Forfeit(0));
    assert!(pair.a.session.replay().frames() >= confirmed + 10);
}

#[test]
fn resigning_before_the_first_frame_is_a_forfeit() {
    let mut pair = Pair::agreed(100);
    pair.b.resign();
    pair.run(4);
    pair.assert_same_replay(Ending::Forfeit(1));
}

#[test]
fn an_unanswered_resignation_names_no_winner() {
    let mut pair = Pair::playing(500);
    pair.b.is_held = true;
    pair.a.resign();
    pair.run(190);
    assert_eq!(pair.a.ending(), Some(Ending::Interrupted));
}

#[test]
fn a_message_about_another_match_changes_nothing() {
    let mut pair = Pair::playing(60);
    let stale = to_bytes(&Message::Desync {
        match_id: MATCH_ID + 1,
        frame: 1,
    });
    pair.b.outbox.send(PeerId(0), Channel::Reliable, stale);
    pair.run(70);
    pair.assert_same_replay(Ending::Finished);
}
