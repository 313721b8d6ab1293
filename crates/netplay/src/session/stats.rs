//! Figures about a match's connection.

use crate::Route;

/// `mean_rollback` follows about this many of the latest rollbacks.
const MEAN_ROLLBACKS: u32 = 64;

/// How a session's connection has behaved.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The recent round trip to the furthest player.
    pub ping_ms: u32,
    /// How often a wrong prediction was corrected.
    pub rollbacks: u32,
    /// The most frames that one correction played again.
    pub deepest_rollback: u32,
    /// The mean depth of recent corrections, in frames.
    pub mean_rollback: f64,
    /// Frames spent waiting because the window was full.
    pub stalled_frames: u32,
    /// Frames on which [`own_checksum`](twinwell_core::Simulation::own_checksum) as first shown
    /// differed from the confirmed game's.
    #[serde(rename = "own_well_rewrites")]
    pub own_state_rewrites: u32,
    /// 1 if the peers' states diverged, which ends the match.
    pub desyncs: u32,
    /// Bytes of inputs and timing sent, without WebRTC's own.
    pub bytes_sent: u64,
    /// The way that inputs take now, or took at the end. It is the relay if any opponent's is.
    pub route: Route,
}

impl Stats {
    /// Adds the counts of the same player's session before a crash.
    pub(crate) fn add_earlier(&mut self, earlier: Self) {
        self.rollbacks += earlier.rollbacks;
        self.stalled_frames += earlier.stalled_frames;
        self.own_state_rewrites += earlier.own_state_rewrites;
        self.bytes_sent += earlier.bytes_sent;
    }

    pub(super) fn add_rollback(&mut self, frames: u32) {
        self.rollbacks += 1;
        self.deepest_rollback = self.deepest_rollback.max(frames);
        let samples = f64::from(self.rollbacks.min(MEAN_ROLLBACKS));
        self.mean_rollback += (f64::from(frames) - self.mean_rollback) / samples;
    }
}
