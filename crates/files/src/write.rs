//! Replaces a file so that a crash leaves its old contents or the new, and never half of them.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf, is_separator},
};

#[cfg(not(target_family = "wasm"))]
use atomic_write_file::AtomicWriteFile;
use twinwell_text::printable_path;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

/// Replaces a file in one call, as a [`Replacement`] does.
///
/// Like [`fs::write`], it gives the system's own error, and leaves naming the file to the caller.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = Target::open(path)?;
    target.as_file().write_all(bytes)?;
    target.commit()
}

/// The new contents of a file. The old ones stay until [`commit`](Self::commit).
///
/// A symbolic link is followed. A pipe or a device cannot be replaced, so it is written to at once.
///
/// Every error starts `cannot write PATH: `, since it may pass through code that knows no path.
pub struct Replacement {
    path: PathBuf,
    target: Target,
}

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.into(),
            target: Target::open(path).map_err(|error| with_path(path, error))?,
        })
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        self.target
            .commit()
            .map_err(|error| with_path(&self.path, error))
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.target
            .as_file()
            .write(bytes)
            .map_err(|error| with_path(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target
            .as_file()
            .flush()
            .map_err(|error| with_path(&self.path, error))
    }
}

fn with_path(path: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot write {}: {error}", printable_path(path));
    io::Error::new(error.kind(), message)
}

enum Target {
    #[cfg(not(target_family = "wasm"))]
    Temporary(AtomicWriteFile),
    Direct(File),
}

impl Target {
    fn open(path: &Path) -> io::Result<Self> {
        match file_to_replace(path)? {
            #[cfg(not(target_family = "wasm"))]
            Some(file) => AtomicWriteFile::open(file).map(Self::Temporary),
            // If nothing can be written there, this fails with the system's reason.
            _ => File::create(path).map(Self::Direct),
        }
    }

    fn as_file(&self) -> &File {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::Temporary(file) => file.as_file(),
            Self::Direct(file) => file,
        }
    }

    fn commit(self) -> io::Result<()> {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::Temporary(file) => file.commit(),
            Self::Direct(_) => Ok(()),
        }
    }
}

/// The plain file that a path leads to, which need not exist yet. `None` for anything else.
///
/// `AtomicWriteFile` would replace a link itself, and `canonicalize` cannot follow a dangling one.
fn file_to_replace(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        // `/dev/stdout` leads here. Whoever holds that descriptor would never see a new file.
        let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
        let names_folder = path.to_string_lossy().ends_with(is_separator);
        if is_descriptor || names_folder {
            return Ok(None);
        }

        match fs::symlink_metadata(&path) {
            Ok(entry) if entry.is_symlink() => path = path.with_file_name(fs::read_link(&path)?),
            Ok(entry) if entry.is_file() => return Ok(Some(path)),
            Ok(_) => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
