//! The statistics and the final state that a file records for a game.

use serde::Deserialize;
use twinwell_sim::{Cell, Piece};

use super::json::{List, Object, Scalar};
use crate::{
    Grid,
    falling::Position,
    record::{FinalState, STATISTICS},
};

/// The rows of a recorded board, and the cells of a row.
const MAX_SQUARES: usize = 255;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "StatisticsFields")]
pub(super) struct Statistics(pub(super) [Option<u64>; STATISTICS.len()]);

#[derive(Default, Deserialize)]
#[serde(default)]
struct StatisticsFields {
    piecesplaced: Scalar,
    lines: Scalar,
    score: Scalar,
    holds: Scalar,
    topcombo: Scalar,
    topbtb: Scalar,
    clears: Object<Clears>,
    garbage: Object<Garbage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Clears {
    allclear: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Garbage {
    attack: Scalar,
    sent: Scalar,
    received: Scalar,
    cleared: Scalar,
}

impl From<StatisticsFields> for Statistics {
    fn from(fields: StatisticsFields) -> Self {
        let clears = fields.clears.object().unwrap_or_default();
        let garbage = fields.garbage.object().unwrap_or_default();
        let in_order = [
            fields.piecesplaced,
            fields.lines,
            fields.score,
            fields.holds,
            fields.topcombo,
            fields.topbtb,
            clears.allclear,
            garbage.attack,
            garbage.sent,
            garbage.received,
            garbage.cleared,
        ];
        Self(in_order.map(|value| value.whole()))
    }
}

/// The `game` of an event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// From the top.
    board: List<List<Scalar, MAX_SQUARES>, MAX_SQUARES>,
    hold: Object<Hold>,
    g: Scalar,
    falling: Object<Falling>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hold {
    piece: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Falling {
    r#type: Scalar,
    x: Scalar,
    y: Scalar,
    r: Scalar,
}

impl State {
    pub(super) fn into_final_state(self) -> Option<FinalState> {
        let rows = self.board.list()?;
        let mut grid = Grid::new(rows.len() as u8);
        for (y, row) in rows.into_iter().rev().enumerate() {
            for (x, square) in row.list()?.iter().enumerate() {
                if square.text().is_some() {
                    grid.fill(x, y, piece(square).map_or(Cell::Garbage, Cell::Piece));
                }
            }
        }
        Some(FinalState {
            grid,
            hold: self.hold.object().and_then(|hold| piece(&hold.piece)),
            gravity: self.g.number(),
            falling: self.falling.object().and_then(Falling::position),
        })
    }
}

impl Falling {
    fn position(self) -> Option<Position> {
        Some(Position {
            piece: piece(&self.r#type)?,
            rotation: self.r.whole()?,
            x: self.x.whole()?,
            y: self.y.number()?,
        })
    }
}

fn piece(letter: &Scalar) -> Option<Piece> {
    Piece::from_letter(letter.text()?.parse().ok()?)
}
