//! The `twinwell` command.
//!
//! [`arguments`] lists the commands, and each has a file in [`commands`]. The other modules hold
//! what several commands share. Only [`window`] uses the `app` crate, so headless play and exports
//! take nothing from it.

mod arguments;
mod bots;
mod commands;
mod export;
mod failure;
mod fumen_pages;
mod interrupt;
mod league;
mod logging;
mod online;
mod output;
mod paths;
mod replays;
mod values;
mod window;

use std::process::ExitCode;

use twinwell_replay::Source;
use twinwell_sim::Game;

use crate::arguments::{Arguments, Command};

fn main() -> ExitCode {
    silence_wayland();
    let arguments = Arguments::parse_or_exit();
    logging::start(arguments.logging());
    Source::download_with(league::download);

    let result = match arguments.command {
        None => commands::title::run(arguments.to_open, &arguments.league),
        Some(Command::Play(command)) => command.run(),
        Some(Command::Duel(command)) => command.run(),
        Some(Command::Host(command)) => command.run(),
        Some(Command::Spectate(command)) => command.run(),
        Some(Command::Relay(command)) => command.run(),
        Some(Command::Doctor(command)) => command.run(),
        Some(Command::Key(command)) => command.run(),
        Some(Command::Watch(command)) => command.run(),
        Some(Command::Info(command)) => command.run(),
        Some(Command::Export(command)) => command.run(),
        Some(Command::Share(command)) => command.run(),
        Some(Command::Run(command)) => command.run(),
        Some(Command::Match(command)) => command.run(),
        Some(Command::Arena(command)) => command.run(),
        Some(Command::Bot(command)) => command.run(),
        Some(Command::Perft(command)) => command.run(),
        Some(Command::Seed(command)) => command.run(),
        Some(Command::Soak(command)) => command.run(),
        Some(Command::Demo(command)) => command.run(),
        Some(Command::Completions(command)) => command.run::<Arguments>(),
        // Every game gets these from the replay crate, and they report their own errors.
        Some(Command::Verify(command)) => return commands::verify::run(&command),
        Some(Command::Diff(command)) => return command.run::<Game>(),
        Some(Command::Fuzz(command)) => return command.run(),
        Some(Command::Shrink(command)) => return command.run::<Game>("twinwell"),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

/// Graphics drivers look for a Wayland display even when they draw offscreen. libwayland then
/// prints an `error:` line if `XDG_RUNTIME_DIR` is unset, as it is on servers and in CI.
#[allow(unsafe_code)]
fn silence_wayland() {
    let is_set = |name| std::env::var_os(name).is_some();
    // With a display there may be sound too, and PulseAudio would try to use the false folder.
    let has_display = is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    if cfg!(target_os = "linux") && !has_display && !is_set("XDG_RUNTIME_DIR") {
        // SAFETY: this is the first thing that `main` does, so no other thread exists.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/dev/null") };
    }
}
