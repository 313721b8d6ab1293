//! Keeps the best nodes of one layer of the search, each position once.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, hash_map::Entry},
};

use rustc_hash::FxHashMap;

use super::position::Position;
use crate::movegen::Choice;

/// The end of one sequence of placements.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) position: Position,
    /// What its placements have earned.
    pub(super) reward: i32,
    /// The reward, plus the worth of the position.
    pub(super) score: i32,
    /// The sequence's first placement. `None` for the root, which has none yet.
    pub(super) first: Option<Choice>,
}

#[derive(Default)]
pub(super) struct Beam {
    /// How many nodes it keeps.
    width: usize,
    /// All that were ever among the best.
    nodes: Vec<Node>,
    /// Two orders of the same placements often meet in one position.
    index_of: FxHashMap<Position, u32>,
    /// The `width` best scores, with the worst of them on top.
    best_scores: BinaryHeap<Reverse<i32>>,
}

impl Beam {
    pub(super) fn restart(&mut self, width: usize) {
        self.width = width;
        self.nodes.clear();
        self.index_of.clear();
        self.index_of.reserve(3 * width);
        self.best_scores.clear();
    }

    /// The score that a node must beat to be worth offering.
    #[inline]
    pub(super) fn cutoff(&self) -> i32 {
        match self.best_scores.peek() {
            Some(&Reverse(worst)) if self.best_scores.len() == self.width => worst,
            _ => i32::MIN,
        }
    }

    pub(super) fn offer(&mut self, node: &Node) {
        match self.index_of.entry(node.position) {
            Entry::Occupied(index) => {
                let known = &mut self.nodes[*index.get() as usize];
                if node.score > known.score {
                    *known = *node;
                }
            }
            Entry::Vacant(index) => {
                index.insert(self.nodes.len() as u32);
                self.nodes.push(*node);
                if self.best_scores.len() < self.width {
                    self.best_scores.push(Reverse(node.score));
                } else if let Some(mut worst) = self.best_scores.peek_mut() {
                    worst.0 = worst.0.max(node.score);
                }
            }
        }
    }

    /// Best first. The earlier of equals wins, so the order does not depend on how the sort works.
    pub(super) fn ranked(&self) -> impl Iterator<Item = &Node> {
        // A key is the negated score above the node's index, since single words sort fastest.
        let cutoff = self.cutoff();
        let mut keys = Vec::with_capacity(self.width);
        for (index, node) in self.nodes.iter().enumerate() {
            if node.score >= cutoff {
                keys.push(-i64::from(node.score) << 32 | index as i64);
            }
        }
        keys.sort_unstable();
        keys.truncate(self.width);
        keys.into_iter().map(|key| &self.nodes[key as u32 as usize])
    }
}
