//! Keeping one match on disk while it is played.

use std::path::PathBuf;

use bevy_ecs::world::World;
use twinwell_replay::{Ending, Error, Journal, Replay};

use crate::{Game, MatchEnded, Problem};

/// Does nothing if it has no folder.
#[derive(Default)]
pub(crate) struct ReplayFile {
    folder: Option<PathBuf>,
    progress: Progress,
}

#[derive(Default)]
enum Progress {
    #[default]
    NotBegun,
    Writing(Box<Journal>),
    /// It is tried once more when the match ends.
    CouldNotBegin,
    Ended,
}

impl ReplayFile {
    pub(crate) fn set_folder(&mut self, folder: PathBuf) {
        self.folder = Some(folder);
    }

    pub(crate) fn begin_next_match(&mut self) {
        self.progress = Progress::NotBegun;
    }

    /// Call this every update. When the replay has its ending, it reports [`MatchEnded`], once.
    /// `desync_report` is asked then, and what it gives is stored beside the replay.
    pub(crate) fn update<G: Game>(
        &mut self,
        world: &mut World,
        replay: &Replay<G>,
        desync_report: impl FnOnce() -> Option<String>,
    ) {
        if matches!(self.progress, Progress::Ended) {
            return;
        }
        if replay.ending().is_none() {
            let appended = self.append(replay);
            self.report(world, appended);
            return;
        }

        let finished = self.finish(replay);
        let file = self.report(world, finished).flatten();
        if let Some(file) = &file
            && let Some(report) = desync_report()
        {
            let written = std::fs::write(file.with_extension("desync.json"), report);
            self.report(world, written.map_err(Error::from));
        }
        let replay = replay.clone();
        world.write_message(MatchEnded { replay, file });
    }

    /// For a match that is dropped while it runs. `last` is the state after the replay's frames.
    pub(crate) fn abandon<G: Game>(&mut self, replay: &Replay<G>, last: &G) {
        // After a panic the state may be unsound, and the journal already has all but a second.
        if !matches!(self.progress, Progress::Writing(_)) || std::thread::panicking() {
            return;
        }
        let mut replay = replay.clone();
        replay.finish(Ending::Interrupted, last);
        if let Err(error) = self.finish(&replay) {
            // There is no world to tell any more.
            tracing::warn!("cannot finish the replay's file: {error}");
        }
    }

    fn append<G: Game>(&mut self, replay: &Replay<G>) -> Result<(), Error> {
        match (&mut self.progress, &self.folder) {
            (Progress::NotBegun, Some(folder)) => {
                self.progress = Progress::CouldNotBegin;
                let journal = Journal::create_in(folder, &stem::<G>(), replay)?;
                self.progress = Progress::Writing(Box::new(journal));
                Ok(())
            }
            (Progress::Writing(journal), _) => journal.update(replay),
            _ => Ok(()),
        }
    }

    fn finish<G: Game>(&mut self, replay: &Replay<G>) -> Result<Option<PathBuf>, Error> {
        let progress = std::mem::replace(&mut self.progress, Progress::Ended);
        let journal = match (progress, &self.folder) {
            (Progress::Writing(journal), _) => *journal,
            (_, Some(folder)) => Journal::create_in(folder, &stem::<G>(), replay)?,
            (_, None) => return Ok(None),
        };
        journal.finish(replay).map(Some)
    }

    fn report<T>(&self, world: &mut World, result: Result<T, Error>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(cause) => {
                let folder = self.folder.clone().unwrap_or_default();
                world.write_message(Problem::CannotSave { folder, cause });
                None
            }
        }
    }
}

/// The game's name, without anything that a file's name might not hold.
fn stem<G: Game>() -> String {
    G::NAME.replace(|letter: char| !letter.is_alphanumeric(), "-")
}
