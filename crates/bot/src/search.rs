//! A beam search over the previews and hold, which can stop after any position and go on later.

use std::{cmp::Reverse, collections::HashSet};

use twinwell_core::Mulberry32;
use twinwell_sim::{Piece, Placement, Player, Setup};

use crate::{
    Style, evaluate,
    flood::{self, Descent},
    kicks::{self, KickTable},
    landing::{Choice, Landing},
    moves,
    position::Position,
};

/// A position costs at least about this many nodes to open, which bounds how many are worth sorting.
const CHEAPEST_POSITION_NODES: u32 = 16;
/// Below any score of a position that plays on.
const TOPPED_OUT: i32 = -100_000_000;

/// All that the search is told: what is on the player's own screen.
pub(crate) struct View {
    position: Position,
    piece: Placement,
    /// The piece in play, then the previews.
    queue: Vec<Piece>,
    can_hold: bool,
    can_sink: bool,
    /// Whether gravity is so high that the piece was resting before there was time to think.
    is_heavy: bool,
    kicks: &'static KickTable,
    /// The garbage that will be ripe for the first piece. For later ones, all of it is taken to be.
    ripe_lines: u8,
    garbage_cap_rows: u8,
}

impl View {
    pub(crate) fn new(
        setup: &Setup,
        player: &Player,
        seat: usize,
        drop_frame: u32,
    ) -> Option<Self> {
        let piece = player.piece()?;
        let ripe = player.garbage().iter().filter(|it| it.ripe_frame <= drop_frame);
        Some(Self {
            position: Position::of(player),
            piece,
            queue: [&[piece.piece], player.previews()].concat(),
            can_hold: player.can_hold(),
            can_sink: moves::can_sink(setup, seat),
            is_heavy: player.rest_ticks() > 0,
            kicks: kicks::table(setup.kicks),
            ripe_lines: ripe.fold(0, |sum, it| it.lines.saturating_add(sum)),
            garbage_cap_rows: setup.rules.garbage_cap_rows,
        })
    }
}

/// The end of one sequence of placements.
#[derive(Clone, Copy)]
struct Line {
    position: Position,
    /// What its placements have earned.
    reward: i32,
    first: Option<Choice>,
}

/// A scored placement. Most are never opened, so it is kept small, without its position.
#[derive(Clone, Copy)]
struct Candidate {
    score: i32,
    reward: i32,
    parent: u32,
    /// Breaks ties, so that the result does not depend on how the standard library sorts.
    serial: u32,
    choice: Choice,
}

impl Candidate {
    fn rank(&self) -> (Reverse<i32>, u32) {
        (Reverse(self.score), self.serial)
    }
}

pub(crate) struct Search {
    view: View,
    style: Style,
    rng: Mulberry32,
    /// How many placements lie before those now being scored.
    depth: u32,
    spent_nodes: u32,
    /// Every line opened so far, the root first.
    opened: Vec<Line>,
    /// Two orders of the same placements often meet in one position.
    seen: HashSet<Position>,
    /// The last layer's best candidates that are not yet opened, the best at the end.
    beam: Vec<Candidate>,
    /// The layer now being scored.
    scored: Vec<Candidate>,
    best: Option<Choice>,
    landings: Vec<Landing>,
}

impl Search {
    pub(crate) fn new(view: View, style: Style, seed: u32) -> Self {
        let root = Line { position: view.position, reward: 0, first: None };
        let mut search = Self {
            view,
            style,
            rng: Mulberry32::new(seed),
            depth: 0,
            spent_nodes: 0,
            opened: Vec::new(),
            seen: HashSet::new(),
            beam: Vec::new(),
            scored: Vec::new(),
            best: None,
            landings: Vec::new(),
        };
        search.open(root);
        search.finish_layer();
        search
    }

    /// Searches about `slice_nodes` more. Returns whether it is done.
    pub(crate) fn advance(&mut self, slice_nodes: u32) -> bool {
        let pause_nodes = self.spent_nodes.saturating_add(slice_nodes);
        while self.spent_nodes < pause_nodes
            && let Some(candidate) = self.beam.pop()
        {
            let parent = &self.opened[candidate.parent as usize];
            let (position, _) =
                self.play(&parent.position, candidate.choice, parent.first.is_none());
            let first = parent.first.or(Some(candidate.choice));
            if self.seen.insert(position) {
                self.open(Line { position, reward: candidate.reward, first });
            }
            if self.beam.is_empty() || self.spent_nodes >= self.layer_nodes() * self.depth {
                self.finish_layer();
            }
        }
        self.beam.is_empty()
    }

