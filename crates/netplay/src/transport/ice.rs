//! The STUN and TURN servers that help two peers to connect through NAT.
//!
//! Players write a TURN login into the server's address. That is not a URL's login: the user may
//! hold colons, and the password is taken as it is, with no percent-escapes. So the login is cut
//! off first, and only the host and port go to the URL parser.
//!
//! A browser can reach a TURN server over TCP or TLS too, but the desktop's WebRTC library cannot.
//! One link must serve both, so the desktop skips such a server rather than refusing it.

use url::Url;

use crate::Error;

pub(super) const PUBLIC_STUN: &[&str] = &[
    "stun:stun.cloudflare.com:3478",
    "stun:stun.l.google.com:19302",
];

const CAN_USE_TCP: bool = cfg!(target_family = "wasm");

/// The servers in the form that WebRTC takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct IceServers {
    /// Each is `stun:HOST[:PORT]` or `turn:HOST[:PORT]`. In a browser it may also be
    /// `turn:HOST[:PORT]?transport=tcp` or `turns:HOST[:PORT]`.
    pub(super) urls: Vec<String>,
    /// The URLs that this platform cannot use.
    pub(super) skipped: Vec<String>,
    /// matchbox takes one login for all servers.
    pub(super) login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Login {
    pub(super) user: String,
    pub(super) password: String,
}

/// One server, as a player wrote it.
struct Server<'a> {
    kind: Kind,
    /// `HOST` or `HOST:PORT`.
    endpoint: &'a str,
    host: String,
    login: Option<Login>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Stun,
    TurnOverUdp,
    TurnOverTcp,
    TurnOverTls,
}

impl IceServers {
    pub(super) fn public() -> Self {
        Self {
            urls: PUBLIC_STUN.iter().map(|&url| url.into()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn parse(written: &[impl AsRef<str>]) -> Result<Self, Error> {
        Self::parse_for(written, CAN_USE_TCP)
    }

    fn parse_for(written: &[impl AsRef<str>], can_use_tcp: bool) -> Result<Self, Error> {
        let mut listed = Vec::new();
        for (index, text) in written.iter().enumerate() {
            let text = text.as_ref().trim();
            if !text.eq_ignore_ascii_case("none") {
                let server = Server::parse(text).ok_or_else(|| malformed(index, written.len()))?;
                listed.push(server);
            }
        }

        let mut servers = Self::default();
        for server in &listed {
            if can_use_tcp || server.is_over_udp() {
                servers.add(server)?;
            } else {
                let url = server.url();
                tracing::warn!("skipping {url}: only a browser can use TURN over TCP or TLS");
                servers.skipped.push(url);
            }
        }

        // A TURN server speaks STUN too, and without STUN no direct path would be tried.
        if !listed.iter().any(|server| server.kind == Kind::Stun) {
            let over_udp = listed.iter().find(|server| server.is_over_udp());
            servers
                .urls
                .extend(over_udp.or(listed.first()).map(Server::stun_url));
        }
        Ok(servers)
    }

    pub(super) fn stun_urls(&self) -> Vec<String> {
        self.urls_starting("stun")
    }

    pub(super) fn turn_urls(&self) -> Vec<String> {
        self.urls_starting("turn")
    }

    fn urls_starting(&self, scheme: &str) -> Vec<String> {
        let urls = self.urls.iter().filter(|url| url.starts_with(scheme));
        urls.cloned().collect()
    }

    fn add(&mut self, server: &Server) -> Result<(), Error> {
        if let Some(login) = &server.login {
            if self.login.as_ref().is_some_and(|earlier| earlier != login) {
                return Err(Error::bad_address(
                    "all TURN servers must share one user and password",
                ));
            }
            self.login = Some(login.clone());
        }
        self.urls.push(server.url());
        Ok(())
    }
}

impl<'a> Server<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
        let rest = rest.trim_start_matches("//");
        let (login, place) = match rest.rsplit_once('@') {
            Some((login, place)) => (Login::parse(login), place),
            None => (None, rest),
        };
        let (endpoint, query) = place.split_once('?').unwrap_or((place, ""));

        let scheme = scheme.to_ascii_lowercase();
        let kind = match (&*scheme, &login, &*query.to_ascii_lowercase()) {
            ("stun", None, "" | "transport=udp") => Kind::Stun,
            ("turn", Some(_), "" | "transport=udp") => Kind::TurnOverUdp,
            ("turn", Some(_), "transport=tcp") => Kind::TurnOverTcp,
            ("turns", Some(_), "" | "transport=tcp") => Kind::TurnOverTls,
            _ => return None,
        };
        Some(Self {
            kind,
            endpoint,
            host: host_of(endpoint)?,
            login,
        })
    }

    fn is_over_udp(&self) -> bool {
        matches!(self.kind, Kind::Stun | Kind::TurnOverUdp)
    }

    fn url(&self) -> String {
        let endpoint = self.endpoint;
        match self.kind {
            Kind::Stun => format!("stun:{endpoint}"),
            Kind::TurnOverUdp => format!("turn:{endpoint}"),
            Kind::TurnOverTcp => format!("turn:{endpoint}?transport=tcp"),
            Kind::TurnOverTls => format!("turns:{endpoint}"),
        }
    }

    fn stun_url(&self) -> String {
        match self.kind {
            // Its port is TLS's own, so we try STUN's usual one.
            Kind::TurnOverTls => format!("stun:{}", self.host),
            _ => format!("stun:{}", self.endpoint),
        }
    }
}

impl Login {
    /// A time-limited TURN user is `expiry:name`, so the password follows the last colon.
    fn parse(text: &str) -> Option<Self> {
        let (user, password) = text.rsplit_once(':')?;
        if user.is_empty() || password.is_empty() {
            return None;
        }
        Some(Self {
            user: user.into(),
            password: password.into(),
        })
    }
}

/// Leaves out the password, since an `Address` may be logged.
impl std::fmt::Debug for Login {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Login")
            .field("user", &self.user)
            .finish_non_exhaustive()
    }
}

