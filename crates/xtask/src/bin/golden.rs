//! Verifies the built-in golden replays on whatever this was compiled for.
//!
//! Bare WebAssembly cannot print, so the exit status says it all: 100 plus the index of the first
//! replay that fails, 99 if the bots play otherwise than elsewhere, or else how many passed.

use std::process::ExitCode;

use twinwell_replay::Replay;
use twinwell_sim::Game;
use twinwell_xtask::GOLDEN;

fn main() -> ExitCode {
    const { assert!(GOLDEN.len() < 99) };
    #[cfg(feature = "bots")]
    if twinwell_bot::self_check().is_err() {
        return ExitCode::from(99);
    }
    let verifies = |bytes| Replay::<Game>::from_bytes(bytes).is_ok_and(|it| it.verify().is_ok());
    let failed = GOLDEN.iter().position(|(_, bytes)| !verifies(bytes));
    ExitCode::from(failed.map_or(GOLDEN.len(), |index| 100 + index) as u8)
}
