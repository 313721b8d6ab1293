//! A match's participants by rank: who is its host, who stays, and whom we have dropped.

use tracing::debug;
use twinwell_core::Simulation;

use super::{opponent::Opponent, shared::Shared};
use crate::{
    timer::{Deadline, Timer},
    wire::Rank,
};

/// The host is whoever has been in the match the longest. It lets newcomers in.
pub(super) fn is_host<G: Simulation>(shared: &Shared<G>) -> bool {
    shared
        .opponents
        .iter()
        .all(|opponent| rank_of(opponent) > shared.own.rank)
}

pub(super) fn drop_opponent<G: Simulation>(shared: &mut Shared<G>, index: usize, why: &str) {
    let opponent = &mut shared.opponents[index];
    if !opponent.is_dropped {
        debug!(seat = opponent.seat(), "dropping a player: {why}");
        opponent.is_dropped = true;
    }
}

/// If it is our own link that has failed, all fall silent at about the same time. We must not ask
/// some of them to drop the rest, so all who are nearly out of time go together.
pub(super) fn drop_silent<G: Simulation>(shared: &mut Shared<G>) {
    let earlier = shared
        .opponents
        .iter()
        .filter(|opponent| rank_of(opponent) < shared.own.rank);
    let limit = shared
        .waits
        .drop
        .saturating_add(Timer::DropStagger.duration() * earlier.count() as u32);
    let now = shared.now;
    let is_silent_for = |opponent: &Opponent, time| {
        !opponent.is_dropped && Deadline::after(time, opponent.last_heard).has_passed(now)
    };
    if !shared
        .opponents
        .iter()
        .any(|opponent| is_silent_for(opponent, limit))
    {
        return;
    }
    for index in 0..shared.opponents.len() {
        if is_silent_for(&shared.opponents[index], limit / 2) {
            drop_opponent(shared, index, "it has been silent for too long");
        }
    }
}

pub(super) fn rank_of(opponent: &Opponent) -> Rank {
    opponent.participant.rank
}

pub(super) fn index_of<G: Simulation>(
    shared: &Shared<G>,
    rank: Rank,
) -> Result<usize, &'static str> {
    let index = shared
        .opponents
        .iter()
        .position(|opponent| rank_of(opponent) == rank);
    index.ok_or("it named a player who is not in the match")
}

pub(super) fn dropped_ranks<G: Simulation>(shared: &Shared<G>) -> Vec<Rank> {
    let dropped = shared
        .opponents
        .iter()
        .filter(|opponent| opponent.is_dropped);
    dropped.map(rank_of).collect()
}

pub(super) fn stayer_ranks<G: Simulation>(shared: &Shared<G>) -> Vec<Rank> {
    let staying = shared
        .opponents
        .iter()
        .filter(|opponent| !opponent.is_dropped);
    staying.map(rank_of).chain([shared.own.rank]).collect()
}
