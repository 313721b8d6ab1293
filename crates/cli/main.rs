//! The `twinwell` command.

mod arguments;
mod bots;
mod demo;
mod export;
mod offline;
mod online;
mod output;
mod relay;
mod report;
mod soak;
mod values;
mod video;
mod window;

use std::{
    io::Write,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

use clap::Parser;
use twinwell_netplay::WebRtc;
use twinwell_sim::Game;

use crate::{
    arguments::{Arguments, Command},
    output::Failure,
};

/// Set by Ctrl-C in the commands that have something to finish first.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn main() -> ExitCode {
    quieten_wayland();
    let command = Arguments::parse().command;
    start_logging(matches!(command, Some(Command::Relay(_))));
    let result = match command {
        None => window::open_or_demo(),
        Some(Command::Verify(command)) => return command.run::<Game>(),
        Some(Command::Diff(command)) => return command.run::<Game>(),
        Some(Command::Demo(command)) => command.run(),
        Some(Command::Play(command)) => command.run(),
        Some(Command::Watch(command)) => command.run(),
        Some(Command::Duel(command)) => command.run(),
        Some(Command::Host(command)) => command.run(),
        Some(Command::Spectate(command)) => command.run(),
        Some(Command::Relay(command)) => command.run(),
        Some(Command::Match(command)) => command.run(),
        Some(Command::Arena(command)) => command.run(),
        Some(Command::Bot(command)) => command.run(),
        Some(Command::Perft(command)) => command.run(),
        Some(Command::Run(command)) => command.run(),
        Some(Command::Info(command)) => command.run(),
        Some(Command::Seed(command)) => command.run(),
        Some(Command::Export(command)) => command.run(),
        Some(Command::Completions(command)) => command.run(),
        Some(Command::Soak(command)) => command.run(),
    };
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Graphics drivers look for a Wayland display even when drawing offscreen, and libwayland prints
/// an `error:` line if this variable is missing, as it is on servers and in CI.
#[allow(unsafe_code)]
fn quieten_wayland() {
    // With a display, sound may follow, and PulseAudio needs the variable to be honest.
    let is_unset = |name| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .all(is_unset)
    {
        // SAFETY: this is the first thing that `main` does, so no other thread exists.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/dev/null") };
    }
}

/// Libraries stay quiet unless `TWINWELL_LOG` asks for them: their news reaches the user in our words.
fn start_logging(is_relay: bool) {
    let usual = if is_relay {
        "off,twinwell=info"
    } else {
        "off,twinwell=info,twinwell_relay=warn"
    };
    env_logger::Builder::new()
        .parse_filters(&std::env::var("TWINWELL_LOG").unwrap_or(usual.into()))
        .format(|out, record| match record.level() {
            log::Level::Info => writeln!(out, "{}", record.args()),
            log::Level::Warn => writeln!(out, "warning: {}", record.args()),
            level => writeln!(out, "{level} {}: {}", record.target(), record.args()),
        })
        .init();
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match std::thread::current().name() {
        Some(WebRtc::THREAD_NAME) => tracing::debug!("a peer's connection failed: {panic}"),
        _ => report_panic(panic),
    }));
}

/// From now on the first Ctrl-C asks the command to finish, and a second ends it at once.
fn catch_interrupts() {
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

fn storage() -> twinwell_storage::SharedStorage {
    std::sync::Arc::new(twinwell_storage::Disk::for_user())
}
