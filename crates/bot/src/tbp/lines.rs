//! One message a line, from a stream that is not trusted.

use std::io::{self, BufRead, Read};

use serde::{Serialize, de::DeserializeOwned};
use twinwell_text::printable;

pub(super) const MAX_LINE_BYTES: usize = 256 * 1024;
const EXCERPT_CHARS: usize = 200;

/// The next line, cut after [`MAX_LINE_BYTES`]. Empty at the end of the stream.
pub(super) fn read_line(from: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    from.take(MAX_LINE_BYTES as u64 + 1)
        .read_until(b'\n', &mut line)?;
    Ok(line)
}

/// `None` at the end of the stream. An error says what was sent instead of a message.
pub(super) fn read<M: DeserializeOwned>(from: &mut impl BufRead) -> Result<Option<M>, String> {
    loop {
        let line = read_line(from).map_err(|error| format!("something unreadable ({error})"))?;
        if line.is_empty() {
            return Ok(None);
        }
        if line.len() > MAX_LINE_BYTES {
            return Err(format!("a line of more than {MAX_LINE_BYTES} bytes"));
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        return serde_json::from_slice(&line).map(Some).map_err(|error| {
            let cause = excerpt(error.to_string().as_bytes());
            format!("`{}`, which is no TBP message ({cause})", excerpt(&line))
        });
    }
}

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("messages are plain data");
    line.push(b'\n');
    line
}

/// The start of another program's text, with nothing that a terminal would obey.
pub(super) fn excerpt(text: &[u8]) -> String {
    let text = printable(&String::from_utf8_lossy(text.trim_ascii()));
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
