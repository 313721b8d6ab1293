//! Garbage holes in an online duel, which follow from the attacker's secret.
//!
//! The attacker puts each hole in its input. It committed to its secret before the seed was known,
//! so it cannot choose them, and the defender cannot foresee them.

use twinwell_replay::signing::Secret;
use twinwell_sim::{Board, Game, Input};

/// The hole of the next attack of the player in this seat.
pub fn next_hole(secret: &Secret, seed: u32, game: &Game, seat: usize) -> u8 {
    let attacks = game.player(seat).stats().attacks;
    (secret.draw(seed, attacks) % Board::WIDTH as u64) as u8
}

/// Whether a player's input in the frame between two states has the hole that it must have. If the
/// frame has no attack of theirs, its hole has no effect.
pub fn has_right_hole(
    secret: &Secret,
    seed: u32,
    [before, after]: [&Game; 2],
    seat: usize,
    input: Input,
) -> bool {
    let has_attacked = after.player(seat).stats().attacks > before.player(seat).stats().attacks;
    !has_attacked || input.hole() == next_hole(secret, seed, before, seat)
}
