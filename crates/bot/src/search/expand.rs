//! Scores every placement of one piece in eight positions at once.

use fearless_simd::prelude::*;
use twinwell_core::Mulberry32;
use twinwell_sim::{Piece, Placement, Spin};

use crate::{
    Weights,
    beam::{Beam, Line},
    descent::{Descent, Start},
    evaluate,
    flood::Flood,
    grid::{self, row_of},
    landing::{Choice, Landing},
    lanes::{Lanes, Tall, each_bit},
    position::{Placed, Wells},
    shapes::Shapes,
    spins::Corners,
    view::View,
};

pub(crate) const BATCH_JOBS: usize = 8;

/// A line with a piece in hand: its hold and queue are already as they will be after.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub(crate) line: Line,
    pub(crate) holds: bool,
}

/// What the jobs of one batch share.
pub(crate) struct Layer<'a> {
    pub(crate) view: &'a View,
    pub(crate) weights: &'a Weights,
    pub(crate) shapes: &'static Shapes,
    pub(crate) descent: Descent,
    pub(crate) can_spin: bool,
    pub(crate) rising_rows: u8,
    /// How many placements of the plan come after this one.
    pub(crate) patience: i32,
    /// For the first piece, the most that chance adds to a choice.
    pub(crate) whim: Option<(&'a mut Mulberry32, u32)>,
    pub(crate) beam: &'a mut Beam,
}

/// The jobs, one in each lane.
struct Parents<S: Simd> {
    wells: Wells<S>,
    start: Start<Tall<S>>,
    reward: Tall<S>,
    /// What the piece in hold is worth.
    held: Tall<S>,
    coming_ts: Tall<S>,
}

impl Layer<'_> {
    /// Offers the beam what follows from these jobs. Returns how many placements it scored.
    pub(crate) fn expand<S: Simd>(&mut self, simd: S, jobs: &[Job]) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let parents = self.gather(simd, jobs);
                let mut flood = Flood::new(simd, self.shapes);
                flood.begin(&parents.wells.columns, &parents.start, self.descent);
                let corners = Corners::of_t(&parents.wells.columns, self.shapes, &flood);
                flood.spread(corners.is_some());
                let mut nodes = 0;
                for rotation in 0..self.shapes.distinct {
                    for x in 0..self.shapes.all[rotation].places {
                        let mut rows = flood.landings(rotation, x);
                        let spins = match &corners {
                            Some(corners) => corners.spins(&flood, rotation, x),
                            None => [Tall::all(simd, 0); 2],
                        };
                        while rows.any() {
                            let row = rows.top();
                            nodes += self.score(&parents, jobs, spins, (rotation, x, row));
                            rows ^= row;
                        }
                    }
                }
                nodes
            },
        )
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, jobs: &[Job]) -> Parents<S> {
        let (piece, zero) = (self.shapes.piece, Tall::all(simd, 0));
        let is_in_play = jobs
            .iter()
            .all(|job| job.line.first.is_none() && !job.holds);
        let start = if is_in_play {
            self.view.piece
        } else {
            Placement::spawn(piece)
        };
        let mut parents = Parents {
            wells: Wells::solid(simd),
            start: Start::new(simd, start),
            reward: zero,
            held: zero,
            coming_ts: zero,
        };
        for (lane, Job { line, .. }) in jobs.iter().enumerate() {
            let position = &line.position;
            parents.wells.set_lane(lane, position);
            if position.risen_rows > 0 {
                parents.start.set_lane(lane, position.spawn(piece));
            }
            // A full spin that clears wins this back.
            parents.reward[lane] =
                line.reward + self.weights.wasted_t * i32::from(piece == Piece::T);
            parents.held[lane] = match position.hold {
                Some(Piece::T) => self.weights.held_t,
                Some(Piece::I) => self.weights.held_i,
                _ => 0,
            };
            let coming = self
                .view
                .queue
                .iter()
                .skip(position.dealt.into())
                .chain(&position.hold);
            parents.coming_ts[lane] = coming.filter(|&&it| it == Piece::T).count() as i32;
        }
        parents
    }

    /// Scores one landing in each lane that has a `row`. Returns how many do.
    #[inline(always)]
    fn score<S: Simd>(
        &mut self,
        parents: &Parents<S>,
        jobs: &[Job],
        [any_spins, full_spins]: [Tall<S>; 2],
        (rotation, x, row): (usize, usize, Tall<S>),
    ) -> u32 {
        let (mut wells, mut reward, is_busy) = (parents.wells, parents.reward, !row.is_zero());
        let placed = Placed {
            full_rows: grid::place(&mut wells.columns, &self.shapes.all[rotation], x, row),
            any_spin: any_spins & row,
            full_spin: full_spins & row,
        };
        if let Some(clear) = wells.lock(&placed, self.rising_rows) {
            reward += evaluate::clear(&placed, &clear, self.patience, self.weights);
        }
        if let Some((rng, most)) = &mut self.whim {
            reward += rng.below(*most) as i32;
        }
        let judged = evaluate::wells(&wells, parents.coming_ts, self.can_spin, self.weights);
        let score = reward + parents.held + judged.danger + judged.promise;
        reward += (judged.danger * self.weights.passing_danger) >> 7;

        for lane in each_bit((is_busy & score.simd_gt(self.beam.bar())).to_bitmask()) {
            let Job { line, holds } = &jobs[lane];
            let first = line.first.unwrap_or_else(|| {
                let at = self.shapes.placement(rotation, x, row_of(row[lane] as u32));
                let spin = match (placed.any_spin[lane], placed.full_spin[lane]) {
                    (0, _) => Spin::None,
                    (_, 0) => Spin::Mini,
                    _ => Spin::Full,
                };
                Choice {
                    holds: *holds,
                    landing: Landing::new(at, spin),
                }
            });
            self.beam.offer(&Line {
                position: wells.position(lane, &line.position),
                reward: reward[lane],
                score: score[lane],
                first: Some(first),
            });
        }
        is_busy.to_bitmask().count_ones()
    }
}
