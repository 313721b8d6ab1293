//! Choosing the empty column of the garbage that an attack sends.
//!
//! The attacker picks it and puts it in its input. So it is in the replay, and the defender cannot
//! work it out beforehand from the seed.

use twinwell_analysis::next_hole;
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::signing::Secret;
use twinwell_sim::{Board, Game, Happening, Input, Mode, Setup};

/// Where the columns of garbage holes come from.
pub enum Holes {
    /// The operating system, so that knowing the seed foretells nothing.
    Secret,
    /// For repeatable games between bots.
    Seeded(Mulberry32),
    /// For online play: the secret that the player committed to, so that anyone can check each hole.
    Committed { secret: Secret, seed: u32 },
}

impl Holes {
    /// Gives a hole to an input that may attack. Other inputs stay without, which keeps replays small.
    pub(crate) fn add_to(&mut self, input: &mut Input, setup: &Setup, game: &Game, seat: usize) {
        if setup.mode != Mode::Duel {
            return;
        }
        let tried = Tried::frame(setup, game, seat, *input);
        let columns = Board::WIDTH as u32;
        let hole = match self {
            Self::Secret if tried.attacks => Mulberry32::new(crate::random()).below(columns) as u8,
            Self::Seeded(rng) if tried.attacks => rng.below(columns) as u8,
            // A predicted state may lack garbage that ripens in this very frame. It would rise
            // after the first lock, and could turn a second one into an attack.
            Self::Committed { secret, seed } if tried.attacks || tried.locks > 1 => {
                next_hole(secret, *seed, game, seat)
            }
            _ => return,
        };
        input.set_hole(hole);
    }
}

/// What an input did on a copy of the game.
#[derive(Default)]
struct Tried {
    locks: u32,
    /// Before any attack is cancelled by waiting garbage, since online that depends on inputs that
    /// are not yet confirmed.
    attacks: bool,
}

impl Tried {
    fn frame(setup: &Setup, game: &Game, seat: usize, input: Input) -> Self {
        let mut inputs = [Input::default(); 2];
        inputs[seat] = input;

        let mut copy = *game;
        let mut tried = Self::default();
        copy.step(setup, &inputs, &mut |event| {
            if event.seat == seat
                && let Happening::Locked(lock) = event.what
            {
                tried.locks += 1;
                tried.attacks |= lock.attack > 0;
            }
        });
        tried
    }
}

#[cfg(test)]
mod tests {
    use twinwell_sim::{Action, Edge};

    use super::*;

    #[test]
    fn a_frame_with_two_locks_gets_its_hole_though_it_seems_not_to_attack() {
        let mut setup = Setup::new(Mode::Duel);
        setup.countdown_frames = 0;
        let game = Game::start(&setup, 1);
        let secret = Secret::from_bytes([2; 32]);
        let hole = next_hole(&secret, 1, &game, 0);
        assert_ne!(hole, 0, "an input with no hole reads as 0");

        for (drops, expected) in [(1, 0), (2, hole)] {
            let mut input = Input::default();
            for drop in 0..drops {
                input.push(Edge::new(5 * drop, Action::HardDrop));
            }
            Holes::Committed { secret, seed: 1 }.add_to(&mut input, &setup, &game, 0);
            assert_eq!(input.hole(), expected);
        }
    }
}
