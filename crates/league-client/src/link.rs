//! Links into a league:
//!
//! - `LEAGUE/r/ID[?f=FRAME]` and `LEAGUE/matches/ID` are a replay, as is `LEAGUE/play/#s=ID[&f=FRAME]`
//! - `LEAGUE/live/ID` and `LEAGUE/play/#live=ID` are a match that is being played
//! - `ANYTHING#l=ADDRESS`, and any other page of a league, invite the player to join it

use std::{collections::HashMap, fmt};

use url::{Url, form_urlencoded};

use crate::address::LeagueAddress;

const MAX_LINK_BYTES: usize = 4096;
const MAX_ID_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeagueLink {
    Join(LeagueAddress),
    Replay(ShortLink),
    Live(LiveLink),
}

/// A replay that a league keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortLink {
    pub league: LeagueAddress,
    pub id: String,
    /// The viewer opens paused here.
    pub frame: Option<u32>,
}

/// A ranked match that is being played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveLink {
    pub league: LeagueAddress,
    pub id: String,
}

impl LeagueLink {
    /// Finds a link in text as people paste it. Any plain web address may be a league's, so look for
    /// the other kinds of link first.
    pub fn find(text: &str) -> Option<Self> {
        let url = find_url(text)?;
        let fragment = url.fragment().unwrap_or_default();
        let parameters: HashMap<_, _> = url
            .query_pairs()
            .chain(form_urlencoded::parse(fragment.as_bytes()))
            .collect();
        let parameter = |name| parameters.get(name).map(AsRef::as_ref);
        if let Some(address) = parameter("l") {
            return address.parse().ok().map(Self::Join);
        }

        let league = LeagueAddress::of(&url)?;
        let path: Vec<&str> = url.path_segments()?.collect();
        match (&path[..], parameter("s"), parameter("live")) {
            (&["r" | "matches", id] | &["r" | "matches", id, ""], ..)
            | (&["api", "replays", id], ..)
            | (&["play", ..], Some(id), _) => Some(Self::Replay(ShortLink {
                league,
                id: checked_id(id)?,
                frame: parameter("f").and_then(|frame| frame.parse().ok()),
            })),
            (&["live", id], ..) | (&["play", ..], _, Some(id)) if !id.is_empty() => {
                let id = checked_id(id)?;
                Some(Self::Live(LiveLink { league, id }))
            }
            // A league's pages have no fragment. This may be a long link that has been cut.
            _ if !fragment.is_empty() => None,
            _ => Some(Self::Join(league)),
        }
    }
}

impl ShortLink {
    pub fn find(text: &str) -> Option<Self> {
        match LeagueLink::find(text)? {
            LeagueLink::Replay(link) => Some(link),
            LeagueLink::Join(_) | LeagueLink::Live(_) => None,
        }
    }
}

/// The first address in the text, less the brackets and punctuation around it.
fn find_url(text: &str) -> Option<Url> {
    let schemes = ["https://", "http://", "twinwell:"];
    let start = schemes.iter().filter_map(|it| text.find(it)).min()?;
    let ends_link = |letter: char| letter.is_whitespace() || "<>()\"'“”‘’".contains(letter);
    let word = text[start..].split(ends_link).next()?;
    if word.len() > MAX_LINK_BYTES {
        return None;
    }
    // Mail and Markdown escape some characters, and a sentence may go on after the link.
    let word = word.replace("&amp;", "&").replace('\\', "");
    Url::parse(word.trim_end_matches(['.', ',', '!', '?', ';', ']'])).ok()
}

fn checked_id(id: &str) -> Option<String> {
    let is_id_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_id = (1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(is_id_byte);
    is_id.then(|| id.into())
}

impl fmt::Display for ShortLink {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.league.url(&["r", &self.id]))?;
        match self.frame {
            Some(frame) => write!(out, "?f={frame}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for LiveLink {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.league.url(&["live", &self.id]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn league() -> LeagueAddress {
        "https://a.org".parse().unwrap()
    }

    fn short(frame: Option<u32>) -> ShortLink {
        ShortLink {
            league: league(),
            id: "x_Y-7".into(),
            frame,
        }
    }

    #[test]
    fn each_form_of_link_is_known() {
        let live = LeagueLink::Live(LiveLink {
            league: league(),
            id: "x_Y-7".into(),
        });
        for (text, meaning) in [
            ("https://a.org/r/x_Y-7", LeagueLink::Replay(short(None))),
            (
                "https://a.org/matches/x_Y-7/",
                LeagueLink::Replay(short(None)),
            ),
            (
                "https://a.org/play/#s=x_Y-7&f=9",
                LeagueLink::Replay(short(Some(9))),
            ),
            ("https://a.org/live/x_Y-7", live.clone()),
            ("https://a.org/play/#live=x_Y-7", live),
            ("https://a.org/live/", LeagueLink::Join(league())),
            ("https://a.org/players/Ann", LeagueLink::Join(league())),
            (
                "twinwell://league/#l=https%3A%2F%2Fa.org",
                LeagueLink::Join(league()),
            ),
            (
                "https://b.org/twinwell/#l=a.org",
                LeagueLink::Join(league()),
            ),
        ] {
            assert_eq!(LeagueLink::find(text), Some(meaning), "{text}");
        }
    }

    #[test]
    fn a_short_link_survives_chat_and_mail() {
        for link in [short(None), short(Some(1200))] {
            for pasted in [
                format!("look: {link}."),
                format!("<{link}>, now!"),
                format!("[{link}]({link})"),
                format!("“{link}”\r\n"),
                link.to_string().replace('_', "\\_"),
            ] {
                assert_eq!(ShortLink::find(&pasted).as_ref(), Some(&link), "{pasted}");
            }
        }
    }

    #[test]
    fn other_text_is_no_link() {
        let long = format!("https://a.org/r/{}", "a".repeat(65));
        for text in [
            "r/abc",
            "https://a.org/#r",
            "https://a.org/play/#s=../me",
            "twinwell:#l=",
            &long,
        ] {
            assert_eq!(LeagueLink::find(text), None, "{text}");
        }
    }
}
