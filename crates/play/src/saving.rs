//! Saving a game as it is played. Nothing here can stop the game: trouble becomes a warning.

use std::path::{Path, PathBuf};

use twinwell_replay::{Ending, Error};
use twinwell_sim::Game;
use twinwell_text::printable_path;

use crate::{
    Replay,
    dates::format_date,
    storage::{self, Journal},
};

#[derive(Clone, Debug, Default)]
pub enum Destination {
    #[default]
    Nowhere,
    /// This file, replacing any that is there.
    File(PathBuf),
    /// A new file in this folder.
    Folder(PathBuf),
}

impl Destination {
    /// The file if one is named, and otherwise the player's replay folder.
    pub fn file_or_library(file: Option<PathBuf>) -> Self {
        file.map_or_else(|| Self::Folder(storage::replay_folder()), Self::File)
    }

    /// Where the next match goes: a named file holds only the first.
    pub fn advance(&mut self) -> Self {
        match self {
            Self::File(_) => std::mem::replace(self, Self::file_or_library(None)),
            _ => self.clone(),
        }
    }
}

#[derive(Default)]
pub struct Saver {
    destination: Destination,
    journal: Option<Journal>,
    is_finished: bool,
    /// Those locked in the game that this one was taken over from.
    inherited_pieces: u32,
    path: Option<PathBuf>,
    warnings: Vec<String>,
}

impl Saver {
    pub fn start(destination: Destination, replay: &Replay) -> Self {
        let mut saver = Self {
            destination,
            ..Self::default()
        };
        match open(&saver.destination, replay) {
            Ok(journal) => saver.journal = journal,
            Err(error) => saver.warn(&error),
        }
        saver
    }

    pub(crate) fn inheriting(self, game: &Game) -> Self {
        Self {
            inherited_pieces: pieces(game),
            ..self
        }
    }

    pub fn has_new_pieces(&self, game: &Game) -> bool {
        pieces(game) > self.inherited_pieces
    }

    /// Call after every frame. Once the replay has its ending, this writes the compact file.
    pub fn update(&mut self, replay: &Replay, game: &Game) {
        if replay.ending().is_none() {
            if let Some(Err(error)) = self.journal.as_mut().map(|journal| journal.update(replay)) {
                self.warn(&error);
            }
        } else if !std::mem::replace(&mut self.is_finished, true) {
            self.finish(replay, game);
        }
    }

    /// Starts the same file again, for a replay that has been rewound.
    pub(crate) fn restart(&mut self, replay: &Replay) {
        let destination = self
            .path()
            .map_or(self.destination.clone(), |it| Destination::File(it.into()));
        *self = Self::start(destination, replay);
    }

    /// Where the replay is, finished or not.
    pub fn path(&self) -> Option<&Path> {
        self.path
            .as_deref()
            .or(self.journal.as_ref().map(Journal::path))
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn finish(&mut self, replay: &Replay, game: &Game) {
        let is_empty = !self.has_new_pieces(game);
        if let (Destination::Folder(_), Some(Ending::Interrupted), true) =
            (&self.destination, replay.ending(), is_empty)
        {
            // A restart before the first piece leaves nothing worth keeping.
            let path = self.journal.take().map(|journal| journal.path().to_owned());
            return drop(path.as_deref().map(storage::remove));
        }
        let journal = self
            .journal
            .take()
            .map_or_else(|| open(&self.destination, replay), |it| Ok(Some(it)));
        match journal.and_then(|journal| journal.map(|it| it.finish(replay)).transpose()) {
            Ok(path) => self.path = path,
            Err(error) => {
                self.warn(&error);
                self.rescue(replay);
            }
        }
    }

    fn rescue(&mut self, replay: &Replay) {
        self.path = [storage::replay_folder(), storage::spare_folder()]
            .iter()
            .find_map(|folder| {
                Journal::create_in(folder, &file_stem(replay), replay)
                    .ok()?
                    .finish(replay)
                    .ok()
            });
        if let Some(path) = &self.path {
            self.warnings
                .push(format!("the replay is in {} instead", printable_path(path)));
        }
    }

    fn warn(&mut self, error: &Error) {
        if let Destination::File(path) | Destination::Folder(path) = &self.destination {
            self.warnings.push(format!(
                "cannot save the replay in {}: {error}",
                printable_path(path)
            ));
        }
    }
}

fn pieces(game: &Game) -> u32 {
    game.players()
        .iter()
        .map(|player| player.stats().pieces)
        .sum()
}

fn open(destination: &Destination, replay: &Replay) -> Result<Option<Journal>, Error> {
    match destination {
        Destination::Nowhere => Ok(None),
        Destination::File(path) => Journal::create(path, replay).map(Some),
        Destination::Folder(folder) => {
            Journal::create_in(folder, &file_stem(replay), replay).map(Some)
        }
    }
}

/// Holds no player's name, since that is a stranger's text.
pub fn file_stem(replay: &Replay) -> String {
    let date = crate::now_date().and_then(|now| format_date(now, "%Y-%m-%d_%H%M%S"));
    format!(
        "{}_{}",
        date.unwrap_or_default(),
        replay.header().setup.mode.name()
    )
}
