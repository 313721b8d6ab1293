//! Reading within a limit, and writing without losing what was there.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

/// Reads a file, or standard input for `-`. `None` if it holds more than `limit` bytes.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if fs::metadata(path)?.len() > limit as u64 {
        return Ok(None);
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Whether a replay is stored here. A slip on a command line must not turn one into something else.
pub fn holds_replay(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == *crate::container::MAGIC
}

/// Replaces a file so that a crash leaves the old contents or the new. Links are followed, and
/// pipes and devices are written to rather than replaced.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Fails with the plain cause, where the temporary file's error would name that file.
    fs::metadata(folder)?;
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        temporary
            .as_file()
            .set_permissions(existing.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary
        .persist(&path)
        .map(drop)
        .map_err(|failure| failure.error)
}
