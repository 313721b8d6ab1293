//! The tables of score and of gravity.

use crate::{Lock, Mode, Setup};

/// The fall is counted in millionths of a row.
pub(crate) const ROW: u32 = 1_000_000;
/// Any faster fall reaches the floor in the same tick.
pub(crate) const FASTEST_FALL: u32 = 40 * ROW;

/// By spin, then lines. A T clears three at most.
const SCORE: [[u64; 5]; 3] = [
    [0, 100, 300, 500, 800],
    [100, 200, 400, 600, 0],
    [400, 800, 1200, 1600, 0],
];
const COMBO_SCORE: u64 = 50;

const GRAVITY_GROWS_AFTER_SECONDS: u32 = 120;
const GRAVITY_GROWTH_PER_SECOND: u32 = 350;

/// The fall a tick from level 1, rounded up: a row takes (0.8 - 0.007(L-1))^(L-1) seconds.
const MARATHON_GRAVITY: [u32; 23] = [
    1_667, 2_102, 2_698, 3_526, 4_693, 6_362, 8_787, 12_370, 17_753, 25_981, 38_782, 59_065,
    91_811, 145_697, 236_119, 390_910, 661_354, 1_143_795, 2_022_883, 3_659_805, 6_775_948,
    12_843_162, 24_930_636,
];

pub(crate) fn score(lock: &Lock, level: u32) -> u64 {
    let table = SCORE[lock.spin as usize][lock.cleared_rows.count_ones() as usize];
    let clear = if lock.back_to_back {
        table * 3 / 2
    } else {
        table
    };
    (clear + COMBO_SCORE * u64::from(lock.combo.saturating_sub(1))) * u64::from(level)
}

#[inline]
pub(crate) fn level(mode: Mode, lines: u32) -> u32 {
    if mode == Mode::Marathon {
        1 + lines / 10
    } else {
        1
    }
}

#[inline]
pub(crate) fn gravity(setup: &Setup, lines: u32, round_seconds: u32) -> u32 {
    match setup.mode {
        Mode::Marathon => *MARATHON_GRAVITY
            .get(lines as usize / 10)
            .unwrap_or(&FASTEST_FALL),
        Mode::Duel => {
            let late_seconds = round_seconds.saturating_sub(GRAVITY_GROWS_AFTER_SECONDS);
            (setup.rules.gravity + GRAVITY_GROWTH_PER_SECOND * late_seconds).min(FASTEST_FALL)
        }
        _ => setup.rules.gravity,
    }
}

#[cfg(test)]
#[allow(clippy::float_arithmetic)]
mod tests {
    use super::*;

    #[test]
    fn marathon_gravity_follows_its_formula() {
        let setup = Setup::new(Mode::Marathon);
        for above_first in 0..40 {
            let base = 0.8 - 0.007 * f64::from(above_first);
            let row_seconds = (0..above_first).fold(1.0, |power, _| power * base);
            let exact = (f64::from(ROW) / (600.0 * row_seconds)).min(f64::from(FASTEST_FALL));
            let excess = f64::from(gravity(&setup, above_first * 10, 0)) - exact;
            assert!((0.0..1.0).contains(&excess), "level {}", above_first + 1);
        }
    }

    #[test]
    fn gravity_grows_only_in_a_duel() {
        let duel = Setup::new(Mode::Duel);
        assert_eq!(
            [120, 121, 130].map(|second| gravity(&duel, 0, second)),
            [2000, 2350, 5500]
        );
        assert_eq!(gravity(&Setup::new(Mode::Practice), 0, 500), 2000);
    }
}
