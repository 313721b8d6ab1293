//! Finds a code in text as people paste it.
//!
//! A code has no end mark, and its digits are letters, so the words after it look like more of it.
//! A space may end it, or be a wrapped line, or have been a `+`. But few strings of digits are whole
//! pages. So we read the code with each meaning of a space, and keep the reading that gets furthest.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail};
use percent_encoding::percent_decode_str;

use super::{
    code::Version,
    digits::{Digits, Spaces, first_word},
    read::Reader,
};

/// Pages after these are not read.
pub(super) const MAX_PAGES: usize = 100_000;
/// Each mail filter or redirect that a link goes through may encode it once more.
const MAX_ENCODINGS: usize = 8;
/// Only the first code is read, so there is no need to look at all that a long text has.
const MAX_CANDIDATES: usize = 100;
/// A word as long as this is more likely the rest of a damaged code.
const LONG_WORD: usize = 24;
/// The letter before the version only picks a mode of fumen's editor.
const MODE_LETTERS: [char; 6] = ['v', 'm', 'd', 'V', 'M', 'D'];
const VERSION_DIGITS: usize = 3;

/// A code that has been read once, and found to make sense.
pub(super) struct Code {
    /// From the first digit on.
    text: String,
    pub(super) version: Version,
    pub(super) reading: Reading,
    /// Whether a different code follows it.
    pub(super) has_sibling: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    spaces: Spaces,
    pub(super) pages: usize,
    pub(super) end: End,
    unread_bytes: usize,
}

/// How a code ends, from the least believable way to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    /// Its pages are whole, but there seem to have been more.
    Doubtful,
    Clean,
    /// At [`MAX_PAGES`].
    Limit,
}

/// Text that starts like a code, such as `v115@`.
struct Candidate<'a> {
    version: u16,
    /// Up to the next candidate.
    text: &'a str,
    /// If not, it may as well be part of an e-mail address.
    starts_a_word: bool,
}

/// Whether the text holds something that is meant as a fumen, alone or in a URL.
pub fn is_fumen(text: &str) -> bool {
    candidates(&percent_decoded(text))
        .iter()
        .any(Candidate::is_meant_as_code)
}

impl Code {
    /// The first code in the text.
    pub(super) fn find(text: &str) -> Result<Self> {
        let text = percent_decoded(text);
        let mut codes = candidates(&text)
            .into_iter()
            .filter(Candidate::is_meant_as_code);
        let Some(first) = codes.next() else {
            bail!("not a fumen: expected a code that starts v115@ or v110@");
        };
        let (version, reading) = first.read()?;
        Ok(Self {
            text: first.text[..first.text.len() - reading.unread_bytes].into(),
            version,
            reading,
            // A link in Markdown or mail often has its code twice.
            has_sibling: codes.any(|other| first_word(other.text) != first_word(first.text)),
        })
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader::new(Digits::new(&self.text, self.reading.spaces), self.version)
    }
}

impl Candidate<'_> {
    fn is_meant_as_code(&self) -> bool {
        self.starts_a_word || self.read().is_ok()
    }

    fn read(&self) -> Result<(Version, Reading)> {
        let version = match self.version {
            110 => Version::V110,
            115 => Version::V115,
            other => bail!(
                "the fumen is of version {other:03}, and Twinwell reads 110 and 115; \
                 open it in fumen, and copy it from there"
            ),
        };
        // Of two equal readings, this takes the later.
        let best = [Spaces::Plus, Spaces::Nothing]
            .into_iter()
            .filter_map(|spaces| longest_reading(self.text, version, spaces))
            .max_by_key(|reading| (reading.end, self.text.len() - reading.unread_bytes));
        let reading = best.ok_or(anyhow!("the fumen is cut short or mistyped; copy it again"))?;
        Ok((version, reading))
    }
}

/// Reads pages until they make no sense, and goes back to the last one that could end the code.
fn longest_reading(text: &str, version: Version, spaces: Spaces) -> Option<Reading> {
    let mut reader = Reader::new(Digits::new(text, spaces), version);
    let mut longest: Option<Reading> = None;
    for pages in 1..=MAX_PAGES {
        if reader.page().is_none() {
            break;
        }
        let Some(end) = end_at(&reader, pages) else {
            continue;
        };
        let unread_bytes = reader.digits.rest().len();
        // Now and then, words after the code happen to be a page.
        if let Some(shorter) = longest
            && is_prose(&text[text.len() - shorter.unread_bytes..text.len() - unread_bytes])
        {
            break;
        }
        longest = Some(Reading {
            spaces,
            pages,
            end,
            unread_bytes,
        });
    }
    longest
}

/// `None` if the code cannot end after the page that was just read.
fn end_at(reader: &Reader, pages: usize) -> Option<End> {
    let rest = reader.digits.rest();
    let has_more_digits = || Digits::new(rest, Spaces::Nothing).next().is_some();
    if pages == MAX_PAGES && has_more_digits() {
        return Some(End::Limit);
    }
    if !reader.digits.is_at_end_of_word() {
        return None;
    }
    if reader.expects_more() {
        return (!has_more_digits()).then_some(End::Doubtful);
    }
    let next_word = first_word(rest.trim_start_matches(['?', ' ', '\t', '\r', '\n']));
    if next_word.len() >= LONG_WORD {
        return Some(End::Doubtful);
    }
    Some(End::Clean)
}

/// Pages have capitals or figures in the middle of a word, and sentences seldom do.
fn is_prose(text: &str) -> bool {
    let mut inner_letters = text
        .split_whitespace()
        .flat_map(|word| word.chars().skip(1));
    inner_letters.all(|letter| letter.is_ascii_lowercase() || letter == '?')
}

fn candidates(text: &str) -> Vec<Candidate<'_>> {
    let mut found: Vec<Candidate> = Vec::new();
    for (at, _) in text.match_indices('@') {
        let start = at.saturating_sub(VERSION_DIGITS);
        // Only numbers near fumen's own versions count.
        let Some(Ok(version @ 90..=199)) = text.get(start..at).map(str::parse) else {
            continue;
        };
        let before_letter = text[..start].strip_suffix(MODE_LETTERS);
        if let Some(previous) = found.last_mut() {
            let own_bytes = text.len() - before_letter.map_or(start, str::len);
            previous.text = &previous.text[..previous.text.len() - own_bytes];
        }
        if found.len() == MAX_CANDIDATES {
            break;
        }
        found.push(Candidate {
            version,
            text: &text[at + 1..],
            starts_a_word: before_letter
                .is_some_and(|it| !it.ends_with(|letter: char| letter.is_ascii_alphanumeric())),
        });
    }
    found
}

/// No digit is a percent sign, so decoding once too often does no harm.
fn percent_decoded(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ENCODINGS {
        match percent_decode_str(&text).decode_utf8_lossy() {
            Cow::Owned(decoded) => text = Cow::Owned(decoded),
            Cow::Borrowed(_) => break,
        }
    }
    text
}
