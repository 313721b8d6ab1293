//! What is known of a match before it is played: each round's options, and when it stops.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Action, Handling, Rules};

pub(crate) const MAX_ROUNDS: usize = 1000;
/// Twelve hours.
pub(crate) const MAX_FRAMES: u32 = 12 * 60 * 60 * 60;
/// Ten times the most that a real frame has been seen to have.
pub(crate) const MAX_ACTIONS_IN_A_FRAME: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The rounds that are simulated, in order.
    pub rounds: Vec<Round>,
    /// The actions of frames that have too many for an [`Input`](crate::Input).
    pub crowded_frames: Vec<Vec<Action>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// Its place in the file, from 1. Refused rounds leave gaps.
    pub number: u32,
    pub seats: Vec<Seat>,
}

/// One player's part of a round. Each has their own clock, so two parts seldom end together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub seed: u32,
    pub rules: Rules,
    pub handling: Handling,
    /// The frame in which the recording stops, counted from the round's start.
    pub last_frame: u32,
    pub stop: Stop,
}

/// Why a player's recording stops. The keys cannot show a disconnect, nor whom the server named
/// as the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// The player topped out or reached the goal, which the simulation should find too.
    ByTheRules,
    Won,
    /// The player disconnected or gave up.
    Left,
}

impl Round {
    /// How many frames it lasts.
    pub fn frames(&self) -> u32 {
        let last = self.seats.iter().map(|seat| seat.last_frame).max();
        last.unwrap_or(0).saturating_add(1)
    }
}

impl Setup {
    /// How long a round's result stays in view before the next round starts.
    pub const PAUSE_FRAMES: u32 = 120;

    /// The replay's frames in which each round is played. The state after `start` frames has the
    /// round's first pieces, and the state after `end` frames has its result.
    pub fn round_spans(&self) -> impl Iterator<Item = Range<u32>> {
        self.rounds.iter().scan(0_u32, |start, round| {
            let span = *start..start.saturating_add(round.frames());
            *start = span.end.saturating_add(Self::PAUSE_FRAMES);
            Some(span)
        })
    }

    /// How many frames the whole match lasts.
    pub fn frames(&self) -> u32 {
        self.round_spans().last().map_or(0, |span| span.end)
    }

    pub(crate) fn players(&self) -> usize {
        self.rounds.first().map_or(0, |round| round.seats.len())
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !(1..=MAX_ROUNDS).contains(&self.rounds.len()) {
            return Err("a match has 1 to 1,000 rounds");
        }
        if !(1..=2).contains(&self.players()) {
            return Err("a match has one or two players");
        }
        for round in &self.rounds {
            if round.seats.len() != self.players() {
                return Err("every round must have the same players");
            }
            for seat in &round.seats {
                seat.rules.check()?;
                seat.handling.check()?;
            }
        }
        if self.frames() > MAX_FRAMES {
            return Err("a match lasts at most 12 hours");
        }
        let mut crowded = self.crowded_frames.iter();
        if crowded.any(|actions| actions.len() > MAX_ACTIONS_IN_A_FRAME) {
            return Err("a frame has at most 256 events");
        }
        Ok(())
    }
}
