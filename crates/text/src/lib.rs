//! Text from other people and other programs: decoding it, and making it safe to show.
//!
//! Internal to Twinwell; it may change in any release.

use std::{borrow::Cow, path::Path};

/// Pasted text in a message is cut after this many characters.
const MAX_SHOWN_CHARACTERS: usize = 300;

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark. `None` if the bytes are neither.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if had_errors { None } else { Some(text) }
}

/// Like [`decode`], but puts U+FFFD in place of what cannot be decoded.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Makes text safe for a terminal or a label. Escape codes, line breaks and the characters that
/// reorder text become U+FFFD.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{FFFD}")
}

fn is_unprintable(character: char) -> bool {
    let breaks_or_reorders = matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let is_forbidden_in_xml = matches!(character, '\u{FFFE}' | '\u{FFFF}');
    character.is_control() || breaks_or_reorders || is_forbidden_in_xml
}

/// Like [`printable`], but cuts a very long text.
pub fn printable_start(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((cut, _)) => printable(&text[..cut]) + "...",
        None => printable(text),
    }
}

/// A path as messages show it. A very long one that names no file is cut, since it is most likely
/// pasted text.
pub fn printable_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.len() > MAX_SHOWN_CHARACTERS && !path.exists() {
        printable_start(&text)
    } else {
        printable(&text)
    }
}

/// The text with its first letter in upper case.
pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => String::new(),
    }
}

/// Words to add to a syntax error if its line has curly quotes, which word processors put in.
/// Lines count from 1.
pub fn quote_advice(text: &str, line: usize) -> &'static str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if line.contains(['“', '”', '‘', '„']) {
        " (quotes must be straight, not curly)"
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "{双子 🧱}";

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn utf8_and_files_with_a_byte_order_mark_are_read_unless_cut_short() {
        let marked = format!("\u{FEFF}{TEXT}");
        for bytes in [
            TEXT.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Some(TEXT));
            assert_eq!(decode(&bytes[..bytes.len() - 3]), None);
        }
    }

    #[test]
    fn utf16_without_a_byte_order_mark_is_not_guessed_at() {
        assert_eq!(decode(&utf16(TEXT, u16::to_le_bytes)), None);
    }

    #[test]
    fn a_long_path_to_nowhere_is_cut_between_characters() {
        let shown = printable_path(Path::new(&"é".repeat(301)));
        assert_eq!(shown, "é".repeat(300) + "...");
        assert_eq!(printable_start(&"é".repeat(300)), "é".repeat(300));
    }

    #[test]
    fn escape_codes_line_breaks_and_reordering_are_replaced() {
        assert_eq!(printable("a\u{1B}[2J\n\u{202E}é"), "a�[2J��é");
    }
}