    /// The start of the best line in the deepest layer that is complete.
    pub(crate) fn best(&self) -> Option<Choice> {
        self.best
    }

    fn can_sink(&self) -> bool {
        self.view.can_sink && self.style.is_deft
    }

    /// The layers after the first share the budget evenly.
    fn layer_nodes(&self) -> u32 {
        self.style.budget_nodes / self.style.depth_pieces.saturating_sub(1).max(1)
    }

    /// Scores every placement that can follow a line.
    fn open(&mut self, line: Line) {
        let (position, is_root) = (&line.position, line.first.is_none());
        let mut coming = self.view.queue.iter().copied().skip(position.dealt.into());
        let current = coming.next();
        let may_hold = self.style.is_deft && (self.view.can_hold || !is_root);
        let swapped = position.hold.or(coming.next()).filter(|&it| may_hold && Some(it) != current);
        // Keys pressed at once outrun any gravity, but later pieces will start from the stack.
        let descent = if self.view.is_heavy && !is_root {
            Descent::Forced
        } else {
            Descent::by_keys(self.can_sink())
        };
        for (piece, holds) in [(current, false), (swapped, true)] {
            let Some(piece) = piece else { continue };
            let start = if is_root && !holds { self.view.piece } else { position.spawn(piece) };
            flood::find_landings(
                &position.grid,
                start,
                self.view.kicks,
                descent,
                &mut self.landings,
            );
            for &landing in &self.landings {
                let choice = Choice { holds, landing };
                let (after, earned) = self.play(position, choice, is_root);
                let whim = if is_root { self.rng.below(self.style.whim) as i32 } else { 0 };
                let reward = line.reward + earned + whim;
                self.scored.push(Candidate {
                    score: reward + self.judge(&after),
                    reward,
                    parent: self.opened.len() as u32,
                    serial: self.spent_nodes,
                    choice,
                });
                self.spent_nodes += 1;
            }
        }
        self.opened.push(line);
    }

    /// The position after a choice, and what the choice earns.
    #[inline]
    fn play(&self, before: &Position, choice: Choice, is_root: bool) -> (Position, i32) {
        let mut position = *before;
        if choice.holds {
            position.hold = self.view.queue.get(usize::from(before.dealt)).copied();
        }
        position.dealt += 1 + u8::from(choice.holds && before.hold.is_none());
        let ripe_lines = if is_root { self.view.ripe_lines } else { u8::MAX };
        let clear = position.lock(choice.landing, ripe_lines.min(self.view.garbage_cap_rows));
        (position, evaluate::placement(choice.landing, clear, &self.style.weights))
    }

    #[inline]
    fn judge(&self, position: &Position) -> i32 {
        let coming = self.view.queue.get(usize::from(position.dealt)..).unwrap_or_default();
        // Past the previews, the widest piece stands in for the unknown one.
        let next = coming.first().copied().unwrap_or(Piece::I);
        let fits = position.grid.fits(position.spawn(next));
        evaluate::position(position, coming, self.can_sink(), &self.style.weights)
            + if fits { 0 } else { TOPPED_OUT }
    }

    fn finish_layer(&mut self) {
        let survives = |candidate: &Candidate| candidate.score > TOPPED_OUT / 2;
        // If every line tops out, the one that lasted until the layer before stands.
        if let Some(top) = self.scored.iter().min_by_key(|it| it.rank())
            && (survives(top) || self.best.is_none())
        {
            self.best = self.opened[top.parent as usize].first.or(Some(top.choice));
        }
        self.depth += 1;
        self.beam.clear();
        self.seen.clear();
        if self.depth < self.style.depth_pieces {
            let width = (self.layer_nodes() / CHEAPEST_POSITION_NODES) as usize + 1;
            if self.scored.len() > width {
                self.scored.select_nth_unstable_by_key(width, Candidate::rank);
            }
            self.beam.extend(self.scored.iter().take(width).filter(|it| survives(it)));
            self.beam.sort_unstable_by_key(|it| Reverse(it.rank()));
        }
        self.scored.clear();
    }
}
