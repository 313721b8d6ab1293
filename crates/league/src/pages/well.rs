//! One player's well as SVG, for pages and preview pictures. It follows the game's own drawing, whose
//! crate the league cannot use without a graphics card's libraries.

use std::collections::BTreeMap;

use askama::Template;
use twinwell_sim::{Board, Cell, Game, Piece, Placement};

pub(super) const SIDE_COLORS: [&str; 2] = ["#ffb25c", "#54d6e8"];
const KNOCKED_OUT_COLOR: &str = "#3a5470";
const ROWS: usize = 20;
/// Pieces enter in the two rows above the walls.
const SHOWN_ROWS: usize = ROWS + 2;
/// The template's units.
const SQUARE: usize = 10;
const MARGIN: usize = 3;

/// It renders as a group that is 106 wide and 226 high.
#[derive(Clone, PartialEq, Eq, Hash, Template)]
#[template(path = "well.svg")]
pub(super) struct Well {
    wall_color: &'static str,
    blocks: Vec<Block>,
    ghost: Vec<Block>,
    garbage_rows: usize,
}

/// A filled square, placed by its top left corner.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Block {
    x: usize,
    y: usize,
    color: &'static str,
}

impl Well {
    pub(super) fn of(game: &Game, seat: usize) -> Self {
        let player = game.player(seat);
        let mut well = Self::with_stack(player.board(), seat);
        if player.is_out() {
            well.wall_color = KNOCKED_OUT_COLOR;
        } else if game.outcome().is_none() {
            let waiting = player.garbage().iter().map(|it| usize::from(it.lines));
            well.garbage_rows = waiting.sum::<usize>().min(ROWS);
            if let Some(piece) = player.piece() {
                well.add_piece(piece, player.board());
            }
        }
        well
    }

    pub(super) fn with_stack(board: &Board, seat: usize) -> Self {
        let mut blocks = Vec::new();
        for row in 0..SHOWN_ROWS {
            for column in 0..Board::WIDTH {
                if let Some(cell) = board.cell(column, row) {
                    blocks.push(Block::at(column, row, cell));
                }
            }
        }
        Self {
            wall_color: SIDE_COLORS[seat],
            blocks,
            ghost: Vec::new(),
            garbage_rows: 0,
        }
    }

    /// Adds a falling piece, and its ghost where it would land on this board.
    pub(super) fn add_piece(&mut self, piece: Placement, board: &Board) {
        self.blocks.extend(Block::of_piece(piece));
        if let Some(rows) = board.drop_distance(piece) {
            self.ghost = Block::of_piece(piece.moved(0, -(rows as i8)));
        }
    }

    fn blocks_by_color(&self) -> BTreeMap<&str, Vec<&Block>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for block in &self.blocks {
            groups.entry(block.color).or_default().push(block);
        }
        groups
    }
}

impl Block {
    fn at(column: usize, row: usize, cell: Cell) -> Self {
        Self {
            x: MARGIN + SQUARE * column,
            y: MARGIN + SQUARE * (SHOWN_ROWS - 1 - row),
            color: color(cell),
        }
    }

    fn of_piece(placement: Placement) -> Vec<Self> {
        let mut blocks = Vec::new();
        for (column, row) in placement.cells() {
            let (column, row) = (column as usize, row as usize);
            if row < SHOWN_ROWS {
                blocks.push(Self::at(column, row, Cell::Piece(placement.piece)));
            }
        }
        blocks
    }
}

fn color(cell: Cell) -> &'static str {
    match cell {
        Cell::Piece(Piece::I) => "#58e2d4",
        Cell::Piece(Piece::O) => "#fad668",
        Cell::Piece(Piece::T) => "#c686f8",
        Cell::Piece(Piece::S) => "#96dc62",
        Cell::Piece(Piece::Z) => "#fa6a84",
        Cell::Piece(Piece::J) => "#688efa",
        Cell::Piece(Piece::L) => "#fc9854",
        Cell::Garbage => "#627288",
    }
}
