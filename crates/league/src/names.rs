//! Players' names: which are allowed, and which count as the same.

use caseless::Caseless;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup},
};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_security::skeleton;

pub const MAX_CHARACTERS: usize = 24;
/// Shown in place of a player whose data has been deleted. Nobody may take it.
pub const DELETED: &str = "Deleted player";
/// More than any script needs. A taller stack would draw over the lines above.
const MAX_MARKS_IN_A_ROW: usize = 4;
/// Persian, the scripts of India and some emoji are spelt with these.
const JOINERS: [char; 2] = ['\u{200C}', '\u{200D}'];
/// Phones put it after an emoji.
const EMOJI_SELECTOR: char = '\u{FE0F}';
/// Symbols that are drawn as nothing.
const BLANKS: [char; 2] = ['\u{2800}', '\u{1D159}'];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("a name needs at least one letter or digit")]
    NoLetter,
    #[error("a name can have at most {MAX_CHARACTERS} characters")]
    TooLong,
    #[error("a name cannot have the invisible or control character U+{:04X}", u32::from(*.0))]
    Invisible(char),
    #[error("a name cannot have more than {MAX_MARKS_IN_A_ROW} accents on one letter")]
    TooManyMarks,
    #[error("that name is reserved")]
    Reserved,
}

/// A name that a player may have. Two names are the same if either of their keys is.
///
/// One key would not do. Greek `Ν` looks like `N` and its lower case looks like `v`, but `N` and `v`
/// are not alike.
#[derive(Clone, Debug)]
pub struct Name {
    text: String,
    pub(crate) by_case: String,
    pub(crate) by_looks: String,
}

