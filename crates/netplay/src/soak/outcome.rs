//! What a simulated match ended with, and whether that is right.

use twinwell_core::{Seating, Simulation};
#[cfg(feature = "signing")]
use twinwell_replay::signing::{SignatureError, Signatures};
use twinwell_replay::{Ending, Failure, Origin, Replay};

use crate::{Session, Stats};

/// What one seat ended with.
#[non_exhaustive]
pub struct Outcome<G: Simulation> {
    /// Its replay.
    pub replay: Replay<G>,
    /// Its last state.
    pub state: G,
    /// Its connection's figures.
    pub stats: Stats,
    /// After a desync, its [report](crate::Session::desync_report), for `diff`.
    pub desync_report: Option<String>,
}

/// What went wrong in a trial.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The peers' states diverged. Each [`Outcome::desync_report`] says where.
    #[error("the peers desynced; `diff` on a desync report says where")]
    Desync,
    /// The promise of [`Simulation::own_checksum`] broke on this many frames.
    #[error("rollbacks rewrote a player's own state on {0} frames")]
    Rewrites(u32),
    /// The network was too bad to finish on.
    #[error("the match was interrupted")]
    Interrupted,
    /// The peers recorded different files.
    #[error("the peers' replays differ")]
    ReplaysDiffer,
    /// The peers agree, but playback does not.
    #[error("its replay fails to verify: {0}")]
    Playback(Failure),
    /// A player's replay holds a signature that is wrong.
    #[cfg(feature = "signing")]
    #[error("a replay fails to verify: {0}")]
    Signature(SignatureError),
    /// A player was left waiting, long after every time limit.
    #[error("the match hung")]
    Hang,
}

impl<G: Simulation> Outcome<G> {
    pub(super) fn of(session: &Session<G>) -> Self {
        Self {
            replay: session.replay().clone(),
            state: session.confirmed_state().clone(),
            stats: session.stats(),
            desync_report: session.desync_report(),
        }
    }
}

/// What went wrong in a trial that should have run to its end, if anything did.
pub fn fault<G: Simulation>(outcomes: &[Outcome<G>]) -> Option<Fault> {
    let rewrites: u32 = outcomes
        .iter()
        .map(|outcome| outcome.stats.own_state_rewrites)
        .sum();
    let longest = longest_replay(outcomes)?;
    if outcomes.iter().any(|outcome| outcome.stats.desyncs > 0) {
        Some(Fault::Desync)
    } else if rewrites > 0 {
        Some(Fault::Rewrites(rewrites))
    } else if outcomes
        .iter()
        .any(|outcome| outcome.replay.ending() == Some(Ending::Interrupted))
    {
        Some(Fault::Interrupted)
    } else if !outcomes
        .iter()
        .all(|outcome| agrees_with(&outcome.replay, longest))
    {
        Some(Fault::ReplaysDiffer)
    } else {
        #[cfg(feature = "signing")]
        for outcome in outcomes {
            if let Err(error) = Signatures::read(&outcome.replay) {
                return Some(Fault::Signature(error));
            }
        }
        longest.verify().err().map(Fault::Playback)
    }
}

pub(super) fn longest_replay<G: Simulation>(outcomes: &[Outcome<G>]) -> Option<&Replay<G>> {
    let replays = outcomes.iter().map(|outcome| &outcome.replay);
    replays.max_by_key(|replay| replay.frames())
}

/// Whether a replay is the same file as the whole match's. That of someone who missed the end, as
/// a leaver or a spectator may, need only be its start.
pub(super) fn agrees_with<G: Simulation>(replay: &Replay<G>, whole: &Replay<G>) -> bool {
    let has_missed_the_end = match replay.ending() {
        None | Some(Ending::Interrupted) => true,
        Some(Ending::Forfeit(_)) => G::seating(&replay.header().setup) != Seating::Fixed,
        Some(_) => false,
    };
    if has_missed_the_end {
        let start = |of: &Replay<G>| unsigned_file(&of.branch(replay.frames(), Origin::Live));
        start(replay) == start(whole)
    } else {
        unsigned_file(replay) == unsigned_file(whole)
    }
}

/// A player who is cut off as the match ends may never get its last signature to the others.
fn unsigned_file<G: Simulation>(replay: &Replay<G>) -> Option<Vec<u8>> {
    #[cfg(feature = "signing")]
    let replay = &mut replay.clone();
    #[cfg(feature = "signing")]
    Signatures::detach(replay);
    replay.to_bytes().ok()
}
