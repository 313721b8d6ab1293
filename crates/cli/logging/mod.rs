//! Where `tracing` events go.
//!
//! The terminal shows Twinwell's own `info` events and above, or what `TWINWELL_LOG` asks for.
//! A game also writes its `debug` events to a file, so that a failed match can be explained later.

mod file;
mod terminal;

use std::{
    env,
    panic::{self, PanicHookInfo},
    sync::Mutex,
    thread,
};

use tracing::{Level, Metadata, level_filters::LevelFilter};
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt::{self, writer::MakeWriterExt},
    prelude::*,
};
use twinwell_netplay::WebRtc;

use self::{file::LogFile, terminal::TerminalFormat};
use crate::paths::user_storage;

const FILTER_VARIABLE: &str = "TWINWELL_LOG";
/// Starts the name of each of our crates, and so the target of each of our events.
const OWN_TARGET: &str = "twinwell";

/// What the program runs as, which decides what is logged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// A headless online match, or the window, from which one can start. Only these keep a log file.
    Game,
    /// The `relay` command. Only this reports each peer that joins or leaves.
    Relay,
    Tool,
}

pub(crate) fn start(purpose: Purpose) {
    let requested = env::var(FILTER_VARIABLE).map(|text| text.parse::<Targets>());
    let terminal_filter = match &requested {
        Ok(Ok(filter)) => filter.clone(),
        _ => default_filter(purpose),
    };
    let mut file = None;
    let mut file_error = None;
    if purpose == Purpose::Game {
        match LogFile::open(user_storage().data_folder()) {
            Ok(opened) => file = Some(opened),
            Err(error) => file_error = Some(error),
        }
    }
    install_subscriber(terminal_filter, file);
    install_panic_hook();

    if let Ok(Err(error)) = requested {
        tracing::warn!("{FILTER_VARIABLE} is ignored: {error}");
    }
    if let Some(error) = file_error {
        tracing::debug!("this run has no log file: {error}");
    }
}

/// Libraries stay quiet, since what matters of their errors reaches the user in our own messages.
fn default_filter(purpose: Purpose) -> Targets {
    let filter = Targets::new().with_target(OWN_TARGET, Level::INFO);
    match purpose {
        Purpose::Relay => filter,
        Purpose::Game | Purpose::Tool => filter.with_target("twinwell_relay", Level::WARN),
    }
}

fn belongs_in_file(event: &Metadata) -> bool {
    event.target().starts_with(OWN_TARGET) && *event.level() <= Level::DEBUG
}

/// One filter admits what either output wants, and each output then takes its own part. Filters on
/// the layers would be simpler, but they lose the event that follows a library's `log_enabled!`.
fn install_subscriber(terminal_filter: Targets, file: Option<LogFile>) {
    let has_file = file.is_some();
    let terminal_levels = terminal_filter.iter().map(|(_, level)| level);
    let most_detailed = terminal_levels
        .chain(terminal_filter.default_level())
        .fold(LevelFilter::DEBUG, LevelFilter::max);
    let shown = terminal_filter.clone();
    let is_wanted = filter_fn(move |event| {
        shown.would_enable(event.target(), event.level()) || (has_file && belongs_in_file(event))
    });

    // A full disk or a closed terminal must not add an error message to every event.
    let terminal_layer = fmt::layer()
        .log_internal_errors(false)
        .event_format(TerminalFormat::new(terminal_filter))
        .with_writer(std::io::stderr);
    let file_layer = file.map(|file| {
        fmt::layer()
            .log_internal_errors(false)
            .with_writer(Mutex::new(file).with_filter(belongs_in_file))
    });
    tracing_subscriber::registry()
        .with(terminal_layer)
        .with(file_layer)
        .with(is_wanted.with_max_level_hint(most_detailed))
        .init();
}

/// Logs every panic, and prints all but those that a peer can cause.
fn install_panic_hook() {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_from_matchbox(panic) {
            print_panic(panic);
        }
        tracing::debug!("{panic}");
    }));
}

/// matchbox, the WebRTC library, panics at a peer's malformed offer. The transport catches that,
/// drops the one peer, and reports it in plain words.
fn is_from_matchbox(panic: &PanicHookInfo) -> bool {
    let is_on_webrtc_thread = thread::current().name() == Some(WebRtc::THREAD_NAME);
    let is_in_matchbox = panic
        .location()
        .is_some_and(|location| location.file().contains("matchbox_socket"));
    is_on_webrtc_thread && is_in_matchbox
}
