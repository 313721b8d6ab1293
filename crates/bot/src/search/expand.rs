//! Scores every placement of one piece in eight positions at once.

use fearless_simd::prelude::*;
use twinwell_core::Mulberry32;
use twinwell_sim::{Piece, Placement};

use super::{
    beam::{Beam, Node},
    evaluate,
    position::{Placed, Wells},
    weights::Weights,
};
use crate::{
    movegen::{
        Choice, Landing,
        descent::{Descent, Start},
        flood::Flood,
        grid::{self, row_of},
        lanes::{Lanes, Tall, each_bit},
        shapes::Shapes,
        spins::{Corners, Spins},
    },
    view::View,
};

/// One for each lane of a vector.
pub(super) const BATCH_JOBS: usize = 8;

/// A node with a piece in hand. Its hold and queue are already as they will be after that piece.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) node: Node,
    pub(super) holds: bool,
}

/// What the jobs of one batch share.
pub(super) struct Layer<'a> {
    pub(super) view: &'a View,
    pub(super) weights: &'a Weights,
    pub(super) shapes: &'static Shapes,
    pub(super) descent: Descent,
    pub(super) can_spin: bool,
    /// The most garbage that rises if this piece clears nothing.
    pub(super) rising_rows: u8,
    /// How many placements of the plan come after this one.
    pub(super) pieces_left: i32,
    /// Only the first piece has any.
    pub(super) noise: Option<Noise<'a>>,
    pub(super) beam: &'a mut Beam,
}

pub(super) struct Noise<'a> {
    pub(super) rng: &'a mut Mulberry32,
    pub(super) most: u32,
}

/// The jobs, one in each lane.
struct Parents<S: Simd> {
    wells: Wells<S>,
    start: Start<Tall<S>>,
    reward: Tall<S>,
    /// What the piece in hold is worth.
    held: Tall<S>,
    /// How many T pieces are in hold or in the previews.
    coming_ts: Tall<S>,
}

/// One landing in each lane, all with the same rotation and column.
struct Landings<S: Simd> {
    rotation: usize,
    x: usize,
    /// Zero in a lane that has no more landings here.
    row: Tall<S>,
    spins: Spins<S>,
}

impl Layer<'_> {
    /// Offers the beam what follows from these jobs. Returns how many placements it scored.
    pub(super) fn expand<S: Simd>(&mut self, simd: S, jobs: &[Job]) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || self.expand_inlined(simd, jobs),
        )
    }

    #[inline(always)]
    fn expand_inlined<S: Simd>(&mut self, simd: S, jobs: &[Job]) -> u32 {
        let parents = self.gather(simd, jobs);
        let mut flood = Flood::new(simd, self.shapes);
        flood.begin(&parents.wells.columns, &parents.start, self.descent);
        let corners = Corners::of_t(&parents.wells.columns, self.shapes, &flood);
        flood.spread(corners.is_some());

        let mut nodes = 0;
        for rotation in 0..self.shapes.distinct {
            for x in 0..self.shapes.all[rotation].places {
                let spins = match &corners {
                    Some(corners) => corners.spins(&flood, rotation, x),
                    None => Spins::none(simd),
                };
                let mut rows = flood.landings(rotation, x);
                while rows.any() {
                    let row = rows.top();
                    let landings = Landings {
                        rotation,
                        x,
                        row,
                        spins: spins.in_rows(row),
                    };
                    nodes += self.score(&parents, jobs, &landings);
                    rows ^= row;
                }
            }
        }
        nodes
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, jobs: &[Job]) -> Parents<S> {
        let piece = self.shapes.piece;
        let is_in_play = jobs
            .iter()
            .all(|job| job.node.first.is_none() && !job.holds);
        let start = if is_in_play {
            self.view.piece
        } else {
            Placement::spawn(piece)
        };
        let zero = Tall::all(simd, 0);
        let mut parents = Parents {
            wells: Wells::solid(simd),
            start: Start::new(simd, start),
            reward: zero,
            held: zero,
            coming_ts: zero,
        };

        for (lane, job) in jobs.iter().enumerate() {
            let position = &job.node.position;
            parents.wells.set_lane(lane, position);
            if position.risen_rows > 0 {
                parents.start.set_lane(lane, position.spawn(piece));
            }
            // Every T is charged as wasted. A full spin that clears wins the charge back.
            parents.reward[lane] =
                job.node.reward + self.weights.wasted_t * i32::from(piece == Piece::T);
            parents.held[lane] = match position.hold {
                Some(Piece::T) => self.weights.held_t,
                Some(Piece::I) => self.weights.held_i,
                _ => 0,
            };
            let previews = self.view.queue.iter().skip(position.dealt.into());
            let coming = previews.chain(&position.hold);
            parents.coming_ts[lane] = coming.filter(|&&piece| piece == Piece::T).count() as i32;
        }
        parents
    }

    /// Scores the landings, and offers the good ones to the beam. Returns how many there were.
    #[inline(always)]
    fn score<S: Simd>(
        &mut self,
        parents: &Parents<S>,
        jobs: &[Job],
        landings: &Landings<S>,
    ) -> u32 {
        let mut wells = parents.wells;
        let shape = &self.shapes.all[landings.rotation];
        let placed = Placed {
            full_rows: grid::place(&mut wells.columns, shape, landings.x, landings.row),
            spins: landings.spins,
        };

        let mut reward = parents.reward;
        if let Some(earnings) = wells.lock(&placed, self.rising_rows, self.view.attack_table) {
            reward += evaluate::clear(&placed, &earnings, self.pieces_left, self.weights);
        }
        if let Some(noise) = &mut self.noise {
            reward += noise.rng.below(noise.most) as i32;
        }
        let judged = evaluate::wells(&wells, parents.coming_ts, self.can_spin, self.weights);
        let score = reward + parents.held + judged.danger + judged.promise;
        reward += (judged.danger * self.weights.passing_danger) >> 7;

        let has_landing = !landings.row.is_zero();
        let is_good = has_landing & score.simd_gt(self.beam.cutoff());
        for lane in each_bit(is_good.to_bitmask()) {
            let job = &jobs[lane];
            let first = job.node.first.unwrap_or_else(|| {
                let y = row_of(landings.row[lane] as u32);
                let at = self.shapes.placement(landings.rotation, landings.x, y);
                let landing = Landing::new(at, landings.spins.in_lane(lane));
                Choice {
                    holds: job.holds,
                    landing,
                }
            });
            self.beam.offer(&Node {
                position: wells.position(lane, &job.node.position),
                reward: reward[lane],
                score: score[lane],
                first: Some(first),
            });
        }
        has_landing.to_bitmask().count_ones()
    }
}
