//! The desktop's storage, which is the file system.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use directories::ProjectDirs;
use twinwell_replay::{Error, Opened, Source};
use twinwell_sim::Game;

use crate::Replay;
use crate::storage::{Journal, Storage};

pub struct Disk {
    config_folder: PathBuf,
    data_folder: PathBuf,
    spare_folder: PathBuf,
}

impl Disk {
    /// The platform's usual folders for this user, or the one that `TWINWELL_HOME` names.
    pub fn for_user() -> Self {
        if let Some(home) = env::var_os("TWINWELL_HOME")
            && !home.is_empty()
        {
            return Self::in_folder(home);
        }
        match ProjectDirs::from("", "", "twinwell") {
            Some(platform) => Self {
                config_folder: platform.config_dir().into(),
                ..Self::in_folder(platform.data_dir())
            },
            None => Self::in_folder(".twinwell"),
        }
    }

    /// Keeps the settings and the data in one folder.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            config_folder: folder.clone(),
            data_folder: folder,
            spare_folder: env::temp_dir(),
        }
    }
}

impl Storage for Disk {
    fn config_folder(&self) -> &Path {
        &self.config_folder
    }

    fn data_folder(&self) -> &Path {
        &self.data_folder
    }

    fn spare_folder(&self) -> &Path {
        &self.spare_folder
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
        twinwell_files::read_file_at_most(path, limit)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        twinwell_files::write_atomically(path, bytes)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(folder) else {
            return Vec::new();
        };
        let mut dated_paths = Vec::new();
        for entry in entries.flatten() {
            let modified = entry.metadata().and_then(|file| file.modified()).ok();
            dated_paths.push((modified, entry.path()));
        }
        dated_paths.sort();
        dated_paths
            .into_iter()
            .rev()
            .map(|(_, path)| path)
            .collect()
    }

    fn open_replay(&self, path: &Path) -> Result<Opened<Game>, Error> {
        Source::File(path.into()).open()
    }

    fn create_journal(&self, path: &Path, replay: &Replay) -> Result<Box<dyn Journal>, Error> {
        Ok(Box::new(twinwell_replay::Journal::create(path, replay)?))
    }

    fn create_journal_in(
        &self,
        folder: &Path,
        stem: &str,
        replay: &Replay,
    ) -> Result<Box<dyn Journal>, Error> {
        // Unlike the default, this claims its name atomically. Two windows may save in one second.
        let journal = twinwell_replay::Journal::create_in(folder, stem, replay)?;
        Ok(Box::new(journal))
    }
}

impl Journal for twinwell_replay::Journal {
    fn path(&self) -> &Path {
        Self::path(self)
    }

    fn update(&mut self, replay: &Replay) -> Result<(), Error> {
        Self::update(self, replay)
    }

    fn finish(self: Box<Self>, replay: &Replay) -> Result<PathBuf, Error> {
        Self::finish(*self, replay)
    }
}
