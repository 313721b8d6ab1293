//! The peers of a trial, who may enter, leave and crash as it goes.

use std::time::Duration;

use twinwell_core::{Mulberry32, Seating, Simulation};

use super::{guard::Rooms, outcome::Outcome};
use crate::{
    Conditions, Error, Impaired, MemoryNetwork, PeerId, Profile, Room, Session, Turn, timer::Timer,
};

/// How far each peer's clock may run from true.
const MAX_SKEW: f64 = 0.001;
/// In simulated time. A room waits for players for ever, so a trial needs a limit of its own.
const MAX_TIME_TO_START: Duration = Duration::from_secs(120);
/// The longest time from one arrival or departure to the next.
const MAX_CALM_MS: u32 = 5000;

pub(super) struct Table<'a, G: Simulation> {
    setup: &'a G::Setup,
    seed: u32,
    conditions: &'a [Conditions],
    seating: Seating,
    network: MemoryNetwork,
    rng: Mulberry32,
    peers: Vec<Peer<G>>,
    /// How many start the match.
    founders: usize,
    /// How many have entered in all.
    entered: usize,
    /// Of the players who have left a match that went on.
    leavers: Vec<Outcome<G>>,
    next_change: Duration,
    now: Duration,
}

struct Peer<G: Simulation> {
    id: PeerId,
    room: Room<G>,
    entered_at: Duration,
    /// How fast its clock runs, 1 being true time.
    clock_rate: f64,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Not ready until all the founders are there, or the match would start without some.
    Gathering,
    Ready,
    /// It has given an input.
    Playing,
    Resigned,
}

impl<G: Simulation> Peer<G> {
    fn is_running(&self) -> bool {
        let session = self.room.session();
        self.stage == Stage::Playing && session.is_some_and(|session| !session.has_ended())
    }

    fn resign(&mut self) {
        self.room.resign();
        self.stage = Stage::Resigned;
    }
}

impl<'a, G: Simulation> Table<'a, G> {
    pub(super) fn new(setup: &'a G::Setup, seed: u32, conditions: &'a [Conditions]) -> Self {
        Self {
            setup,
            seed,
            conditions,
            seating: G::seating(setup),
            network: MemoryNetwork::new(),
            rng: Mulberry32::new(seed),
            peers: Vec::new(),
            founders: G::players(setup),
            entered: 0,
            leavers: Vec::new(),
            next_change: Duration::ZERO,
            now: Duration::ZERO,
        }
    }

    pub(super) fn enter_founders(&mut self, may_leave_seats_empty: bool) -> Result<(), Error> {
        if may_leave_seats_empty && let Seating::DropIn { min_players } = self.seating {
            let spare_seats = self.founders.saturating_sub(min_players.max(2));
            self.founders -= self.rng.below(spare_seats as u32 + 1) as usize;
        }
        (0..self.founders).try_for_each(|_| self.enter())
    }

    fn enter(&mut self) -> Result<(), Error> {
        let index = self.entered;
        self.entered += 1;
        let mut profile = Profile::new(format!("Seat {index}"), self.setup.clone());
        profile.seed = Some(self.seed);
        let conditions = self.conditions.get(index % G::players(self.setup));
        let conditions = conditions.cloned().unwrap_or_default();

        let memory = self.network.enter();
        let id = memory.id();
        let mut room = Room::join(
            Impaired::new(memory, conditions, self.rng.next_u32()),
            &profile,
        )?;
        // A cut that a match of fixed seats survives costs nobody a seat either.
        room.set_drop_wait(Timer::GiveUp.duration());
        let is_ready = self.seating == Seating::Fixed || index >= self.founders;
        room.set_ready(is_ready);
        self.peers.push(Peer {
            id,
            room,
            entered_at: self.now,
            clock_rate: 1.0 + MAX_SKEW * (2.0 * self.rng.next_f64() - 1.0),
            stage: if is_ready {
                Stage::Ready
            } else {
                Stage::Gathering
            },
        });
        Ok(())
    }

