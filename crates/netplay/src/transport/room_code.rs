//! Room codes: making one, and turning what a player typed into the name of a room.
//!
//! A code is either generated, like `7F3K-Q9ZD-2MXA-VN08`, or a word that players chose, like
//! `lunch`. A mistyped code would name an empty room, where its player would wait for ever. So the
//! last group of a generated code checks the others. Any text may be a word, so we refuse only
//! what is one typing mistake away from a code that passes the check.
//!
//! A generated code never has the letters O, I or L, so one that is typed there means 0 or 1. In a
//! word they mean themselves. Release 0.1.0 generated *short* codes, with no check. Their digits
//! tell them from words: a word has none, except in a short number at its end.

use sha2::{Digest, Sha256};

use crate::Error;

const MAX_CHARACTERS: usize = 64;
/// Crockford's base 32, which has no I, L, O or U.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const RANDOM_LENGTH: usize = 12;
/// 20 bits. A text has about 500 neighbours, so at most 1 word in 2000 is taken for a mistake.
const CHECK_LENGTH: usize = 4;
const GENERATED_LENGTH: usize = RANDOM_LENGTH + CHECK_LENGTH;
const GROUP_LENGTH: usize = 4;
/// Enough for a year, as in `playtime2024`.
const MAX_DIGITS_AFTER_WORD: usize = 4;
/// How far the full-width forms of ASCII are from ASCII itself.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

/// A random code, in groups that are easy to read out.
pub(super) fn generate() -> String {
    let random = crate::random::random_bytes::<RANDOM_LENGTH>().map(to_character);
    let characters = [&random[..], &check_characters(&random)].concat();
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
    // One byte for each character, so that a letter of another alphabet is one mistake.
    let characters = corrected
        .chars()
        .map(|character| u8::try_from(character).unwrap_or(b'?'));
    let characters = characters.collect::<Vec<_>>().to_ascii_uppercase();

    if is_generated(&characters) || (has_short_shape(&characters) && !is_word(&name)) {
        Ok(corrected)
    } else if is_one_mistake_from_generated(&characters) {
        Err(Error::bad_address(
            "this room code has a typing mistake; check it against the one that you were given",
        ))
    } else {
        Ok(name)
    }
}

fn to_character(byte: u8) -> u8 {
    ALPHABET[usize::from(byte) % ALPHABET.len()]
}

fn check_characters(random: &[u8]) -> [u8; CHECK_LENGTH] {
    let hash = Sha256::digest(random);
    std::array::from_fn(|index| to_character(hash[index]))
}

fn has_short_shape(code: &[u8]) -> bool {
    code.len() == RANDOM_LENGTH && code.iter().all(|character| ALPHABET.contains(character))
}

fn is_generated(code: &[u8]) -> bool {
    if code.len() != GENERATED_LENGTH {
        return false;
    }
    let (random, check) = code.split_at(RANDOM_LENGTH);
    has_short_shape(random) && check == check_characters(random)
}

/// A mistake is a wrong, missing or extra character, or two neighbours in the wrong order.
fn is_one_mistake_from_generated(code: &[u8]) -> bool {
    if code.len().abs_diff(GENERATED_LENGTH) > 1 {
        return false;
    }
    (0..=code.len()).any(|place| {
        let (before, rest) = code.split_at(place);
        let mends = |middle: &[u8], after: &[u8]| is_generated(&[before, middle, after].concat());
        let any_character_mends = |after| ALPHABET.iter().any(|&new| mends(&[new], after));

        let is_missing = any_character_mends(rest);
        let is_wrong = matches!(rest, [_, after @ ..] if any_character_mends(after));
        let is_extra = matches!(rest, [_, after @ ..] if mends(&[], after));
        let is_swapped = matches!(rest, [a, b, after @ ..] if mends(&[*b, *a], after));
        is_missing || is_wrong || is_extra || is_swapped
    })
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
    use proptest::prelude::*;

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
    fn o_i_and_l_in_a_short_code_mean_0_and_1() {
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
            assert_eq!(expected.len(), 16);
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
    fn the_check_never_changes() {
        assert_eq!(&check_characters(b"7F3KQ9ZD2MXA"), b"VN08");
        assert_eq!(name("7f3k q9zd 2mxa vnO8"), "7f3kq9zd2mxavn08");
    }

    /// The text with one mistake of each kind, at `place`.
    fn mistakes(code: &str, place: usize, other: char) -> [String; 5] {
        let edited = |edit: &dyn Fn(&mut Vec<char>)| {
            let mut characters = code.chars().collect();
            edit(&mut characters);
            characters.into_iter().collect()
        };
        [
            edited(&|code| code[place] = other),
            edited(&|code| code.insert(place, other)),
            edited(&|code| code.push(other)),
            edited(&|code| _ = code.remove(place)),
            edited(&|code| code.swap(place, place.saturating_sub(1))),
        ]
    }

    proptest! {
        #[test]
        fn one_mistake_in_a_generated_code_is_refused(
            random in "[0-9A-HJKMNP-TV-Z]{12}",
            place in 0..GENERATED_LENGTH,
            other in "[0-9A-HJKMNP-Z_éЖ]",
        ) {
            let check = check_characters(random.as_bytes());
            let code = random + str::from_utf8(&check).unwrap();
            for typed in mistakes(&code, place, other.parse().unwrap()) {
                // A swap of equals changes nothing, and one mistake in a million makes another code.
                if !is_generated(typed.as_bytes()) {
                    let error = room_name(&typed).unwrap_err().to_string();
                    prop_assert!(error.contains("typing mistake"), "{typed}: {error}");
                }
            }
        }

        #[test]
        fn a_text_of_another_length_is_never_refused(typed in "[0-9a-z]{1,14}|[0-9a-z]{18,64}") {
            prop_assert!(room_name(&typed).is_ok());
        }
    }

    #[test]
    fn long_words_are_almost_never_refused() {
        let words = [
            "friday", "lunch", "office", "stack", "finals", "north", "league", "night",
        ];
        let mut refused = 0;
        for first in words {
            for second in words {
                for number in 2000..2020 {
                    let word = format!("{first}{second}s{number}");
                    match room_name(&word) {
                        Ok(name) => assert_eq!(name, word),
                        Err(_) => refused += 1,
                    }
                }
            }
        }
        assert!(refused <= 2, "{refused} of 1280");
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
