//! The digits of a code, without what fumen, mail and chat have put between them.

use super::code::{BITS_PER_DIGIT, DIGITS};

/// Fumen puts a question mark into a long code at intervals. The rest are invisible, and let a web
/// page break a long word.
const FILLERS: [char; 5] = ['?', '\u{AD}', '\u{200B}', '\u{2060}', '\u{FEFF}'];

/// What a space within a code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spaces {
    /// The code was wrapped.
    Nothing,
    /// The code went through a URL's query, where `+` means a space.
    Plus,
}

#[derive(Clone)]
pub(super) struct Digits<'a> {
    rest: &'a str,
    spaces: Spaces,
}

impl<'a> Digits<'a> {
    pub(super) fn new(text: &'a str, spaces: Spaces) -> Self {
        Self { rest: text, spaces }
    }

    /// The text that has not been read.
    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn is_at_end_of_word(&self) -> bool {
        let after = self.rest.trim_start_matches(FILLERS);
        !after.starts_with(|letter| digit_value(letter).is_some())
    }

    /// `None` if the digits run out.
    pub(super) fn number(&mut self, digits: usize) -> Option<usize> {
        let mut number = 0;
        for place in 0..digits {
            number |= self.next()? << (BITS_PER_DIGIT * place);
        }
        Some(number)
    }
}

impl Iterator for Digits<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        loop {
            let mut letters = self.rest.chars();
            let letter = match letters.next()? {
                ' ' if self.spaces == Spaces::Plus => '+',
                letter => letter,
            };
            let value = digit_value(letter);
            if value.is_none() && !letter.is_whitespace() && !FILLERS.contains(&letter) {
                return None;
            }
            self.rest = letters.as_str();
            if value.is_some() {
                return value;
            }
            // A reply quotes each line.
            if letter == '\n' && self.rest.starts_with('>') {
                self.rest = self.rest.trim_start_matches(['>', ' ']);
            }
        }
    }
}

/// The start of the text, as far as it could be part of a code.
pub(super) fn first_word(text: &str) -> &str {
    let ends_word = |letter| digit_value(letter).is_none() && !FILLERS.contains(&letter);
    &text[..text.find(ends_word).unwrap_or(text.len())]
}

fn digit_value(letter: char) -> Option<usize> {
    DIGITS.iter().position(|&digit| char::from(digit) == letter)
}
