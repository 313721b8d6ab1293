//! A replay as a link, and finding one in text that mail or chat has passed on.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use percent_encoding::percent_decode_str;
use twinwell_core::Simulation;

use crate::{Error, Replay};

/// What comes before the replay's data.
const KEY: &str = "#r=";
/// How many further links in one text are compared with the first.
const MAX_REPEATS: usize = 8;
pub(crate) const MAX_LINK_BYTES: usize = 4 << 20;
const LINK_LIMIT: Error = Error::TooLarge("4 MiB a link");
/// What mail and chat add: `>` quoting, Markdown escapes and invisible break hints.
const NOISE: [char; 6] = ['>', '\\', '\u{AD}', '\u{200B}', '\u{2060}', '\u{FEFF}'];

impl<G: Simulation> Replay<G> {
    /// The whole replay in the fragment of a URL that starts with `base`. Browsers never send
    /// a fragment to a server.
    pub fn to_link(&self, base: &str) -> Result<String, Error> {
        let mut bytes = self.to_bytes()?;
        // Base 64 then has no partial group, which words pasted after the link would run into.
        bytes.resize(bytes.len().next_multiple_of(3), 0);
        let base = base.split('#').next().unwrap_or_default();
        within_limit(format!("{base}{KEY}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    /// Like [`to_link`](Self::to_link), but points at the state after `frame` frames, which
    /// [`link_frame`] reads back.
    pub fn to_link_at(&self, base: &str, frame: u32) -> Result<String, Error> {
        within_limit(format!("{}&f={frame}", self.to_link(base)?))
    }

    /// Reads a link as people paste it: wrapped over lines, quoted, in brackets, or amid text.
    /// Any `&key=value` parts after the replay are ignored.
    pub fn from_link(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_LINK_BYTES {
            return Err(LINK_LIMIT);
        }
        let text = clean(text);
        let mut links = text.split(KEY).skip(1).map(Self::from_link_data);
        let first = links.next().ok_or(Error::NotAReplay)??;

        // Markdown and mail often repeat a link beside itself. They may shorten the copy, so one
        // that does not open is no error.
        for other in links.take(MAX_REPEATS).flatten() {
            if !first.is_same_game(&other) {
                return Err(Error::SeveralLinks);
            }
        }
        Ok(first)
    }

    fn is_same_game(&self, other: &Self) -> bool {
        self.header.seed == other.header.seed
            && self.frames == other.frames
            && self.end == other.end
    }

    fn from_link_data(data: &str) -> Result<Self, Error> {
        let length = data.find(|letter| !is_data(letter)).unwrap_or(data.len());
        let whole_groups = &data[..length / 4 * 4];
        let bytes = URL_SAFE_NO_PAD
            .decode(whole_groups)
            .map_err(|_| Error::BadLink)?;
        let (replay, reader) = Self::read(&bytes).map_err(|error| match error {
            Error::NotAReplay | Error::CutShort | Error::Damaged { .. } => Error::BadLink,
            other => other,
        })?;

        // Chat programs cut long messages: say so, rather than show part of a game. The link of an
        // unfinished replay stops after a whole record, and up to two bytes of padding.
        let stops_within_record = bytes.len() > reader.offset + 2;
        if replay.end.is_none() && (replay.frames == 0 || stops_within_record) {
            return Err(Error::BadLink);
        }
        Ok(replay)
    }
}

/// The frame that a link points at, if it names one. It may lie past the replay's end.
///
/// ```
/// assert_eq!(twinwell_replay::link_frame("https://example.org/#r=iVRXUgEB&f=600"), Some(600));
/// ```
pub fn link_frame(text: &str) -> Option<u32> {
    // Spaces within a line are kept, so that a number in the words after the link stays out of it.
    let mut joined = String::new();
    for line in text.lines() {
        joined += line.trim_start_matches(['>', ' ', '\t']).trim_end();
    }
    let text = unescape(&joined.replace(NOISE, ""));

    let (_, fragment) = text.split_once(KEY)?;
    let after_data = fragment.trim_start_matches(is_data);
    let parts = after_data
        .split([' ', '\t', '#'])
        .next()?
        .replace("&amp;", "&");
    let value = parts.split('&').find_map(|part| part.strip_prefix("f="))?;
    let digits = value
        .split(|letter: char| !letter.is_ascii_digit())
        .next()?;
    digits.parse().ok()
}

fn is_data(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_".contains(letter)
}

fn within_limit(link: String) -> Result<String, Error> {
    if link.len() > MAX_LINK_BYTES {
        Err(LINK_LIMIT)
    } else {
        Ok(link)
    }
}

/// Whether the text has a link that holds a replay, whole or not.
#[doc(hidden)]
pub fn is_link(text: &str) -> bool {
    clean(text).contains(KEY)
}

/// Undoes the wrapping, quoting and escaping of a pasted link.
fn clean(text: &str) -> String {
    let is_added = |letter: char| letter.is_whitespace() || NOISE.contains(&letter);
    unescape(&text.replace(is_added, ""))
}

/// Mail filters wrap a link in one of their own, with its punctuation percent-encoded.
fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
