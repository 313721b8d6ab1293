//! Links to a room or a seed. Like a replay's, they keep everything in the fragment, which browsers
//! never send to a server:
//!
//! - `#room=CODE`, then any of `&relay=URL`, `&ice=URL`, `&here` and `&watch`
//! - `#seed=N&mode=MODE`

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use twinwell_sim::Mode;

/// Stands where the web address would when none is known. The game accepts any start.
pub const CODE_BASE: &str = "twinwell:";
const MAX_LINK_BYTES: usize = 4096;
/// Leaves addresses readable, and nothing that chat programs take for markup.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b':')
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'+');

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Room { room: RoomLink, spectates: bool },
    Seed { seed: u32, mode: Mode },
}

/// All that someone with no settings needs to find a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoomLink {
    pub code: String,
    /// Empty for the public ones.
    pub relays: Vec<String>,
    /// Empty for what suits the relays.
    pub ice: Vec<String>,
}

/// The relay that serves the page at this address.
pub fn relay_of(page: &str) -> Option<String> {
    let folder = page
        .strip_suffix("index.html")
        .unwrap_or(page)
        .trim_end_matches('/');
    Some(format!("ws{}", folder.strip_prefix("http")?))
}

/// The page that the relay at this address serves.
pub fn page_of(relay: &str) -> String {
    format!("{}/", relay.replacen("ws", "http", 1))
}

impl RoomLink {
    /// Browsers let a page on https open no plain WebSocket.
    pub fn is_blocked_from(&self, page: &str) -> bool {
        let is_plain = |relay: &String| !relay.to_lowercase().contains("wss://");
        page.starts_with("https:") && !self.relays.is_empty() && self.relays.iter().all(is_plain)
    }
}

impl Link {
    /// Finds a link in text as people paste it. `None` if there is none of these kinds.
    pub fn find(text: &str) -> Option<Result<Self, String>> {
        let word = text
            .split_whitespace()
            .find(|it| it.contains("#room=") || it.contains("#seed="))?;
        if word.len() > MAX_LINK_BYTES {
            return Some(Err("the link is over the limit of 4 KiB".into()));
        }
        let (before, fragment) = word.rsplit_once('#')?;
        let fragment = fragment.replace("&amp;", "&").replace('\\', "");
        let is_outside = |it: char| !it.is_ascii_alphanumeric() && !"%&=:/.-+_".contains(it);
        let fragment = fragment
            .split(is_outside)
            .next()?
            .trim_end_matches(['.', ':', '_']);
        let page = ["https://", "http://"]
            .iter()
            .find_map(|it| before.rfind(it));
        Some(Self::parse(
            page.map_or("", |start| &before[start..]),
            fragment,
        ))
    }

    fn parse(page: &str, fragment: &str) -> Result<Self, String> {
        let values = |key: &str| -> Vec<String> {
            let pairs = fragment
                .split('&')
                .map(|part| part.split_once('=').unwrap_or((part, "")));
            let matching = pairs.filter(|&(name, _)| name == key);
            matching
                .map(|(_, it)| percent_decode_str(it).decode_utf8_lossy().into())
                .collect()
        };
        if let Some(code) = values("room").pop() {
            let mut relays = values("relay");
            if !values("here").is_empty() {
                relays.push(relay_of(page).ok_or("the link has lost its start; copy all of it")?);
            }
            let room = RoomLink {
                code,
                relays,
                ice: values("ice"),
            };
            return Ok(Self::Room {
                room,
                spectates: !values("watch").is_empty(),
            });
        }
        let seed = values("seed").pop().and_then(|seed| seed.parse().ok());
        let seed = seed.ok_or("the link's seed is not a whole number from 0 to 4294967295")?;
        let name = values("mode").pop().unwrap_or(Mode::Sprint.name().into());
        let mode = Mode::ALL
            .iter()
            .find(|mode| mode.name().eq_ignore_ascii_case(&name));
        Ok(Self::Seed {
            seed,
            mode: *mode.ok_or("the link names a mode that this version lacks")?,
        })
    }

