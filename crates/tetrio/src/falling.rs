//! The falling piece: where it is, how it descends and turns, and whether a turn is a spin.

use serde::{Deserialize, Serialize};
use twinwell_sim::{Kicks, Piece, Placement, Spin, Turn};

use crate::{Engine, Grid, Rules};

/// After this many turns beyond the lock resets, TETR.IO stops a player from stalling by turning.
const SPARE_TURNS: u32 = 15;

/// A piece in TETR.IO's own coordinates, which a file's final state uses too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) piece: Piece,
    pub(crate) rotation: u8,
    /// The column of the box's centre. For an I it is the second column, and for an O the first.
    pub(crate) x: i8,
    /// Counted down from the top of the grid, and rounded up to give a row. Floats round
    /// differently at different sizes, so counting up from the floor would change games.
    pub(crate) y: f64,
}

impl Position {
    pub(crate) fn row(self) -> i16 {
        self.y.ceil() as i16
    }

    pub(crate) fn placement(self, grid: &Grid) -> Placement {
        let (left, below) = match self.piece {
            Piece::O => (0, 0),
            Piece::I => (1, 2),
            _ => (1, 1),
        };
        Placement {
            piece: self.piece,
            rotation: self.rotation,
            x: self.x - left,
            y: (grid.rows() as i16 - 1 - self.row() - below) as i8,
        }
    }

    pub(crate) fn fits(self, grid: &Grid) -> bool {
        grid.fits(self.placement(grid))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Falling {
    pub(crate) at: Position,
    /// The lowest row that it has reached.
    lowest_row: i16,
    pub(crate) spin: Spin,
    /// Whether its last shift was blocked. Only then does DCD apply.
    pub(crate) is_at_wall: bool,
    /// The lock timer.
    pub(crate) rest_frames: f64,
    /// Shifts and turns since it reached its lowest row.
    resets: u32,
    turns_in_lowest_row: u32,
    turns: u32,
}

impl Falling {
    pub(crate) fn spawn(piece: Piece) -> Self {
        Self {
            at: Position {
                piece,
                rotation: 0,
                x: 4,
                y: 17.96,
            },
            lowest_row: 18,
            spin: Spin::None,
            is_at_wall: false,
            rest_frames: 0.0,
            resets: 0,
            turns_in_lowest_row: 0,
            turns: 0,
        }
    }

    pub(crate) fn rests(&self, grid: &Grid) -> bool {
        !grid.fits(self.at.placement(grid).moved(0, -1))
    }

    pub(crate) fn is_out_of_resets(&self, rules: &Rules) -> bool {
        self.resets >= rules.lock_resets
    }

    /// How many turns it has made beyond those that are free. Each makes it fall faster.
    pub(crate) fn stalling_turns(&self, rules: &Rules) -> u32 {
        self.turns_in_lowest_row.saturating_sub(free_turns(rules))
    }

    /// Lifts it until it fits, by so many rows at most. If it never does, it stays.
    pub(crate) fn lift_to_fit(&mut self, most_rows: u8, grid: &Grid) -> bool {
        let mut lifted = *self;
        for _ in 0..=most_rows {
            if lifted.at.fits(grid) {
                *self = lifted;
                return true;
            }
            lifted.at.y -= 1.0;
            lifted.lowest_row -= 1;
        }
        false
    }

    /// Moves it down by at most one row, unless it rests.
    pub(crate) fn descend(&mut self, rows: f64, grid: &Grid, engine: Engine) -> bool {
        let (y, nudge) = match engine {
            Engine::V19 => (((self.at.y + rows) * 1e6 + 0.5).floor() / 1e6, 1e-6),
            Engine::V15 | Engine::V18 => ((self.at.y * 1e13).floor() / 1e13 + rows, 1e-5),
        };
        // A whole number lies between two rows, and counts as the lower.
        let y = if y == y.floor() { y + nudge } else { y };
        let lower = Position { y, ..self.at };
        if self.rests(grid) || !lower.fits(grid) {
            return false;
        }
        self.at = lower;
        if lower.row() > self.lowest_row {
            self.lowest_row = lower.row();
            self.resets = 0;
            self.turns_in_lowest_row = 0;
        }
        true
    }

    pub(crate) fn shift(&mut self, direction: i8, grid: &Grid, rules: &Rules) -> bool {
        let x = self.at.x + direction;
        self.is_at_wall = !Position { x, ..self.at }.fits(grid);
        if self.is_at_wall {
            return false;
        }
        self.at.x = x;
        self.spin = Spin::None;
        self.count_reset(rules);
        true
    }

    pub(crate) fn turn(&mut self, turn: Turn, grid: &Grid, rules: &Rules) -> bool {
        for &kick in Kicks::SrsPlus.offsets(self.at.placement(grid), turn) {
            let turned = self.kicked(turn, kick, rules);
            if turned.fits(grid) {
                self.at = turned;
                self.turns = self.turns.saturating_add(1);
                self.turns_in_lowest_row = (self.turns_in_lowest_row + 1).min(63);
                self.spin = self.judge_spin(turn.is_far_kick(kick) && kick.1 < 0, grid, rules);
                self.count_reset(rules);
                return true;
            }
        }
        false
    }

    fn kicked(&self, turn: Turn, (right, up): (i8, i8), rules: &Rules) -> Position {
        // A kick also returns the piece to the top of its row, until it has turned too often.
        let y = if (right, up) == (0, 0) || self.turns > free_turns(rules) {
            self.at.y
        } else {
            self.at.y.floor() + 0.1
        };
        Position {
            piece: self.at.piece,
            rotation: (self.at.rotation + turn as u8) % 4,
            x: self.at.x + right,
            y: y - f64::from(up),
        }
    }

    fn judge_spin(&self, was_kicked_far_down: bool, grid: &Grid, rules: &Rules) -> Spin {
        if !self.rests(grid) {
            return Spin::None;
        }
        let at = self.at.placement(grid);
        if at.piece == Piece::T {
            // Clockwise from the top left, so rotation r points between corners r and r + 1.
            let corners = [(0, 2), (2, 2), (2, 0), (0, 0)];
            let solid = corners.map(|(right, up)| grid.is_solid(at.x + right, at.y + up));
            let front = usize::from(at.rotation);
            if solid.iter().filter(|&&corner| corner).count() >= 3 {
                let is_full = was_kicked_far_down || solid[front] && solid[(front + 1) % 4];
                return if is_full { Spin::Full } else { Spin::Mini };
            }
        }
        let is_blocked = |(right, up)| !grid.fits(at.moved(right, up));
        if rules.all_spins && [(-1, 0), (1, 0), (0, 1)].into_iter().all(is_blocked) {
            Spin::Mini
        } else {
            Spin::None
        }
    }

    /// Moves in the air count too.
    fn count_reset(&mut self, rules: &Rules) {
        self.resets = self.resets.saturating_add(1);
        if !self.is_out_of_resets(rules) {
            self.rest_frames = 0.0;
        }
    }
}

fn free_turns(rules: &Rules) -> u32 {
    rules.lock_resets.saturating_add(SPARE_TURNS)
}
