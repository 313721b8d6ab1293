//! A beam search over the previews and hold, which can stop after any batch and go on later.

use fearless_simd::Level;
use twinwell_core::Mulberry32;
use twinwell_sim::Piece;

use crate::{
    Style,
    beam::{Beam, Line},
    descent::Descent,
    expand::{BATCH_JOBS, Job, Layer},
    landing::Choice,
    lanes::with_vectors,
    shapes::Shapes,
    view::View,
};

/// By piece, its landings on a flat stack, which is about what it costs to try.
const USUAL_NODES: [u32; 7] = [17, 9, 34, 17, 17, 34, 34];
/// Few positions cost less than this to open, which bounds how many are worth keeping.
const CHEAP_POSITION_NODES: u32 = 36;

pub(crate) struct Search {
    view: View,
    style: Style,
    level: Level,
    rng: Mulberry32,
    /// How many placements lie before those now being scored.
    depth: u32,
    spent_nodes: u32,
    /// By piece, the placements of this layer that are still to try, the most promising last.
    jobs: [Vec<Job>; 7],
    beam: Beam,
    best: Option<Choice>,
}

impl Search {
    pub(crate) fn new(view: View, style: Style, seed: u32) -> Self {
        Self::on(Level::new(), view, style, seed)
    }

    pub(crate) fn on(level: Level, view: View, style: Style, seed: u32) -> Self {
        let root = Line {
            position: view.position(),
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
        // The longest list goes first, so that good lines of every piece raise the beam's bar early.
        while let Some(piece) = self.busiest_piece() {
            if self.spent_nodes >= pause_nodes && self.depth > 0 {
                return false;
            }
            self.expand(piece);
            if self.busiest_piece().is_none() {
                self.depth += 1;
                self.plan_layer();
            }
        }
        true
    }

    /// The start of the best line in the deepest layer that is complete, and has any.
    pub(crate) fn best(&self) -> Option<Choice> {
        self.best
    }

    /// How many placements it has scored.
    pub(crate) fn spent_nodes(&self) -> u32 {
        self.spent_nodes
    }

    fn busiest_piece(&self) -> Option<usize> {
        (0..7)
            .filter(|&it| !self.jobs[it].is_empty())
            .max_by_key(|&it| self.jobs[it].len())
    }

    fn expand(&mut self, piece: usize) {
        let (view, is_root) = (&self.view, self.depth == 0);
        let can_sink = view.can_sink && self.style.is_deft;
        let ripe_lines = if is_root {
            view.meter.ripe_lines
        } else {
            u8::MAX
        };
        let mut layer = Layer {
            view,
            weights: &self.style.weights,
            shapes: &Shapes::table(view.kicks)[piece],
            // Keys pressed at once outrun any gravity, but later pieces will start from the stack.
            descent: if view.is_heavy && !is_root {
                Descent::Forced
            } else {
                Descent::by_keys(can_sink)
            },
            can_spin: can_sink,
            rising_rows: ripe_lines.min(view.meter.cap_rows),
            patience: (self.style.depth_pieces - 1 - self.depth) as i32,
            whim: is_root.then_some((&mut self.rng, self.style.whim)),
            beam: &mut self.beam,
        };
        let kept = self.jobs[piece].len().saturating_sub(BATCH_JOBS);
        let jobs = &self.jobs[piece][kept..];
        self.spent_nodes += with_vectors!(self.level, simd => layer.expand(simd, jobs));
        self.jobs[piece].truncate(kept);
    }

    /// Takes the beam's best lines, until they will cost a layer's share of the budget.
    fn plan_layer(&mut self) {
        let Style {
            depth_pieces,
            budget_nodes,
            is_deft,
            ..
        } = self.style;
        let share_nodes = budget_nodes / depth_pieces.saturating_sub(1).max(1);
        let may_hold = is_deft && (self.view.can_hold || self.depth > 0);
        let (mut lines, mut planned_nodes) = (self.beam.ranked().peekable(), 0);
        self.best = lines.peek().and_then(|line| line.first).or(self.best);
        while let Some(line) = lines.next().filter(|_| self.depth < depth_pieces) {
            for (piece, job) in jobs_after(line, &self.view.queue, may_hold) {
                planned_nodes += USUAL_NODES[piece as usize];
                self.jobs[piece as usize].push(job);
            }
            if planned_nodes >= share_nodes {
                break;
            }
        }
        drop(lines);
        self.jobs.iter_mut().for_each(|jobs| jobs.reverse());
        let is_last = self.depth + 1 >= depth_pieces;
        self.beam.restart(if is_last {
            1
        } else {
            (share_nodes / CHEAP_POSITION_NODES) as usize + 2
        });
    }
}

/// The one or two pieces that can follow a line; none if it has topped out.
fn jobs_after(line: &Line, queue: &[Piece], may_hold: bool) -> impl Iterator<Item = (Piece, Job)> {
    let before = line.position;
    let [current, next] = [0, 1].map(|it| queue.get(usize::from(before.dealt) + it).copied());
    let is_out =
        line.first.is_some() && current.is_some_and(|it| !before.grid.fits(before.spawn(it)));
    let swapped = before
        .hold
        .or(next)
        .filter(|&it| may_hold && Some(it) != current);
    [(current, false), (swapped, true)]
        .into_iter()
        .filter_map(move |(piece, holds)| {
            let mut job = Job { line: *line, holds };
            job.line.position.hold = if holds { current } else { before.hold };
            job.line.position.dealt += 1 + u8::from(holds && before.hold.is_none());
            Some((piece.filter(|_| !is_out)?, job))
        })
}
