//! What `verify` makes of one file.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    panic::catch_unwind,
    path::Path,
    time::Instant,
};

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_text::printable;

use crate::{
    Error, Failure, Replay, Source,
    container::{MAGIC, MAX_FILE_BYTES},
};

#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) path: String,
    pub(super) ok: bool,
    frames: u32,
    pub(super) error: Option<String>,
    #[serde(skip)]
    pub(super) seconds: f64,
    /// The file could not be read at all, which is bad usage rather than a failed check.
    #[serde(skip)]
    unreadable: bool,
}

impl Verdict {
    pub(super) fn of<G: Simulation>(path: &Path, rollback: bool, allow_unfinished: bool) -> Self {
        let started = Instant::now();
        // One panicking game must not hide the verdicts on the other files.
        let played = catch_unwind(|| play::<G>(path, rollback));
        let error = match &played {
            Ok(Ok((_, Ok(_)))) => None,
            Ok(Ok((_, Err(failure @ Failure::Unfinished(_))))) => {
                (!allow_unfinished).then(|| format!("{failure} (--allow-unfinished passes it)"))
            }
            Ok(Ok((_, Err(failure @ Failure::Checkpoint { .. })))) => {
                let advice = if rollback { "" } else { "try --rollback, or " };
                Some(format!(
                    "{failure} ({advice}diff it with a trace from the build that made it)"
                ))
            }
            Ok(Ok((_, Err(failure)))) => Some(failure.to_string()),
            Ok(Err(error)) => Some(error.to_string()),
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let words = formatted.or(panic.downcast_ref::<&str>().copied());
                Some(format!(
                    "the simulation panicked: {}",
                    words.unwrap_or("no message")
                ))
            }
        };
        Self {
            path: if path.exists() {
                path.to_string_lossy().into()
            } else {
                Source::of(path).to_string()
            },
            ok: error.is_none(),
            frames: if let Ok(Ok((frames, _))) = played {
                frames
            } else {
                0
            },
            error,
            seconds: started.elapsed().as_secs_f64(),
            unreadable: matches!(played, Ok(Err(Error::Io(_) | Error::NotAReplay))),
        }
    }

    pub(super) fn line(&self) -> String {
        printable(&match &self.error {
            None => format!("ok    {} ({} frames)", self.path, self.frames),
            Some(error) => format!("FAIL  {}: {error}", self.path),
        })
    }

    pub(super) fn exit_code(&self) -> u8 {
        if self.unreadable {
            2
        } else {
            u8::from(!self.ok)
        }
    }
}

fn play<G: Simulation>(path: &Path, rollback: bool) -> Result<(u32, Result<G, Failure>), Error> {
    // A pipe can be opened only once, so it goes the long way, with links and the like.
    let is_plain = |file: fs::Metadata| file.is_file() && file.len() <= MAX_FILE_BYTES as u64;
    if !rollback && fs::metadata(path).is_ok_and(is_plain) {
        let mut file = BufReader::new(File::open(path)?);
        if file.fill_buf()?.starts_with(MAGIC) {
            return Replay::verify_stream(file);
        }
    }
    let replay = Replay::<G>::open(path)?;
    Ok((
        replay.frames(),
        if rollback {
            replay.verify_with_rollback()
        } else {
            replay.verify()
        },
    ))
}
