//! Room codes: making one, and turning what a player typed into the name of a room.
//!
//! A code is either generated, like `7F3K-Q9ZD-2MXA`, or a word that players chose, like `lunch`.
//! A generated code never has the letters O, I or L, so one that is typed there means 0 or 1. In a
//! word they mean themselves. Dashes cannot tell the two apart, since players may leave them out.
//! The digits do: a word has none, except in a short number at its end.

use crate::Error;

const MAX_CHARACTERS: usize = 64;
/// Crockford's base 32, which has no I, L, O or U.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const GENERATED_LENGTH: usize = 12;
const GROUP_LENGTH: usize = 4;
/// Enough for a year, as in `playtime2024`.
const MAX_DIGITS_AFTER_WORD: usize = 4;
/// How far the full-width forms of ASCII are from ASCII itself.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

/// A random code, in groups that are easy to read out.
pub(super) fn generate() -> String {
    let characters = loop {
        let random: [u8; GENERATED_LENGTH] = crate::random::random_bytes();
        let characters = random.map(|byte| ALPHABET[usize::from(byte) % ALPHABET.len()]);

        // This digit keeps the code from passing for a word, however its 0s and 1s are typed.
        let start = &characters[..GENERATED_LENGTH - MAX_DIGITS_AFTER_WORD];
        if start.iter().any(|byte| (b'2'..=b'9').contains(byte)) {
            break characters;
        }
    };
    let groups: Vec<_> = characters
        .chunks(GROUP_LENGTH)
        .map(String::from_utf8_lossy)
        .collect();
    groups.join("-")
}

/// The name of the room that a typed code stands for. Peers meet only if their names are equal,
/// so a change here parts players of different releases.
pub(super) fn room_name(typed: &str) -> Result<String, Error> {
    let characters = typed.chars().map(narrow_full_width);
    let joined: String = characters
        .filter(|&character| !is_separator(character))
        .collect();
    let name = joined.to_lowercase();

    let is_allowed = |character: char| character.is_alphanumeric() || character == '_';
    let has_valid_length = (1..=MAX_CHARACTERS).contains(&name.chars().count());
    if !has_valid_length || !name.chars().all(is_allowed) {
        return Err(Error::bad_address(format!(
            "a room code is 1 to {MAX_CHARACTERS} letters and digits"
        )));
    }

    let corrected = name.replace('o', "0").replace(['i', 'l'], "1");
    if has_generated_shape(&corrected) && !is_word(&name) {
        Ok(corrected)
    } else {
        Ok(name)
    }
}

fn has_generated_shape(name: &str) -> bool {
    let is_in_alphabet = |byte: u8| ALPHABET.contains(&byte.to_ascii_uppercase());
    name.len() == GENERATED_LENGTH && name.bytes().all(is_in_alphabet)
}

/// Whether its only digits, if it has any, are a short number at its end.
fn is_word(name: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let stem = name.trim_end_matches(is_digit);
    !stem.contains(is_digit) && name.len() - stem.len() <= MAX_DIGITS_AFTER_WORD
}

/// A space or a dash, including the dashes that word processors put in.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, '-' | '\u{2010}'..='\u{2015}')
}

/// Chinese and Japanese keyboards type full-width forms of ASCII.
fn narrow_full_width(character: char) -> char {
    match character {
        '\u{FF01}'..='\u{FF5E}' => char::from((u32::from(character) - FULL_WIDTH_OFFSET) as u8),
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(typed: &str) -> String {
        room_name(typed).unwrap()
    }

    #[test]
    fn case_separators_and_width_do_not_matter() {
        assert_eq!(name("7F3K–q9zd 2mxa"), "7f3kq9zd2mxa");
        assert_eq!(name("７Ｆ３Ｋ－Ｑ"), "7f3kq");
        assert_eq!(name("Été_1"), "été_1");
    }

    #[test]
    fn a_code_must_be_1_to_64_letters_and_digits() {
        for typed in ["", "- -", "../y", "a?b", &"a".repeat(65)] {
            assert!(room_name(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn o_i_and_l_in_a_code_mean_0_and_1() {
        for typed in [
            "7F0K-Q1ZD-1MXA",
            "7FOK-QIZD-LMXA",
            "7fokqlzdimxa",
            "7FＯK Q1ZD lMXA",
        ] {
            assert_eq!(name(typed), "7f0kq1zd1mxa", "{typed}");
        }
        assert_eq!(name("OIL2-3456-7890"), "011234567890");
    }

    #[test]
    fn every_generated_code_survives_those_mistakes() {
        for _ in 0..5000 {
            let code = generate();
            let expected = code.replace('-', "").to_lowercase();
            assert_eq!(expected.len(), 12);
            for typed in [
                code.clone(),
                code.replace('0', "O").replace('1', "I"),
                code.replacen('0', "o", 1).replacen('1', "l", 1),
            ] {
                assert_eq!(name(&typed), expected, "{typed}");
            }
        }
    }

    #[test]
    fn words_keep_their_letters() {
        for word in [
            "lobby",
            "l0bby",
            "championship",
            "play-with-mike",
            "helloworld12",
            "playtime2024",
            "4lunchtables",
            "7fokqizdlmx",
            "7fokqizdlmxaa",
        ] {
            assert_eq!(name(word), word.replace('-', ""));
        }
    }
}
