//! A beam search over the previews and hold, which can stop after any batch and go on later.

use fearless_simd::Level;
use twinwell_core::Mulberry32;
use twinwell_sim::Piece;

use super::{
    beam::{Beam, Node},
    expand::{BATCH_JOBS, Job, Layer, Noise},
    position::Position,
    style::Style,
};
use crate::{
    movegen::{Choice, descent::Descent, lanes::with_vectors, shapes::Shapes},
    view::View,
};

/// By piece, its landings on a flat stack, which is about what it costs to try.
const USUAL_NODES: [u32; 7] = [17, 9, 34, 17, 17, 34, 34];
/// Few positions cost less than this to open, which bounds how many are worth keeping.
const CHEAP_POSITION_NODES: u32 = 36;

pub(crate) struct Search {
    view: View,
    style: Style,
    /// Which vector instructions to use.
    level: Level,
    rng: Mulberry32,
    /// How many placements lie before those now being scored.
    depth: u32,
    spent_nodes: u32,
    /// By piece, the positions of this layer that are still to try, the most promising last.
    jobs: [Vec<Job>; 7],
    beam: Beam,
    best: Option<Choice>,
}

impl Search {
    pub(crate) fn new(view: View, style: Style, seed: u32) -> Self {
        Self::on(Level::new(), view, style, seed)
    }

    pub(super) fn on(level: Level, view: View, style: Style, seed: u32) -> Self {
        let root = Node {
            position: Position::of(&view),
            reward: 0,
            score: 0,
            first: None,
        };
        let mut search = Self {
            view,
            style,
            level,
            rng: Mulberry32::new(seed),
            depth: 0,
            spent_nodes: 0,
            jobs: Default::default(),
            beam: Beam::default(),
            best: None,
        };
        search.beam.restart(1);
        search.beam.offer(&root);
        search.plan_layer();
        search
    }

    /// Searches about `slice_nodes` more, and at least the first piece. Returns whether it is done.
    pub(crate) fn advance(&mut self, slice_nodes: u32) -> bool {
        let pause_nodes = self.spent_nodes.saturating_add(slice_nodes);
        // The longest list goes first, so that good nodes of every piece raise the cutoff early.
        while let Some(piece) = self.busiest_piece() {
            if self.spent_nodes >= pause_nodes && self.depth > 0 {
                return false;
            }
            self.expand_batch(piece);
            if self.busiest_piece().is_none() {
                self.depth += 1;
                self.plan_layer();
            }
        }
        true
    }

    /// The first placement of the best sequence so far. `None` if the piece can go nowhere.
    pub(crate) fn best(&self) -> Option<Choice> {
        self.best
    }

    /// How many placements it has scored.
    pub(crate) fn spent_nodes(&self) -> u32 {
        self.spent_nodes
    }

    fn busiest_piece(&self) -> Option<Piece> {
        let job_count = |piece: &Piece| self.jobs[*piece as usize].len();
        let waiting = Piece::ALL.into_iter().filter(|piece| job_count(piece) > 0);
        waiting.max_by_key(job_count)
    }

    fn expand_batch(&mut self, piece: Piece) {
        let view = &self.view;
        let can_tuck = view.can_sonic_drop && self.style.holds_and_tucks;
        let mut layer = Layer {
            view,
            weights: &self.style.weights,
            shapes: Shapes::of(piece, view.kicks),
            descent: Descent::by_keys(can_tuck),
            can_spin: can_tuck,
            rising_rows: view.garbage.cap_rows,
            pieces_left: (self.style.depth_pieces - 1 - self.depth) as i32,
            noise: None,
            beam: &mut self.beam,
        };
        if self.depth == 0 {
            layer.rising_rows = layer.rising_rows.min(view.garbage.ripe_lines);
            layer.noise = Some(Noise {
                rng: &mut self.rng,
                most: self.style.noise,
            });
        } else if view.has_high_gravity {
            // Keys pressed at once outrun any gravity, but later pieces will start from the stack.
            layer.descent = Descent::Forced;
        }

        let jobs = &mut self.jobs[piece as usize];
        let batch_start = jobs.len().saturating_sub(BATCH_JOBS);
        let batch = &jobs[batch_start..];
        self.spent_nodes += with_vectors!(self.level, simd => layer.expand(simd, batch));
        jobs.truncate(batch_start);
    }

    /// Turns the beam's best nodes into jobs, until they will cost a layer's share of the budget.
    fn plan_layer(&mut self) {
        let style = &self.style;
        let share_nodes = style.budget_nodes / style.depth_pieces.saturating_sub(1).max(1);
        let may_hold = style.holds_and_tucks && (self.view.can_hold || self.depth > 0);

        let mut planned_nodes = 0;
        for (rank, node) in self.beam.ranked().enumerate() {
            if rank == 0 {
                self.best = node.first;
            }
            if self.depth >= style.depth_pieces {
                break;
            }
            for (piece, job) in jobs_after(node, &self.view.queue, may_hold)
                .into_iter()
                .flatten()
            {
                planned_nodes += USUAL_NODES[piece as usize];
                self.jobs[piece as usize].push(job);
            }
            if planned_nodes >= share_nodes {
                break;
            }
        }
        for jobs in &mut self.jobs {
            jobs.reverse();
        }

        let is_last_layer = self.depth + 1 >= style.depth_pieces;
        let width = if is_last_layer {
            1
        } else {
            share_nodes / CHEAP_POSITION_NODES + 2
        };
        self.beam.restart(width as usize);
    }
}

/// The pieces that can follow a node, without hold and with it. None can if it has topped out.
fn jobs_after(node: &Node, queue: &[Piece], may_hold: bool) -> [Option<(Piece, Job)>; 2] {
    let position = node.position;
    let current = queue.get(usize::from(position.dealt)).copied();
    let next = queue.get(usize::from(position.dealt) + 1).copied();
    let mut jobs = [None; 2];

    if let Some(piece) = current {
        let is_root = node.first.is_none();
        if !is_root && !position.grid.fits(position.spawn(piece)) {
            return jobs;
        }
        let mut job = Job {
            node: *node,
            holds: false,
        };
        job.node.position.dealt += 1;
        jobs[0] = Some((piece, job));
    }

    if may_hold
        && let Some(piece) = position.hold.or(next)
        && Some(piece) != current
    {
        let mut job = Job {
            node: *node,
            holds: true,
        };
        job.node.position.hold = current;
        job.node.position.dealt += if position.hold.is_some() { 1 } else { 2 };
        jobs[1] = Some((piece, job));
    }
    jobs
}
