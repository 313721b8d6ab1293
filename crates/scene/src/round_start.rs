//! A game counts its statistics over all rounds, but a well shows the rates of this round alone.

use twinwell_analysis::Analysis;
use twinwell_sim::{Game, Stats};

use crate::Replay;

/// Follows a live game, to know both seats' totals when its present round began.
#[derive(Default)]
pub struct RoundStart {
    round: u32,
    totals: [Stats; 2],
}

impl RoundStart {
    /// Call it every frame. It plays the replay through only when the round has changed.
    pub fn follow(&mut self, replay: &Replay, confirmed: &Game) -> [Stats; 2] {
        if self.round != confirmed.round() {
            self.round = confirmed.round();
            let analysis = Analysis::of(replay);
            self.totals = analysis.round_at(confirmed.frame()).stats_before();
        }
        self.totals
    }
}
