//! Keeps the best lines of one layer of the search, each position once.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, hash_map::Entry},
};

use rustc_hash::FxHashMap;

use crate::{landing::Choice, position::Position};

/// The end of one sequence of placements.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub(crate) position: Position,
    /// What its placements have earned.
    pub(crate) reward: i32,
    /// That, and what its position promises.
    pub(crate) score: i32,
    pub(crate) first: Option<Choice>,
}

#[derive(Default)]
pub(crate) struct Beam {
    width: usize,
    /// All that were ever among the best.
    lines: Vec<Line>,
    /// Two orders of the same placements often meet in one position.
    index_of: FxHashMap<Position, u32>,
    best_scores: BinaryHeap<Reverse<i32>>,
}

impl Beam {
    pub(crate) fn restart(&mut self, width: usize) {
        self.width = width;
        self.lines.clear();
        self.index_of.clear();
        self.index_of.reserve(3 * width);
        self.best_scores.clear();
    }

    /// The score that a line must beat to be worth offering.
    #[inline]
    pub(crate) fn bar(&self) -> i32 {
        let worst = self
            .best_scores
            .peek()
            .filter(|_| self.best_scores.len() == self.width);
        worst.map_or(i32::MIN, |it| it.0)
    }

    pub(crate) fn offer(&mut self, line: &Line) {
        match self.index_of.entry(line.position) {
            Entry::Occupied(index) => {
                let known = &mut self.lines[*index.get() as usize];
                if line.score > known.score {
                    *known = *line;
                }
            }
            Entry::Vacant(index) => {
                index.insert(self.lines.len() as u32);
                self.lines.push(*line);
                if self.best_scores.len() < self.width {
                    self.best_scores.push(Reverse(line.score));
                } else if let Some(mut worst) = self.best_scores.peek_mut() {
                    worst.0 = worst.0.max(line.score);
                }
            }
        }
    }

    /// Best first. The earlier of equals wins, so the order does not depend on how the sort works.
    pub(crate) fn ranked(&self) -> impl Iterator<Item = &Line> {
        let bar = self.bar();
        let kept = self
            .lines
            .iter()
            .zip(0..)
            .filter(|(line, _)| line.score >= bar);
        let mut ranks: Vec<i64> = kept
            .map(|(line, index)| -i64::from(line.score) << 32 | index)
            .collect();
        ranks.sort_unstable();
        ranks
            .into_iter()
            .take(self.width)
            .map(|rank| &self.lines[rank as u32 as usize])
    }
}
