//! The addresses of relays, which are the servers that introduce peers to each other.
//!
//! People write them in many ways: a bare host, a websocket URL, or the URL of the web page that
//! the relay serves. All become `ws://` or `wss://` URLs here, so no other code sees the difference.

use std::net::IpAddr;

use url::{Host, Url};

use crate::Error;

/// The first was in release 0.1.0's list too, so that its players are still met. The others have
/// long been in the list of Trystero, a library that does WebRTC signalling the same way.
pub(super) const PUBLIC_RELAYS: &[&str] = &[
    "nostr+wss://relay.primal.net",
    "nostr+wss://purplerelay.com",
    "nostr+wss://relay.mostr.pub",
    "nostr+wss://nostr.data.haus",
    "nostr+wss://nostr.sathoarder.com",
    "nostr+wss://nostr.vulpem.com",
    "nostr+wss://relay.nostrdice.com",
    "nostr+wss://yabu.me/v2",
];

const DEFAULT_PORT: u16 = 3536;
const MAX_NOSTR_RELAYS: usize = 16;
const NOSTR_PREFIX: &str = "nostr+";
/// Names that end in these are never on the internet.
const PRIVATE_SUFFIXES: [&str; 5] = [".local", ".localhost", ".lan", ".internal", ".home.arpa"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Relays {
    /// `twinwell relay`, or any other server of matchbox's protocol.
    Matchbox(Url),
    Nostr(Vec<Url>),
}

impl Relays {
    /// An empty list stands for the public relays.
    pub(super) fn parse(written: &[impl AsRef<str>]) -> Result<Self, Error> {
        if written.is_empty() {
            return Self::parse(PUBLIC_RELAYS);
        }

        let mut matchbox = Vec::new();
        let mut nostr = Vec::new();
        for text in written {
            let text = text.as_ref().trim();
            let (list, url) = match strip_nostr_prefix(text) {
                Some(rest) if has_scheme(rest) => (&mut nostr, parse_url(rest)),
                Some(_) => return Err(not_a_relay(text)),
                None if has_scheme(text) => (&mut matchbox, parse_url(text)),
                None => (&mut matchbox, parse_bare_host(text)),
            };
            let mut url = url.ok_or_else(|| not_a_relay(text))?;
            url.set_fragment(None);
            if !list.contains(&url) {
                list.push(url);
            }
        }

        match (&matchbox[..], nostr.len()) {
            ([relay], 0) => Ok(Self::Matchbox(relay.clone())),
            ([], 1..=MAX_NOSTR_RELAYS) => Ok(Self::Nostr(nostr)),
            _ => Err(Error::bad_address(format!(
                "give either one Twinwell relay, or up to {MAX_NOSTR_RELAYS} Nostr relays \
                 that each start with nostr+wss:// or nostr+ws://"
            ))),
        }
    }

    /// Whether all are on this machine or a private network.
    pub(super) fn are_private(&self) -> bool {
        match self {
            Self::Matchbox(url) => is_private(url),
            Self::Nostr(urls) => urls.iter().all(is_private),
        }
    }
}

/// A relay's address as error messages show it.
pub(super) fn display_name(url: &Url) -> &str {
    url.as_str().trim_end_matches('/')
}

/// A relay's address as the log shows it: with no login, path or query, which may be secret.
pub(super) fn log_name(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn not_a_relay(text: &str) -> Error {
    Error::bad_address(format!(
        "{text:?} is not a relay address; write it like ws://192.168.1.5:3536 \
         or nostr+wss://example.org"
    ))
}

fn strip_nostr_prefix(text: &str) -> Option<&str> {
    match text.split_at_checked(NOSTR_PREFIX.len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(NOSTR_PREFIX) => Some(rest),
        _ => None,
    }
}

fn has_scheme(text: &str) -> bool {
    text.contains("://")
}

/// Parses a websocket URL, or a web URL that stands for one.
fn parse_url(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok()?;
    let scheme = match url.scheme() {
        "ws" | "http" => "ws",
        "wss" | "https" => "wss",
        _ => return None,
    };
    url.set_scheme(scheme).ok()?;
    Some(url)
}

/// Parses `HOST` or `HOST:PORT`, with an optional path.
fn parse_bare_host(text: &str) -> Option<Url> {
    let mut url = Url::parse(&format!("ws://{text}")).ok()?;
    let is_mistyped_scheme = matches!(url.host_str(), Some("ws" | "wss" | "http" | "https"));
    if is_mistyped_scheme {
        return None;
    }

    // A `ws` URL forgets port 80, its default. A scheme with no default keeps what was written.
    let written_port = Url::parse(&format!("relay://{text}")).ok()?.port();
    if written_port.is_none() {
        url.set_port(Some(DEFAULT_PORT)).ok()?;
    }
    Some(url)
}

fn is_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private_ip(address.into()),
        Some(Host::Ipv6(address)) => is_private_ip(address.to_canonical()),
        Some(Host::Domain(name)) => {
            !name.contains('.') || PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        }
        None => true,
    }
}

