use std::{collections::VecDeque, ops::Range, time::Duration};

use twinwell_bot::{Cpu, tbp::Fault};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_input::Keyboard;
use twinwell_sim::{Board, Game, Happening, Input, Mode, Setup};

/// Whoever produces one player's inputs.
pub enum Seat {
    Keys(Keyboard),
    Cpu(Cpu),
    /// The inputs that are left of a recording.
    Recording(VecDeque<Input>),
}

/// Where the columns of garbage holes come from.
pub enum Holes {
    /// The operating system, so that knowing the seed foretells nothing.
    Secret,
    /// For repeatable games between bots.
    Seeded(Mulberry32),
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
            Self::Recording(inputs) => return inputs.pop_front().unwrap_or_default(),
        };
        if setup.mode == Mode::Duel && attacks(setup, game, seat, input) {
            input.set_hole(holes.draw());
        }
        input
    }

    /// Why the outside bot in it has forfeited, if one has.
    pub(crate) fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Cpu(cpu) => cpu.fault(),
            _ => None,
        }
    }

    /// For when no frames are being played.
    pub(crate) fn rest(&mut self) {
        match self {
            Self::Keys(keyboard) => keyboard.discard_edges(),
            Self::Cpu(cpu) => cpu.rest(),
            Self::Recording(_) => {}
        }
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
}

/// Counts attack before cancelling: how much gets through depends on inputs not yet confirmed.
fn attacks(setup: &Setup, game: &Game, seat: usize, input: Input) -> bool {
    let (mut copy, mut inputs, mut attacks) = (*game, [Input::default(); 2], false);
    inputs[seat] = input;
    copy.step(setup, &inputs, &mut |event| {
        attacks |=
            event.seat == seat && matches!(event.what, Happening::Locked(lock) if lock.attack > 0);
    });
    attacks
}

/// The game with the presses so far played, so that a fast display shows them before their frame ends.
pub(crate) fn preview(setup: &Setup, game: &Game, pending: &[Input]) -> Game {
    let mut copy = *game;
    if pending.iter().any(|input| !input.edges().is_empty()) {
        copy.step(setup, pending, &mut |_| {});
    }
    // The frame may yet turn out otherwise, so it is not allowed to announce an ending.
    if copy.is_over() || copy.round() != game.round() {
        *game
    } else {
        copy
    }
}

impl Holes {
    fn draw(&mut self) -> u8 {
        let columns = Board::WIDTH as u32;
        match self {
            Self::Secret => Mulberry32::new(crate::random()).below(columns) as u8,
            Self::Seeded(rng) => rng.below(columns) as u8,
        }
    }
}
