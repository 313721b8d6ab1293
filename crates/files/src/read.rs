//! Reads files and streams within a limit, so that a huge or endless one cannot fill memory.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// Reads a stream to its end. `None` if it holds more than `limit` bytes.
pub fn read_at_most(stream: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let one_too_many = (limit as u64).saturating_add(1);
    stream.take(one_too_many).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Ok(None);
    }
    Ok(Some(bytes))
}

/// Reads a file. `None` if it holds more than `limit` bytes.
pub fn read_file_at_most(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit as u64 {
        return Ok(None);
    }
    // A pipe or a device has no length, so the limit applies again while reading.
    read_at_most(file, limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_is_allowed_and_an_endless_stream_is_refused() {
        assert_eq!(read_at_most(&b"abc"[..], 3).unwrap().unwrap(), b"abc");
        assert_eq!(read_at_most(io::repeat(0), 3).unwrap(), None);
    }
}
