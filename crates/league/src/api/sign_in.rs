//! Signing in: the league gives out a challenge, and the player's key signs it.

use std::net::IpAddr;

use axum::{Extension, Json, extract::State, http::StatusCode};
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    http::{self, Challenge, Session, SignIn},
};
use twinwell_relay::Caller;
use twinwell_sim::Game;
use url::{Host, Url};

use super::error::{ApiError, ApiResult};
use crate::{clock, league::League, names::Name, options::Options};

/// The league's name and key
#[utoipa::path(get, path = "/api/league", tag = "sign-in", responses(
    (status = OK, description = "The league", body = http::League),
))]
pub(super) async fn get_league(State(league): State<League>) -> Json<http::League> {
    Json(http::League {
        name: league.options.name.clone(),
        key: league.key.public(),
        protocol: PROTOCOL_VERSION,
        rules_version: Game::VERSION,
        allows_bots: league.options.allow_bots,
    })
}

/// Ask for a challenge
///
/// It is good for one sign-in, within two minutes.
#[utoipa::path(post, path = "/api/challenges", tag = "sign-in", responses(
    (status = OK, description = "A new challenge", body = Challenge),
))]
pub(super) async fn create_challenge(State(league): State<League>) -> Json<Challenge> {
    Json(Challenge {
        challenge: league.challenges.issue(clock::now()),
        league: league.key.public(),
    })
}

/// Sign in
///
/// A key that is new to the league is registered under the name. The token lasts for a week.
///
/// The signature is Ed25519. Its message is the length of the text `twinwell league 1, sign-in` as
/// four little-endian bytes, that text, the 32 bytes of the league's key, and then the host, the
/// challenge and the name. Each of those three is its length in one byte, and then its UTF-8.
#[utoipa::path(post, path = "/api/sessions", tag = "sign-in", request_body = SignIn, responses(
    (status = OK, description = "The token and the player", body = Session),
))]
pub(super) async fn create_session(
    State(league): State<League>,
    Extension(caller): Extension<Caller>,
    Json(answer): Json<SignIn>,
) -> ApiResult<Json<Session>> {
    let refuse = |code, message: &str| ApiError::new(StatusCode::UNAUTHORIZED, code, message);
    league.rate_limits.sign_ins.count_caller(&caller)?;
    let Some(challenge) = league.challenges.check(&answer.challenge, clock::now()) else {
        let message = "the challenge has expired, or is not this league's";
        return Err(refuse("bad_challenge", message));
    };
    if !answer.is_signed_for(&league.key.public()) {
        return Err(refuse("bad_signature", "the signature is not this key's"));
    }
    if !is_own_host(&league.options, &answer.host) {
        let host = twinwell_text::printable_start(&answer.host);
        let message = format!(
            "this league does not know itself as {host}; if that is its address, its operator \
             must pass it with --url"
        );
        return Err(ApiError::new(StatusCode::FORBIDDEN, "wrong_host", message));
    }

    let mut name = None;
    if league.store.account_by_key(&answer.key).await?.is_none() {
        name = Some(Name::new(&answer.name)?);
        league.rate_limits.new_players.count_caller(&caller)?;
    }
    let signing_in = league.store.sign_in(&challenge, &answer.key, name.as_ref());
    let (token, account) = signing_in.await?;
    league.metrics.sign_ins.inc();
    tracing::debug!(player = account.id, "signed in");
    let player = league.store.profile(&account).await?;
    Ok(Json(Session { token, player }))
}

/// Whether a player who used this host, with or without a port, meant to reach this league.
///
/// The request's `Host` header cannot say: a server that passes a challenge on would write that too.
fn is_own_host(options: &Options, host: &str) -> bool {
    let Ok(url) = Url::parse(&format!("http://{host}")) else {
        return false;
    };
    let mut own_urls = options.urls.iter().chain(&options.node_url);
    if own_urls.any(|own| own.host() == url.host()) {
        return true;
    }
    if !options.urls.is_empty() {
        return false;
    }
    let address: IpAddr = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.into(),
        Some(Host::Domain(name)) => return name == "localhost",
        None => return false,
    };
    address.is_loopback()
        || address.is_unspecified()
        || twinwell_relay::own_addresses().contains(&address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_url_a_league_is_only_this_machine() {
        let options = Options::default();
        for host in ["localhost", "LocalHost:80", "127.0.0.1:3537", "[::1]:1"] {
            assert!(is_own_host(&options, host), "{host}");
        }
        for address in twinwell_relay::own_addresses() {
            let host = std::net::SocketAddr::new(address, 3537).to_string();
            assert!(is_own_host(&options, &host), "{host}");
        }
        for host in ["", "league.example", "localhost.example", "203.0.113.9"] {
            assert!(!is_own_host(&options, host), "{host}");
        }
    }

    #[test]
    fn with_urls_a_league_is_only_those() {
        let options = Options {
            urls: vec!["https://bücher.example".parse().unwrap()],
            node_url: "https://one.example:8443".parse().ok(),
            ..Options::default()
        };
        for host in ["xn--bcher-kva.example", "Bücher.example:443", "one.example"] {
            assert!(is_own_host(&options, host), "{host}");
        }
        for host in ["localhost", "127.0.0.1", "two.example"] {
            assert!(!is_own_host(&options, host), "{host}");
        }
    }
}
