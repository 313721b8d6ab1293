//! How large a script may be.
//!
//! The limits admit the script of the fullest replay. That holds 2^21 inputs, each with 8 keys, a
//! hole and received garbage, which are written in at most 294 bytes: 588 MiB in all.
//!
//! The text is parsed as it streams by. What stays in memory is 8 bytes for each entry of a list.

use std::{
    fmt,
    io::{self, Read},
    marker::PhantomData,
};

use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor},
};

pub(super) const MAX_SCRIPT_BYTES: u64 = 640 << 20;
pub(super) const SCRIPT_TOO_LARGE: &str = "too large: the limit is 640 MiB a script";

/// The parser holds each string or number whole. None can span lines, so this bounds them all.
const MAX_LINE_BYTES: usize = 32 << 20;
const LINE_TOO_LONG: &str = "too large: the limit is 32 MiB a line; break the script into lines";

/// For one player's `keys`.
pub(super) const MAX_KEYS: usize = 17_000_000;
/// For a player's other lists.
pub(super) const MAX_ENTRIES: usize = 3_000_000;

/// A stream that fails once it, or one of its lines, has grown past the limit.
pub(super) struct LimitedText<R> {
    stream: R,
    total_bytes: u64,
    line_bytes: usize,
}

impl<R> LimitedText<R> {
    pub(super) fn new(stream: R) -> Self {
        Self {
            stream,
            total_bytes: 0,
            line_bytes: 0,
        }
    }
}

impl<R: Read> Read for LimitedText<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.total_bytes += count as u64;
        self.line_bytes = match buffer[..count].iter().rev().position(|&byte| byte == b'\n') {
            Some(bytes_after_break) => bytes_after_break,
            None => self.line_bytes + count,
        };

        if self.total_bytes > MAX_SCRIPT_BYTES {
            return Err(io::Error::other(SCRIPT_TOO_LARGE));
        }
        if self.line_bytes > MAX_LINE_BYTES {
            return Err(io::Error::other(LINE_TOO_LONG));
        }
        Ok(count)
    }
}

/// A list that is refused as soon as it has more than `MAX` items.
pub(super) struct List<T, const MAX: usize>(pub(super) Vec<T>);

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const MAX: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for ListVisitor<T, MAX> {
    type Value = List<T, MAX>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a list of at most {MAX}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == MAX {
                return Err(A::Error::custom(format!("this list holds at most {MAX}")));
            }
            items.push(item);
        }
        Ok(List(items))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain(stream: impl Read) -> Result<u64, String> {
        io::copy(&mut LimitedText::new(stream), &mut io::sink()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_limit_itself_is_allowed_and_an_endless_stream_is_refused() {
        let empty_lines = || io::repeat(b'\n');
        assert_eq!(
            drain(empty_lines().take(MAX_SCRIPT_BYTES)),
            Ok(MAX_SCRIPT_BYTES)
        );
        assert_eq!(drain(empty_lines()), Err(SCRIPT_TOO_LARGE.into()));
    }

    #[test]
    fn an_endless_line_is_refused() {
        assert_eq!(drain(io::repeat(b'a')), Err(LINE_TOO_LONG.into()));
    }

    #[test]
    fn a_list_is_refused_at_its_first_item_too_many() {
        let parse = serde_json::from_str::<List<u8, 2>>;
        assert_eq!(parse("[1, 2]").unwrap().0, [1, 2]);
        let refusal = parse("[1, 2, 3, this is never read").err().unwrap();
        assert!(refusal.to_string().contains("at most 2"), "{refusal}");
    }
}
