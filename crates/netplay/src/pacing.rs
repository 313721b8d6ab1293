//! The input delay and prediction window of one match.

use std::{ops::RangeInclusive, time::Duration};

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

/// What any game may use. The input logs and the ticks are sized for these.
const INPUT_DELAYS: RangeInclusive<u32> = 0..=8;
const WINDOWS: RangeInclusive<u32> = 2..=32;

/// Few players notice a rollback of up to this length, so no delay is spent on it.
const UNNOTICED_ROLLBACK: Duration = Duration::from_millis(34);
/// Past this, lag feels worse than the rollbacks that it saves.
const MAX_SUGGESTED_DELAY: Duration = Duration::from_millis(66);
/// Room in the window for jitter, and for a few packets lost in a row.
const WINDOW_MARGIN: Duration = Duration::from_millis(100);

/// How a match trades lag for rollbacks.
///
/// Each player proposes one in their [`Profile`](crate::Profile). The match takes the longest delay
/// and the widest window, so that all play under the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pacing {
    /// How many frames after it is given an input takes effect. It is sent at once.
    pub input_delay_frames: u32,
    /// How far play may run ahead of the inputs that have come, before it waits.
    pub window_frames: u32,
}

impl Pacing {
    /// A room refuses one that is outside the game's [`INPUT_DELAY_LIMITS`](Simulation::INPUT_DELAY_LIMITS)
    /// or [`WINDOW_LIMITS`](Simulation::WINDOW_LIMITS).
    pub const fn new(input_delay_frames: u32, window_frames: u32) -> Self {
        Self {
            input_delay_frames,
            window_frames,
        }
    }

    /// Suggests one for this round trip, such as the longest [`Member::ping`](crate::Member::ping),
    /// within the game's limits.
    ///
    /// The delay covers the way there but for 34 ms, and is about 66 ms at most. The window covers the
    /// rest with 100 ms to spare, and is no narrower than the game's default.
    pub fn for_ping<G: Simulation>(ping: Duration) -> Self {
        let frames_in =
            |time: Duration| (time.as_secs_f64() * f64::from(G::FRAMES_PER_SECOND)).ceil() as u32;
        let one_way = ping / 2;
        let delay = one_way
            .saturating_sub(UNNOTICED_ROLLBACK)
            .min(MAX_SUGGESTED_DELAY);
        let delay_frames = nearest_within(frames_in(delay), G::INPUT_DELAY_LIMITS, INPUT_DELAYS);

        let needed_frames =
            frames_in(one_way.saturating_add(WINDOW_MARGIN)).saturating_sub(delay_frames);
        let window_frames = needed_frames.max(G::WINDOW_FRAMES);
        Self::new(
            delay_frames,
            nearest_within(window_frames, G::WINDOW_LIMITS, WINDOWS),
        )
    }

    pub(crate) const fn default_of<G: Simulation>() -> Self {
        const {
            assert!(G::INPUT_DELAY_FRAMES <= 8, "the input delay is 0 to 8");
            assert!(
                G::WINDOW_FRAMES >= 2 && G::WINDOW_FRAMES <= 32,
                "the window is 2 to 32"
            );
        };
        Self::new(G::INPUT_DELAY_FRAMES, G::WINDOW_FRAMES)
    }

    pub(crate) fn check<G: Simulation>(self) -> Result<(), &'static str> {
        let delay = self.input_delay_frames;
        let window = self.window_frames;
        if !INPUT_DELAYS.contains(&delay) || !WINDOWS.contains(&window) {
            return Err("the input delay is 0 to 8 frames, and the window 2 to 32");
        }
        if delay != G::INPUT_DELAY_FRAMES && !G::INPUT_DELAY_LIMITS.contains(&delay) {
            return Err("this game does not allow that input delay");
        }
        if window != G::WINDOW_FRAMES && !G::WINDOW_LIMITS.contains(&window) {
            return Err("this game does not allow that window");
        }
        Ok(())
    }

    /// What a match between two who propose these is played under.
    pub(crate) fn agree(self, other: Self) -> Self {
        Self::new(
            self.input_delay_frames.max(other.input_delay_frames),
            self.window_frames.max(other.window_frames),
        )
    }

    /// How many inputs a player can give beyond those that it has from an opponent.
    pub(crate) fn max_lead(self) -> u32 {
        self.window_frames + self.input_delay_frames + 1
    }
}

fn nearest_within(frames: u32, games: RangeInclusive<u32>, ours: RangeInclusive<u32>) -> u32 {
    let for_game = frames.max(*games.start()).min(*games.end());
    for_game.clamp(*ours.start(), *ours.end())
}
