use std::net::IpAddr;

use twinwell_core::Simulation;
use twinwell_replay::internal::printable;
use url::{Host, Url};

use crate::{Error, wire::PROTOCOL_VERSION};

const DEFAULT_PORT: u16 = 3536;
const PUBLIC_STUN: [&str; 2] = ["stun:stun.cloudflare.com:3478", "stun:stun.l.google.com:19302"];
const MAX_CODE_CHARACTERS: usize = 64;
/// Base 32, without the letters that look like digits.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// A room on a relay, and the servers that help to get through NAT.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) url: Url,
    pub(super) relay: String,
    pub(super) ice_urls: Vec<String>,
    pub(super) ice_login: Option<(String, String)>,
}

impl Address {
    /// A room by its code, in which letter case, dashes and spaces don't matter.
    ///
    /// `relay` is a `ws://` or `wss://` URL, or a host with an optional port (3536 by default).
    /// Public STUN servers are used unless the relay is on this machine or a private network.
    pub fn room(relay: &str, code: &str) -> Result<Self, Error> {
        let is_filler =
            |it: char| it.is_whitespace() || matches!(it, '-' | '\u{2010}'..='\u{2015}');
        let code = code.replace(is_filler, "").to_lowercase();
        let is_text = code.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if !is_text || !(1..=MAX_CODE_CHARACTERS).contains(&code.chars().count()) {
            return Err(bad("a room code is 1 to 64 letters and digits".into()));
        }
        Self::new(relay, &code)
    }

    /// Wherever the relay groups the next `players` who ask for this game and version.
    pub fn quick_match<G: Simulation>(relay: &str, players: usize) -> Result<Self, Error> {
        // No room code has a dash, so none can name this room.
        let name = format!("quick-{}-{}-{PROTOCOL_VERSION}", G::NAME, G::VERSION);
        let mut address = Self::new(relay, &name)?;
        address.url.query_pairs_mut().append_pair("next", &players.to_string());
        Ok(address)
    }

    /// A room code that nobody can guess, such as `7F3K-Q9ZD-2MXA`.
    pub fn new_code() -> String {
        let letters = crate::secret::<12>().map(|byte| CODE_ALPHABET[usize::from(byte % 32)]);
        letters.chunks(4).map(String::from_utf8_lossy).collect::<Vec<_>>().join("-")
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
            self.ice_urls
                .extend(self.ice_urls.first().map(|turn| turn.replacen("turn", "stun", 1)));
        }
        Ok(self)
    }

    fn new(relay: &str, room: &str) -> Result<Self, Error> {
        let mut url = relay_url(relay.trim()).ok_or_else(|| {
            bad(format!("{relay:?} is not a relay address; write it like ws://192.168.1.5:3536"))
        })?;
        let relay = url.as_str().trim_end_matches('/').to_owned();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push(room);
        }
        let stun = if is_private(&url) { &[][..] } else { &PUBLIC_STUN };
        Ok(Self {
            url,
            relay,
            ice_urls: stun.iter().map(|&it| it.into()).collect(),
            ice_login: None,
        })
    }

    fn add_ice_server(&mut self, server: &str) -> Result<(), Error> {
        let (scheme, rest) = server.split_once(':').unwrap_or(("", server));
        let (scheme, rest) = (scheme.to_ascii_lowercase(), rest.trim_start_matches("//"));
        let (login, place) = rest.rsplit_once('@').map_or((None, rest), |(a, b)| (Some(a), b));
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
        match (&scheme[..], login.map(|(user, password)| (user.to_owned(), password.to_owned()))) {
            ("stun", None) if is_host => {}
            ("turn", Some(login)) if is_host => {
                if *self.ice_login.get_or_insert_with(|| login.clone()) != login {
                    return Err(bad("all TURN servers must share one user and password".into()));
                }
            }
            _ => {
                return Err(bad(format!(
                    "the ICE server {place:?} must be written stun:HOST:PORT, \
                     turn:USER:PASSWORD@HOST:PORT (UDP only) or none"
                )));
            }
        }
        self.ice_urls.push(format!("{scheme}:{place}"));
        Ok(())
    }
}

fn bad(problem: String) -> Error {
    Error::BadAddress(printable(&problem))
}

fn relay_url(text: &str) -> Option<Url> {
    let mut url = if text.contains("://") {
        Url::parse(text).ok()?
    } else {
        // A scheme with no default port, so that an explicit 80 is told from none.
        let has_port = Url::parse(&format!("relay://{text}")).ok()?.port().is_some();
        let mut url = Url::parse(&format!("ws://{text}")).ok()?;
        if !has_port {
            url.set_port(Some(DEFAULT_PORT)).ok()?;
        }
        url
    };
    match url.scheme() {
        "ws" | "http" => url.set_scheme("ws").ok()?,
        "wss" | "https" => url.set_scheme("wss").ok()?,
        _ => return None,
    }
    url.set_fragment(None);
    Some(url)
}

fn is_private(url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => IpAddr::V4(address),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => {
            let local = [".local", ".localhost", ".lan", ".internal", ".home.arpa"];
            return !name.contains('.') || local.iter().any(|suffix| name.ends_with(suffix));
        }
        None => return true,
    };
    address.is_loopback()
        || address.is_unspecified()
        || match address {
            IpAddr::V4(v4) => v4.is_private() || v4.is_link_local(),
            IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(relay: &str, code: &str) -> String {
        Address::room(relay, code).unwrap().url.into()
    }

    #[test]
    fn relays_and_codes_work_as_people_type_them() {
        assert_eq!(url("192.168.1.5", "7F3K–q9zd 2mxa"), "ws://192.168.1.5:3536/7f3kq9zd2mxa");
        assert_eq!(url(" box:80 ", "a"), "ws://box/a");
        assert_eq!(url("https://example.org/duel/", "Été"), "wss://example.org/duel/%C3%A9t%C3%A9");
        for (relay, code) in
            [("ftp://x", "a"), ("", "a"), ("x", "../y"), ("x", "- -"), ("x", "a?b")]
        {
            assert!(Address::room(relay, code).is_err(), "{relay} {code}");
        }
        assert_eq!(url("x", &Address::new_code()).len(), "ws://x:3536/".len() + 12);
    }

    #[test]
    fn only_a_public_relay_implies_public_stun() {
        let uses_stun = |relay| !Address::room(relay, "a").unwrap().ice_urls.is_empty();
        for relay in ["localhost", "127.0.0.1", "10.1.2.3:9", "[::1]", "[fd00::1]", "den.local"] {
            assert!(!uses_stun(relay), "{relay}");
        }
        assert!(uses_stun("wss://example.org") && uses_stun("203.0.113.9"));
    }

    #[test]
    fn ice_servers_carry_their_login_and_errors_hide_it() {
        let with = |servers: &[&str]| Address::room("example.org", "a").unwrap().with_ice(servers);
        let address = with(&["stun:a:1", "TURN:17:ann:p@ss@b:2?transport=udp"]).unwrap();
        assert_eq!(address.ice_urls, ["stun:a:1", "turn:b:2"]);
        assert_eq!(address.ice_login, Some(("17:ann".into(), "p@ss".into())));
        assert_eq!(with(&["turn:ann:pw@b"]).unwrap().ice_urls, ["turn:b", "stun:b"]);
        assert!(with(&["none"]).unwrap().ice_urls.is_empty());
        for server in ["turn:b:2", "a:1", "stun:", "stun:a:port", "turns:ann:secret@b"] {
            assert!(!with(&[server]).unwrap_err().to_string().contains("secret"));
        }
    }
}
