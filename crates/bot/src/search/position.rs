//! A well as the search imagines it, some placements from now.

use fearless_simd::prelude::*;
use twinwell_sim::{Piece, Placement};

use crate::{
    grid::{self, FLOOR, Grid, WIDTH},
    lanes::{Lanes, Tall},
};

/// A combo adds a line of attack from each of these counts of earlier clears on.
const COMBO_STEPS: [i32; 5] = [2, 5, 7, 9, 12];
const PERFECT_CLEAR_ATTACK: i32 = 10;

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

impl Position {
    /// Where a piece enters, seen from the stack that garbage has lifted.
    pub(crate) fn spawn(&self, piece: Piece) -> Placement {
        Placement::spawn(piece).moved(0, -(self.risen_rows.min(21) as i8))
    }
}

/// What a lock changes of a position, in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Wells<S: Simd> {
    pub(crate) columns: [Tall<S>; WIDTH],
    pub(crate) combo: Tall<S>,
    /// One or zero.
    pub(crate) back_to_back: Tall<S>,
    pub(crate) waiting_lines: Tall<S>,
    pub(crate) risen_rows: Tall<S>,
}

/// A piece that has just been placed, in each lane. The spins are zero where it is not one.
#[derive(Clone, Copy)]
pub(crate) struct Placed<S: Simd> {
    pub(crate) full_rows: Tall<S>,
    pub(crate) any_spin: Tall<S>,
    pub(crate) full_spin: Tall<S>,
}

/// What each lane's placement earned.
#[derive(Clone, Copy)]
pub(crate) struct Clear<S: Simd> {
    pub(crate) lines: Tall<S>,
    pub(crate) attack: Tall<S>,
    pub(crate) cancelled_lines: Tall<S>,
}

impl<S: Simd> Wells<S> {
    #[inline(always)]
    pub(crate) fn solid(simd: S) -> Self {
        let zero = Tall::all(simd, 0);
        let columns = grid::solid(simd);
        Self {
            columns,
            combo: zero,
            back_to_back: zero,
            waiting_lines: zero,
            risen_rows: zero,
        }
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, lane: usize, position: &Position) {
        position.grid.put_in_lane(&mut self.columns, lane);
        self.combo[lane] = position.combo.into();
        self.back_to_back[lane] = position.back_to_back.into();
        self.waiting_lines[lane] = position.waiting_lines.into();
        self.risen_rows[lane] = position.risen_rows.into();
    }

    /// One lane's well, with the pieces of `dealing`.
    #[inline(always)]
    pub(crate) fn position(&self, lane: usize, dealing: &Position) -> Position {
        Position {
            grid: Grid::in_lane(&self.columns, lane),
            combo: self.combo[lane].min(u8::MAX.into()) as u8,
            back_to_back: self.back_to_back[lane] != 0,
            waiting_lines: self.waiting_lines[lane] as u8,
            risen_rows: self.risen_rows[lane] as u8,
            ..*dealing
        }
    }

    /// Clears and attacks. Where nothing clears, up to `rising_rows` of the waiting garbage rise.
    /// `None` if that is so in every lane.
    #[inline(always)]
    pub(crate) fn lock(&mut self, placed: &Placed<S>, rising_rows: u8) -> Option<Clear<S>> {
        let (is_idle, earlier_clears) = (placed.full_rows.is_zero(), self.combo);
        let risen = self.waiting_lines.min(i32::from(rising_rows)).only(is_idle);
        self.waiting_lines -= risen;
        self.risen_rows += risen;
        self.combo = (self.combo + 1).only(!is_idle);
        if !placed.full_rows.any() {
            return None;
        }

        grid::remove_rows(&mut self.columns, placed.full_rows);
        let (lines, one) = (
            placed.full_rows.count_ones(),
            Tall::all(self.combo.token(), 1),
        );
        let is_difficult = lines.simd_eq(4) | !placed.any_spin.is_zero();
        let plain = lines - one.only(lines.simd_lt(4));
        let mut attack = placed.full_spin.is_zero().select(plain, lines + lines)
            + self.back_to_back.only(is_difficult);
        for step in COMBO_STEPS {
            attack += one.only(earlier_clears.simd_ge(step));
        }
        let mut remains = self.risen_rows;
        for column in self.columns {
            remains |= column ^ FLOOR as i32;
        }
        attack = (attack + (one * PERFECT_CLEAR_ATTACK).only(remains.is_zero())).only(!is_idle);
        let cancelled_lines = attack.min(self.waiting_lines);
        self.waiting_lines -= cancelled_lines;
        self.back_to_back = is_idle.select(self.back_to_back, one.only(is_difficult));
        Some(Clear {
            lines,
            attack,
            cancelled_lines,
        })
    }
}
