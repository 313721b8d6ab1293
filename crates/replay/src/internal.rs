//! Helpers shared with Twinwell's other crates. Not part of the public API.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

use crate::Error;
pub use crate::trace::{DesyncReport, Moment, PeerView};

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .map_err(|error| Error::Encoding(error.to_string()))
}

/// Decodes untrusted bytes, all of which must belong to the value.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    decode_prefix(bytes).filter(|(_, used)| *used == bytes.len()).map(|(value, _)| value)
}

pub(crate) fn decode_prefix<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, usize)> {
    let config = bincode::config::standard().with_limit::<{ 24 << 20 }>();
    bincode::serde::borrow_decode_from_slice(bytes, config).ok()
}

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
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *crate::container::MAGIC
}

/// Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    let (encoding, mark_bytes) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark_bytes..])
        .map(Into::into)
}

/// Replaces a file so that a crash leaves the old contents or the new. Links are followed, and
/// pipes and devices are written to rather than replaced.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Fails with the plain cause, where the temporary file's error would name that file.
    fs::metadata(folder)?;
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Other people's text, made safe for a terminal or a label: no escapes, line breaks or reordering.
pub fn printable(text: &str) -> String {
    let hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}'..='\u{FFFF}')
    };
    text.chars().map(|letter| if hidden(letter) { '\u{FFFD}' } else { letter }).collect()
}

/// A path or link as messages show it.
pub fn label(path_or_link: &Path) -> String {
    let text = path_or_link.to_string_lossy();
    if crate::link::is_link(&text) && !path_or_link.exists() {
        "the link".into()
    } else {
        printable(&text)
    }
}
