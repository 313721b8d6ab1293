//! The fixture: rooms on a simulated network and a simulated clock.

use std::{cell::RefCell, collections::VecDeque, ops::Range, rc::Rc, time::Duration};

use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Ending, Replay};

use crate::{
    Advice, Certainty, Channel, Conditions, Error, Impaired, Incoming, PeerId, Profile, Room,
    Session, Transport,
    test_game::{Bug, Tally, with_bug},
    transport::Memory,
};

const STEP: Duration = Duration::from_millis(4);

/// What the fixture needs of a game.
pub(super) trait TestGame: Simulation<Setup = u32, Input = u16, Event = u16> {}

impl<G: Simulation<Setup = u32, Input = u16, Event = u16>> TestGame for G {}

pub(super) struct Network<G: TestGame = Tally> {
    pub(super) peers: Vec<Peer<G>>,
    pub(super) now: Duration,
    rng: Mulberry32,
}

pub(super) struct Peer<G: TestGame> {
    /// `None` while its process is stopped or dead.
    pub(super) room: Option<Room<G>>,
    pub(super) tap: Rc<RefCell<Tap>>,
    pub(super) clock_rate: f64,
    pub(super) bug: Option<Bug>,
    /// What its last update returned.
    pub(super) error: Option<Error>,
    /// Every input that it has been asked for.
    pub(super) inputs: Vec<u16>,
    pub(super) confirmed_events: Vec<u16>,
}

/// Lets a test watch and steer a transport that a room owns.
#[derive(Default)]
pub(super) struct Tap {
    /// Reported ahead of the network's own events.
    pub(super) injected: VecDeque<Incoming>,
    /// Whether it has stopped carrying anything.
    pub(super) is_dead: bool,
    pub(super) disconnected: Vec<PeerId>,
    pub(super) advice: Vec<Advice>,
    pub(super) is_dropped: bool,
    /// Changes each packet that it sends, or drops it.
    pub(super) rewrite: Option<Rewrite>,
}

pub(super) type Rewrite = Box<dyn FnMut(Channel, Vec<u8>) -> Option<Vec<u8>>>;

struct Tapped {
    inner: Impaired<Memory>,
    tap: Rc<RefCell<Tap>>,
}

impl Transport for Tapped {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        let mut tap = self.tap.borrow_mut();
        if tap.is_dead || !tap.injected.is_empty() {
            return tap.injected.pop_front();
        }
        self.inner.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let mut tap = self.tap.borrow_mut();
        let bytes = match &mut tap.rewrite {
            Some(rewrite) => rewrite(channel, bytes),
            None => Some(bytes),
        };
        if let Some(bytes) = bytes
            && !tap.is_dead
        {
            self.inner.send(peer, channel, bytes);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.tap.borrow_mut().disconnected.push(peer);
        self.inner.disconnect(peer);
    }

    fn advise(&mut self, advice: Advice) {
        self.tap.borrow_mut().advice.push(advice);
    }
}

impl Drop for Tapped {
    fn drop(&mut self) {
        self.tap.borrow_mut().is_dropped = true;
    }
}

pub(super) fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

/// A link with this delay, and a little jitter, loss and duplication.
pub(super) fn link(delay_ms: u64) -> Conditions {
    Conditions {
        delay: Duration::from_millis(delay_ms),
        jitter: Duration::from_millis(10),
        loss: 0.05,
        duplication: 0.05,
        ..Conditions::default()
    }
}

pub(super) fn usual_link() -> Conditions {
    link(40)
}

/// The usual link, but nothing gets through between these seconds.
pub(super) fn cut_link(cut: Range<f64>) -> Conditions {
    let mut link = usual_link();
    link.cuts.push(seconds(cut.start)..seconds(cut.end));
    link
}

impl Network {
    /// See [`Network::of_game`].
    pub(super) fn new(roles: &str, frames: u32, links: &[Conditions]) -> Self {
        Self::of_game(roles, frames, links)
    }
}

impl<G: TestGame> Network<G> {
    /// `roles` is in order of arrival: `P` is a ready player, `p` one who is not ready, and `S` a
    /// spectator. Each proposes `frames` plus its index. Those past `links` get the usual link.
    pub(super) fn of_game(roles: &str, frames: u32, links: &[Conditions]) -> Self {
        Self::with_profiles(roles, frames, links, |_, _| {})
    }

