use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use twinwell_core::Simulation;

use crate::{Error, Replay};

const KEY: &str = "#r=";
pub(crate) const MAX_LINK_BYTES: usize = 4 << 20;
const LINK_LIMIT: Error = Error::TooLarge("4 MiB a link");
/// What mail and chat add: `>` quoting, Markdown escapes and invisible break hints.
const NOISE: [char; 6] = ['>', '\\', '\u{AD}', '\u{200B}', '\u{2060}', '\u{FEFF}'];

impl<G: Simulation> Replay<G> {
    /// The whole replay in the fragment of a URL that starts with `base`. Browsers never send
    /// a fragment to a server.
    pub fn to_link(&self, base: &str) -> Result<String, Error> {
        let mut bytes = self.to_bytes()?;
        // Whole groups of three keep words that follow a pasted link out of its last byte.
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
        let text = unwrapped(text);
        let mut links = text.split(KEY).skip(1).map(Self::from_link_data);
        let first = links.next().ok_or(Error::NotAReplay)??;
        // Markdown and mail often repeat a link beside itself.
        let facts = |replay: &Self| (replay.header.seed, replay.frames, replay.end);
        if links
            .take(8)
            .flatten()
            .any(|other| facts(&other) != facts(&first))
        {
            return Err(Error::SeveralLinks);
        }
        Ok(first)
    }

    fn from_link_data(data: &str) -> Result<Self, Error> {
        let length = data.find(|letter| !is_data(letter)).unwrap_or(data.len());
        let bytes = URL_SAFE_NO_PAD
            .decode(&data[..length / 4 * 4])
            .map_err(|_| Error::BadLink)?;
        match Self::read(&bytes) {
            // Chat programs cut long messages: say so, rather than show part of a game.
            Ok((replay, reader))
                if replay.end.is_none()
                    && (replay.frames == 0 || bytes.len() > reader.offset + 2) =>
            {
                Err(Error::BadLink)
            }
            Ok((replay, _)) => Ok(replay),
            Err(Error::NotAReplay | Error::CutShort | Error::Damaged { .. }) => Err(Error::BadLink),
            Err(other) => Err(other),
        }
    }
}

/// The frame that a link points at, if it names one. It may lie past the replay's end.
///
/// ```
/// assert_eq!(twinwell_replay::link_frame("https://example.org/#r=iVRXUgEB&f=600"), Some(600));
/// ```
pub fn link_frame(text: &str) -> Option<u32> {
    // Spaces within a line are kept, so that a number in the words after the link stays out of it.
    let lines = text
        .lines()
        .map(|line| line.trim_start_matches(['>', ' ', '\t']).trim_end());
    let text = unescaped(
        lines
            .flat_map(str::chars)
            .filter(|it| !NOISE.contains(it))
            .collect(),
    );
    let parts = text.split_once(KEY)?.1.trim_start_matches(is_data);
    let parts = parts.split([' ', '\t', '#']).next()?.replace("&amp;", "&");
    let value = parts.split('&').find_map(|part| part.strip_prefix("f="))?;
    value
        .split(|letter: char| !letter.is_ascii_digit())
        .next()?
        .parse()
        .ok()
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

pub(crate) fn is_link(text: &str) -> bool {
    unwrapped(text).contains(KEY)
}

fn unwrapped(text: &str) -> String {
    unescaped(
        text.chars()
            .filter(|it| !it.is_whitespace() && !NOISE.contains(it))
            .collect(),
    )
}

/// Mail filters wrap a link in one of their own, with its punctuation percent-encoded.
fn unescaped(text: String) -> String {
    text.replace("%23", "#")
        .replace("%3D", "=")
        .replace("%3d", "=")
        .replace("%26", "&")
}
