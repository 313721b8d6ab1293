use std::path::{Path, PathBuf};

use twinwell_core::Simulation;
use twinwell_replay::Error;
use twinwell_sim::Game;

use crate::{Journal, Replay, Storage};

/// A journal for storage that cannot append to a file. It writes the whole replay each time.
pub(crate) struct RewritingJournal<S> {
    storage: S,
    path: PathBuf,
    /// When to write next. `None` after an error.
    due_frame: Option<u32>,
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
            due_frame: Some(0),
        };
        journal.update(replay)?;
        Ok(Box::new(journal))
    }
}

impl<S: Storage> Journal for RewritingJournal<S> {
    fn path(&self) -> &Path {
        &self.path
    }

    fn update(&mut self, replay: &Replay) -> Result<(), Error> {
        let frames = replay.frames();
        if self.due_frame.is_none_or(|due| frames < due) {
            return Ok(());
        }
        self.due_frame = None;
        self.storage.write(&self.path, &replay.to_bytes()?)?;
        // Less often as the game grows, so that writing stays a fixed share of its time.
        self.due_frame = Some(frames + Game::FRAMES_PER_SECOND.max(frames / 64));
        Ok(())
    }

    fn finish(self: Box<Self>, replay: &Replay) -> Result<PathBuf, Error> {
        self.storage.write(&self.path, &replay.to_bytes()?)?;
        Ok(self.path)
    }
}
