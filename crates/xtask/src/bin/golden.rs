//! Verifies the built-in golden replays on whatever this was compiled for.

use std::process::ExitCode;

use twinwell_replay::Replay;
use twinwell_sim::Game;
use twinwell_xtask::{BOTS_DIFFER, FIRST_REPLAY_FAILS, GOLDEN};

fn main() -> ExitCode {
    const { assert!(GOLDEN.len() < BOTS_DIFFER) };
    #[cfg(feature = "bots")]
    if twinwell_bot::self_check().is_err() {
        return ExitCode::from(BOTS_DIFFER as u8);
    }
    for (index, golden) in GOLDEN.iter().enumerate() {
        let replay = Replay::<Game>::from_bytes(golden.bytes);
        if !replay.is_ok_and(|replay| replay.verify().is_ok()) {
            return ExitCode::from((FIRST_REPLAY_FAILS + index) as u8);
        }
    }
    ExitCode::from(GOLDEN.len() as u8)
}
