//! What the deepest rollback costs: two real rooms play over a wire that is as slow as the window
//! allows. A frame runs from the local input to its packet: ggrs, every step, save and checksum,
//! and the replay. An update also reads the packet that came in.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque},
    rc::Rc,
    time::{Duration, Instant},
};

use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_netplay::{Channel, Incoming, PeerId, Room, Session, Stats, Transport};
use twinwell_play::{Entrant, Header, Holes, LocalMatch, Seat};
use twinwell_sim::Game;
use twinwell_storage::Destination;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / Game::FRAMES_PER_SECOND as u64 + 1);
const DUELS: u32 = 20;
const DUEL_FRAMES: u32 = 3600;

/// Events, each with the time when it is due.
type Inbox = Rc<RefCell<VecDeque<(Duration, Incoming)>>>;

struct Wire {
    own: PeerId,
    now: Duration,
    inbox: Inbox,
    outbox: Inbox,
    last_sent: Rc<Cell<Instant>>,
}

impl Wire {
    fn pair(last_sent: &Rc<Cell<Instant>>) -> [Self; 2] {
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
            last_sent: last_sent.clone(),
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
        self.last_sent.set(Instant::now());
        let due = self.now + FRAME * (Game::WINDOW_FRAMES + 1);
        self.outbox
            .borrow_mut()
            .push_back((due, Incoming::Packet(self.own, channel, bytes)));
    }

    fn disconnect(&mut self, _: PeerId) {}
}

/// The times of the updates that rolled back equally far.
#[derive(Default)]
struct Samples {
    frames: Vec<Duration>,
    updates: Vec<Duration>,
}

fn main() {
    let mut by_depth = BTreeMap::new();
    for seed in 0..DUELS {
        duel(seed, &mut by_depth);
    }
    let (depth, samples) = by_depth.pop_first().unwrap();
    let shallowest = report(depth, samples);
    let (depth, samples) = by_depth.pop_last().unwrap();
    let deepest = report(depth, samples);
    println!(
        "the deepest rollback adds {:.1?}",
        deepest.saturating_sub(shallowest)
    );
}

/// Returns the median frame.
fn report(depth: u32, samples: Samples) -> Duration {
    let count = samples.frames.len();
    let frame = median(samples.frames);
    let update = median(samples.updates);
    println!(
        "{depth:>2} frames back: a frame {frame:.1?}, an update {update:.1?} (median of {count})"
    );
    frame
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Times each update that plays exactly one new frame.
fn duel(seed: u32, by_depth: &mut BTreeMap<u32, Samples>) {
    let entrant = Entrant {
        name: "classic".into(),
        handling: Cpu::handling(),
        first_to: 99,
        seed: Some(seed),
    };
    let profile = entrant.profile(Duration::ZERO);
    let setup = Game::agree(&[profile.setup.clone(), profile.setup.clone()]).unwrap();
    // The bots play beforehand, so that their thinking is not timed.
    let seats = [0, 1]
        .map(|seat| Seat::Cpu(Cpu::new(Bot::Classic, 2.5, 2 * seed + seat)))
        .into();
    let holes = Holes::Seeded(Mulberry32::new(seed));
    let mut game =
        LocalMatch::new(Header::new(setup, seed), seats, holes, Destination::Nowhere).unwrap();
    game.play_until(DUEL_FRAMES);

    let last_sent = Rc::new(Cell::new(Instant::now()));
    let mut rooms = Wire::pair(&last_sent).map(|wire| Room::join(wire, &profile).unwrap());
    for room in &mut rooms {
        room.set_ready(true);
    }
    let stats = |room: &Room<Game>| room.session().map(Session::stats).unwrap_or_default();
    for now in (0..DUEL_FRAMES).map(|frame| FRAME * frame) {
        for room in &mut rooms {
            let before = stats(room);
            let started = Instant::now();
            let mut frames = 0;
            let mut asked = started;
            let updated = room.update(now, |turn| {
                let input = game.replay().input(turn.seat, turn.state.frame());
                frames += 1;
                asked = Instant::now();
                input
            });
            let update_time = started.elapsed();
            updated.unwrap();
            if frames == 1
                && let Some(depth) = depth(before, stats(room))
            {
                let samples = by_depth.entry(depth).or_default();
                samples.frames.push(last_sent.get() - asked);
                samples.updates.push(update_time);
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
