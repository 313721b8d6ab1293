use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

#[cfg(not(target_family = "wasm"))]
use atomic_write_file::AtomicWriteFile;

/// Replaces a file so that a crash leaves the old contents or the new. See [`Replacement`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut replacement = Replacement::open(path)?;
    replacement.write_all(bytes)?;
    replacement.commit()
}

/// The new contents of a file. The old ones stay until [`commit`](Self::commit).
///
/// A symbolic link is followed. A pipe or a device cannot be replaced, so it is written to at once.
pub struct Replacement(Target);

enum Target {
    #[cfg(not(target_family = "wasm"))]
    File(AtomicWriteFile),
    Stream(File),
}

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        let target = match fs::metadata(path) {
            Ok(existing) if existing.is_file() => Target::file(&fs::canonicalize(path)?)?,
            Ok(_) => Target::Stream(File::create(path)?),
            Err(_) => Target::file(path)?,
        };
        Ok(Self(target))
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            #[cfg(not(target_family = "wasm"))]
            Target::File(file) => file.commit(),
            Target::Stream(_) => Ok(()),
        }
    }

    /// The file that is being written, for handing to another program.
    pub fn as_file(&self) -> &File {
        match &self.0 {
            #[cfg(not(target_family = "wasm"))]
            Target::File(file) => file.as_file(),
            Target::Stream(stream) => stream,
        }
    }
}

impl Target {
    #[cfg(not(target_family = "wasm"))]
    fn file(path: &Path) -> io::Result<Self> {
        AtomicWriteFile::open(path).map(Self::File)
    }

    #[cfg(target_family = "wasm")]
    fn file(_: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.as_file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.as_file().flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_contents_stay_until_the_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        write_atomically(&path, b"old").unwrap();
        let mut replacement = Replacement::open(&path).unwrap();
        replacement.write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        if cfg!(target_os = "linux") {
            let files = fs::read_dir(folder.path()).unwrap().count();
            assert_eq!(files, 1, "a kill now would leave a temporary file");
        }
        replacement.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    #[cfg(unix)]
    fn a_symbolic_link_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("target");
        let link = folder.path().join("link");
        fs::write(&target, "old").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
    }
}