fn is_private_ip(address: IpAddr) -> bool {
    let is_on_local_network = match address {
        IpAddr::V4(v4) => v4.is_private() || v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
    };
    is_on_local_network || address.is_loopback() || address.is_unspecified()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(written: &[&str]) -> Relays {
        Relays::parse(written).unwrap()
    }

    #[test]
    fn a_bare_host_gets_the_default_port_unless_it_has_one() {
        assert_eq!(parse(&["192.168.1.5"]), parse(&["ws://192.168.1.5:3536"]));
        assert_eq!(parse(&[" box:80 "]), parse(&["ws://box"]));
        assert_eq!(parse(&["box/duel#top"]), parse(&["ws://box:3536/duel"]));
    }

    #[test]
    fn a_web_url_means_the_same_as_its_websocket_url() {
        for prefix in ["", "nostr+"] {
            for (web, websocket) in [("http", "ws"), ("https", "wss"), ("HTTPS", "wss")] {
                for rest in [
                    "a.org",
                    "a.org:80",
                    "a.org:443",
                    "a.org:7/duel/?key=1",
                    "[::1]",
                ] {
                    assert_eq!(
                        parse(&[&format!("{prefix}{web}://{rest}")]),
                        parse(&[&format!("{prefix}{websocket}://{rest}")]),
                    );
                }
            }
        }
    }

    #[test]
    fn a_repeated_relay_counts_once() {
        assert_eq!(
            parse(&["NOSTR+WS://a", " nostr+ws://a/"]),
            parse(&["nostr+ws://a"])
        );
    }

    #[test]
    fn malformed_and_mixed_relays_are_refused() {
        for relay in ["ftp://x", "ws:/x:1", "ws//x", "", "nostr+a", "nostré://a"] {
            assert!(Relays::parse(&[relay]).is_err(), "{relay}");
        }
        assert!(Relays::parse(&["ws://a", "ws://b"]).is_err());
        assert!(Relays::parse(&["a", "nostr+ws://b"]).is_err());
    }

    #[test]
    fn relays_are_private_only_if_all_of_them_are() {
        for relay in [
            "localhost",
            "127.0.0.1",
            "10.1.2.3:9",
            "[::1]",
            "[fd00::1]",
            "den.local",
        ] {
            assert!(parse(&[relay]).are_private(), "{relay}");
        }
        for relay in ["wss://example.org", "203.0.113.9"] {
            assert!(!parse(&[relay]).are_private(), "{relay}");
        }
        assert!(parse(&["nostr+ws://10.0.0.1", "nostr+wss://[::1]:7"]).are_private());
        assert!(!parse(&["nostr+ws://a", "nostr+ws://a.org"]).are_private());
    }

    #[test]
    fn the_log_shows_no_login_path_or_query() {
        let url = Url::parse("wss://ann:secret@a.org:7/lunch?key=1").unwrap();
        assert_eq!(log_name(&url), "wss://a.org:7");
    }
}
