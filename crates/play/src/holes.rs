//! Choosing the empty column of the garbage that an attack sends.
//!
//! The attacker picks it and puts it in its input. So it is in the replay, and the defender cannot
//! work it out beforehand from the seed.

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Board, Game, Happening, Input, Mode, Setup};

/// Where the columns of garbage holes come from.
pub enum Holes {
    /// The operating system, so that knowing the seed foretells nothing.
    Secret,
    /// For repeatable games between bots.
    Seeded(Mulberry32),
}

impl Holes {
    /// Gives a hole to an input that attacks. Other inputs stay without, which keeps replays small.
    pub(crate) fn add_to(&mut self, input: &mut Input, setup: &Setup, game: &Game, seat: usize) {
        if setup.mode == Mode::Duel && attacks(setup, game, seat, *input) {
            input.set_hole(self.next_column());
        }
    }

    fn next_column(&mut self) -> u8 {
        let columns = Board::WIDTH as u32;
        match self {
            Self::Secret => Mulberry32::new(crate::random()).below(columns) as u8,
            Self::Seeded(rng) => rng.below(columns) as u8,
        }
    }
}

/// Tries the frame on a copy. It counts attack before any is cancelled by waiting garbage, since
/// online that depends on inputs that are not yet confirmed.
fn attacks(setup: &Setup, game: &Game, seat: usize, input: Input) -> bool {
    let mut inputs = [Input::default(); 2];
    inputs[seat] = input;

    let mut copy = *game;
    let mut has_attacked = false;
    copy.step(setup, &inputs, &mut |event| {
        if event.seat == seat && matches!(event.what, Happening::Locked(lock) if lock.attack > 0) {
            has_attacked = true;
        }
    });
    has_attacked
}
