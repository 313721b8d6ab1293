//! What a line clear attacks with. It is a pure function, so that other rules can be tested against it.

use serde::{Deserialize, Serialize};
use twinwell_sim::Spin;

/// The options that decide what a clear attacks with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttackRules {
    /// Whether the back-to-back bonus grows with the streak. Otherwise it is one row.
    pub chaining: bool,
    pub charging: Option<Charging>,
    /// Whether a difficult clear that removes garbage attacks with one more row.
    pub garbage_bonus: bool,
    pub all_clear_rows: u32,
    /// The least that an all-clear adds to the back-to-back streak.
    pub all_clear_back_to_back: u32,
}

/// A long back-to-back streak charges a *surge*, which attacks when the streak breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charging {
    /// The streak must be longer than this.
    pub at: u32,
    /// The surge has this many rows, and one more for each clear beyond `at`.
    pub base: u32,
}

/// What a lock removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clear {
    /// 0 to 4.
    pub lines: u8,
    pub spin: Spin,
    /// How many of the lines were garbage.
    pub garbage_rows: u8,
    /// Whether it emptied the board.
    pub is_all_clear: bool,
}

/// Each counts its first clear, so TETR.IO shows one less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Streaks {
    /// Pieces in a row that cleared lines.
    pub combo: u32,
    /// Difficult clears in a row.
    pub back_to_back: u32,
}

/// The rows that one lock attacks with, before any cancelling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attack {
    pub surge: [u32; 3],
    /// For the clear itself, with its bonuses.
    pub clear: u32,
    pub all_clear: u32,
}

impl Clear {
    /// Four lines, or any spin that clears.
    pub fn is_difficult(self) -> bool {
        self.lines >= 4 || self.lines > 0 && self.spin != Spin::None
    }
}

impl Attack {
    /// The separate attacks, in the order that they are made. Each gets a hole of its own.
    pub fn parts(self) -> impl Iterator<Item = u32> {
        let parts = self.surge.into_iter().chain([self.clear, self.all_clear]);
        parts.filter(|&rows| rows > 0)
    }

    pub fn total(self) -> u32 {
        self.parts().fold(0, u32::saturating_add)
    }
}

impl AttackRules {
    /// Tetra League's, in engine version 19.
    pub const LEAGUE: Self = Self {
        chaining: false,
        charging: Some(Charging { at: 4, base: 3 }),
        garbage_bonus: true,
        all_clear_rows: 5,
        all_clear_back_to_back: 1,
    };

    /// What a lock attacks with, and the streaks after it. The multiplier is 1 until late in a round.
    pub fn attack(&self, before: Streaks, clear: Clear, multiplier: f64) -> (Attack, Streaks) {
        let mut attack = Attack::default();
        if clear.lines == 0 {
            return (attack, Streaks { combo: 0, ..before });
        }

        let mut gain = u32::from(clear.is_difficult());
        if clear.is_all_clear {
            gain = gain.max(self.all_clear_back_to_back);
            attack.all_clear = (f64::from(self.all_clear_rows) * multiplier) as u32;
        }
        let mut after = Streaks {
            combo: before.combo.saturating_add(1),
            back_to_back: before.back_to_back.saturating_add(gain),
        };
        if gain == 0 {
            let surge = self.surge(before.back_to_back, multiplier);
            let third = surge.saturating_add(1) / 3;
            attack.surge = [third, third, surge - 2 * third];
            after.back_to_back = 0;
        }

        let rows = base_rows(clear) + self.back_to_back_bonus(after.back_to_back);
        attack.clear = (with_combo(rows, before.combo) * multiplier) as u32;
        if self.garbage_bonus && clear.is_difficult() && clear.garbage_rows > 0 {
            attack.clear = attack.clear.saturating_add(1);
        }
        (attack, after)
    }

    /// The rows that breaking this streak would release.
    pub fn surge(&self, back_to_back: u32, multiplier: f64) -> u32 {
        match self.charging {
            Some(Charging { at, base }) if back_to_back > at => {
                ((f64::from(back_to_back - at) + f64::from(base)) * multiplier) as u32
            }
            _ => 0,
        }
    }

    fn back_to_back_bonus(&self, back_to_back: u32) -> f64 {
        if back_to_back <= 1 {
            return 0.0;
        }
        if !self.chaining || back_to_back == 2 {
            return 1.0;
        }
        // `libm` gives the same bits on every platform, which `f64::ln_1p` does not promise.
        let level = libm::log1p(f64::from(back_to_back - 1) * 0.8);
        (1.0 + level).floor() + (1.0 + level.fract()) / 3.0
    }
}

fn base_rows(clear: Clear) -> f64 {
    let table = match clear.spin {
        Spin::None | Spin::Mini => [0.0, 0.0, 1.0, 2.0, 4.0],
        Spin::Full => [0.0, 2.0, 4.0, 6.0, 10.0],
    };
    table[usize::from(clear.lines.min(4))]
}

fn with_combo(rows: f64, earlier_clears: u32) -> f64 {
    let combo = f64::from(earlier_clears);
    let multiplied = rows * (1.0 + 0.25 * combo);
    if earlier_clears > 1 {
        // This is why a long combo of singles attacks, though a single is worth nothing.
        multiplied.max(libm::log1p(1.25 * combo))
    } else {
        multiplied
    }
}
