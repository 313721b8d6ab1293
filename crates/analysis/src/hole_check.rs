//! Checks every garbage hole of a signed duel against its attacker's secret.

use std::fmt;

use serde::{Serialize, Serializer};
use twinwell_replay::{Playhead, signing::Signatures};
use twinwell_sim::Mode;

use crate::Replay;
use crate::holes::has_right_hole;

/// Whether a replay's holes follow from its players' secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoleCheck {
    /// A solo game sends no garbage.
    NoHoles,
    /// All of them do.
    Right,
    /// The first that does not.
    Wrong {
        /// Counts from 1.
        frame: u32,
        seat: usize,
        /// If the attacker has not signed that frame, somebody else may have put the hole there.
        is_signed: bool,
    },
    /// These seats attacked, and their secrets are not in the replay. Any other seat's holes are right.
    Unchecked { seats: Vec<usize> },
}

impl HoleCheck {
    /// Plays the whole replay, if it is a duel.
    pub fn of(replay: &Replay, signatures: &Signatures) -> Self {
        let header = replay.header();
        if header.setup.mode != Mode::Duel {
            return Self::NoHoles;
        }
        let mut playhead = Playhead::with_budget(replay, 0);
        while playhead.frame() < replay.frames() {
            let before = *playhead.state();
            let mut inputs = [Default::default(); 2];
            if let Some(played) = playhead.step(replay, &mut |_| {}) {
                inputs.copy_from_slice(played);
            }
            let states = [&before, playhead.state()];
            for (seat, input) in inputs.into_iter().enumerate() {
                if let Some(secret) = signatures.secret(seat)
                    && !has_right_hole(secret, header.seed, states, seat, input)
                {
                    let frame = playhead.frame();
                    return Self::Wrong {
                        frame,
                        seat,
                        is_signed: signatures.signed_frames(seat) >= Some(frame),
                    };
                }
            }
        }

        let mut seats = Vec::new();
        for (seat, player) in playhead.state().players().iter().enumerate() {
            if player.stats().attacks > 0 && signatures.secret(seat).is_none() {
                seats.push(seat);
            }
        }
        if seats.is_empty() {
            Self::Right
        } else {
            Self::Unchecked { seats }
        }
    }

    /// For a replay with no secrets. It plays nothing.
    pub(crate) fn without_secrets(mode: Mode) -> Self {
        match mode {
            Mode::Duel => Self::Unchecked { seats: vec![0, 1] },
            _ => Self::NoHoles,
        }
    }
}

impl fmt::Display for HoleCheck {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoHoles => write!(out, "a solo game has no garbage holes"),
            Self::Right => write!(out, "every garbage hole follows from its attacker's secret"),
            Self::Wrong {
                frame,
                seat,
                is_signed,
            } => {
                let number = seat + 1;
                write!(out, "player {number}'s garbage hole in frame {frame} ")?;
                write!(out, "does not follow from their secret")?;
                if !is_signed {
                    write!(out, " (they did not sign that frame)")?;
                }
                Ok(())
            }
            Self::Unchecked { seats } => match seats[..] {
                [seat] => write!(
                    out,
                    "player {}'s garbage holes could not be checked: their secret was not revealed",
                    seat + 1
                ),
                _ => write!(
                    out,
                    "the garbage holes could not be checked: no secret was revealed"
                ),
            },
        }
    }
}

/// One word, or null for a solo game.
impl Serialize for HoleCheck {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::NoHoles => serializer.serialize_none(),
            Self::Right => serializer.serialize_str("right"),
            Self::Wrong { .. } => serializer.serialize_str("wrong"),
            Self::Unchecked { .. } => serializer.serialize_str("unchecked"),
        }
    }
}
