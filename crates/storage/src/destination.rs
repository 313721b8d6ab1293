//! Where a game's replay goes, and what its file is called.

use std::path::{Path, PathBuf};

use twinwell_replay::Error;

use crate::Replay;
use crate::dates::{format_date, now_date};
use crate::storage::{Journal, SharedStorage};

/// Where a game's replay is saved.
#[derive(Clone, Default)]
pub enum Destination {
    #[default]
    Nowhere,
    /// This file, replacing any that is there.
    File(SharedStorage, PathBuf),
    /// A new file in this folder.
    Folder(SharedStorage, PathBuf),
}

impl Destination {
    /// A new file among the player's replays.
    pub fn library(storage: &SharedStorage) -> Self {
        Self::Folder(storage.clone(), storage.replay_folder())
    }

    /// The same storage, but this file in it.
    pub fn with_file(&self, path: &Path) -> Self {
        match self.storage() {
            Some(storage) => Self::File(storage.clone(), path.into()),
            None => Self::Nowhere,
        }
    }

    /// Returns where this match goes, and moves on to where the next one will. A named file holds
    /// only the first, and the library the rest.
    pub fn advance(&mut self) -> Self {
        let present = self.clone();
        if let Self::File(storage, _) = &present {
            *self = Self::library(storage);
        }
        present
    }

    pub fn storage(&self) -> Option<&SharedStorage> {
        match self {
            Self::Nowhere => None,
            Self::File(storage, _) | Self::Folder(storage, _) => Some(storage),
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Nowhere => None,
            Self::File(_, path) | Self::Folder(_, path) => Some(path),
        }
    }

    /// `None` for [`Nowhere`](Self::Nowhere).
    pub(crate) fn open(&self, replay: &Replay) -> Result<Option<Box<dyn Journal>>, Error> {
        let journal = match self {
            Self::Nowhere => return Ok(None),
            Self::File(storage, path) => storage.create_journal(path, replay)?,
            Self::Folder(storage, folder) => {
                storage.create_journal_in(folder, &file_stem(replay), replay)?
            }
        };
        Ok(Some(journal))
    }
}

/// A name for a replay's file, from the date and the mode. It holds no player's name, since that
/// is a stranger's text.
pub fn file_stem(replay: &Replay) -> String {
    let date = now_date().and_then(|now| format_date(now, "%Y-%m-%d_%H%M%S"));
    let mode = replay.header().setup.mode.name();
    format!("{}_{mode}", date.unwrap_or_default())
}