impl Name {
    /// Spaces at the ends are dropped, and several in a row become one.
    pub fn new(text: &str) -> Result<Self, NameError> {
        // Tidying never shortens a real name this much, and a long text is refused unread.
        if text.len() > 16 * MAX_CHARACTERS {
            return Err(NameError::TooLong);
        }
        let text = tidy(text);
        check_characters(&text)?;
        if text.chars().count() > MAX_CHARACTERS {
            return Err(NameError::TooLong);
        }
        if !text.chars().any(char::is_alphanumeric) {
            return Err(NameError::NoLetter);
        }

        let plain: String = text.replace(JOINERS, "").nfkc().collect();
        let name = Self {
            by_case: comparable(&plain),
            by_looks: comparable(&skeleton(&plain).collect::<String>()),
            text,
        };
        if [&name.by_case, &name.by_looks].contains(&&comparable(DELETED)) {
            return Err(NameError::Reserved);
        }
        Ok(name)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

fn tidy(text: &str) -> String {
    let composed: String = text.replace(EMOJI_SELECTOR, "").nfc().collect();
    let words: Vec<&str> = composed
        .split(|character| category(character) == GeneralCategory::SpaceSeparator)
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}

fn check_characters(text: &str) -> Result<(), NameError> {
    let characters: Vec<char> = text.chars().collect();
    let mut marks = 0;
    for (index, &character) in characters.iter().enumerate() {
        if JOINERS.contains(&character) && joins_two_characters(&characters, index) {
            continue;
        }
        if is_invisible(character) {
            return Err(NameError::Invisible(character));
        }
        if is_combining_mark(character) {
            marks += 1;
        } else {
            marks = 0;
        }
        if marks > MAX_MARKS_IN_A_ROW {
            return Err(NameError::TooManyMarks);
        }
    }
    Ok(())
}

/// Whether the joiner at this index could change how its neighbours are drawn.
fn joins_two_characters(characters: &[char], index: usize) -> bool {
    if index == 0 || index + 1 == characters.len() {
        return false;
    }
    [characters[index - 1], characters[index + 1]]
        .iter()
        .all(|neighbour| !neighbour.is_ascii() && !JOINERS.contains(neighbour))
}

fn is_invisible(character: char) -> bool {
    let category = category(character);
    GeneralCategoryGroup::Other.contains(category)
        || (GeneralCategoryGroup::Separator.contains(category) && character != ' ')
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
        || BLANKS.contains(&character)
}

fn category(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}

/// Folds the case, and replaces each character with the one that it looks like (Unicode's TR 39).
fn comparable(text: &str) -> String {
    let mut text = text.to_owned();
    // Twice, since a look-alike may be a capital: `0` becomes `O`.
    for _ in 0..2 {
        let folded: String = text.chars().default_case_fold().collect();
        text = skeleton(&folded).collect();
    }
    // `i` is the same as `I`, which looks like `l`.
    text.replace('i', "l")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn are_same(first: &str, second: &str) -> bool {
        let [first, second] = [first, second].map(|text| Name::new(text).unwrap());
        first.by_case == second.by_case || first.by_looks == second.by_looks
    }

    #[test]
    fn case_and_look_alike_letters_make_no_difference() {
        for (first, second) in [
            ("alice", "ALICE"),
            ("alice", "\u{430}lice"),
            ("Alice", "AIice"),
            ("alice", "AL1CE"),
            ("bob", "B0B"),
            ("Bob", "\u{412}ob"),
            ("Nina", "\u{39D}ina"),
            ("Нина", "нина"),
            ("Straße", "STRASSE"),
            ("max", "ｍａｘ"),
            ("max", "𝐦𝐚𝐱"),
            ("Max", "rnax"),
            ("Zoë", "Zoe\u{308}"),
            ("a b", " a \u{A0} b "),
            ("علی\u{200C}رضا", "علیرضا"),
        ] {
            assert!(are_same(first, second), "{first} and {second}");
        }
    }

    #[test]
    fn names_that_look_different_are_different() {
        for (first, second) in [("nan", "van"), ("Zoë", "Zoe"), ("a b", "ab"), ("双", "子")] {
            assert!(!are_same(first, second), "{first} and {second}");
        }
    }

    #[test]
    fn ordinary_names_are_kept_as_they_are() {
        for text in [
            "O'Brien Jr.",
            "双子",
            "김민수",
            "प्रिया",
            "น้ำผึ้ง",
            "علی\u{200C}رضا",
            "Nguyễn",
            "a/b?c#d%e",
            "<b>x</b>",
            "coder 👩\u{200D}💻",
        ] {
            assert_eq!(Name::new(text).unwrap().as_str(), text);
        }
    }

    #[test]
    fn a_bad_name_is_refused_with_its_reason() {
        for (text, error) in [
            ("", NameError::NoLetter),
            ("..", NameError::NoLetter),
            (&"x".repeat(25), NameError::TooLong),
            ("a\nb", NameError::Invisible('\n')),
            ("a\0", NameError::Invisible('\0')),
            ("a\u{202E}b", NameError::Invisible('\u{202E}')),
            ("a\u{200B}b", NameError::Invisible('\u{200B}')),
            ("a\u{200D}b", NameError::Invisible('\u{200D}')),
            ("a\u{2028}", NameError::Invisible('\u{2028}')),
            ("a\u{2800}", NameError::Invisible('\u{2800}')),
            ("\u{3164}", NameError::Invisible('\u{3164}')),
            (
                "x\u{300}\u{301}\u{302}\u{303}\u{304}",
                NameError::TooManyMarks,
            ),
            ("DELETED PIAYER", NameError::Reserved),
        ] {
            assert_eq!(Name::new(text).unwrap_err(), error, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        /// A page links to a player by their stored name, so that must find them again.
        #[test]
        fn an_accepted_name_is_printable_and_is_accepted_again(text in "a(\\PC|[ \u{200C}\u{FE0F}\u{301}\u{202E}]){0,8}") {
            if let Ok(name) = Name::new(&text) {
                prop_assert_eq!(twinwell_text::printable(name.as_str()), name.as_str());
                let again = Name::new(name.as_str()).unwrap();
                prop_assert_eq!((again.text, again.by_case), (name.text, name.by_case));
            }
        }
    }
}
