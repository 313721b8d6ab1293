//! Where an export goes.
//!
//! A file is replaced only once all of its contents are written, so a failure, Ctrl-C or a kill
//! leaves no half of a file.

use std::{
    env, fmt, fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use twinwell_files::Replacement;
use twinwell_text::printable_path;

use crate::{
    failure::{Failure, Result, bad_input, cannot_write},
    interrupt::{self, Interruptible},
    output::on_stdout_error,
};

pub(crate) enum Sink {
    Stdout,
    File(PathBuf),
}

/// A function that writes an export's contents.
type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> anyhow::Result<()>;

/// Why an export stopped early.
enum Stop {
    Interrupted,
    /// The sink refused the bytes.
    CannotWrite(io::Error),
    /// The contents could not be made.
    CannotMake(anyhow::Error),
}

impl Sink {
    pub(super) fn write(&self, contents: Contents) -> Result {
        let written = match self {
            Self::Stdout => stream(io::stdout().lock(), contents),
            Self::File(path) => replace_file(path, contents),
        };
        match written {
            Ok(()) => Ok(()),
            Err(Stop::Interrupted) => Err(Failure::Interrupted),
            // A temporary file that the contents needed could not be written.
            Err(Stop::CannotMake(error)) if error.is::<io::Error>() => Err(bad_input(error)),
            Err(Stop::CannotMake(error)) => Err(error.into()),
            Err(Stop::CannotWrite(error)) => match self {
                Self::Stdout => on_stdout_error(error),
                Self::File(path) => Err(cannot_write(path, error)),
            },
        }
    }

    /// A folder for large temporary files. It is the output's own if possible, since the system's
    /// temporary folder may be held in memory.
    pub(super) fn scratch_folder(&self) -> PathBuf {
        let Self::File(path) = self else {
            return env::temp_dir();
        };
        let file = fs::canonicalize(path).unwrap_or_else(|_| Path::new(".").join(path));
        let is_device_or_pipe = path.exists() && !path.is_file();
        match file.parent() {
            Some(folder) if !is_device_or_pipe => folder.into(),
            _ => env::temp_dir(),
        }
    }
}

impl fmt::Display for Sink {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdout => out.write_str("the output"),
            Self::File(path) => out.write_str(&printable_path(path)),
        }
    }
}

fn replace_file(path: &Path, contents: Contents) -> Result<(), Stop> {
    let mut file = Replacement::open(path).map_err(Stop::CannotWrite)?;
    // Outside Linux the draft has a name, and is removed only if this function returns.
    interrupt::catch();
    stream(&mut file, contents)?;
    file.commit().map_err(Stop::CannotWrite)?;
    tracing::info!("Wrote {}", printable_path(path));
    Ok(())
}

fn stream(out: impl Write, contents: Contents) -> Result<(), Stop> {
    let mut out = WatchedWriter {
        inner: BufWriter::new(out),
        error: None,
    };
    let made = contents(&mut Interruptible(&mut out));

    if interrupt::is_requested() {
        return Err(Stop::Interrupted);
    }
    if let Some(error) = out.error {
        return Err(Stop::CannotWrite(error));
    }
    made.map_err(Stop::CannotMake)?;
    out.inner.flush().map_err(Stop::CannotWrite)
}

/// Keeps the first error of the writer that it wraps, since encoders reword errors or drop them.
struct WatchedWriter<W> {
    inner: W,
    error: Option<io::Error>,
}

impl<W> WatchedWriter<W> {
    /// Keeps the error, and returns another of its kind for the encoder.
    fn keep(&mut self, error: io::Error) -> io::Error {
        let kept = self.error.get_or_insert(error);
        kept.kind().into()
    }
}

impl<W: Write> Write for WatchedWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.inner.write_all(bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(error) => Err(self.keep(error)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush().map_err(|error| self.keep(error))
    }
}
