//! A well as the search imagines it, some placements from now.

use twinwell_sim::{Piece, Placement, Player, Spin};

use crate::{grid::Grid, landing::Landing};

const COMBO_ATTACK: [u8; 13] = [0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5];
const PERFECT_CLEAR_ATTACK: u8 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub(crate) grid: Grid,
    pub(crate) hold: Option<Piece>,
    /// How many pieces of the queue are gone, placed or held.
    pub(crate) dealt: u8,
    pub(crate) combo: u8,
    pub(crate) back_to_back: bool,
    pub(crate) waiting_lines: u8,
    /// Garbage that has risen under `grid`. A player cannot foresee its holes, so it is only height.
    pub(crate) risen_rows: u8,
}

/// What one placement earned.
#[derive(Clone, Copy)]
pub(crate) struct Clear {
    pub(crate) lines: u8,
    pub(crate) attack: u8,
    pub(crate) cancelled_lines: u8,
}

impl Position {
    pub(crate) fn of(player: &Player) -> Self {
        Self {
            grid: Grid(*player.board().columns()),
            hold: player.hold(),
            dealt: 0,
            combo: player.combo(),
            back_to_back: player.back_to_back() > 0,
            waiting_lines: player.garbage().iter().fold(0, |sum, it| it.lines.saturating_add(sum)),
            risen_rows: 0,
        }
    }

    /// Where a piece enters, seen from the stack that garbage has lifted.
    pub(crate) fn spawn(&self, piece: Piece) -> Placement {
        Placement::spawn(piece).moved(0, -(self.risen_rows.min(21) as i8))
    }

    /// Locks a piece. If it clears nothing, up to `rising_rows` of the waiting garbage rise.
    pub(crate) fn lock(&mut self, landing: Landing, rising_rows: u8) -> Clear {
        let lines = self.grid.place(landing.at);
        if lines == 0 {
            let rows = self.waiting_lines.min(rising_rows);
            self.combo = 0;
            self.waiting_lines -= rows;
            self.risen_rows += rows;
            return Clear { lines, attack: 0, cancelled_lines: 0 };
        }
        let is_difficult = lines == 4 || landing.spin != Spin::None;
        let base = match landing.spin {
            Spin::Full => 2 * lines,
            _ if lines == 4 => 4,
            _ => lines - 1,
        };
        let is_perfect = self.risen_rows == 0 && self.grid.is_empty();
        let attack = base
            + u8::from(is_difficult && self.back_to_back)
            + COMBO_ATTACK[usize::from(self.combo).min(COMBO_ATTACK.len() - 1)]
            + if is_perfect { PERFECT_CLEAR_ATTACK } else { 0 };
        let cancelled_lines = attack.min(self.waiting_lines);
        self.waiting_lines -= cancelled_lines;
        (self.combo, self.back_to_back) = (self.combo.saturating_add(1), is_difficult);
        Clear { lines, attack, cancelled_lines }
    }
}
