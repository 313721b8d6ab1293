//! Text from other programs and other people.

use std::path::Path;

/// Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else {
            return None;
        };
        char::decode_utf16(pairs.iter().copied().map(unit))
            .collect::<Result<String, _>>()
            .ok()
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => str::from_utf8(bytes).ok().map(String::from),
    }?;
    Some(
        text.strip_prefix('\u{FEFF}')
            .map(String::from)
            .unwrap_or(text),
    )
}

/// Advice for a syntax error in this line, counting from 1, if a word processor has been at it.
pub fn quote_advice(text: &str, line: usize) -> &'static str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if line.contains(['“', '”', '‘', '„']) {
        " (quotes must be straight, not curly)"
    } else {
        ""
    }
}

/// Other people's text, made safe for a terminal or a label: no escapes, line breaks or reordering.
pub fn printable(text: &str) -> String {
    let hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}'..='\u{FFFF}')
    };
    text.chars()
        .map(|letter| if hidden(letter) { '\u{FFFD}' } else { letter })
        .collect()
}

/// A path or link as messages show it.
pub fn label(path_or_link: &Path) -> String {
    let text = path_or_link.to_string_lossy();
    if crate::link::is_link(&text) && !path_or_link.exists() {
        "the link".into()
    } else if let Some((cut, _)) = text
        .char_indices()
        .nth(300)
        .filter(|_| !path_or_link.exists())
    {
        printable(&text[..cut]) + "..."
    } else {
        printable(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_however_it_was_saved_but_never_guessed_at() {
        for saved in ["{双子 🧱}", "\u{FEFF}{双子 🧱}"] {
            let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect();
            for bytes in [
                Vec::from(saved),
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
            ] {
                assert_eq!(decode_text(&bytes).as_deref(), Some("{双子 🧱}"));
                assert_eq!(decode_text(&bytes[..bytes.len() - 3]), None);
            }
        }
    }
}