    /// `adjust` is given each player's index and profile.
    pub(super) fn with_profiles(
        roles: &str,
        frames: u32,
        links: &[Conditions],
        adjust: impl Fn(usize, &mut Profile<G>),
    ) -> Self {
        let mut peers = Vec::new();
        let mesh = Memory::mesh(roles.len());
        for (index, (memory, role)) in mesh.into_iter().zip(roles.chars()).enumerate() {
            let conditions = links.get(index).cloned().unwrap_or_else(usual_link);
            let tap = Rc::<RefCell<Tap>>::default();
            let transport = Tapped {
                inner: Impaired::new(memory, conditions, index as u32),
                tap: tap.clone(),
            };

            let mut profile = Profile::new(format!("p{index}"), frames + index as u32);
            adjust(index, &mut profile);
            let mut room = match role {
                'S' => Room::spectate(transport),
                _ => Room::join(transport, &profile).unwrap(),
            };
            room.set_ready(role == 'P');

            peers.push(Peer {
                room: Some(room),
                tap,
                clock_rate: 1.0,
                bug: None,
                error: None,
                inputs: Vec::new(),
                confirmed_events: Vec::new(),
            });
        }
        Self {
            peers,
            now: Duration::ZERO,
            rng: Mulberry32::new(1),
        }
    }

    /// A perfect link on another network, which this peer's tap steers.
    #[cfg(feature = "signing")]
    pub(super) fn tapped(&self, index: usize, memory: Memory) -> impl Transport + use<G> {
        Tapped {
            inner: Impaired::new(memory, Conditions::default(), 0),
            tap: self.peers[index].tap.clone(),
        }
    }

    pub(super) fn run_until(&mut self, time: f64) {
        while self.now < seconds(time) {
            self.step();
        }
    }

    pub(super) fn step(&mut self) {
        self.now += STEP;
        for peer in &mut self.peers {
            peer.update(self.now, &mut self.rng);
        }
    }

    pub(super) fn room(&mut self, index: usize) -> &mut Room<G> {
        self.peers[index].room.as_mut().unwrap()
    }

    pub(super) fn session(&self, index: usize) -> &Session<G> {
        self.peers[index].room.as_ref().unwrap().session().unwrap()
    }

    pub(super) fn replay(&self, index: usize) -> &Replay<G> {
        match self.peers[index].room.as_ref().unwrap().broadcast() {
            Some(broadcast) => broadcast.replay(),
            None => self.session(index).replay(),
        }
    }

    /// Stops a peer without letting it say goodbye.
    pub(super) fn kill(&mut self, index: usize) {
        std::mem::forget(self.peers[index].room.take());
    }

    #[track_caller]
    pub(super) fn assert_ending(&self, peers: &[usize], ending: Ending) {
        for &index in peers {
            assert_eq!(self.replay(index).ending(), Some(ending), "peer {index}");
        }
    }

    #[track_caller]
    pub(super) fn assert_same_replay(&self, peers: &[usize], ending: Ending) {
        self.assert_ending(peers, ending);
        let first = self.replay(peers[0]).to_bytes().unwrap();
        for &index in peers {
            assert_eq!(self.replay(index).to_bytes().unwrap(), first);
            assert!(self.replay(index).verify().is_ok());
        }
    }

    #[track_caller]
    pub(super) fn assert_no_errors(&self) {
        for (index, peer) in self.peers.iter().enumerate() {
            assert_eq!(peer.error, None, "peer {index}");
        }
    }
}

impl<G: TestGame> Peer<G> {
    fn update(&mut self, now: Duration, rng: &mut Mulberry32) {
        let Some(room) = &mut self.room else { return };
        let updated = with_bug(self.bug, || {
            room.update(now.mul_f64(self.clock_rate), |_| {
                let input = random_input(rng);
                self.inputs.push(input);
                input
            })
        });
        self.error = updated.err();

        let Some(session) = room.session() else {
            return;
        };
        for &(event, certainty) in session.events() {
            if certainty == Certainty::Confirmed {
                self.confirmed_events.push(event);
            }
        }
    }
}

/// Two in three are blank, as predicted. The rest cause rollbacks.
fn random_input(rng: &mut Mulberry32) -> u16 {
    if rng.below(3) == 0 {
        rng.below(999) as u16
    } else {
        0
    }
}
