//! Catches a game's panic, with its message and its place in the source.
//!
//! Only a panic hook is told the place, and a program has one hook for all its threads. So ours
//! goes in front of the one that is there, and passes on every panic but those that a thread has
//! asked to keep quiet. With `panic = "abort"` nothing can be caught, and the hook is left alone.

use std::{
    any::Any,
    cell::Cell,
    fmt,
    panic::{self, AssertUnwindSafe, PanicHookInfo},
    sync::Once,
    thread,
};

/// A panic that was caught.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    /// What it said. It may quote other people's text.
    pub message: String,
    /// `FILE:LINE:COLUMN`. `None` if the program has since replaced the panic hook.
    pub location: Option<String>,
}

impl fmt::Display for Panic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(location) => write!(out, "panicked at {location}: {}", self.message),
            None => write!(out, "panicked: {}", self.message),
        }
    }
}

/// What a thread does about a panic. Of nested calls, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    NotCatching,
    Catching,
    CatchingQuietly,
}

thread_local! {
    static MODE: Cell<Mode> = const { Cell::new(Mode::NotCatching) };
    /// Of the panic that is on its way to be caught.
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`, and returns its panic as an error. The program's own hook still sees the panic,
/// and by default prints it. Whatever `work` was changing may be left half changed.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_in(Mode::Catching, work)
}

/// Like [`catch`], but nothing is printed, even for a panic that a [`catch`] within `work` takes.
pub fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_in(Mode::CatchingQuietly, work)
}

fn catch_in<T>(mode: Mode, work: impl FnOnce() -> T) -> Result<T, Panic> {
    install_hook();
    let outer_mode = MODE.replace(mode.max(MODE.get()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    MODE.set(outer_mode);
    let location = LOCATION.take();
    result.map_err(|payload| Panic {
        message: message_of(&*payload).into(),
        location,
    })
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    // A thread that is already panicking may not change the hook.
    if cfg!(panic = "abort") || thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let programs_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let is_quiet = note(info);
            if !is_quiet {
                programs_hook(info);
            }
        }));
    });
}

/// Keeps a panic's place, if this thread is catching. Returns whether to keep quiet about it.
fn note(info: &PanicHookInfo) -> bool {
    if MODE.get() == Mode::NotCatching {
        return false;
    }
    let earlier = LOCATION.replace(info.location().map(ToString::to_string));
    // A second panic before the first is caught may abort the program, which must then say why.
    MODE.get() == Mode::CatchingQuietly && earlier.is_none()
}

fn message_of(payload: &(dyn Any + Send)) -> &str {
    if let Some(formatted) = payload.downcast_ref::<String>() {
        formatted
    } else if let Some(literal) = payload.downcast_ref::<&str>() {
        literal
    } else {
        "no message"
    }
}
