//! A stand-in for a player of any game.
//!
//! New noise in every frame finds little: it never holds a button, and seldom repeats itself. So
//! inputs come in phrases, such as one long hold, or a short pattern played many times.

use std::collections::VecDeque;

use twinwell_codec::{MAX_INPUT_BYTES, decode, encode};
use twinwell_core::{Prediction, Simulation};

use super::{
    dice::{Dice, Numbers},
    values::varied,
};

const MAX_TRIES: usize = 50;
const MAX_KNOWN_INPUTS: usize = 64;

/// Gives one seat's inputs, frame by frame.
pub struct RandomPlayer<G: Simulation> {
    dice: Dice,
    numbers: Numbers,
    longest_hold_frames: usize,
    /// Inputs to come back to.
    known: Vec<G::Input>,
    last: G::Input,
    /// The rest of the current phrase: each input, and how many frames it lasts.
    phrase: VecDeque<(G::Input, usize)>,
}

impl<G: Simulation> RandomPlayer<G> {
    /// A player who holds no input for longer than `longest_hold_frames`.
    pub fn new(seed: u32, seat: usize, longest_hold_frames: usize) -> Self {
        let mut dice = Dice::new(seed, seat as u64);
        // One NaN can spoil a whole game, so most players send none.
        let numbers = match dice.below(5) {
            0 => Numbers::Extreme,
            // Presses are often packed into codes, and held buttons into bits.
            1 | 2 if G::PREDICTION == Prediction::Nothing => Numbers::Uniform,
            1 if dice.one_in(2) => Numbers::Uniform,
            _ => Numbers::Ordinary,
        };
        Self {
            dice,
            numbers,
            longest_hold_frames,
            known: Vec::new(),
            last: G::Input::default(),
            phrase: VecDeque::new(),
        }
    }

    /// Takes over from earlier play, and will use some of its inputs again.
    pub(in crate::tool) fn follow(&mut self, earlier: &[G::Input]) {
        let Some(&last) = earlier.last() else {
            return;
        };
        self.last = last;
        for _ in 0..self.dice.below(MAX_KNOWN_INPUTS / 2) {
            let frames_ago = self.dice.length(earlier.len());
            self.known.push(earlier[earlier.len() - frames_ago]);
        }
    }

    /// The next frame's input.
    pub fn input(&mut self) -> G::Input {
        loop {
            match self.phrase.front_mut() {
                None => self.compose(),
                Some((_, 0)) => drop(self.phrase.pop_front()),
                Some((input, frames)) => {
                    *frames -= 1;
                    self.last = *input;
                    return self.last;
                }
            }
        }
    }

    /// One input to try in place of another.
    pub(in crate::tool) fn alternative_to(&mut self, input: G::Input) -> G::Input {
        if self.dice.one_in(3) {
            self.vary(input, 1)
        } else {
            self.choose()
        }
    }

    fn compose(&mut self) {
        match self.dice.below(8) {
            0 => self.hold(G::Input::default()),
            1 => {
                let input = self.choose();
                self.hold(input);
            }
            2 => self.hold(self.last),
            3 => self.adjust(),
            4 => self.repeat_pattern(),
            _ => self.tap(),
        }
    }

    fn hold(&mut self, input: G::Input) {
        let frames = self.dice.length(self.longest_hold_frames);
        self.push(input, frames);
    }

    /// Changes a field at a time, as when one button is pressed while others stay down.
    fn adjust(&mut self) {
        let mut input = self.last;
        let slowest_frames = self.dice.length(30);
        for _ in 0..self.dice.length(32) {
            input = self.vary(input, 1);
            let frames = self.dice.length(slowest_frames);
            self.push(input, frames);
        }
    }

    /// Taps a few inputs in any order. With so few, any short sequence of them is likely.
    fn tap(&mut self) {
        let inputs: Vec<_> = (0..self.dice.length(12)).map(|_| self.choose()).collect();
        let slowest_frames = self.dice.length(15);
        let has_gaps = self.dice.one_in(2);
        for _ in 0..self.dice.length(64) {
            let input = *self.dice.pick(&inputs);
            self.push_tap(input, slowest_frames, has_gaps);
        }
    }

    fn repeat_pattern(&mut self) {
        let slowest_frames = self.dice.length(7);
        let has_gaps = self.dice.one_in(2);
        for _ in 0..self.dice.length(4) {
            let input = self.choose();
            self.push_tap(input, slowest_frames, has_gaps);
        }
        let pattern = self.phrase.clone();
        for _ in 0..self.dice.length(self.longest_hold_frames / pattern.len()) {
            self.phrase.extend(&pattern);
        }
    }

    fn push_tap(&mut self, input: G::Input, slowest_frames: usize, has_gap: bool) {
        let frames = self.dice.length(slowest_frames);
        self.push(input, frames);
        if has_gap {
            let frames = self.dice.length(slowest_frames);
            self.phrase.push_back((G::Input::default(), frames));
        }
    }

    fn push(&mut self, input: G::Input, frames: usize) {
        // A game that predicts nothing takes presses, and a button stays down without more of them.
        let rest = if self.dice.one_in(16) {
            input
        } else {
            G::PREDICTION.after(input)
        };
        self.phrase.push_back((input, 1));
        self.phrase.push_back((rest, frames - 1));
    }

    /// A known input or a new one.
    fn choose(&mut self) -> G::Input {
        if !self.known.is_empty() && self.dice.one_in(3) {
            return *self.dice.pick(&self.known);
        }
        let fields = *self.dice.pick(&[1, 1, 2, MAX_INPUT_BYTES]);
        let input = self.vary(G::Input::default(), fields);
        if self.known.len() < MAX_KNOWN_INPUTS {
            self.known.push(input);
        }
        input
    }

    /// Another input that a peer could send, or `old` if none is found.
    fn vary(&mut self, old: G::Input, fields: usize) -> G::Input {
        let old_bytes = encode(&old).ok();
        for _ in 0..MAX_TRIES {
            if let Some(input) = varied(&old, fields, self.numbers, &mut self.dice)
                && let Ok(bytes) = encode(&input)
                && bytes.len() <= MAX_INPUT_BYTES
                && Some(&bytes) != old_bytes.as_ref()
                && let Some(as_received) = decode(&bytes)
            {
                return as_received;
            }
        }
        old
    }
}
