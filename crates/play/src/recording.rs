//! An opponent that plays one round of a replay again.

use std::collections::VecDeque;

use twinwell_replay::Playhead;
use twinwell_sim::{Game, Happening, Input};

use crate::Replay;

/// What is left of one seat's round. Each input also holds the garbage that reached the seat in
/// that frame, so its well goes as it did whatever the live player does.
pub struct Recording {
    round: u32,
    inputs: VecDeque<Input>,
}

impl Recording {
    /// From the playhead's frame to the end of that round.
    pub(crate) fn rest_of_round(
        source: &Replay,
        mut playhead: Playhead<Game>,
        seat: usize,
    ) -> Self {
        let round = playhead.state().round();
        let mut inputs = VecDeque::new();
        while playhead.state().round() == round && playhead.frame() < source.frames() {
            let mut input = source.input(seat, playhead.frame());
            // The source may itself have been played against a recording.
            input.set_received(0, 0);
            playhead.step(source, &mut |event| {
                if event.seat == seat
                    && let Happening::Attacked { lines, hole, .. } = event.what
                {
                    input.set_received(lines, hole);
                }
            });
            inputs.push_back(input);
        }
        Self { round, inputs }
    }

    pub(crate) fn next_input(&mut self) -> Input {
        self.inputs.pop_front().unwrap_or_default()
    }

    /// Whether it has nothing more to play in this game.
    pub(crate) fn is_spent(&self, game: &Game) -> bool {
        self.inputs.is_empty() || game.round() != self.round
    }
}
