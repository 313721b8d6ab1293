//! A well as the search imagines it, some placements from now.

use fearless_simd::prelude::*;
use twinwell_sim::{AttackTable, Clear, Piece, Placement};

use crate::{
    movegen::{
        grid::{self, FLOOR, Grid, WIDTH},
        lanes::{Lanes, Tall, each_bit},
        spins::Spins,
    },
    view::View,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub(super) grid: Grid,
    pub(super) hold: Option<Piece>,
    /// How many pieces of the queue are gone, placed or held.
    pub(super) dealt: u8,
    pub(super) combo: u8,
    pub(super) back_to_back: bool,
    pub(super) waiting_lines: u8,
    /// Garbage that has risen under `grid`. A player cannot foresee its holes, so it counts only
    /// as height.
    pub(super) risen_rows: u8,
}

impl Position {
    pub(super) fn of(view: &View) -> Self {
        Self {
            grid: Grid::of(&view.board),
            hold: view.hold,
            dealt: 0,
            combo: view.combo,
            back_to_back: view.back_to_back,
            waiting_lines: view.garbage.lines,
            risen_rows: 0,
        }
    }

    /// Where a piece enters, seen from the stack that garbage has lifted.
    pub(super) fn spawn(&self, piece: Piece) -> Placement {
        Placement::spawn(piece).moved(0, -(self.risen_rows.min(21) as i8))
    }
}

/// The parts of a position that a lock changes, for one position in each lane.
#[derive(Clone, Copy)]
pub(super) struct Wells<S: Simd> {
    pub(super) columns: [Tall<S>; WIDTH],
    pub(super) combo: Tall<S>,
    /// One or zero.
    pub(super) back_to_back: Tall<S>,
    pub(super) waiting_lines: Tall<S>,
    pub(super) risen_rows: Tall<S>,
}

/// A piece that has just been placed, in each lane.
#[derive(Clone, Copy)]
pub(super) struct Placed<S: Simd> {
    pub(super) full_rows: Tall<S>,
    pub(super) spins: Spins<S>,
}

/// What each lane's placement earned.
#[derive(Clone, Copy)]
pub(super) struct Earnings<S: Simd> {
    pub(super) lines: Tall<S>,
    pub(super) attack: Tall<S>,
    pub(super) cancelled_lines: Tall<S>,
}

impl<S: Simd> Wells<S> {
    #[inline(always)]
    pub(super) fn solid(simd: S) -> Self {
        let zero = Tall::all(simd, 0);
        Self {
            columns: grid::solid(simd),
            combo: zero,
            back_to_back: zero,
            waiting_lines: zero,
            risen_rows: zero,
        }
    }

    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, position: &Position) {
        position.grid.put_in_lane(&mut self.columns, lane);
        self.combo[lane] = position.combo.into();
        self.back_to_back[lane] = position.back_to_back.into();
        self.waiting_lines[lane] = position.waiting_lines.into();
        self.risen_rows[lane] = position.risen_rows.into();
    }

    /// One lane's position. Its hold and queue are those of `before`.
    #[inline(always)]
    pub(super) fn position(&self, lane: usize, before: &Position) -> Position {
        Position {
            grid: Grid::in_lane(&self.columns, lane),
            combo: self.combo_in(lane),
            back_to_back: self.back_to_back[lane] != 0,
            waiting_lines: self.waiting_lines[lane] as u8,
            risen_rows: self.risen_rows[lane] as u8,
            ..*before
        }
    }

    #[inline(always)]
    fn combo_in(&self, lane: usize) -> u8 {
        self.combo[lane].min(u8::MAX.into()) as u8
    }

    /// Clears rows and attacks. In a lane that clears nothing, up to `rising_rows` of the waiting
    /// garbage rise. Returns `None` if no lane clears anything.
    #[inline(always)]
    pub(super) fn lock(
        &mut self,
        placed: &Placed<S>,
        rising_rows: u8,
        table: AttackTable,
    ) -> Option<Earnings<S>> {
        let clears = !placed.full_rows.is_zero();
        let risen = self.waiting_lines.min(i32::from(rising_rows)).only(!clears);
        self.waiting_lines -= risen;
        self.risen_rows += risen;
        self.combo = (self.combo + 1).only(clears);
        if !placed.full_rows.any() {
            return None;
        }

        grid::remove_rows(&mut self.columns, placed.full_rows);
        let lines = placed.full_rows.count_ones();
        let mut remains = self.risen_rows;
        for column in self.columns {
            remains |= column ^ FLOOR as i32;
        }

        // Few lanes clear at once, so the simulation is asked about each by itself.
        let mut attack = Tall::all(lines.token(), 0);
        for lane in each_bit(clears.to_bitmask()) {
            let spin = placed.spins.in_lane(lane);
            let is_difficult = Clear::is_difficult(lines[lane] as u32, spin);
            let clear = Clear {
                lines: lines[lane] as u32,
                spin,
                back_to_back: is_difficult && self.back_to_back[lane] != 0,
                combo: self.combo_in(lane),
                perfect_clear: remains[lane] == 0,
            };
            attack[lane] = table.attack(clear).into();
            self.back_to_back[lane] = is_difficult.into();
        }

        let cancelled_lines = attack.min(self.waiting_lines);
        self.waiting_lines -= cancelled_lines;
        Some(Earnings {
            lines,
            attack,
            cancelled_lines,
        })
    }
}
