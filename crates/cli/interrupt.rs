//! Ctrl-C and SIGTERM, for the commands that have something to finish or to save first.

use std::{
    io::{self, Write},
    process,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

/// What a shell reports for a program that Ctrl-C killed.
pub(crate) const EXIT_STATUS: u8 = 130;

/// Set by the first signal after [`catch`].
pub(crate) static REQUESTED: AtomicBool = AtomicBool::new(false);

/// After this call the first signal only asks the command to stop. A second one ends it at once.
pub(crate) fn catch() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        if let Err(error) = ctrlc::set_handler(on_signal) {
            tracing::warn!("cannot catch Ctrl-C, so it will end the program at once: {error}");
        }
    });
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

fn on_signal() {
    let is_second = REQUESTED.swap(true, Ordering::Relaxed);
    if is_second {
        process::exit(EXIT_STATUS.into());
    }
}

/// A writer that fails once a stop is requested, which stops any encoder at its next write.
pub(crate) struct Interruptible<W>(pub(crate) W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_requested() {
            // Not `ErrorKind::Interrupted`, which asks the caller to try again.
            return Err(io::Error::other("stopped by a signal"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
