use twinwell_core::Simulation;
use url::Url;

use super::relays::Relays;
use crate::{Error, wire::PROTOCOL_VERSION};

const MAX_CODE_CHARACTERS: usize = 64;
/// Base 32, without the letters that look like digits.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// A room, the relays that introduce its peers, and the servers that help to get through NAT.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) relays: Relays,
    pub(super) room: String,
    /// For a quick match: how many players the relay puts in each room.
    group_of: Option<usize>,
    pub(super) ice_urls: Vec<String>,
    pub(super) ice_login: Option<(String, String)>,
}

impl Address {
    /// The Nostr relays that an empty list stands for. Other people run them, so any release may
    /// change the list.
    pub const PUBLIC_RELAYS: &[&str] = &[
        "nostr+wss://relay.damus.io",
        "nostr+wss://nos.lol",
        "nostr+wss://relay.primal.net",
        "nostr+wss://nostr.mom",
        "nostr+wss://relay.snort.social",
    ];

    /// The STUN servers that a public relay implies.
    pub const PUBLIC_STUN: &[&str] = &[
        "stun:stun.cloudflare.com:3478",
        "stun:stun.l.google.com:19302",
    ];

    /// A room by its code, in which letter case, dashes and spaces don't matter.
    ///
    /// `relays` is one of:
    /// - one matchbox relay, such as `twinwell relay`: a `ws://` or `wss://` URL, or a host with an
    ///   optional port (3536 by default);
    /// - up to 16 Nostr relays, as `nostr+ws://` or `nostr+wss://` URLs, of which each two peers
    ///   must share one that works;
    /// - [`PUBLIC_RELAYS`](Self::PUBLIC_RELAYS), which an empty list means too.
    ///
    /// [`PUBLIC_STUN`](Self::PUBLIC_STUN) is used unless every relay is on this machine or a
    /// private network.
    ///
    /// ```
    /// # use twinwell_netplay::Address;
    /// let anywhere = Address::room(Address::PUBLIC_RELAYS, &Address::new_code())?;
    /// let at_home = Address::room(&["ws://192.168.1.5:3536"], "lunch")?.with_ice(&["none"])?;
    /// # Ok::<(), twinwell_netplay::Error>(())
    /// ```
    pub fn room(relays: &[impl AsRef<str>], code: &str) -> Result<Self, Error> {
        let is_filler =
            |it: char| it.is_whitespace() || matches!(it, '-' | '\u{2010}'..='\u{2015}');
        let code: String = code
            .chars()
            .map(narrow)
            .filter(|&it| !is_filler(it))
            .collect();
        let code = code.to_lowercase();
        let is_text = code
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
        if !is_text || !(1..=MAX_CODE_CHARACTERS).contains(&code.chars().count()) {
            return Err(Error::bad_address(
                "a room code is 1 to 64 letters and digits",
            ));
        }
        Ok(Self::new(Relays::parse(relays)?, code))
    }

    /// Wherever the relay groups the next `players` who ask for this game and version.
    /// Only a matchbox relay can do that, so Nostr relays are an error.
    pub fn quick_match<G: Simulation>(
        relays: &[impl AsRef<str>],
        players: usize,
    ) -> Result<Self, Error> {
        let relays @ Relays::Matchbox(_) = Relays::parse(relays)? else {
            return Err(Error::bad_address(
                "quick match needs a Twinwell relay, since Nostr relays cannot pair strangers; \
                 name one, or share a room code instead",
            ));
        };
        // No room code has a dash, so none can name this room.
        let name = format!("quick-{}-{}-{PROTOCOL_VERSION}", G::NAME, G::VERSION);
        Ok(Self {
            group_of: Some(players),
            ..Self::new(relays, name)
        })
    }

    /// A room code that nobody can guess, such as `7F3K-Q9ZD-2MXA`.
    pub fn new_code() -> String {
        let letters = crate::secret::<12>().map(|byte| CODE_ALPHABET[usize::from(byte % 32)]);
        letters
            .chunks(4)
            .map(String::from_utf8_lossy)
            .collect::<Vec<_>>()
            .join("-")
    }

    /// Replaces the STUN and TURN servers. Each is `stun:HOST[:PORT]` or
    /// `turn:USER:PASSWORD@HOST[:PORT]`; `none` or an empty list means no server.
    pub fn with_ice(mut self, servers: &[impl AsRef<str>]) -> Result<Self, Error> {
        (self.ice_urls, self.ice_login) = (Vec::new(), None);
        for server in servers.iter().map(|server| server.as_ref().trim()) {
            if !server.eq_ignore_ascii_case("none") {
                self.add_ice_server(server)?;
            }
        }
        // A TURN server speaks STUN too, and without it no direct path would be tried.
        if !self.ice_urls.iter().any(|url| url.starts_with("stun:")) {
            self.ice_urls.extend(
                self.ice_urls
                    .first()
                    .map(|turn| turn.replacen("turn", "stun", 1)),
            );
        }
        Ok(self)
    }

    fn new(relays: Relays, room: String) -> Self {
        let stun = if relays.are_private() {
            &[]
        } else {
            Self::PUBLIC_STUN
        };
        let ice_urls = stun.iter().map(|&it| it.into()).collect();
        Self {
            relays,
            room,
            group_of: None,
            ice_urls,
            ice_login: None,
        }
    }

