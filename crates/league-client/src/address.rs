//! Where a league is. It has a host to itself, so any of its pages gives its address.

use std::{fmt, str::FromStr};

use twinwell_text::printable_start;
use url::{Host, Url};

/// A league's scheme, host and port. As text it has no slash at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeagueAddress(Url);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a league's address; one looks like https://league.example.org")]
pub struct BadAddress(String);

impl LeagueAddress {
    /// The league that has this page. `None` for a scheme that no league speaks.
    pub(crate) fn of(page: &Url) -> Option<Self> {
        let scheme = match page.scheme() {
            "http" | "ws" => "http",
            "https" | "wss" => "https",
            _ => return None,
        };
        let mut root = Url::parse(&page.origin().ascii_serialization()).ok()?;
        root.set_scheme(scheme).ok()?;
        Some(Self(root))
    }

    /// The host, with its port unless that is the usual one. A sign-in is bound to this.
    pub fn host(&self) -> &str {
        self.0.authority()
    }

    /// The address of the relay that every league includes.
    pub fn relay(&self) -> String {
        self.to_string().replacen("http", "ws", 1)
    }

    /// A page or a call of the API. Each part of the path is escaped.
    pub fn url(&self, path: &[&str]) -> Url {
        let mut url = self.0.clone();
        url.path_segments_mut()
            .expect("an http URL has a path")
            .clear()
            .extend(path);
        url
    }
}

impl FromStr for LeagueAddress {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let text = text.trim();
        let page = if text.contains("://") {
            Url::parse(text).ok()
        } else {
            with_likely_scheme(text)
        };
        // `https://league.example.org@elsewhere.example` is not what it seems.
        page.filter(|page| page.username().is_empty())
            .and_then(|page| Self::of(&page))
            .ok_or_else(|| BadAddress(printable_start(text)))
    }
}

/// A name on the internet is taken to have TLS. A number or a local name seldom has a certificate.
fn with_likely_scheme(text: &str) -> Option<Url> {
    let plain = Url::parse(&format!("http://{text}")).ok()?;
    let is_local = match plain.host()? {
        Host::Domain(name) => {
            let endings = [".local", ".localhost", ".lan"];
            !name.contains('.') || endings.iter().any(|ending| name.ends_with(ending))
        }
        Host::Ipv4(_) | Host::Ipv6(_) => true,
    };
    if is_local {
        return Some(plain);
    }
    Url::parse(&format!("https://{text}")).ok()
}

impl fmt::Display for LeagueAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_the_same_however_it_is_written() {
        for (written, meaning) in [
            ("league.example.org", "https://league.example.org"),
            (
                " HTTPS://League.Example.org:443/ ",
                "https://league.example.org",
            ),
            (
                "league.example.org/players/Ann?x#y",
                "https://league.example.org",
            ),
            ("league.example.org:8443", "https://league.example.org:8443"),
            ("wss://league.example.org", "https://league.example.org"),
            (
                "http://league.example.org/play/",
                "http://league.example.org",
            ),
            ("localhost:3537", "http://localhost:3537"),
            ("den.local:3537", "http://den.local:3537"),
            ("10.0.0.5:3537/", "http://10.0.0.5:3537"),
            ("[::1]:3537", "http://[::1]:3537"),
        ] {
            let address: LeagueAddress = written.parse().unwrap();
            assert_eq!(address.to_string(), meaning);
        }
    }

    #[test]
    fn other_text_is_refused_and_quoted_safely() {
        for text in [
            "",
            "a b",
            "ftp://a",
            "file:///a",
            "https://a.org@b.org",
            "a:port",
            "\u{1b}[2J",
        ] {
            let error = text.parse::<LeagueAddress>().unwrap_err().to_string();
            assert!(error.contains("not a league's address"), "{text}");
            assert!(!error.contains('\u{1b}'));
        }
    }

    #[test]
    fn a_name_stays_one_part_of_a_path() {
        let address: LeagueAddress = "https://a.org:8443".parse().unwrap();
        let url = address.url(&["api", "players", "a/b?c#%"]);
        assert_eq!(
            url.as_str(),
            "https://a.org:8443/api/players/a%2Fb%3Fc%23%25"
        );
        assert_eq!(address.host(), "a.org:8443");
        assert_eq!(address.relay(), "wss://a.org:8443");
    }
}
