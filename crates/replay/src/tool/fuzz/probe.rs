//! Tries many inputs for one frame, each on a copy of the state, and keeps those that do something new.
//!
//! A whole run costs hundreds of steps, and has one try at the next press of a sequence. Here a try
//! costs one step.

use twinwell_core::Simulation;

use super::{corpus::Corpus, features::Features};
use crate::{
    Replay, panics,
    tool::generate::{Dice, RandomPlayer},
};

const TRIES: usize = 96;
/// How far back a seat's inputs are looked through, for ones to give again.
const RECENT_FRAMES: u32 = 256;

pub(super) struct Probe<'a, G: Simulation> {
    pub(super) replay: &'a mut Replay<G>,
    /// After the replay's last frame.
    pub(super) state: G,
    pub(super) features: &'a mut Features,
    pub(super) corpus: &'a Corpus,
}

impl<G: Simulation> Probe<'_, G> {
    /// Adds frames to the replay. `announce` hears of each try first, in case it never ends.
    pub(super) fn run(mut self, seed: u32, mut announce: impl FnMut(&Replay<G>, &[G::Input])) {
        let dice = &mut Dice::new(seed, 0);
        let mut players = self.players(dice);
        for _ in 0..TRIES {
            if players.is_empty() || self.state.is_over() {
                return;
            }
            let frames = self.replay.frames();
            let seats = 0..self.replay.seats();
            let mut inputs: Vec<_> = seats.map(|seat| self.replay.input(seat, frames)).collect();
            let index = dice.below(players.len());
            let (seat, player) = &mut players[index];
            inputs[*seat] = player.alternative_to(inputs[*seat]);

            announce(self.replay, &inputs);
            let Some(after) = self.play(&inputs) else {
                // The run's checks will say what is wrong.
                return self.replay.push_inputs(&inputs);
            };
            if self.is_new(&after) {
                self.replay.push_inputs(&inputs);
                self.state = after;
            }
        }
    }

    /// One for each seat that is taken.
    fn players(&self, dice: &mut Dice) -> Vec<(usize, RandomPlayer<G>)> {
        let frames = self.replay.frames();
        let mut players = Vec::new();
        for (seat, occupant) in self.replay.occupants(frames).iter().enumerate() {
            if occupant.is_some() {
                let recent = frames.saturating_sub(RECENT_FRAMES)..frames;
                let recent: Vec<_> = recent.map(|frame| self.replay.input(seat, frame)).collect();
                let mut player = RandomPlayer::new(dice.seed(), seat, 1);
                player.follow(&recent);
                players.push((seat, player));
            }
        }
        players
    }

    /// `None` if the frame panics or breaks the invariant.
    fn play(&self, inputs: &[G::Input]) -> Option<G> {
        let setup = &self.replay.header().setup;
        let played = panics::catch_quietly(|| {
            let mut state = self.state.clone();
            state.step(setup, inputs, &mut |_| {});
            state.invariant(setup).is_ok().then_some(state)
        });
        played.ok().flatten()
    }

    /// Notes the state's features only if one of them is new to the whole search.
    fn is_new(&mut self, state: &G) -> bool {
        let known = self.features.seen.len();
        self.features.add(self.replay.frames() + 1, state);
        let mut added = self.features.seen[known..].iter();
        let is_new = added.any(|&(feature, _)| !self.corpus.has(feature));
        if !is_new {
            self.features.seen.truncate(known);
        }
        is_new
    }
}
