//! TETR.IO's random generator, and the bags of pieces that it shuffles.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use twinwell_sim::Piece::{self, I, J, L, O, S, T, Z};

pub(crate) const MODULUS: u32 = 2_147_483_647;

/// Park and Miller's "minimal standard" generator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Generator(u32);

impl Generator {
    pub(crate) fn new(seed: u32) -> Self {
        match seed % MODULUS {
            0 => Self(MODULUS - 1),
            state => Self(state),
        }
    }

    /// A number from 0 up to, but not including, the bound.
    pub(crate) fn below(&mut self, bound: u8) -> u8 {
        self.0 = (u64::from(self.0) * 16807 % u64::from(MODULUS)) as u32;
        let fraction = (f64::from(self.0) - 1.0) / f64::from(MODULUS - 1);
        (fraction * f64::from(bound)) as u8
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dealer {
    generator: Generator,
    queue: VecDeque<Piece>,
}

impl Dealer {
    pub(crate) fn new(seed: u32, easy_first_piece: bool) -> Self {
        let mut dealer = Self {
            generator: Generator::new(seed),
            queue: VecDeque::new(),
        };
        dealer.add_bag();
        while easy_first_piece && matches!(dealer.queue[0], S | Z | O) {
            dealer.queue.rotate_left(1);
        }
        dealer
    }

    pub(crate) fn deal(&mut self) -> Piece {
        if self.queue.is_empty() {
            self.add_bag();
        }
        self.queue.pop_front().expect("a bag has just been added")
    }

    fn add_bag(&mut self) {
        let mut bag = [Z, L, O, S, I, J, T];
        for place in (1..7).rev() {
            let other = self.generator.below(place + 1);
            bag.swap(place.into(), other.into());
        }
        self.queue.extend(bag);
    }
}
