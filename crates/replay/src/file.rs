//! Opening whatever a user hands over, and saving.

use std::path::Path;

use twinwell_core::Simulation;

use crate::{
    Error, Replay,
    container::{FILE_LIMIT, MAGIC, MAX_FILE_BYTES},
    internal::{decode_text, read_at_most, write_atomically},
    link::{MAX_LINK_BYTES, is_link, link_frame},
};

impl<G: Simulation> Replay<G> {
    /// Writes the file atomically: a crash leaves the old file or the new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(write_atomically(path.as_ref(), &self.to_bytes()?)?)
    }

    /// Opens a `.twr` file, a text file that holds a link, or a link itself. `-` is standard input.
    pub fn open(path_or_link: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path_or_link.as_ref();
        match path.to_str() {
            Some(text) if is_link(text) && !path.exists() => Self::from_link(text),
            Some(text) if text.starts_with("http") && text.contains("://") => Err(Error::BadLink),
            _ => Self::from_bytes(&read_at_most(path, MAX_FILE_BYTES)?.ok_or(FILE_LIMIT)?),
        }
    }

    /// Reads the contents of a `.twr` file, or of a text file that holds a link. A file that is
    /// cut short gives the frames before the cut, unfinished.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        } else if let Some(text) = saved_link(bytes) {
            return Self::from_link(&text);
        }
        let (replay, mut reader) = Self::read(bytes)?;
        if replay.end.is_some() {
            reader.expect_end()?;
        }
        Ok(replay)
    }
}

/// The frame that a replay's link points at, whether this is the link or a file that holds it.
pub fn linked_frame(path_or_link: &Path) -> Option<u32> {
    if !path_or_link.is_file() {
        return link_frame(path_or_link.to_str()?);
    }
    link_frame(&saved_link(
        &read_at_most(path_or_link, MAX_LINK_BYTES).ok()??,
    )?)
}

/// A file's text, if it holds a link.
fn saved_link(bytes: &[u8]) -> Option<String> {
    if bytes.starts_with(MAGIC) || bytes.len() > MAX_LINK_BYTES {
        return None;
    }
    // A link is ASCII, whatever encoding the words around it are in.
    let text = decode_text(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into());
    is_link(&text).then_some(text)
}
