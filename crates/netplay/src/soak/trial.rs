//! A match under conditions that the caller chooses.

use std::{path::PathBuf, time::Duration};

use twinwell_core::{Mulberry32, Simulation};

use super::{
    guard::{Rooms, guarded},
    outcome::Outcome,
};
use crate::{Conditions, Error, Impaired, Profile, Room, Turn, transport::Memory};

/// How far each peer's clock may run from true.
const MAX_SKEW: f64 = 0.001;
/// Fine enough that a packet waits little for the next update.
const UPDATES_A_FRAME: u32 = 4;
/// In simulated time. A room waits for players for ever, so a trial needs a limit of its own.
const MAX_TIME_TO_START: Duration = Duration::from_secs(120);

/// One match to simulate.
#[non_exhaustive]
pub struct Trial<G: Simulation> {
    /// What every player proposes.
    pub setup: G::Setup,
    /// Seeds the game, the network's faults and the clocks' skew.
    pub seed: u32,
    /// What happens to each seat's outgoing packets.
    pub conditions: Vec<Conditions>,
    /// The first seat resigns after this many frames, in case the game never ends.
    pub frame_limit: u32,
    /// The folder that a panic's replay is saved in. At first it is `soak-failures`.
    pub out: Option<PathBuf>,
}

impl<G: Simulation> Trial<G> {
    /// The same conditions in every direction, and a limit of one hour.
    pub fn new(setup: G::Setup, seed: u32, conditions: &Conditions) -> Self {
        let conditions = vec![conditions.clone(); G::players(&setup)];
        Self {
            setup,
            seed,
            conditions,
            frame_limit: 3600 * G::FRAMES_PER_SECOND,
            out: Some("soak-failures".into()),
        }
    }

    /// Plays the match, asking `input` for every seat's. Returns each seat's outcome.
    ///
    /// A panic becomes [`Error::Panicked`], which names its frame and holds a replay of it.
    pub fn play(
        &self,
        mut input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<Vec<Outcome<G>>, Error> {
        let mut played = guarded(self.enter_room()?, &self.setup, self.seed, |peers| {
            let mut now = Duration::ZERO;
            while !peers.iter().all(SimulatedPeer::is_done) {
                now += Duration::from_secs(1) / (G::FRAMES_PER_SECOND * UPDATES_A_FRAME);
                for peer in peers.iter_mut() {
                    self.update(peer, now, &mut input)?;
                }
            }
            Ok(())
        });
        if let (Err(Error::Panicked(panicked)), Some(folder)) = (&mut played, &self.out) {
            panicked.save_in(folder, self.seed);
        }
        let (peers, ()) = played?;
        let sessions = peers.iter().filter_map(|peer| peer.room.session());
        Ok(sessions.map(Outcome::of).collect())
    }

    fn enter_room(&self) -> Result<Vec<SimulatedPeer<G>>, Error> {
        let mut rng = Mulberry32::new(self.seed);
        let mut peers = Vec::new();
        let mesh = Memory::mesh(G::players(&self.setup));
        for (seat, memory) in mesh.into_iter().enumerate() {
            let mut profile = Profile::new(format!("Seat {seat}"), self.setup.clone());
            profile.seed = Some(self.seed);
            let conditions = self.conditions.get(seat).cloned().unwrap_or_default();
            let mut room = Room::join(Impaired::new(memory, conditions, rng.next_u32()), &profile)?;
            room.set_ready(true);

            let clock_rate = 1.0 + MAX_SKEW * (2.0 * rng.next_f64() - 1.0);
            peers.push(SimulatedPeer { room, clock_rate });
        }
        Ok(peers)
    }

    fn update(
        &self,
        peer: &mut SimulatedPeer<G>,
        now: Duration,
        input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        match peer.room.update(now.mul_f64(peer.clock_rate), input) {
            // These peers keep to the protocol, so this can only be one of its time limits.
            Err(Error::Protocol(_)) => return Err(Error::SimulatedNetworkTooPoor),
            updated => updated?,
        }
        match peer.room.session() {
            Some(session)
                if session.seat() == 0 && session.replay().frames() >= self.frame_limit =>
            {
                peer.room.resign()
            }
            None if now > MAX_TIME_TO_START => return Err(Error::SimulatedNetworkTooPoor),
            _ => {}
        }
        Ok(())
    }
}

struct SimulatedPeer<G: Simulation> {
    room: Room<G>,
    /// How fast its clock runs, 1 being true time.
    clock_rate: f64,
}

impl<G: Simulation> Rooms<G> for Vec<SimulatedPeer<G>> {
    fn rooms(&self) -> impl Iterator<Item = &Room<G>> {
        self.iter().map(|peer| &peer.room)
    }
}

impl<G: Simulation> SimulatedPeer<G> {
    fn is_done(&self) -> bool {
        self.room.session().is_some() && self.room.can_leave()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_game::Tally;

    #[test]
    fn a_network_too_poor_to_start_on_is_blamed_by_name() {
        let slow = Conditions {
            delay: Duration::from_secs(5),
            loss: 0.3,
            ..Conditions::default()
        };
        let mut cut = Conditions::default();
        cut.cuts.push(Duration::ZERO..Duration::from_secs(999));
        for conditions in [slow, cut] {
            for seed in 0..10 {
                let played = Trial::<Tally>::new(60, seed, &conditions).play(|_| 0);
                assert_eq!(played.err(), Some(Error::SimulatedNetworkTooPoor));
            }
        }
    }
}
