//! Replaces a file so that a crash leaves its old contents or the new, and never half of them.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf, is_separator},
};

#[cfg(not(target_family = "wasm"))]
use atomic_write_file::AtomicWriteFile;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

/// Replaces a file in one call, as a [`Replacement`] does.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = Replacement::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// The new contents of a file. The old ones stay until [`commit`](Self::commit).
///
/// A symbolic link is followed. A pipe or a device cannot be replaced, so it is written to at once.
/// As with a [`File`], errors are the system's own, and the caller must name the file.
pub struct Replacement(Target);

enum Target {
    #[cfg(not(target_family = "wasm"))]
    Temporary(AtomicWriteFile),
    Direct(File),
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.as_file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.as_file().flush()
    }
}

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        let target = match file_to_replace(path)? {
            #[cfg(not(target_family = "wasm"))]
            Some(file) => Target::Temporary(AtomicWriteFile::open(file)?),
            // If nothing can be written there, this fails with the system's reason.
            _ => Target::Direct(File::create(path)?),
        };
        Ok(Self(target))
    }

    fn as_file(&self) -> &File {
        match &self.0 {
            #[cfg(not(target_family = "wasm"))]
            Target::Temporary(file) => file.as_file(),
            Target::Direct(file) => file,
        }
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            #[cfg(not(target_family = "wasm"))]
            Target::Temporary(file) => file.commit(),
            Target::Direct(_) => Ok(()),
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
