//! The desktop's storage, which is the file system.

use std::{
    env,
    fs::{self, File, OpenOptions},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use directories::ProjectDirs;
use tempfile::NamedTempFile;
use twinwell_replay::{Error, Opened, Source};
use twinwell_sim::Game;

use crate::Replay;
use crate::held_file::{HeldFile, MAX_HELD_BYTES};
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

    fn write_secret(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        private_file_beside(path, bytes)?.persist(path)?;
        Ok(())
    }

    fn create_secret(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // Unlike the default, this claims its name atomically, and the file appears whole.
        private_file_beside(path, bytes)?.persist_noclobber(path)?;
        Ok(())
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

    fn lasting_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|path| path.is_file())
    }

    fn create_held(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut options = File::options();
        options.create_new(true);
        // On Windows, the user's data folder is private already.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        LockedFile::open(path, options)
    }

    fn hold(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        // Reading a pipe would wait for ever.
        if !path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        LockedFile::open(path, File::options())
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

/// A temporary file with these bytes, to be renamed to `path`. On Unix, `tempfile` gives it mode 600.
fn private_file_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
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

/// The system drops the lock when the process ends, however it ends.
struct LockedFile {
    file: File,
    path: PathBuf,
}

impl LockedFile {
    fn open(path: &Path, mut options: OpenOptions) -> io::Result<Box<dyn HeldFile>> {
        let file = options.read(true).write(true).open(path)?;
        file.try_lock()?;
        let path = path.into();
        Ok(Box::new(Self { file, path }))
    }
}

impl HeldFile for LockedFile {
    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.rewind()?;
        (&self.file)
            .take(MAX_HELD_BYTES as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// In place, since a file that was renamed over this one would not have the lock.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(bytes)?;
        self.file.set_len(bytes.len() as u64)
    }

    fn remove(self: Box<Self>) -> io::Result<()> {
        // Another copy may have opened the file already, and be about to lock it.
        self.file.set_len(0)?;
        drop(self.file);
        fs::remove_file(self.path)
    }
}