/// It quotes nothing, since any part of a malformed server may be a password.
fn malformed(index: usize, count: usize) -> Error {
    let server = match count {
        1 => "the ICE server".into(),
        _ => format!("ICE server {} of {count}", index + 1),
    };
    Error::bad_address(format!(
        "{server} must be written stun:HOST:PORT, turn:USER:PASSWORD@HOST:PORT or none; \
         for browsers, a TURN server may start with turns: or end with ?transport=tcp"
    ))
}

/// `None` unless the text is `HOST` or `HOST:PORT`, and nothing more.
fn host_of(endpoint: &str) -> Option<String> {
    let url = Url::parse(&format!("ice://{endpoint}")).ok()?;
    if !url.path().is_empty() || url.fragment().is_some() {
        return None;
    }
    url.host_str().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_login_is_taken_as_it_is_written() {
        let written = ["stun:a:1", "TURN:17:ann:p@s%41#/s@b:2?transport=udp"];
        let servers = IceServers::parse(&written).unwrap();
        assert_eq!(servers.urls, ["stun:a:1", "turn:b:2"]);

        let login = servers.login.unwrap();
        assert_eq!(login.user, "17:ann");
        assert_eq!(login.password, "p@s%41#/s");
    }

    #[test]
    fn a_turn_server_alone_is_used_for_stun_too() {
        let servers = IceServers::parse(&["turn:ann:pw@b"]).unwrap();
        assert_eq!(servers.urls, ["turn:b", "stun:b"]);
    }

    const MIXED: [&str; 3] = [
        "turns:ann:pw@a:443?transport=tcp",
        "turn:ann:pw@b:80?transport=tcp",
        "turn:ann:pw@c",
    ];

    #[test]
    fn a_browser_uses_turn_over_tcp_and_tls() {
        let servers = IceServers::parse_for(&MIXED, true).unwrap();
        let expected = ["turns:a:443", "turn:b:80?transport=tcp", "turn:c", "stun:c"];
        assert_eq!(servers.urls, expected);
        assert!(servers.skipped.is_empty());
    }

    #[test]
    fn the_desktop_skips_them_and_uses_the_rest() {
        let servers = IceServers::parse_for(&MIXED, false).unwrap();
        assert_eq!(servers.urls, ["turn:c", "stun:c"]);
        assert_eq!(servers.skipped, ["turns:a:443", "turn:b:80?transport=tcp"]);

        let only_tls = IceServers::parse_for(&MIXED[..1], false).unwrap();
        assert_eq!(only_tls.urls, ["stun:a"]);
        assert_eq!(only_tls.login, None);
    }

    #[test]
    fn none_means_no_server() {
        assert_eq!(IceServers::parse(&["none"]), Ok(IceServers::default()));
    }

    #[test]
    fn turn_servers_must_share_a_login() {
        assert!(IceServers::parse(&["turn:ann:pw@a", "turn:ann:pw@b"]).is_ok());
        assert!(IceServers::parse(&["turn:ann:pw@a", "turn:bob:pw@b"]).is_err());
    }

    #[test]
    fn bad_servers_are_refused_without_showing_the_password() {
        for server in [
            "turn:b:2",
            "a:1",
            "stun:",
            "stun:a:port",
            "stun:ann:secret@b",
            "turn:ann:secret",
            "turn:ann:my@own:secret",
            "stuns:b",
            "turns:b",
            "stun:b?transport=tcp",
            "turn:ann:secret@b?transport=sctp",
        ] {
            let error = IceServers::parse(&[server]).unwrap_err();
            assert!(!error.to_string().contains("secret"), "{error}");
        }
    }
}
