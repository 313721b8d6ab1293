//! A replay as a file: saving one, and reading its bytes.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use twinwell_core::Simulation;
use twinwell_files::write_atomically;

use crate::{
    Error, Replay,
    container::{FILE_LIMIT, MAGIC, MAX_FILE_BYTES},
    link::{MAX_LINK_BYTES, is_link},
};

impl<G: Simulation> Replay<G> {
    /// Writes the file atomically: a crash leaves the old file or the new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(write_atomically(path.as_ref(), &self.to_bytes()?)?)
    }

    /// Reads the contents of a `.twr` file, or of a text file that holds a link. A file that is
    /// cut short gives the frames before the cut, unfinished.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        }
        if let Some(text) = saved_link(bytes) {
            return Self::from_link(&text);
        }
        let (replay, mut reader) = Self::read(bytes)?;
        if replay.end.is_some() {
            reader.expect_end()?;
        }
        Ok(replay)
    }
}

/// Whether a replay is stored here. Commands ask before they write, so that a mistyped argument
/// cannot destroy one.
pub fn holds_replay(path: &Path) -> bool {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return false;
    }
    let mut start = [0; MAGIC.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *MAGIC
}

/// A file's text, if it holds a link.
pub(crate) fn saved_link(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if bytes.starts_with(MAGIC) || bytes.len() > MAX_LINK_BYTES {
        return None;
    }
    // A link is ASCII, whatever encoding the words around it are in.
    let text = twinwell_text::decode_lossy(bytes);
    is_link(&text).then_some(text)
}
