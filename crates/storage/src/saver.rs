//! Saving a game as it is played. Nothing here can stop the game: trouble becomes a warning.

use std::{
    mem,
    path::{Path, PathBuf},
};

use twinwell_replay::{Ending, Error};
use twinwell_sim::Game;
use twinwell_text::printable_path;

use crate::Replay;
use crate::destination::{Destination, file_stem};
use crate::storage::Journal;

/// Saves one game. The default saves nowhere.
#[derive(Default)]
pub struct Saver {
    destination: Destination,
    state: State,
    /// The pieces that were already locked in the game that this one goes on from.
    inherited_pieces: u32,
    warnings: Vec<String>,
}

#[derive(Default)]
enum State {
    /// The game is going on, but there is no destination, or it could not be opened.
    #[default]
    Unsaved,
    Writing(Box<dyn Journal>),
    Saved(PathBuf),
    /// The game has ended, and nothing of it was kept.
    Dropped,
}

impl Saver {
    pub fn start(destination: Destination, replay: &Replay) -> Self {
        let mut saver = Self {
            destination,
            ..Self::default()
        };
        match saver.destination.open(replay) {
            Ok(Some(journal)) => saver.state = State::Writing(journal),
            Ok(None) => {}
            Err(error) => saver.warn(&error),
        }
        saver
    }

    /// For a game that goes on from `game`, whose pieces are not its own work.
    pub fn inheriting(mut self, game: &Game) -> Self {
        self.inherited_pieces = pieces(game);
        self
    }

    pub fn has_new_pieces(&self, game: &Game) -> bool {
        pieces(game) > self.inherited_pieces
    }

    /// Call after every frame. Once the replay has its ending, this writes the compact file.
    pub fn update(&mut self, replay: &Replay, game: &Game) {
        if replay.ending().is_some() {
            self.finish(replay, game);
        } else if let State::Writing(journal) = &mut self.state
            && let Err(error) = journal.update(replay)
        {
            self.warn(&error);
        }
    }

    /// Starts the same file again, for a replay that has been rewound.
    pub fn restart(&mut self, replay: &Replay) {
        let destination = match self.path() {
            Some(path) => self.destination.with_file(path),
            None => self.destination.clone(),
        };
        *self = Self::start(destination, replay);
    }

    /// Replaces a finished game's file, as when its signatures have come.
    pub fn save_again(&mut self, replay: &Replay) {
        let (State::Saved(path), Some(storage)) = (&self.state, self.destination.storage()) else {
            return;
        };
        // A pipe keeps what it got, and a file that was deleted stays so.
        if !storage.exists(path) || storage.lasting_path(path).is_none() {
            return;
        }
        let written = replay
            .to_bytes()
            .and_then(|bytes| Ok(storage.write(path, &bytes)?));
        if let Err(error) = written {
            self.warn(&error);
        }
    }

    /// Where the replay is, finished or not.
    pub fn path(&self) -> Option<&Path> {
        match &self.state {
            State::Writing(journal) => Some(journal.path()),
            State::Saved(path) => Some(path),
            State::Unsaved | State::Dropped => None,
        }
    }

    /// Writes a desync report beside the replay, and warns of it. Returns its file's name even if
    /// the write failed, or `None` if this game is saved nowhere.
    pub fn save_desync_report(&mut self, report: &str) -> Option<String> {
        let storage = self.destination.storage()?;
        let replay_path = match self.path() {
            Some(path) => path.to_owned(),
            None => storage.spare_folder().join("twinwell"),
        };
        let path = replay_path.with_extension("desync.json");
        let shown = printable_path(&path);
        let warning = match storage.write(&path, report.as_bytes()) {
            Ok(()) => format!("the two games diverged; `twinwell diff {shown}` says where"),
            Err(error) => format!("cannot write the desync report {shown}: {error}"),
        };
        self.warnings.push(warning);
        Some(path.file_name()?.to_string_lossy().into())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.warnings)
    }

    fn finish(&mut self, replay: &Replay, game: &Game) {
        let journal = match mem::replace(&mut self.state, State::Dropped) {
            State::Unsaved => None,
            State::Writing(journal) => Some(journal),
            finished @ (State::Saved(_) | State::Dropped) => {
                self.state = finished;
                return;
            }
        };
        // A restart before the first piece leaves nothing worth keeping.
        let is_abandoned =
            replay.ending() == Some(Ending::Interrupted) && !self.has_new_pieces(game);
        if is_abandoned && matches!(self.destination, Destination::Folder(..)) {
            if let Some(journal) = journal {
                self.discard(journal);
            }
            return;
        }
        if let Err(error) = self.save(journal, replay) {
            self.warn(&error);
            self.rescue(replay);
        }
    }

    fn discard(&mut self, journal: Box<dyn Journal>) {
        let path = journal.path().to_owned();
        // Windows cannot remove a file that is open.
        drop(journal);
        if let Some(storage) = self.destination.storage()
            && let Err(error) = storage.remove(&path)
        {
            let path = printable_path(&path);
            self.warnings
                .push(format!("cannot remove the empty replay {path}: {error}"));
        }
    }

    fn save(&mut self, journal: Option<Box<dyn Journal>>, replay: &Replay) -> Result<(), Error> {
        let journal = match journal {
            Some(journal) => Some(journal),
            // The destination may have become writable since the game began.
            None => self.destination.open(replay)?,
        };
        if let Some(journal) = journal {
            self.state = State::Saved(journal.finish(replay)?);
        }
        Ok(())
    }

    /// Saves the replay in any folder that will take it.
    fn rescue(&mut self, replay: &Replay) {
        let Some(storage) = self.destination.storage() else {
            return;
        };
        for folder in [&storage.replay_folder(), storage.spare_folder()] {
            let journal = storage.create_journal_in(folder, &file_stem(replay), replay);
            if let Ok(path) = journal.and_then(|journal| journal.finish(replay)) {
                let notice = format!("the replay is in {} instead", printable_path(&path));
                self.warnings.push(notice);
                self.state = State::Saved(path);
                return;
            }
        }
    }

    fn warn(&mut self, error: &Error) {
        if let Some(path) = self.destination.path() {
            let path = printable_path(path);
            self.warnings
                .push(format!("cannot save the replay in {path}: {error}"));
        }
    }
}

fn pieces(game: &Game) -> u32 {
    let players = game.players().iter();
    players.map(|player| player.stats().pieces).sum()
}
