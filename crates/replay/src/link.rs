use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use twinwell_core::Simulation;

use crate::{Error, Replay};

const KEY: &str = "#r=";
pub(crate) const MAX_LINK_BYTES: usize = 4 << 20;

impl<G: Simulation> Replay<G> {
    /// The whole replay in the fragment of a URL that starts with `base`. Browsers never send
    /// a fragment to a server.
    pub fn to_link(&self, base: &str) -> Result<String, Error> {
        let mut bytes = self.to_bytes()?;
        // Whole groups of three keep words that follow a pasted link out of its last byte.
        bytes.resize(bytes.len().next_multiple_of(3), 0);
        let base = base.split('#').next().unwrap_or_default();
        let link = format!("{base}{KEY}{}", URL_SAFE_NO_PAD.encode(bytes));
        if link.len() > MAX_LINK_BYTES { Err(LINK_LIMIT) } else { Ok(link) }
    }

    /// Reads a link as people paste it: wrapped over lines, quoted, in brackets, or amid text.
    pub fn from_link(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_LINK_BYTES {
            return Err(LINK_LIMIT);
        }
        let text = unwrapped(text);
        let mut links = text.split(KEY).skip(1).map(Self::from_link_data);
        let first = links.next().ok_or(Error::NotAReplay)??;
        // Markdown and mail often repeat a link beside itself.
        let facts = |replay: &Self| (replay.header.seed, replay.frames, replay.end);
        if links.take(8).flatten().any(|other| facts(&other) != facts(&first)) {
            return Err(Error::SeveralLinks);
        }
        Ok(first)
    }

    fn from_link_data(data: &str) -> Result<Self, Error> {
        let is_data = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let length = data.find(|letter| !is_data(letter)).unwrap_or(data.len());
        let bytes = URL_SAFE_NO_PAD.decode(&data[..length / 4 * 4]).map_err(|_| Error::BadLink)?;
        match Self::read(&bytes) {
            // Chat programs cut long messages: say so, rather than show part of a game.
            Ok((replay, read))
                if replay.end.is_none() && (replay.frames == 0 || bytes.len() > read + 2) =>
            {
                Err(Error::BadLink)
            }
            Ok((replay, _)) => Ok(replay),
            Err(Error::NotAReplay | Error::CutShort | Error::Damaged { .. }) => Err(Error::BadLink),
            Err(other) => Err(other),
        }
    }
}

const LINK_LIMIT: Error = Error::TooLarge("4 MiB a link");

pub(crate) fn is_link(text: &str) -> bool {
    unwrapped(text).contains(KEY)
}

/// Undoes what mail and chat do: line breaks, `>` quoting, invisible break hints, Markdown escapes.
fn unwrapped(text: &str) -> String {
    let noise = ['>', '\\', '\u{AD}', '\u{200B}', '\u{2060}', '\u{FEFF}'];
    text.chars().filter(|letter| !letter.is_whitespace() && !noise.contains(letter)).collect()
}
