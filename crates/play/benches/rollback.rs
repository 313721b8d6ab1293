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
use twinwell_netplay::{Channel, Incoming, PeerId, Room, Stats, Transport};
use twinwell_play::{Entrant, Header, Holes, LocalMatch, Seat};
use twinwell_sim::Game;
use twinwell_storage::Destination;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / Game::FRAMES_PER_SECOND as u64 + 1);
const DUELS: u32 = 20;
const DUEL_FRAMES: u32 = 3600;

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
            let news = [
                Incoming::Found {
                    peer,
                    earlier: other == 0,
                },
                Incoming::Connected(peer),
            ];
            Inbox::new(RefCell::new(news.map(|it| (Duration::ZERO, it)).into()))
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
            .map(|(_, news)| news)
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

fn main() {
    let mut by_depth = BTreeMap::<u32, Vec<[Duration; 2]>>::new();
    for seed in 0..DUELS {
        duel(seed, &mut |depth, times| {
            by_depth.entry(depth).or_default().push(times)
        });
    }
    let ends = [by_depth.first_key_value(), by_depth.last_key_value()];
    let [plain, deepest] = ends.map(Option::unwrap).map(|(depth, samples)| {
        let [frame, update] = [0, 1].map(|part| {
            let mut times: Vec<_> = samples.iter().map(|times| times[part]).collect();
            *times.select_nth_unstable(samples.len() / 2).1
        });
        let count = samples.len();
        println!("{depth:>2} frames back: a frame {frame:.1?}, an update {update:.1?} (median of {count})");
        frame
    });
    println!(
        "the deepest rollback adds {:.1?}",
        deepest.saturating_sub(plain)
    );
}

/// Calls `note` with the rollback's depth and both times, for each update that plays one new frame.
fn duel(seed: u32, note: &mut dyn FnMut(u32, [Duration; 2])) {
    let (name, handling) = ("classic".into(), Cpu::handling());
    let profile = Entrant {
        name,
        handling,
        first_to: 99,
        seed: Some(seed),
    }
    .profile(Duration::ZERO);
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
    rooms.iter_mut().for_each(|room| room.set_ready(true));
    let stats = |room: &Room<Game>| room.session().map(|it| it.stats()).unwrap_or_default();
    for now in (0..DUEL_FRAMES).map(|frame| FRAME * frame) {
        for room in &mut rooms {
            let (before, started) = (stats(room), Instant::now());
            let (mut frames, mut asked) = (0, started);
            let updated = room.update(now, |turn| {
                let input = game.replay().input(turn.seat, turn.state.frame());
                (frames, asked) = (frames + 1, Instant::now());
                input
            });
            let times = [last_sent.get() - asked, started.elapsed()];
            updated.unwrap();
            if let (1, Some(depth)) = (frames, depth(before, stats(room))) {
                note(depth, times);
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
