//! Ready-made commands for your game: `soak`, and all those of [`twinwell_replay::tool`].

mod flags;
mod soak;
// Not public API. The `twinwell` command has flags of the same kinds.
#[doc(hidden)]
pub mod values;

use std::{ffi::OsString, process::ExitCode};

use twinwell_core::Simulation;
use twinwell_replay::tool::{ReplayCommand, run_with};

// Not public API. `twinwell soak` plays with bots, on the same networks.
#[doc(hidden)]
pub use self::flags::{Played, SoakFlags};
use self::soak::SoakCommand;

#[derive(clap::Parser)]
#[command(about = "Check replays, and look for bugs in the game and its online play")]
enum Command {
    #[command(flatten)]
    Replay(ReplayCommand),
    Soak(SoakCommand),
}

/// Runs `verify`, `diff`, `trace`, `info`, `fuzz`, `shrink` or `soak` for your game. Pass it
/// `std::env::args_os()`.
///
/// The exit code is 0 when all is well, 1 when a check failed, and 2 for bad usage or unreadable input.
pub fn run<G: Simulation>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_with(arguments, |command, program| match command {
        Command::Replay(command) => command.run::<G>(program),
        Command::Soak(command) => command.run::<G>(),
    })
}
