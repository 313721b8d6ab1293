//! The duel through two real rooms.

use std::{
    cell::RefCell,
    collections::VecDeque,
    rc::Rc,
    time::{Duration, Instant},
};

use twinwell_core::Simulation;
use twinwell_netplay::{Channel, Incoming, PeerId, Profile, Room, Session, Stats, Transport};
use twinwell_play::Replay;
use twinwell_sim::Game;

use crate::samples::Samples;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / Game::FRAMES_PER_SECOND as u64 + 1);

/// Events, each with the time when it is due.
type Inbox = Rc<RefCell<VecDeque<(Duration, Incoming)>>>;

struct Wire {
    own: PeerId,
    now: Duration,
    inbox: Inbox,
    outbox: Inbox,
}

impl Wire {
    fn pair() -> [Self; 2] {
        let inboxes = [1, 0].map(|other| {
            let peer = PeerId(other);
            let found = Incoming::Found {
                peer,
                earlier: other == 0,
            };
            let waiting = [found, Incoming::Connected(peer)].map(|event| (Duration::ZERO, event));
            Inbox::new(RefCell::new(waiting.into()))
        });
        [0, 1].map(|own| Self {
            own: PeerId(own as u64),
            now: Duration::ZERO,
            inbox: inboxes[own].clone(),
            outbox: inboxes[1 - own].clone(),
        })
    }
}

impl Transport for Wire {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.now = now;
        self.inbox
            .borrow_mut()
            .pop_front_if(|(due, _)| *due <= now)
            .map(|(_, event)| event)
    }

    fn send(&mut self, _: PeerId, channel: Channel, bytes: Vec<u8>) {
        let due = self.now + FRAME * (Game::WINDOW_FRAMES + 1);
        self.outbox
            .borrow_mut()
            .push_back((due, Incoming::Packet(self.own, channel, bytes)));
    }

    fn disconnect(&mut self, _: PeerId) {}
}

/// Times each update that plays exactly one new frame.
pub(crate) fn play(profile: &Profile<Game>, duel: &Replay, samples: &mut Samples) {
    let mut rooms = Wire::pair().map(|wire| Room::join(wire, profile).unwrap());
    for room in &mut rooms {
        room.set_ready(true);
    }
    let stats = |room: &Room<Game>| room.session().map(Session::stats).unwrap_or_default();
    for now in (0..duel.frames()).map(|frame| FRAME * frame) {
        for room in &mut rooms {
            let before = stats(room);
            let started = Instant::now();
            let mut frames = 0;
            let updated = room.update(now, |turn| {
                frames += 1;
                duel.input(turn.seat, turn.state.frame())
            });
            let update_time = started.elapsed();
            updated.unwrap();
            if frames == 1
                && let Some(depth) = depth(before, stats(room))
            {
                samples.add(depth, update_time);
            }
        }
    }
    assert!(
        rooms
            .iter()
            .all(|room| stats(room).rollbacks > 0 && stats(room).desyncs == 0)
    );
}

/// Undoes the running mean, to find how deep a single rollback went.
fn depth(before: Stats, after: Stats) -> Option<u32> {
    let change = (after.mean_rollback - before.mean_rollback) * f64::from(after.rollbacks.min(64));
    match after.rollbacks - before.rollbacks {
        0 => Some(0),
        1 => Some((before.mean_rollback + change).round() as u32),
        _ => None,
    }
}
