//! The fixture for a game whose players come and go: peers enter at any time, and each link can be cut alone.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Seating, Simulation};
use twinwell_replay::{Ending, Origin, Replay};

use super::network::{seconds, usual_link};
use crate::{
    Channel, Conditions, Effect, Error, Impaired, Incoming, Memory, MemoryNetwork, PeerId, Profile,
    Room, Session, Ticket, Transport,
};

const STEP: Duration = Duration::from_millis(8);

thread_local! {
    /// The frame at which the running peer's copy of the game goes wrong.
    static BUG_FRAME: Cell<Option<u32>> = const { Cell::new(None) };
}

/// Four seats, and a total that depends on all that happens in them, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Arena {
    pub(super) frame: u32,
    pub(super) seated: [bool; 4],
    total: u32,
    is_over: bool,
    #[serde(with = "serde_bytes")]
    ballast: Vec<u8>,
    /// Its clones count how many states there are.
    #[serde(skip)]
    pub(super) census: Rc<()>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rules {
    pub(super) frames: u32,
    /// `None` lets nobody join.
    pub(super) min_players: Option<usize>,
    pub(super) is_fixed: bool,
    pub(super) ballast_bytes: usize,
    #[serde(with = "serde_bytes")]
    pub(super) level: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Controls {
    pub(super) stick: f32,
    pub(super) fires: bool,
    /// With this, an input is too long.
    pub(super) too_much: Option<[f64; 8]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Happening {
    Shot(usize),
    Joined(usize),
    Left(usize),
}

impl Rules {
    pub(super) fn drop_in(min_players: usize, frames: u32) -> Self {
        Self {
            frames,
            min_players: Some(min_players),
            is_fixed: false,
            ballast_bytes: 0,
            level: Vec::new(),
        }
    }
}

impl Arena {
    fn add(&mut self, value: u32) {
        self.total = self
            .total
            .wrapping_mul(31)
            .wrapping_add(value.rotate_left(3));
    }
}

impl Simulation for Arena {
    type Setup = Rules;
    type Input = Controls;
    type Event = Happening;
    const NAME: &'static str = "arena";
    const WINDOW_FRAMES: u32 = 12;

    fn players(_: &Rules) -> usize {
        4
    }

    fn seating(rules: &Rules) -> Seating {
        match rules.min_players {
            _ if rules.is_fixed => Seating::Fixed,
            Some(min_players) => Seating::DropIn { min_players },
            None => Seating::DropOut,
        }
    }

    fn start(rules: &Rules, seed: u32) -> Self {
        Self {
            frame: 0,
            seated: [true; 4],
            total: seed ^ rules.level.len() as u32,
            is_over: false,
            ballast: vec![0; rules.ballast_bytes],
            census: Rc::default(),
        }
    }

    fn step(&mut self, rules: &Rules, inputs: &[Controls], events: &mut dyn FnMut(Happening)) {
        self.frame += 1;
        for (seat, input) in inputs.iter().enumerate() {
            assert!(self.seated[seat] || *input == Controls::default());
            self.add(input.stick.to_bits());
            if input.fires {
                events(Happening::Shot(seat));
            }
        }
        if BUG_FRAME.get() == Some(self.frame) {
            self.ballast[777] = 1;
        }
        self.is_over = self.frame == rules.frames;
    }

    fn on_join(&mut self, _: &Rules, seat: usize, events: &mut dyn FnMut(Happening)) {
        assert!(!std::mem::replace(&mut self.seated[seat], true));
        self.add(seat as u32 + 1);
        events(Happening::Joined(seat));
    }

    fn on_leave(&mut self, _: &Rules, seat: usize, events: &mut dyn FnMut(Happening)) {
        assert!(std::mem::replace(&mut self.seated[seat], false));
        self.add(seat as u32 + 9);
        events(Happening::Left(seat));
    }

    fn is_over(&self) -> bool {
        self.is_over
    }
}

/// The peers to whom nothing gets through.
type Cuts = Rc<RefCell<BTreeSet<PeerId>>>;

/// Reliable messages wait for the end of a cut, and the rest are lost.
struct Cuttable {
    inner: Memory,
    cuts: Cuts,
    held: Vec<(PeerId, Vec<u8>)>,
}

impl Transport for Cuttable {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.release();
        self.inner.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.release();
        if !self.cuts.borrow().contains(&peer) {
            self.inner.send(peer, channel, bytes);
        } else if channel == Channel::Reliable {
            self.held.push((peer, bytes));
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.inner.disconnect(peer);
    }
}

impl Cuttable {
    fn release(&mut self) {
        let cuts = self.cuts.borrow();
        for (peer, bytes) in self.held.extract_if(.., |(peer, _)| !cuts.contains(peer)) {
            self.inner.send(peer, Channel::Reliable, bytes);
        }
    }
}

pub(super) struct Guest {
    pub(super) room: Room<Arena>,
    id: PeerId,
    cuts: Cuts,
    pub(super) has_crashed: bool,
    pub(super) error: Option<Error>,
    pub(super) effects: Vec<Effect<Happening>>,
    pub(super) bug_frame: Option<u32>,
    /// What each of its seats is holding.
    pub(super) controls: [Controls; 4],
    /// Each input that it has given, with its seat.
    pub(super) inputs: Vec<(usize, Controls)>,
}

pub(super) struct Party {
    pub(super) guests: Vec<Guest>,
    pub(super) rules: Rules,
    /// For those who enter from now on.
    pub(super) link: Conditions,
    pub(super) now: Duration,
    pub(super) rng: Mulberry32,
    /// In how many frames of 20 a player fires.
    pub(super) shots_in_20: u32,
    network: MemoryNetwork,
}

impl Party {
    pub(super) fn new(rules: Rules) -> Self {
        Self {
            guests: Vec::new(),
            rules,
            link: usual_link(),
            now: Duration::ZERO,
            rng: Mulberry32::new(1),
            shots_in_20: 1,
            network: MemoryNetwork::new(),
        }
    }

    /// So many ready players, two seconds into the room.
    pub(super) fn playing(players: usize, rules: Rules) -> Self {
        let mut party = Self::new(rules);
        for _ in 0..players {
            party.enter();
        }
        party.run(2.0);
        party
    }

    pub(super) fn profile(&self) -> Profile<Arena> {
        Profile::new(format!("p{}", self.guests.len()), self.rules.clone())
    }

    /// Adds a ready player, and returns its index.
    pub(super) fn enter(&mut self) -> usize {
        self.enter_as(Some(self.profile()))
    }

    /// `None` is a spectator.
    pub(super) fn enter_as(&mut self, profile: Option<Profile<Arena>>) -> usize {
        self.add(|transport| match profile {
            Some(profile) => Room::join(transport, &profile).unwrap(),
            None => Room::spectate(transport),
        })
    }

    pub(super) fn rejoin(&mut self, ticket: Ticket, saved: Replay<Arena>) -> usize {
        let profile = self.profile();
        self.add(|transport| Room::rejoin(transport, &profile, ticket, Some(saved)).unwrap())
    }

    fn add(&mut self, enter: impl FnOnce(Impaired<Cuttable>) -> Room<Arena>) -> usize {
        let inner = self.network.enter();
        let id = inner.id();
        let cuts = Cuts::default();
        let cuttable = Cuttable {
            inner,
            cuts: cuts.clone(),
            held: Vec::new(),
        };
        let transport = Impaired::new(cuttable, self.link.clone(), self.rng.next_u32());
        let mut room = enter(transport);
        room.set_ready(true);
        self.guests.push(Guest {
            effects: room.take_effects(),
            room,
            id,
            cuts,
            has_crashed: false,
            error: None,
            bug_frame: None,
            controls: Default::default(),
            inputs: Vec::new(),
        });
        self.guests.len() - 1
    }

    pub(super) fn cut(&mut self, from: usize, to: usize) {
        let to = self.guests[to].id;
        self.guests[from].cuts.borrow_mut().insert(to);
    }

    pub(super) fn heal(&mut self) {
        for guest in &self.guests {
            guest.cuts.borrow_mut().clear();
        }
    }

    /// What it has sent and is still on its way is lost too.
    pub(super) fn crash(&mut self, index: usize) {
        self.guests[index].has_crashed = true;
    }

    pub(super) fn run(&mut self, time: f64) {
        let end = self.now + seconds(time);
        while self.now < end {
            self.step();
        }
    }

    #[track_caller]
    pub(super) fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let end = self.now + seconds(90.0);
        while !is_done(self) {
            assert!(self.now < end, "it never happened");
            self.step();
        }
    }

    pub(super) fn step(&mut self) {
        self.now += STEP;
        for guest in self.guests.iter_mut().filter(|guest| !guest.has_crashed) {
            BUG_FRAME.set(guest.bug_frame);
            let updated = guest.room.update(self.now, |turn| {
                let controls = &mut guest.controls[turn.seat];
                controls.fires = self.rng.below(20) < self.shots_in_20;
                if self.rng.below(6) == 0 {
                    controls.stick = [0.0, -0.0, f32::NAN, 1.0][self.rng.below(4) as usize];
                }
                guest.inputs.push((turn.seat, *controls));
                *controls
            });
            BUG_FRAME.set(None);
            guest.error = updated.err();
            guest.effects.extend(guest.room.take_effects());
        }
    }

    pub(super) fn room(&mut self, index: usize) -> &mut Room<Arena> {
        &mut self.guests[index].room
    }

    #[track_caller]
    pub(super) fn session(&self, index: usize) -> &Session<Arena> {
        self.guests[index].room.session().unwrap()
    }

    #[track_caller]
    pub(super) fn replay(&self, index: usize) -> &Replay<Arena> {
        match self.guests[index].room.broadcast() {
            Some(broadcast) => broadcast.replay(),
            None => self.session(index).replay(),
        }
    }

    pub(super) fn is_playing(&self, index: usize) -> bool {
        let guest = &self.guests[index];
        !guest.has_crashed
            && guest
                .room
                .session()
                .is_some_and(|session| !session.has_ended())
    }

    /// Each join and leave in this peer's replay, as the seat and who takes it.
    pub(super) fn seat_changes(&self, index: usize) -> Vec<(usize, Option<&str>)> {
        let changes = self.replay(index).seat_changes().iter();
        changes
            .map(|change| (change.seat, change.joiner.as_deref()))
            .collect()
    }

    /// Plays on, and checks that these peers end with the same finished replay, which verifies.
    #[track_caller]
    pub(super) fn finish(&mut self, peers: &[usize]) {
        let has_ended = |party: &Self, index: usize| {
            let room = &party.guests[index].room;
            room.matches() > 0 && party.replay(index).ending().is_some()
        };
        self.run_until(|party| peers.iter().all(|&index| has_ended(party, index)));
        let first = self.replay(peers[0]).to_bytes().unwrap();
        for &index in peers {
            assert_eq!(self.guests[index].error, None, "peer {index}");
            assert_eq!(
                self.replay(index).ending(),
                Some(Ending::Finished),
                "peer {index}"
            );
            assert!(
                self.replay(index).to_bytes().unwrap() == first,
                "peer {index}"
            );
        }
        assert!(
            Replay::<Arena>::from_bytes(&first)
                .unwrap()
                .verify()
                .is_ok()
        );
    }

    /// Checks that one peer's replay is the start of another's.
    #[track_caller]
    pub(super) fn assert_prefix(&self, shorter: usize, longer: usize) {
        let frames = self.replay(shorter).frames();
        let start = |index| {
            self.replay(index)
                .branch(frames, Origin::Live)
                .to_bytes()
                .unwrap()
        };
        assert!(start(shorter) == start(longer));
    }
}
