//! The STUN and TURN servers that help two peers to connect through NAT.
//!
//! Players write a TURN login into the server's address. That is not a URL's login: the user may
//! hold colons, and the password is taken as it is, with no percent-escapes. So the login is cut
//! off first, and only the host and port go to the URL parser.

use url::Url;

use crate::Error;

pub(super) const PUBLIC_STUN: &[&str] = &[
    "stun:stun.cloudflare.com:3478",
    "stun:stun.l.google.com:19302",
];

/// The servers in the form that WebRTC takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct IceServers {
    /// Each is `stun:HOST[:PORT]` or `turn:HOST[:PORT]`.
    pub(super) urls: Vec<String>,
    /// matchbox takes one login for all servers.
    pub(super) login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Login {
    pub(super) user: String,
    pub(super) password: String,
}

impl IceServers {
    pub(super) fn public() -> Self {
        Self {
            urls: PUBLIC_STUN.iter().map(|&url| url.into()).collect(),
            login: None,
        }
    }

    pub(super) fn parse(written: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut servers = Self::default();
        for server in written {
            let server = server.as_ref().trim();
            if !server.eq_ignore_ascii_case("none") {
                servers.add(server)?;
            }
        }

        // A TURN server speaks STUN too, and without STUN no direct path would be tried.
        let has_stun = servers.urls.iter().any(|url| url.starts_with("stun:"));
        if !has_stun && let Some(turn) = servers.urls.first() {
            servers.urls.push(turn.replacen("turn", "stun", 1));
        }
        Ok(servers)
    }

    fn add(&mut self, server: &str) -> Result<(), Error> {
        let (scheme, rest) = server.split_once(':').unwrap_or(("", server));
        let scheme = scheme.to_ascii_lowercase();
        let rest = rest.trim_start_matches("//");
        let (login, endpoint) = match rest.rsplit_once('@') {
            Some((login, endpoint)) => (Login::parse(login), endpoint),
            None => (None, rest),
        };
        let endpoint = endpoint.strip_suffix("?transport=udp").unwrap_or(endpoint);

        let expected_scheme = if login.is_some() { "turn" } else { "stun" };
        if scheme != expected_scheme || !is_host_and_port(endpoint) {
            // Only the endpoint is quoted, to keep the password out of messages.
            return Err(Error::bad_address(format!(
                "the ICE server {endpoint:?} must be written stun:HOST:PORT, \
                 turn:USER:PASSWORD@HOST:PORT (UDP only) or none"
            )));
        }

        if let Some(login) = login {
            if self.login.as_ref().is_some_and(|earlier| *earlier != login) {
                return Err(Error::bad_address(
                    "all TURN servers must share one user and password",
                ));
            }
            self.login = Some(login);
        }
        self.urls.push(format!("{scheme}:{endpoint}"));
        Ok(())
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

/// Whether the text is `HOST` or `HOST:PORT`, and nothing more.
fn is_host_and_port(text: &str) -> bool {
    let Ok(url) = Url::parse(&format!("ice://{text}")) else {
        return false;
    };
    url.has_host() && url.path().is_empty() && url.query().is_none() && url.fragment().is_none()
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
            "turns:ann:secret@b",
        ] {
            let error = IceServers::parse(&[server]).unwrap_err();
            assert!(!error.to_string().contains("secret"), "{error}");
        }
    }
}
