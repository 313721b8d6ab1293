//! What playing a replay through shows: its summary, and its wells at one frame.

use twinwell_analysis::Summary;
use twinwell_replay::{Playhead, Replay};
use twinwell_sim::Game;

use super::well::Well;

pub(super) struct Playback {
    /// Of the whole replay, whatever the frame.
    pub(super) summary: Summary,
    /// The frame that was asked for, or the last if there are not so many.
    pub(super) frame: Option<u32>,
    /// One for each seat, at that frame or else at the end.
    pub(super) wells: Vec<Well>,
}

impl Playback {
    /// Plays the whole replay, so keep it off the async threads.
    pub(super) fn of(replay: &Replay<Game>, frame: Option<u32>) -> Self {
        let frame = frame.map(|frame| frame.min(replay.frames()));
        let mut playhead = Playhead::with_budget(replay, 0);
        playhead.seek(replay, frame.unwrap_or(replay.frames()));
        let game = playhead.state();
        let seats = 0..game.players().len();
        Self {
            summary: Summary::of(replay),
            frame,
            wells: seats.map(|seat| Well::of(game, seat)).collect(),
        }
    }
}
