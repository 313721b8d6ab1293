//! The servers that introduce peers, as people write them.

use std::net::IpAddr;

use url::{Host, Url};

use crate::{Address, Error};

const DEFAULT_PORT: u16 = 3536;
const MAX_NOSTR_RELAYS: usize = 16;
const NOSTR_PREFIX: &str = "nostr+";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Relays {
    /// `twinwell relay`, or any other server of matchbox's protocol.
    Matchbox(Url),
    Nostr(Vec<Url>),
}

impl Relays {
    pub(super) fn parse(written: &[impl AsRef<str>]) -> Result<Self, Error> {
        if written.is_empty() {
            return Self::parse(Address::PUBLIC_RELAYS);
        }
        let (mut matchbox, mut nostr) = (Vec::new(), Vec::new());
        for text in written.iter().map(|it| it.as_ref().trim()) {
            let (list, url) = match text.split_at_checked(NOSTR_PREFIX.len()) {
                Some((prefix, rest)) if prefix.eq_ignore_ascii_case(NOSTR_PREFIX) => {
                    (&mut nostr, relay_url(rest).filter(|_| rest.contains("://")))
                }
                _ => (&mut matchbox, relay_url(text)),
            };
            let url = url.ok_or_else(|| {
                Error::bad_address(format!(
                    "{text:?} is not a relay address; write it like ws://192.168.1.5:3536 \
                     or nostr+wss://example.org"
                ))
            })?;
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

/// A relay's address as messages show it.
pub(super) fn name(url: &Url) -> &str {
    url.as_str().trim_end_matches('/')
}

fn relay_url(text: &str) -> Option<Url> {
    let mut url = if text.contains("://") {
        Url::parse(text).ok()?
    } else {
        // A scheme with no default port, so that an explicit 80 is told from none.
        let has_port = Url::parse(&format!("relay://{text}"))
            .ok()?
            .port()
            .is_some();
        let mut url = Url::parse(&format!("ws://{text}")).ok()?;
        // What is left of a mistyped `ws://`.
        if matches!(url.host_str(), Some("ws" | "wss" | "http" | "https")) {
            return None;
        } else if !has_port {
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
