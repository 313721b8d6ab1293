//! Catches a panic in a simulated match, and finds the inputs that led to it.

use twinwell_core::Simulation;
use twinwell_replay::{Header, Replay, panics::catch_quietly};

use super::panicked::Panicked;
use crate::{Error, Room};

/// The machines of a simulated match.
pub(super) trait Rooms<G: Simulation> {
    fn rooms(&self) -> impl Iterator<Item = &Room<G>>;
}

/// Runs `play` on the machines, and gives them back unless it fails.
pub(super) fn guarded<G: Simulation, M: Rooms<G>, T>(
    mut machines: M,
    setup: &G::Setup,
    seed: u32,
    play: impl FnOnce(&mut M) -> Result<T, Error>,
) -> Result<(M, T), Error> {
    let panic = match catch_quietly(|| play(&mut machines)) {
        Ok(played) => return Ok((machines, played?)),
        Err(panic) => panic,
    };

    let mut candidates = Vec::new();
    for session in machines.rooms().filter_map(Room::session) {
        candidates.extend(catch_quietly(|| session.replay_as_predicted()));
    }
    // A panic in `start` leaves no session.
    candidates.extend(
        catch_quietly(|| before_first_frame(setup, seed))
            .ok()
            .flatten(),
    );
    // A room resigns as it is dropped, which may play the same frame again.
    let _ = catch_quietly(|| drop(machines));
    Err(Error::Panicked(Box::new(Panicked::new(panic, &candidates))))
}

fn before_first_frame<G: Simulation>(proposal: &G::Setup, seed: u32) -> Option<Replay<G>> {
    let setup = G::agree(&vec![proposal.clone(); G::players(proposal)]).ok()?;
    Replay::unchecked(Header::new(setup, seed)).ok()
}
