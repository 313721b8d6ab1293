//! What the desktop, the browser and tests each implement, so that nothing else knows which it
//! runs on.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use twinwell_replay::{Error, Opened};
use twinwell_sim::Game;

use crate::Replay;
use crate::held_file::HeldFile;

pub type SharedStorage = Arc<dyn Storage>;

/// Files, by their paths.
pub trait Storage: Send + Sync {
    /// Holds the settings.
    fn config_folder(&self) -> &Path;

    /// Holds the records, and the folder of replays.
    fn data_folder(&self) -> &Path;

    /// The last resort for what must not be lost, when its own folder cannot be written.
    fn spare_folder(&self) -> &Path;

    fn replay_folder(&self) -> PathBuf {
        self.data_folder().join("replays")
    }

    fn exists(&self, path: &Path) -> bool;

    /// `None` if the file holds more than `limit` bytes.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>>;

    /// Replaces a file whole, and makes its folder if that is missing.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Like [`write`](Self::write), for a file that only this user may read.
    fn write_secret(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.write(path, bytes)
    }

    /// Like [`write_secret`](Self::write_secret), but it never replaces a file. The error is then
    /// [`AlreadyExists`](io::ErrorKind::AlreadyExists).
    fn create_secret(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.exists(path) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        self.write_secret(path, bytes)
    }

    fn remove(&self, path: &Path) -> io::Result<()>;

    /// A folder's files, newest first.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// A path by which a later run, started in any folder, finds this file. `None` if it is no
    /// ordinary file.
    fn lasting_path(&self, path: &Path) -> Option<PathBuf> {
        Some(path.into())
    }

    /// Makes an empty file under a new name, and its folder if that is missing, and holds it.
    fn create_held(&self, path: &Path) -> io::Result<Box<dyn HeldFile>>;

    /// Holds a file that [`create_held`](Self::create_held) made. While a running copy of the game
    /// holds it, the error is [`WouldBlock`](io::ErrorKind::WouldBlock).
    fn hold(&self, path: &Path) -> io::Result<Box<dyn HeldFile>>;

    fn open_replay(&self, path: &Path) -> Result<Opened<Game>, Error> {
        let bytes = self.read(path, usize::MAX)?;
        Opened::from_bytes(&bytes.unwrap_or_default())
    }

    /// Starts to keep a replay at `path`, replacing any file that is there.
    fn create_journal(&self, path: &Path, replay: &Replay) -> Result<Box<dyn Journal>, Error>;

    /// Starts to keep a replay as `stem.twr` in a folder, or as `stem-2.twr` and so on.
    /// It never replaces a file.
    fn create_journal_in(
        &self,
        folder: &Path,
        stem: &str,
        replay: &Replay,
    ) -> Result<Box<dyn Journal>, Error> {
        let mut path = folder.join(format!("{stem}.twr"));
        let mut number = 1;
        while self.exists(&path) {
            number += 1;
            path.set_file_name(format!("{stem}-{number}.twr"));
        }
        self.create_journal(&path, replay)
    }
}

/// Keeps a replay stored while it is played, so that a crash loses only its last moments.
pub trait Journal {
    fn path(&self) -> &Path;

    /// Call this every frame. It reports only the first error.
    fn update(&mut self, replay: &Replay) -> Result<(), Error>;

    /// Stores the whole replay, and says where.
    fn finish(self: Box<Self>, replay: &Replay) -> Result<PathBuf, Error>;
}