    pub fn to_text(&self, base: &str) -> String {
        let base = base.split('#').next().unwrap_or_default();
        let (room, spectates) = match self {
            Self::Seed { seed, mode } => return format!("{base}#seed={seed}&mode={}", mode.name()),
            Self::Room { room, spectates } => (room, *spectates),
        };
        let pair = |key, value: &String| format!("{key}={}", utf8_percent_encode(value, ESCAPED));
        let mut parts = vec![pair("room", &room.code)];
        if relay_of(base).is_some_and(|own| room.relays == [own]) {
            parts.push("here".into());
        } else {
            parts.extend(room.relays.iter().map(|relay| pair("relay", relay)));
        }
        parts.extend(room.ice.iter().map(|server| pair("ice", server)));
        parts.extend(spectates.then(|| "watch".into()));
        format!("{base}#{}", parts.join("&"))
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;

    use super::*;

    fn room(code: &str, relays: &[&str], ice: &[&str], spectates: bool) -> Link {
        let owned = |list: &[&str]| list.iter().map(|&it| it.into()).collect();
        let room = RoomLink {
            code: code.into(),
            relays: owned(relays),
            ice: owned(ice),
        };
        Link::Room { room, spectates }
    }

    #[test]
    fn a_room_on_the_relay_that_serves_the_page_has_a_short_link() {
        let link = room("7F3K", &["ws://192.168.1.5:3536"], &[], false);
        let text = link.to_text("http://192.168.1.5:3536/");
        assert_eq!(text, "http://192.168.1.5:3536/#room=7F3K&here");
        assert_eq!(Link::find(&text), Some(Ok(link)));
        assert!(Link::find("#room=7F3K&here").unwrap().is_err());
    }

    #[test]
    fn links_survive_chat_and_mail() {
        let relays = ["nostr+wss://a.example", "nostr+ws://[::1]:7"];
        let seed = Link::Seed {
            seed: u32::MAX,
            mode: Mode::Ultra,
        };
        for link in [room("Été_1", &relays, &["turn:a:p&s#s@b:1"], true), seed] {
            for base in ["https://example.org/a/", CODE_BASE] {
                let text = link.to_text(base);
                for pasted in [
                    format!("join me: {text}."),
                    format!("<{text}>, now!"),
                    format!("[{text}]({text})"),
                    format!("“{text}”\r\n"),
                    text.replace('&', "&amp;"),
                    format!("{text}&later=1"),
                    format!("来{text}一起玩"),
                    format!("_{text}_"),
                ] {
                    assert_eq!(Link::find(&pasted), Some(Ok(link.clone())), "{pasted}");
                }
            }
        }
    }

    #[test]
    fn any_values_come_back_whole() {
        let (mut rng, letters) = (
            Mulberry32::new(1),
            ['a', '&', '#', '=', '%', ' ', 'é', ')', '.'],
        );
        let mut text = || {
            (0..6)
                .map(|_| letters[rng.below(9) as usize])
                .collect::<String>()
                + "z"
        };
        for _ in 0..500 {
            let link = room(&text(), &[&text(), &text()], &[&text()], false);
            assert_eq!(
                Link::find(&link.to_text("https://example.org/#old")),
                Some(Ok(link))
            );
        }
    }

    #[test]
    fn bad_links_name_their_fault() {
        let long = format!("#room={}", "a".repeat(5000));
        for (text, cause) in [
            ("#seed=-1", "0 to 4294967295"),
            ("#seed=4294967296", "0 to 4294967295"),
            ("#seed=1&mode=zen", "mode"),
            (&long, "4 KiB"),
        ] {
            assert!(
                Link::find(text).unwrap().unwrap_err().contains(cause),
                "{text}"
            );
        }
        assert_eq!(Link::find("https://example.org/#r=abc"), None);
    }
}
