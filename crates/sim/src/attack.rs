//! How many lines of garbage a clear sends. The simulation and the bots' search both ask here.

use crate::{Mode, Setup, Spin};

/// By spin, then lines. A T clears three at most.
const BY_CLEAR: [[u32; 5]; 3] = [[0, 0, 1, 2, 4], [0, 0, 1, 2, 0], [0, 2, 4, 6, 0]];
/// By how many clears in a row came before.
const BY_COMBO: [u32; 13] = [0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5];
const PERFECT_CLEAR: u32 = 10;

/// Attack grows late in a duel's round, so that the round ends.
const GROWS_AFTER_SECONDS: u32 = 180;
const GROWTH_PER_MILLE_A_SECOND: u32 = 8;

/// What decides a lock's attack.
#[derive(Clone, Copy, Debug)]
pub struct Clear {
    /// From 0 to 4.
    pub lines: u32,
    /// Whether it was a spin.
    pub spin: Spin,
    /// Whether it and the clear before it were both [difficult](Self::is_difficult).
    pub back_to_back: bool,
    /// How many pieces in a row have cleared, this one included.
    pub combo: u8,
    /// Whether it emptied the board.
    pub perfect_clear: bool,
}

impl Clear {
    /// Whether such a clear starts or continues back-to-back. Any other clear breaks it.
    #[inline]
    pub fn is_difficult(lines: u32, spin: Spin) -> bool {
        lines == 4 || spin != Spin::None
    }
}

/// What clears send at one moment of a round.
#[derive(Clone, Copy, Debug)]
pub struct AttackTable {
    strength_per_mille: u32,
}

impl AttackTable {
    /// The table until attack starts to grow.
    pub const EARLY: Self = Self {
        strength_per_mille: 1000,
    };

    /// The table so many seconds after the round's first spawn.
    #[inline]
    pub fn new(setup: &Setup, round_seconds: u32) -> Self {
        let mut table = Self::EARLY;
        if setup.mode == Mode::Duel {
            let late_seconds = round_seconds.saturating_sub(GROWS_AFTER_SECONDS);
            table.strength_per_mille += GROWTH_PER_MILLE_A_SECOND * late_seconds;
        }
        table
    }

    /// The lines that a clear sends, before any cancelling.
    #[inline]
    pub fn attack(self, clear: Clear) -> u8 {
        if clear.lines == 0 {
            return 0;
        }
        let earlier_clears = usize::from(clear.combo - 1).min(BY_COMBO.len() - 1);
        let mut lines = BY_CLEAR[clear.spin as usize][clear.lines as usize];
        lines += BY_COMBO[earlier_clears];
        lines += u32::from(clear.back_to_back);
        if clear.perfect_clear {
            lines += PERFECT_CLEAR;
        }
        u8::try_from(lines * self.strength_per_mille / 1000).unwrap_or(u8::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attack_grows_only_late_in_a_duel() {
        let quad = Clear {
            lines: 4,
            spin: Spin::None,
            back_to_back: false,
            combo: 1,
            perfect_clear: false,
        };
        let attack_at = |mode, second| AttackTable::new(&Setup::new(mode), second).attack(quad);
        assert_eq!(
            [180, 211, 212, 305].map(|second| attack_at(Mode::Duel, second)),
            [4, 4, 5, 8]
        );
        assert_eq!(attack_at(Mode::Practice, 500), 4);
    }
}
