//! A panic in a simulated match, and the replay that shows it again.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use twinwell_core::Simulation;
use twinwell_replay::{
    Failure, Replay,
    panics::{Panic, catch_quietly},
    save_as_new_file,
};
use twinwell_text::{printable, printable_path};

/// A panic in a simulated match.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panicked {
    /// The frame that was being played, counting from 1. If the panic is not repeatable, it is the
    /// latest that any player had reached.
    pub frame: u32,
    /// What the panic said.
    pub message: String,
    /// `FILE:LINE:COLUMN`, if it is known.
    pub location: Option<String>,
    /// Whether verifying the replay panics in the same way. It does not for a panic outside the
    /// game, as in a bot.
    pub is_repeatable: bool,
    /// Where the replay was saved, if it was.
    pub path: Option<PathBuf>,
    replay: Result<Vec<u8>, String>,
    why_unsaved: Option<String>,
}

impl Panicked {
    /// `candidates` are what each player was playing, predictions included.
    pub(super) fn new<G: Simulation>(panic: Panic, candidates: &[Replay<G>]) -> Self {
        let repeated = candidates.iter().find_map(|replay| cut_at(&panic, replay));
        let longest = candidates.iter().max_by_key(|replay| replay.frames());
        let replay = repeated.as_ref().or(longest);
        Self {
            frame: replay.map_or(0, Replay::frames),
            message: panic.message,
            location: panic.location,
            is_repeatable: repeated.is_some(),
            path: None,
            replay: match replay {
                Some(replay) => replay.to_bytes().map_err(|error| error.to_string()),
                None => Err("the match had no setup yet".into()),
            },
            why_unsaved: None,
        }
    }

    /// The contents of a `.twr` file that ends at the frame. Its last inputs are as the player who
    /// panicked had predicted them, so nobody need have given them. It has no checksums or ending.
    pub fn replay(&self) -> Option<&[u8]> {
        self.replay.as_deref().ok()
    }

    /// Saves the replay as a new file. The message then says where it is, or why it is not.
    #[doc(hidden)]
    pub fn save_in(&mut self, folder: &Path, seed: u32) {
        let saved = self.replay.clone().and_then(|bytes| {
            let name = format!("seed-{seed}-panic");
            save_as_new_file(folder, &name, &bytes)
                .map_err(|error| format!("{}: {error}", printable_path(folder)))
        });
        match saved {
            Ok(path) => self.path = Some(path),
            Err(problem) => self.why_unsaved = Some(problem),
        }
    }
}

/// The replay up to this panic, if playing it gives that.
fn cut_at<G: Simulation>(panic: &Panic, replay: &Replay<G>) -> Option<Replay<G>> {
    let failure = catch_quietly(|| replay.verify().err()).ok()??;
    match &failure {
        Failure::Panic { location, .. } if *location == panic.location => replay.cut_at(&failure),
        _ => None,
    }
}

impl fmt::Display for Panicked {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let frame = self.frame;
        let place = self.location.as_deref().unwrap_or("an unknown place");
        let message = printable(&self.message);
        if self.is_repeatable {
            write!(
                out,
                "the simulation panicked in frame {frame}, at {place}: {message}"
            )?;
        } else {
            write!(
                out,
                "a panic by frame {frame}, at {place}: {message}; straight playback does not repeat it"
            )?;
        }
        match (&self.path, &self.why_unsaved) {
            (Some(path), _) if self.is_repeatable => {
                write!(out, "; `verify {}` shows it again", printable_path(path))
            }
            (Some(path), _) => write!(
                out,
                ", but `verify {} --rollback` may",
                printable_path(path)
            ),
            (None, Some(problem)) => write!(out, "; cannot save its replay: {problem}"),
            (None, None) => Ok(()),
        }
    }
}

/// This is what `unwrap` prints, so it leaves out the replay's bytes.
impl fmt::Debug for Panicked {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
