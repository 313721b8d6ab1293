//! Links to a room or a seed. Like a replay's, they keep everything in the fragment, which browsers
//! never send to a server:
//!
//! - `#room=CODE`, then any of `&relay=URL`, `&ice=URL`, `&here`, `&first_to=N` and `&watch`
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
    /// The rounds to ask for, if whoever follows the link turns out to create the room.
    pub first_to: Option<u8>,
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
    /// `servers`, less the TURN servers, whose addresses hold a password.
    pub fn ice_without_passwords(servers: &[String]) -> Vec<String> {
        let open = servers.iter().filter(|server| !server.contains('@'));
        open.cloned().collect()
    }

    /// Browsers let a page on https open no plain WebSocket.
    pub fn is_blocked_from(&self, page: &str) -> bool {
        let uses_public_relays = self.relays.is_empty();
        is_encrypted(page)
            && !uses_public_relays
            && !self.relays.iter().any(|relay| is_encrypted(relay))
    }
}

/// Whether a page's or a relay's address uses TLS. A relay's `https` stands for `wss`.
fn is_encrypted(address: &str) -> bool {
    let Some((scheme, _)) = address.split_once("://") else {
        return false;
    };
    let scheme = scheme.trim().to_ascii_lowercase();
    let scheme = scheme.strip_prefix("nostr+").unwrap_or(&scheme);
    matches!(scheme.trim(), "https" | "wss")
}

/// The `name=value` pairs after a link's `#`.
struct Parameters<'a>(&'a str);

impl Parameters<'_> {
    /// Each value of this name, decoded. A `+` stays, since Nostr relays' addresses have one.
    fn all(&self, wanted: &str) -> Vec<String> {
        let mut values = Vec::new();
        for pair in self.0.split('&') {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if name == wanted {
                values.push(percent_decode_str(value).decode_utf8_lossy().into_owned());
            }
        }
        values
    }

    fn last(&self, name: &str) -> Option<String> {
        self.all(name).pop()
    }

    fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }
}

impl Link {
    /// Finds a link in text as people paste it. `None` if there is none of these kinds.
    pub fn find(text: &str) -> Option<Result<Self, String>> {
        let word = text
            .split_whitespace()
            .find(|word| word.contains("#room=") || word.contains("#seed="))?;
        if word.len() > MAX_LINK_BYTES {
            return Some(Err("the link is over the limit of 4 KiB".into()));
        }
        let (before, fragment) = word.rsplit_once('#')?;
        // Mail and Markdown escape some characters, and a sentence may go on after the link.
        let fragment = fragment.replace("&amp;", "&").replace('\\', "");
        let ends_link =
            |letter: char| !letter.is_ascii_alphanumeric() && !"%&=:/.-+_".contains(letter);
        let fragment = fragment.split(ends_link).next()?;
        let parameters = Parameters(fragment.trim_end_matches(['.', ':', '_']));

        let page = match before.rfind("https://").or(before.rfind("http://")) {
            Some(start) => &before[start..],
            None => "",
        };
        Some(match parameters.last("room") {
            Some(code) => Self::parse_room(code, &parameters, page),
            None => Self::parse_seed(&parameters),
        })
    }

    fn parse_room(code: String, parameters: &Parameters, page: &str) -> Result<Self, String> {
        let mut relays = parameters.all("relay");
        if parameters.has("here") {
            relays.push(relay_of(page).ok_or("the link has lost its start; copy all of it")?);
        }
        let first_to = match parameters.last("first_to").map(|text| text.parse()) {
            None => None,
            Some(Ok(first_to @ 1..=99)) => Some(first_to),
            Some(_) => return Err("the link's rounds are not a whole number from 1 to 99".into()),
        };
        Ok(Self::Room {
            room: RoomLink {
                code,
                relays,
                ice: parameters.all("ice"),
                first_to,
            },
            spectates: parameters.has("watch"),
        })
    }

    fn parse_seed(parameters: &Parameters) -> Result<Self, String> {
        let Ok(seed) = parameters.last("seed").unwrap_or_default().parse() else {
            return Err("the link's seed is not a whole number from 0 to 4294967295".into());
        };
        let mode = match parameters.last("mode") {
            Some(name) => *Mode::ALL
                .iter()
                .find(|mode| mode.name().eq_ignore_ascii_case(&name))
                .ok_or("the link names a mode that this version lacks")?,
            None => Mode::Sprint,
        };
        Ok(Self::Seed { seed, mode })
    }

