//! The order of the pieces: a setup's own queue, and then 7-bags.

use serde::{Deserialize, Serialize};
use twinwell_core::Mulberry32;

use crate::Piece;

/// The endless sequence of pieces that a seed deals: each run of seven holds every piece once.
#[derive(Clone, Copy, Debug)]
pub struct Bag {
    rng: Mulberry32,
    dealer: Dealer,
}

impl Bag {
    /// The sequence of this seed.
    pub fn new(seed: u32) -> Self {
        Self {
            rng: Mulberry32::new(seed),
            dealer: Dealer::default(),
        }
    }
}

impl Iterator for Bag {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        Some(self.dealer.deal(&[], &mut self.rng))
    }
}

/// Deals a setup's queue, and then shuffled bags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dealer {
    dealt_from_queue: u16,
    bag: [Piece; 7],
    left_in_bag: u8,
}

impl Default for Dealer {
    fn default() -> Self {
        Self {
            dealt_from_queue: 0,
            bag: Piece::ALL,
            left_in_bag: 0,
        }
    }
}

impl Dealer {
    #[inline]
    pub(crate) fn deal(&mut self, queue: &[Piece], rng: &mut Mulberry32) -> Piece {
        if let Some(&piece) = queue.get(usize::from(self.dealt_from_queue)) {
            self.dealt_from_queue += 1;
            return piece;
        }
        if self.left_in_bag == 0 {
            self.bag = Piece::ALL;
            rng.shuffle(&mut self.bag);
            self.left_in_bag = 7;
        }
        self.left_in_bag -= 1;
        self.bag[usize::from(self.left_in_bag)]
    }
}
