//! Counts placement sequences with the search's own move generator, to check and time it.

use fearless_simd::{Level, mask32x8, prelude::*};
use twinwell_sim::{Board, Kicks, Piece, Placement};

use super::{
    descent::{Descent, Start},
    flood::Flood,
    grid::{self, Grid, WIDTH, rows_from},
    lanes::{Lanes, Low, Tall, any_lane, with_vectors},
    shapes::Shapes,
};

/// A stack of at most this height leaves room in a [`Low`] lane for every kick that matters.
const LOW_ROWS: i8 = 13;

/// The ways to place these pieces in order on an empty board, with `srs` kicks, moves of one cell
/// and no hold. Placements that cover the same cells count once.
pub fn perft(queue: &[Piece]) -> u64 {
    perft_from(Level::new(), &Board::default(), queue)
}

pub(super) fn perft_from(level: Level, board: &Board, queue: &[Piece]) -> u64 {
    let Some((&last, earlier)) = queue.split_last() else {
        return 1;
    };
    with_vectors!(level, simd => count(simd, Grid::of(board), earlier, last))
}

fn count<S: Simd>(simd: S, grid: Grid, earlier: &[Piece], last: Piece) -> u64 {
    let mut layers: Vec<_> = earlier
        .iter()
        .map(|&piece| Batch::new(simd, piece))
        .collect();
    let mut leaves = Leaves {
        low: Batch::new(simd, last),
        tall: Batch::new(simd, last),
        nodes: 0,
    };
    let first_layer = layers.first_mut().unwrap_or(&mut leaves.tall);
    let first_lane = mask32x8::from_bitmask(simd, 1);
    first_layer.push(&grid.0.map(|column| Tall::all(simd, column)), first_lane);

    // A layer is expanded whenever it fills up. This empties the ones that are left part full.
    for depth in 0..layers.len() {
        expand(simd, &mut layers[depth..], &mut leaves);
    }
    leaves.nodes + leaves.low.count(simd) + leaves.tall.count(simd)
}

/// Boards that wait for the same piece until every lane has one.
struct Batch<S: Simd, V: Lanes<S>> {
    /// By column, with room for the most lanes and one more push.
    waiting: [[V::Element; 24]; WIDTH],
    boards: usize,
    shapes: &'static Shapes,
    start: Start<V>,
    flood: Flood<S, V>,
}

/// Boards that wait for the last piece. Nearly all the time goes on these, so the low ones are
/// packed sixteen to a vector.
struct Leaves<S: Simd> {
    low: Batch<S, Low<S>>,
    tall: Batch<S, Tall<S>>,
    nodes: u64,
}

impl<S: Simd, V: Lanes<S>> Batch<S, V> {
    fn new(simd: S, piece: Piece) -> Self {
        let shapes = Shapes::of(piece, Kicks::Srs);
        Self {
            waiting: Default::default(),
            boards: 0,
            shapes,
            start: Start::new(simd, Placement::spawn(piece)),
            flood: Flood::new(simd, shapes),
        }
    }

    /// Adds the `kept` boards. Returns whether there is now one for every lane.
    #[inline(always)]
    fn push(&mut self, boards: &[Tall<S>; WIDTH], kept: mask32x8<S>) -> bool {
        let end = self.boards % V::LEN;
        for (waiting, &column) in self.waiting.iter_mut().zip(boards) {
            V::pack(column, kept, &mut waiting[end..]);
        }
        self.boards += kept.to_bitmask().count_ones() as usize;
        self.boards >= V::LEN
    }

    /// Takes out a board for each lane, and finds their landings.
    #[inline(always)]
    fn flood(&mut self, simd: S) -> [V; WIDTH] {
        let mut columns = grid::solid(simd);
        for (column, waiting) in columns.iter_mut().zip(&mut self.waiting) {
            if self.boards < V::LEN {
                waiting[self.boards..].fill(V::lane(u32::MAX));
            }
            *column = V::from_slice(simd, &waiting[..V::LEN]);
            waiting.copy_within(V::LEN..V::LEN + Tall::<S>::LEN, 0);
        }
        self.boards = self.boards.saturating_sub(V::LEN);
        self.flood.begin(&columns, &self.start, Descent::Stepwise);
        self.flood.spread(false);
        columns
    }

    #[inline(never)]
    fn count(&mut self, simd: S) -> u64
    where
        V::Element: Into<i64>,
    {
        simd.vectorize(
            #[inline(always)]
            || {
                self.flood(simd);
                let mut counts = V::all(simd, 0);
                for rotation in 0..self.shapes.distinct.min(4) {
                    for x in 0..WIDTH {
                        counts += self.flood.landings(rotation, x).count_ones();
                    }
                }
                counts.reduce_sum().into() as u64
            },
        )
    }
}

/// Empties the first layer into the next.
fn expand<S: Simd>(simd: S, layers: &mut [Batch<S, Tall<S>>], leaves: &mut Leaves<S>) {
    let [batch, deeper @ ..] = layers else { return };
    simd.vectorize(
        #[inline(always)]
        || {
            let parents = batch.flood(simd);
            let shapes = &batch.shapes.all[..batch.shapes.distinct];
            for (rotation, shape) in shapes.iter().enumerate() {
                for x in 0..shape.places {
                    let mut rows = batch.flood.landings(rotation, x);
                    while rows.any() {
                        let mut children = parents;
                        let row = rows.top();
                        let full = grid::place(&mut children, shape, x, row);
                        grid::remove_rows(&mut children, full);
                        pass_on(&children, !row.is_zero(), deeper, leaves);
                        rows ^= row;
                    }
                }
            }
        },
    );
}

/// Hands the `kept` boards to the next layer, or to the leaves if there is none.
#[inline(always)]
fn pass_on<S: Simd>(
    boards: &[Tall<S>; WIDTH],
    kept: mask32x8<S>,
    layers: &mut [Batch<S, Tall<S>>],
    leaves: &mut Leaves<S>,
) {
    let simd = boards[0].token();
    let mut stack = boards[0];
    if let Some(next) = layers.first_mut() {
        if next.push(boards, kept) {
            expand(simd, layers, leaves);
        }
        return;
    }
    for &column in boards {
        stack |= column;
    }
    let is_low = (stack & rows_from(LOW_ROWS) as i32).is_zero();
    if leaves.low.push(boards, kept & is_low) {
        leaves.nodes += leaves.low.count(simd);
    }
    if any_lane(kept & !is_low) && leaves.tall.push(boards, kept & !is_low) {
        leaves.nodes += leaves.tall.count(simd);
    }
}
