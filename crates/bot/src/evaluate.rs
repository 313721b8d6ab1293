//! What a placement earns, and how promising the well is afterwards.

use std::array;

use twinwell_sim::{Board, Piece, Placement, Spin};

use crate::{
    Weights,
    grid::Grid,
    landing::Landing,
    position::{Clear, Position},
};

const WIDTH: usize = Board::WIDTH;
type Heights = [i32; WIDTH];

/// Stacks count as high, and then as perilous, above these rows.
const HIGH_ROW: i32 = 8;
const PERILOUS_ROW: i32 = 13;
const WALL_ROWS: i32 = Board::HEIGHT as i32;

#[inline]
pub(crate) fn placement(landing: Landing, clear: Clear, weights: &Weights) -> i32 {
    let kind = match (landing.spin, clear.lines) {
        (_, 0) => 0,
        (Spin::None, 1) => weights.single,
        (Spin::None, 2) => weights.double,
        (Spin::None, 3) => weights.triple,
        (Spin::None, _) => weights.quad,
        (Spin::Mini, _) => weights.mini_spin,
        (Spin::Full, 1) => weights.spin_single,
        (Spin::Full, _) => weights.spin_double,
    };
    let wastes_t = landing.at.piece == Piece::T && (landing.spin != Spin::Full || clear.lines == 0);
    kind + weights.attack * i32::from(clear.attack)
        + weights.cancelled_line * i32::from(clear.cancelled_lines)
        + weights.wasted_t * i32::from(wastes_t)
}

/// Without `can_spin`, a slot for a T is only a hole.
pub(crate) fn position(
    position: &Position,
    coming: &[Piece],
    can_spin: bool,
    weights: &Weights,
) -> i32 {
    let (mut grid, mut heights) = (position.grid, position.grid.heights());
    let mut score = danger(&heights, position, weights)
        + weights.back_to_back * i32::from(position.back_to_back)
        + weights.combo * i32::from(position.combo.min(6))
        + weights.held_t * i32::from(position.hold == Some(Piece::T))
        + weights.held_i * i32::from(position.hold == Some(Piece::I));
    if can_spin && let Some((spun, lines)) = spin_slot(&grid, &heights) {
        score += [weights.bare_slot, weights.single_slot, weights.double_slot][usize::from(lines)];
        // A slot's roof is no flaw if a T is on its way, so the stack is judged as it will be then.
        if lines > 0 {
            let has_t = position.hold == Some(Piece::T) || coming.contains(&Piece::T);
            score += weights.slot_with_t * i32::from(has_t);
            (grid, heights) = (spun, spun.heights());
        }
    }
    score + holes(&grid, &heights, weights) + surface(&grid, &heights, weights)
}

fn danger(heights: &Heights, position: &Position, weights: &Weights) -> i32 {
    let garbage_rows = i32::from(position.risen_rows) + i32::from(position.waiting_lines).min(20);
    let peak = |columns: &[i32]| columns.iter().fold(0, |a, &b| a.max(b)) + garbage_rows;
    // Pieces spawn over the middle, so only there does height end the round.
    let (highest, middle) = (peak(heights), peak(&heights[3..7]));
    weights.height * highest
        + weights.high_squared * (highest - HIGH_ROW).clamp(0, 30).pow(2)
        + weights.perilous_squared * (middle - PERILOUS_ROW).clamp(0, 30).pow(2)
}

/// A place where a T can be turned in under a roof to point down. Returns what it would leave, and
/// the rows that it would clear.
fn spin_slot(grid: &Grid, heights: &Heights) -> Option<(Grid, u8)> {
    let mut best: Option<(Grid, u8)> = None;
    for x in 1..WIDTH - 1 {
        let (open, roofed) =
            if heights[x - 1] < heights[x + 1] { (x - 1, x + 1) } else { (x + 1, x - 1) };
        let row = heights[open] - 1;
        if heights[x] <= row && grid.0[roofed] >> row & 0b111 == 0b101 {
            let mut spun = *grid;
            let at = Placement { piece: Piece::T, rotation: 2, x: x as i8 - 1, y: row as i8 };
            let lines = spun.place(at);
            if best.is_none_or(|(_, most)| lines > most) {
                best = Some((spun, lines));
            }
        }
    }
    best
}

fn holes(grid: &Grid, heights: &Heights, weights: &Weights) -> i32 {
    let (mut score, mut rows) = (0, 0);
    for (x, (&column, &height)) in grid.0.iter().zip(heights).enumerate() {
        let holes = !column & ((1 << height) - 1);
        if holes == 0 {
            continue;
        }
        rows |= holes;
        let side = |x: usize| heights.get(x).copied().unwrap_or(Board::HEIGHT as i32);
        let open_from_row = side(x.wrapping_sub(1)).min(side(x + 1));
        let cover_rows = height - 1 - holes.ilog2() as i32;
        // A shaft of garbage opens all at once, so it counts once however deep it is.
        let roofs = holes & column >> 1;
        score += weights.cavity * roofs.count_ones() as i32
            + weights.overhang * i32::from(holes >> open_from_row != 0)
            + weights.cover * cover_rows.min(6);
    }
    if rows == 0 {
        return 0;
    }
    // Digging starts at the highest hole.
    let top_row = rows.ilog2();
    let over_top_hole =
        grid.0.iter().zip(heights).filter(|&(column, _)| column >> top_row & 1 == 0);
    let digging_rows: i32 = over_top_hole.map(|(_, h)| (h - 1 - top_row as i32).max(0)).sum();
    score + weights.holed_row * rows.count_ones() as i32 + weights.digging_row * digging_rows
}

fn surface(grid: &Grid, heights: &Heights, weights: &Weights) -> i32 {
    let well = (1..WIDTH).fold(0, |low, x| if heights[x] < heights[low] { x } else { low });
    // The well is meant to be deep, so the rest is judged as if it were not there.
    let rest: [usize; WIDTH - 1] = array::from_fn(|index| index + usize::from(index >= well));
    let full_but_for_well = rest.iter().fold(u64::MAX, |all, &x| all & grid.0[x]);
    let ready_rows = (full_but_for_well >> heights[well]).trailing_ones().min(4) as i32;
    let mut score = weights.ready_row * ready_rows
        + match well.min(WIDTH - 1 - well) {
            0 => weights.well_at_wall,
            1 => weights.well_near_wall,
            _ => 0,
        };
    // A wall counts as a step down into the first column and up out of the last.
    let mut last_step = -WALL_ROWS;
    for pair in rest.windows(2) {
        let step = heights[pair[1]] - heights[pair[0]];
        score += weights.step * step.abs()
            + weights.step_squared * step.abs().min(6).pow(2)
            + weights.pit_row * pit_rows(last_step, step);
        last_step = step;
    }
    let edges = grid.0.windows(2).map(|pair| (pair[0] ^ pair[1]).count_ones()).sum::<u32>();
    score + weights.pit_row * pit_rows(last_step, WALL_ROWS) + weights.side_edge * edges as i32
}

/// How far a column lies below both neighbours, past the one row that most pieces can fill.
fn pit_rows(step_in: i32, step_out: i32) -> i32 {
    ((-step_in).min(step_out) - 1).max(0)
}
