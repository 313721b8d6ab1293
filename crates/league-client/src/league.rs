//! What anybody may ask a league, with no key.

use std::{cmp::Ordering, rc::Rc};

use serde::de::DeserializeOwned;
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    http::{self, Ended, LiveMatch, Match, Page, Player, Problem, Standing},
};
use twinwell_sim::{Game, Mode};
use twinwell_text::printable_start;

use crate::{
    address::LeagueAddress,
    error::Error,
    link::ShortLink,
    live::Connector,
    network::{Network, Request},
    pending::Pending,
};

/// The names in its answers are other people's text.
#[derive(Clone)]
pub struct League {
    address: LeagueAddress,
    network: Rc<dyn Network>,
}

/// Which part of a list to ask for.
#[derive(Clone, Debug)]
pub struct Paging {
    /// The `next` of the page before, or `None` for the first.
    pub after: Option<String>,
    pub limit: usize,
}

impl Paging {
    pub fn first(limit: usize) -> Self {
        Self { after: None, limit }
    }
}

impl League {
    pub fn new(address: LeagueAddress, network: Rc<dyn Network>) -> Self {
        Self { address, network }
    }

    pub fn address(&self) -> &LeagueAddress {
        &self.address
    }

    pub fn connector(&self) -> Box<dyn Connector> {
        self.network.connector()
    }

    pub fn short_link(&self, id: &str, frame: Option<u32>) -> ShortLink {
        ShortLink {
            league: self.address.clone(),
            id: id.into(),
            frame,
        }
    }

    /// Its name and key. It fails if this version of the game cannot play there.
    pub fn introduction(&self) -> Pending<http::League> {
        let asked: Pending<http::League> = self.json(self.request("GET", &["league"]));
        Pending::new(async move {
            let league = asked.await?;
            match (league.protocol, league.rules_version).cmp(&(PROTOCOL_VERSION, Game::VERSION)) {
                Ordering::Less => Err(Error::OtherVersion("an older")),
                Ordering::Greater => Err(Error::OtherVersion("a newer")),
                Ordering::Equal => Ok(league),
            }
        })
    }

    pub fn leaderboard(&self, mode: Mode, paging: &Paging) -> Pending<Page<Standing>> {
        self.json(self.list(&["leaderboards", mode.name()], paging))
    }

    pub fn player(&self, name: &str) -> Pending<Player> {
        self.json(self.request("GET", &["players", name]))
    }

    /// Newest first.
    pub fn matches_of(&self, name: &str, paging: &Paging) -> Pending<Page<Match>> {
        self.json(self.list(&["players", name, "matches"], paging))
    }

    pub fn live_matches(&self, paging: &Paging) -> Pending<Page<LiveMatch>> {
        self.json(self.list(&["live"], paging))
    }

    /// The replay file of a match, a run or a short link.
    pub fn replay(&self, id: &str) -> Pending<Vec<u8>> {
        self.send(self.request("GET", &["replays", id]).for_replay())
    }

    /// Whether this is the id of a ranked match that counts for nobody. Its replay cannot say so, if the
    /// operator has voided it since.
    pub fn is_void(&self, id: &str) -> Pending<bool> {
        let asked: Pending<Match> = self.json(self.request("GET", &["matches", id]));
        Pending::new(async move { Ok(asked.await.is_ok_and(|record| record.ended == Ended::Void)) })
    }

    /// `path` follows `/api`.
    pub(crate) fn request(&self, method: &'static str, path: &[&str]) -> Request {
        Request::new(method, self.address.url(&[&["api"], path].concat()))
    }

    pub(crate) fn list(&self, path: &[&str], paging: &Paging) -> Request {
        let mut request = self.request("GET", path);
        let mut query = request.url.query_pairs_mut();
        query.append_pair("limit", &paging.limit.to_string());
        if let Some(after) = &paging.after {
            query.append_pair("after", after);
        }
        drop(query);
        request
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, request: Request) -> Pending<T> {
        let league = self.clone();
        Pending::new(async move { league.parse(&league.send(request).await?) })
    }

    /// Gives the body of a successful answer.
    pub(crate) fn send(&self, request: Request) -> Pending<Vec<u8>> {
        let league = self.clone();
        Pending::new(async move {
            tracing::debug!(
                request.method,
                path = request.url.path(),
                "calling the league"
            );
            let fetched = league.network.fetch(request).await;
            let response = fetched.map_err(|cause| league.unreachable(&cause))?;
            if (200..300).contains(&response.status) {
                return Ok(response.body);
            }
            Err(
                match (serde_json::from_slice(&response.body), response.status) {
                    (Ok(Problem { code, message }), _) => Error::Refused {
                        code,
                        message: printable_start(&message),
                    },
                    (Err(_), 300..400) => league.stranger("it redirects, perhaps to https://"),
                    (Err(_), 413) => league.unreachable("its proxy refuses a request this large"),
                    (Err(_), status @ (429 | 500..)) => {
                        league.unreachable(&format!("it is down or busy (status {status})"))
                    }
                    (Err(_), status) => league.stranger(&format!("status {status}")),
                },
            )
        })
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(body).map_err(|error| {
            tracing::debug!(
                error = printable_start(&error.to_string()),
                "an unreadable answer"
            );
            self.stranger("not the JSON that was expected")
        })
    }

    fn unreachable(&self, cause: &str) -> Error {
        Error::Unreachable {
            host: self.address.host().into(),
            cause: printable_start(cause),
        }
    }

    fn stranger(&self, cause: &str) -> Error {
        Error::NotALeague {
            host: self.address.host().into(),
            cause: cause.into(),
        }
    }
}
