//! Keeping a game stored as it is played, in storage that cannot append to a file.

use std::path::{Path, PathBuf};

use twinwell_core::Simulation;
use twinwell_replay::Error;
use twinwell_sim::Game;

use crate::Replay;
use crate::storage::{Journal, Storage};

/// The shortest time between two writes.
const MIN_INTERVAL_FRAMES: u32 = Game::FRAMES_PER_SECOND;
/// A long game is written about this many times in its own length. Each write takes longer as the
/// game grows, so this keeps writing to a fixed share of the time.
const WRITES_PER_LENGTH: u32 = 64;

/// It writes the whole replay each time.
pub(crate) struct RewritingJournal<S> {
    storage: S,
    path: PathBuf,
    next_write: NextWrite,
}

enum NextWrite {
    AtFrame(u32),
    /// A write has failed, and its error has been reported.
    OnlyAtTheEnd,
}

impl<S: Storage + 'static> RewritingJournal<S> {
    pub(crate) fn start(
        storage: S,
        path: &Path,
        replay: &Replay,
    ) -> Result<Box<dyn Journal>, Error> {
        let mut journal = Self {
            storage,
            path: path.into(),
            next_write: NextWrite::AtFrame(0),
        };
        journal.update(replay)?;
        Ok(Box::new(journal))
    }
}

impl<S: Storage> RewritingJournal<S> {
    fn write(&self, replay: &Replay) -> Result<(), Error> {
        Ok(self.storage.write(&self.path, &replay.to_bytes()?)?)
    }
}

impl<S: Storage> Journal for RewritingJournal<S> {
    fn path(&self) -> &Path {
        &self.path
    }

    fn update(&mut self, replay: &Replay) -> Result<(), Error> {
        let frames = replay.frames();
        let is_due = matches!(self.next_write, NextWrite::AtFrame(due) if frames >= due);
        if !is_due {
            return Ok(());
        }
        if let Err(error) = self.write(replay) {
            self.next_write = NextWrite::OnlyAtTheEnd;
            return Err(error);
        }
        let interval = MIN_INTERVAL_FRAMES.max(frames / WRITES_PER_LENGTH);
        self.next_write = NextWrite::AtFrame(frames + interval);
        Ok(())
    }

    fn finish(self: Box<Self>, replay: &Replay) -> Result<PathBuf, Error> {
        self.write(replay)?;
        Ok(self.path)
    }
}