    pub(super) fn is_done(&self) -> bool {
        let is_done = |peer: &Peer<G>| peer.room.session().is_some() && peer.room.can_leave();
        self.peers.iter().all(is_done)
    }

    pub(super) fn update(
        &mut self,
        step: Duration,
        input: &mut impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        self.now += step;
        for peer in &mut self.peers {
            let age = self.now - peer.entered_at;
            let updated = peer.room.update(age.mul_f64(peer.clock_rate), |turn| {
                if peer.stage == Stage::Ready {
                    peer.stage = Stage::Playing;
                }
                input(turn)
            });
            match updated {
                // These peers keep to the protocol, so this can only be one of its time limits.
                Err(Error::Protocol(_)) => return Err(Error::SimulatedNetworkTooPoor),
                updated => updated?,
            }
            if peer.room.session().is_none() && age > MAX_TIME_TO_START {
                return Err(Error::SimulatedNetworkTooPoor);
            }
            if peer.stage == Stage::Gathering && peer.room.members().len() == self.founders {
                peer.room.set_ready(true);
                peer.stage = Stage::Ready;
            }
        }
        if self.seating != Seating::Fixed {
            self.remove_leavers();
        }
        Ok(())
    }

    fn remove_leavers(&mut self) {
        let has_left = |peer: &mut Peer<G>| peer.stage == Stage::Resigned && peer.room.can_leave();
        for peer in self.peers.extract_if(.., has_left) {
            self.leavers.extend(peer.room.session().map(Outcome::of));
            let id = peer.id;
            drop(peer);
            self.network.leave(id);
        }

        // A newcomer who is too late would wait for the next match.
        if self.entered > self.founders && !self.peers.iter().any(Peer::is_running) {
            for peer in self.peers.extract_if(.., |peer| peer.stage == Stage::Ready) {
                self.network.leave(peer.id);
            }
        }
    }

    /// The first player resigns. Where the rest play on, each does so in turn.
    pub(super) fn resign_after(&mut self, frames: u32) {
        if let Some(first) = self.peers.first_mut()
            && let Some(session) = first.room.session()
            && session.replay().frames() >= frames
            && !session.has_ended()
        {
            first.resign();
        }
    }

    /// Now and then makes one player leave, crash or join, while all the others are playing.
    pub(super) fn change_players(&mut self, frame_limit: u32) -> Result<(), Error> {
        let session = self.peers.first().and_then(|peer| peer.room.session());
        let Some(replay) = session.map(Session::replay) else {
            return Ok(());
        };
        if self.now < self.next_change
            || replay.frames() >= frame_limit
            || !self.peers.iter().all(Peer::is_running)
        {
            return Ok(());
        }
        let occupants = replay.occupants(replay.frames());
        // Until the last change is confirmed, the two counts differ.
        if occupants.iter().flatten().count() != self.peers.len() {
            return Ok(());
        }

        let can_join = matches!(self.seating, Seating::DropIn { .. }) && occupants.contains(&None);
        let can_leave = self.seating != Seating::Fixed && self.peers.len() > 1;
        let is_first_call = self.next_change.is_zero();
        self.next_change = self.now + Duration::from_millis(self.rng.below(MAX_CALM_MS).into());
        let index = self.rng.below(self.peers.len() as u32) as usize;
        match self.rng.below(6) {
            _ if is_first_call => {}
            0 if can_leave => self.peers[index].resign(),
            1 if can_leave => {
                // Before its room is dropped, which would say goodbye.
                self.network.crash(self.peers[index].id);
                self.peers.remove(index);
            }
            2.. if can_join => self.enter()?,
            _ => {}
        }
        Ok(())
    }

    /// Of everyone who did not crash: first those who left early.
    pub(super) fn into_outcomes(mut self) -> Vec<Outcome<G>> {
        let sessions = self.peers.iter().filter_map(|peer| peer.room.session());
        self.leavers.extend(sessions.map(Outcome::of));
        self.leavers
    }
}

impl<G: Simulation> Rooms<G> for Table<'_, G> {
    fn rooms(&self) -> impl Iterator<Item = &Room<G>> {
        self.peers.iter().map(|peer| &peer.room)
    }
}
