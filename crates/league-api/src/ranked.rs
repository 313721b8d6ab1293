//! The setups that a league ranks. A player chooses only their handling.

use twinwell_sim::{Handling, Mode, Setup};

pub const FIRST_TO: u8 = 3;
/// Nobody with a longer ping is paired. They could play only those next to the server, and so choose their opponents.
pub const MAX_PING_MS: u32 = 350;

pub fn duel_setup(handling: [Handling; 2]) -> Setup {
    let mut setup = Setup::new(Mode::Duel);
    setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
    setup.first_to = FIRST_TO;
    setup.handling = handling;
    setup
}

/// A ranked sprint or ultra. Other modes have no leaderboard.
pub fn run_setup(mode: Mode, handling: Handling) -> Option<Setup> {
    if !matches!(mode, Mode::Sprint | Mode::Ultra) {
        return None;
    }
    let mut setup = Setup::new(mode);
    setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
    setup.handling[0] = handling;
    Some(setup)
}