    /// `base` is the address of the browser version, or [`CODE_BASE`].
    pub fn to_text(&self, base: &str) -> String {
        let page = base.split('#').next().unwrap_or_default();
        match self {
            Self::Seed { seed, mode } => format!("{page}#seed={seed}&mode={}", mode.name()),
            Self::Room {
                room,
                spectates: false,
            } => room_text(room, page),
            Self::Room {
                room,
                spectates: true,
            } => room_text(room, page) + "&watch",
        }
    }
}

fn room_text(room: &RoomLink, page: &str) -> String {
    let mut text = format!("{page}#room={}", utf8_percent_encode(&room.code, ESCAPED));
    if relay_of(page).is_some_and(|own_relay| room.relays == [own_relay]) {
        text += "&here";
    } else {
        for relay in &room.relays {
            text += &format!("&relay={}", utf8_percent_encode(relay, ESCAPED));
        }
    }
    for server in &room.ice {
        text += &format!("&ice={}", utf8_percent_encode(server, ESCAPED));
    }
    if let Some(first_to) = room.first_to {
        text += &format!("&first_to={first_to}");
    }
    text
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;
    use twinwell_netplay::Address;

    use super::*;

    fn room(code: &str, relays: &[&str], ice: &[&str], spectates: bool) -> Link {
        let owned = |list: &[&str]| list.iter().map(|&address| address.into()).collect();
        let room = RoomLink {
            code: code.into(),
            relays: owned(relays),
            ice: owned(ice),
            first_to: None,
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

    fn is_blocked(relays: &[&str], page: &str) -> bool {
        let room = RoomLink {
            relays: relays.iter().map(|&relay| relay.into()).collect(),
            ..RoomLink::default()
        };
        room.is_blocked_from(page)
    }

    #[test]
    fn a_secure_page_is_blocked_only_from_plain_relays_however_they_are_written() {
        for (written, meaning) in [
            ("wss://a.example", "wss://a.example"),
            ("https://a.example", "wss://a.example"),
            (" HTTPS://a.example ", "wss://a.example"),
            ("nostr+wss://a.example", "nostr+wss://a.example"),
            ("Nostr+https://a.example", "nostr+wss://a.example"),
            ("nostr+ wss://a.example", "nostr+wss://a.example"),
            ("ws://a.example", "ws://a.example"),
            ("http://a.example", "ws://a.example"),
            ("a.example", "ws://a.example:3536"),
            ("a.example:443", "ws://a.example:443"),
            ("wss:password@a.example", "ws://wss:password@a.example:3536"),
            ("nostr+http://a.example", "nostr+ws://a.example"),
            ("http://a.example/wss://b", "ws://a.example/wss://b"),
        ] {
            let address = |relay| Address::room(&[relay], "a").unwrap();
            assert_eq!(address(written), address(meaning));
            let is_plain = meaning.trim_start_matches("nostr+").starts_with("ws:");
            for page in ["https://b.example/", "HTTPS://b.example/"] {
                assert_eq!(is_blocked(&[written], page), is_plain, "{written} {page}");
            }
            assert!(!is_blocked(&[written], "http://b.example/"));
            assert!(!is_blocked(&[written], CODE_BASE));
        }
    }

    #[test]
    fn one_secure_relay_is_enough_and_the_public_ones_are_secure() {
        let page = "https://b.example/";
        assert!(!is_blocked(&["nostr+ws://a", "nostr+wss://b"], page));
        assert!(!is_blocked(&[], page));
        for relay in Address::PUBLIC_RELAYS {
            assert!(!is_blocked(&[relay], page));
        }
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
        let mut rng = Mulberry32::new(1);
        let letters = ['a', '&', '#', '=', '%', ' ', 'é', ')', '.', '+'];
        let mut text = || {
            (0..6)
                .map(|_| letters[rng.below(10) as usize])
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
            ("#room=a&first_to=100", "1 to 99"),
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
