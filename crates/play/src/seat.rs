//! Whoever produces one player's inputs: a person, a bot or a recording.

use std::{ops::Range, time::Duration};

use twinwell_bot::{Cpu, tbp::Fault};
use twinwell_input::Keyboard;
use twinwell_sim::{Game, Input, Setup};

use crate::holes::Holes;
use crate::recording::Recording;

pub enum Seat {
    Keys(Keyboard),
    Cpu(Cpu),
    Recording(Recording),
}

impl Seat {
    /// The input for the frame that covers `span`, with a hole if it attacks.
    pub fn input(
        &mut self,
        setup: &Setup,
        game: &Game,
        seat: usize,
        span: &Range<Duration>,
        holes: &mut Holes,
    ) -> Input {
        let mut input = match self {
            Self::Keys(keyboard) => keyboard.take(span, game.player(seat).keys()),
            Self::Cpu(cpu) => cpu.input(setup, game, seat),
            // Its inputs already have their holes.
            Self::Recording(recording) => return recording.next_input(),
        };
        holes.add_to(&mut input, setup, game, seat);
        input
    }

    pub fn keyboard(&mut self) -> Option<&mut Keyboard> {
        match self {
            Self::Keys(keyboard) => Some(keyboard),
            _ => None,
        }
    }

    /// What has been pressed so far in the frame that covers `span`.
    pub(crate) fn pending(&self, game: &Game, seat: usize, span: &Range<Duration>) -> Input {
        match self {
            Self::Keys(keyboard) => keyboard.peek(span, game.player(seat).keys()),
            _ => Input::default(),
        }
    }

    /// Why the outside bot in it has forfeited, if one has.
    pub(crate) fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Cpu(cpu) => cpu.fault(),
            _ => None,
        }
    }

    /// Whether it is a recording that has nothing more to play.
    pub(crate) fn is_spent(&self, game: &Game) -> bool {
        match self {
            Self::Recording(recording) => recording.is_spent(game),
            _ => false,
        }
    }

    /// For when no frames are being played: presses are forgotten, and a bot stops thinking.
    pub(crate) fn rest(&mut self) {
        match self {
            Self::Keys(keyboard) => keyboard.discard_edges(),
            Self::Cpu(cpu) => cpu.rest(),
            Self::Recording(_) => {}
        }
    }
}