    /// Where a matchbox relay at `relay` holds this room.
    pub(super) fn url_on(&self, relay: &Url) -> Url {
        let mut url = relay.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push(&self.room);
        }
        if let Some(players) = self.group_of {
            url.query_pairs_mut()
                .append_pair("next", &players.to_string());
        }
        url
    }

    fn add_ice_server(&mut self, server: &str) -> Result<(), Error> {
        let (scheme, rest) = server.split_once(':').unwrap_or(("", server));
        let (scheme, rest) = (scheme.to_ascii_lowercase(), rest.trim_start_matches("//"));
        let (login, place) = rest
            .rsplit_once('@')
            .map_or((None, rest), |(a, b)| (Some(a), b));
        // A time-limited TURN user is `expiry:name`, so the password follows the last colon.
        let login = login.and_then(|login| login.rsplit_once(':'));
        let login = login.filter(|(user, password)| !user.is_empty() && !password.is_empty());
        let place = place.strip_suffix("?transport=udp").unwrap_or(place);
        let is_host = Url::parse(&format!("ice://{place}")).is_ok_and(|url| {
            url.has_host()
                && url.path().is_empty()
                && url.query().is_none()
                && url.fragment().is_none()
        });
        match (
            &scheme[..],
            login.map(|(user, password)| (user.to_owned(), password.to_owned())),
        ) {
            ("stun", None) if is_host => {}
            ("turn", Some(login)) if is_host => {
                if *self.ice_login.get_or_insert_with(|| login.clone()) != login {
                    return Err(Error::bad_address(
                        "all TURN servers must share one user and password",
                    ));
                }
            }
            _ => {
                return Err(Error::bad_address(format!(
                    "the ICE server {place:?} must be written stun:HOST:PORT, \
                     turn:USER:PASSWORD@HOST:PORT (UDP only) or none"
                )));
            }
        }
        self.ice_urls.push(format!("{scheme}:{place}"));
        Ok(())
    }
}

/// Chinese and Japanese keyboards type full-width forms of ASCII.
fn narrow(letter: char) -> char {
    match letter {
        '\u{FF01}'..='\u{FF5E}' => char::from((u32::from(letter) - 0xFEE0) as u8),
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(relay: &str, code: &str) -> String {
        let address = Address::room(&[relay], code).unwrap();
        let Relays::Matchbox(relay) = &address.relays else {
            panic!("{address:?}")
        };
        address.url_on(relay).into()
    }

    #[test]
    fn relays_and_codes_work_as_people_type_them() {
        assert_eq!(
            url("192.168.1.5", "7F3K–q9zd 2mxa"),
            "ws://192.168.1.5:3536/7f3kq9zd2mxa"
        );
        assert_eq!(url("x", "７Ｆ３Ｋ－Ｑ"), url("x", "7f3kq"));
        assert_eq!(url(" box:80 ", "a"), "ws://box/a");
        assert_eq!(
            url("https://example.org/duel/", "Été"),
            "wss://example.org/duel/%C3%A9t%C3%A9"
        );
        for (relay, code) in [
            ("ftp://x", "a"),
            ("ws:/x:1", "a"),
            ("ws//x", "a"),
            ("", "a"),
            ("x", "../y"),
            ("x", "- -"),
            ("x", "a?b"),
        ] {
            assert!(Address::room(&[relay], code).is_err(), "{relay} {code}");
        }
        assert_eq!(
            url("x", &Address::new_code()).len(),
            "ws://x:3536/".len() + 12
        );
    }

    #[test]
    fn only_a_public_relay_implies_public_stun() {
        let uses_stun = |relay| !Address::room(&[relay], "a").unwrap().ice_urls.is_empty();
        for relay in [
            "localhost",
            "127.0.0.1",
            "10.1.2.3:9",
            "[::1]",
            "[fd00::1]",
            "den.local",
        ] {
            assert!(!uses_stun(relay), "{relay}");
        }
        assert!(uses_stun("wss://example.org") && uses_stun("203.0.113.9"));
    }

    #[test]
    fn nostr_relays_come_in_lists_and_are_the_default() {
        let room = |relays: &[&str]| Address::room(relays, "a");
        assert_eq!(room(&[]), room(Address::PUBLIC_RELAYS));
        assert_eq!(room(&[]).unwrap().ice_urls, Address::PUBLIC_STUN);
        assert_eq!(
            room(&["NOSTR+WS://a", " nostr+ws://a/"]),
            room(&["nostr+ws://a"])
        );
        assert!(
            room(&["nostr+ws://10.0.0.1", "nostr+wss://[::1]:7"])
                .unwrap()
                .ice_urls
                .is_empty()
        );
        assert!(
            !room(&["nostr+ws://a", "nostr+ws://a.org"])
                .unwrap()
                .ice_urls
                .is_empty()
        );
        for relays in [
            &["ws://a", "ws://b"][..],
            &["a", "nostr+ws://b"],
            &["nostr+a"],
            &["nostré://a"],
        ] {
            assert!(room(relays).is_err(), "{relays:?}");
        }
    }

    #[test]
    fn ice_servers_carry_their_login_and_errors_hide_it() {
        let with = |servers: &[&str]| {
            Address::room(&["example.org"], "a")
                .unwrap()
                .with_ice(servers)
        };
        let address = with(&["stun:a:1", "TURN:17:ann:p@ss@b:2?transport=udp"]).unwrap();
        assert_eq!(address.ice_urls, ["stun:a:1", "turn:b:2"]);
        assert_eq!(address.ice_login, Some(("17:ann".into(), "p@ss".into())));
        assert_eq!(
            with(&["turn:ann:pw@b"]).unwrap().ice_urls,
            ["turn:b", "stun:b"]
        );
        assert!(with(&["none"]).unwrap().ice_urls.is_empty());
        for server in [
            "turn:b:2",
            "a:1",
            "stun:",
            "stun:a:port",
            "turns:ann:secret@b",
        ] {
            assert!(!with(&[server]).unwrap_err().to_string().contains("secret"));
        }
    }
}
