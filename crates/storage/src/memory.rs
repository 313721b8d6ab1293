//! The tests' storage, which touches no disk and can pretend to be full.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard},
};

use twinwell_replay::Error;

use crate::Replay;
use crate::held_file::{HeldFile, MAX_HELD_BYTES};
use crate::rewriting_journal::RewritingJournal;
use crate::storage::{Journal, Storage};

/// Clones share their files.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    files: BTreeMap<PathBuf, Vec<u8>>,
    held: BTreeSet<PathBuf>,
    full_folder: Option<PathBuf>,
}

impl Memory {
    /// Makes every write under this folder fail as on a full disk, or none with `None`.
    pub fn set_full_folder(&self, folder: Option<&Path>) {
        self.contents().full_folder = folder.map(PathBuf::from);
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().expect("no method panics with the lock held")
    }
}

impl Storage for Memory {
    fn config_folder(&self) -> &Path {
        Path::new("config")
    }

    fn data_folder(&self) -> &Path {
        Path::new("data")
    }

    fn spare_folder(&self) -> &Path {
        Path::new("spare")
    }

    fn exists(&self, path: &Path) -> bool {
        self.contents().files.contains_key(path)
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let contents = self.contents();
        let bytes = contents.files.get(path).ok_or(ErrorKind::NotFound)?;
        if bytes.len() > limit {
            return Ok(None);
        }
        Ok(Some(bytes.clone()))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut contents = self.contents();
        if let Some(full_folder) = &contents.full_folder
            && path.starts_with(full_folder)
        {
            return Err(ErrorKind::StorageFull.into());
        }
        contents.files.insert(path.into(), bytes.into());
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        match self.contents().files.remove(path) {
            Some(_) => Ok(()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        // Files have no dates here, but replays' names start with theirs.
        let contents = self.contents();
        let newest_first = contents.files.keys().rev();
        newest_first
            .filter(|path| path.parent() == Some(folder))
            .cloned()
            .collect()
    }

    fn create_held(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        self.write(path, &[])?;
        self.hold(path)
    }

    fn hold(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        if !self.exists(path) {
            return Err(ErrorKind::NotFound.into());
        }
        if !self.contents().held.insert(path.into()) {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(Box::new(Held {
            storage: self.clone(),
            path: path.into(),
        }))
    }

    fn create_journal(&self, path: &Path, replay: &Replay) -> Result<Box<dyn Journal>, Error> {
        RewritingJournal::start(self.clone(), path, replay)
    }
}

struct Held {
    storage: Memory,
    path: PathBuf,
}

impl HeldFile for Held {
    fn read(&mut self) -> io::Result<Vec<u8>> {
        let bytes = self.storage.read(&self.path, MAX_HELD_BYTES)?;
        Ok(bytes.unwrap_or_default())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.storage.write(&self.path, bytes)
    }

    fn remove(self: Box<Self>) -> io::Result<()> {
        self.storage.remove(&self.path)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.storage.contents().held.remove(&self.path);
    }
}
