//! The four-feature search: try every placement, score the board, take the best.

use std::cmp::Reverse;

use twinwell_sim::{Board, Piece, Placement};

use crate::{movegen::Choice, view::View};

// In thousandths, so that every machine plays alike. The weights are those that Yiyuan Lee's
// genetic search found for these features.
const AGGREGATE_HEIGHT: i32 = -510;
const LINES: i32 = 761;
const HOLES: i32 = -357;
const BUMPINESS: i32 = -184;

/// The best resting place for the piece in play or, if hold is allowed, the one that it would bring.
pub(crate) fn choose(view: &View) -> Option<Choice> {
    // Of equal scores, `min_by_key` takes the first, which needs the fewest keys.
    let choices = view.choices().into_iter();
    choices.min_by_key(|choice| Reverse(score(view.board, choice.landing.at)))
}

fn score(mut board: Board, landing: Placement) -> i32 {
    let lines = board.place(landing).count_ones() as i32;
    let blocks_spawn = |piece| board.drop_distance(Placement::spawn(piece)).is_none();
    if blocks_spawn(Piece::I) || blocks_spawn(Piece::O) {
        return i32::MIN;
    }
    let heights = board
        .columns()
        .map(|column| 64 - column.leading_zeros() as i32);
    let aggregate_height: i32 = heights.iter().sum();
    let cells: u32 = board
        .columns()
        .iter()
        .map(|column| column.count_ones())
        .sum();
    let bumpiness: i32 = heights
        .windows(2)
        .map(|pair| (pair[0] - pair[1]).abs())
        .sum();
    let holes = aggregate_height - cells as i32;
    AGGREGATE_HEIGHT * aggregate_height + LINES * lines + HOLES * holes + BUMPINESS * bumpiness
}
