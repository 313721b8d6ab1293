//! What counts as a bug in a game, and when two failures are the same bug.

use twinwell_core::Simulation;

use crate::{Failure, Pass, Replay, failure::check_invariant, panics, playhead::Cursor};

/// A failure that needs no stored checksum to show.
#[derive(Clone)]
pub(super) struct Bug {
    pub(super) failure: Failure,
    /// The frames played when it shows.
    pub(super) frame: u32,
    /// Whether straight playback misses it.
    pub(super) needs_rollback: bool,
}

impl Bug {
    /// Plays a replay straight, and then through the rollback checks.
    pub(super) fn find<G: Simulation>(replay: &Replay<G>) -> Option<Self> {
        Self::check(replay, false).or_else(|| Self::check(replay, true))
    }

    /// This bug as another replay shows it, if it does.
    pub(super) fn find_again<G: Simulation>(&self, replay: &Replay<G>) -> Option<Self> {
        Self::check(replay, self.needs_rollback).filter(|found| found.is_same_as(self))
    }

    fn check<G: Simulation>(replay: &Replay<G>, needs_rollback: bool) -> Option<Self> {
        let verified = if needs_rollback {
            panics::catch_quietly(|| replay.verify_with_rollback().map(drop)).ok()?
        } else {
            play_straight(replay)
        };
        let failure = verified.err()?;
        match failure {
            Failure::Panic { frame, .. }
            | Failure::Invariant { frame, .. }
            | Failure::NotDeterministic { frame, .. } => Some(Self {
                failure,
                frame,
                needs_rollback,
            }),
            _ => None,
        }
    }

    /// Messages and fields may quote values, which change as a replay does. So values do not count.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let others = other.causes();
        self.kind() == other.kind() && self.causes().iter().any(|cause| others.contains(cause))
    }

    /// Its name in JSON.
    pub(super) fn kind(&self) -> &'static str {
        match self.failure {
            Failure::Panic { .. } => "panic",
            Failure::Invariant { .. } => "invariant",
            _ => "divergence",
        }
    }

    /// A panic's place, the broken rule, or each field that differs.
    fn causes(&self) -> Vec<String> {
        match &self.failure {
            Failure::Panic {
                location, message, ..
            } => vec![location.as_ref().unwrap_or(message).clone()],
            Failure::Invariant { rule, .. } => vec![rule.to_string()],
            Failure::NotDeterministic { differences, .. } if !differences.is_empty() => {
                // `players[0].rng` and `players[1].rng` are one bug.
                let paths = differences.iter().map(|difference| &difference.path);
                paths
                    .map(|path| path.replace(char::is_numeric, ""))
                    .collect()
            }
            _ => vec![String::new()],
        }
    }
}

/// Unlike `Replay::verify`, this checks the invariant on every frame, since it may hold again later.
fn play_straight<G: Simulation>(replay: &Replay<G>) -> Result<(), Failure> {
    let mut frame = 0;
    let played = panics::catch_quietly(|| {
        let mut cursor = Cursor::new(replay);
        loop {
            check_invariant(&cursor.state, &replay.header().setup, frame, Pass::Straight)?;
            if frame == replay.frames() || cursor.state.is_over() {
                return Ok(());
            }
            frame += 1;
            cursor.step(replay, &mut |_| {});
        }
    });
    played.unwrap_or_else(|panic| Err(Failure::panic(frame, Pass::Straight, panic)))
}
