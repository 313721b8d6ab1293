//! A plain, blocking client of the league's HTTP API.

use std::{ops::Deref, time::Duration};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use twinwell_league::ids::random_bytes;
use twinwell_league_api::http::{Challenge, Page, Player, Problem, Session, SignIn, Standing};
use twinwell_replay::signing::SecretKey;
use ureq::http::{HeaderMap, Request};

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Client {
    /// Such as `http://127.0.0.1:3537`.
    pub(crate) url: String,
    agent: ureq::Agent,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

/// A player. They have the methods of a [`Client`] that sends their token.
pub(crate) struct SignedIn {
    client: Client,
    pub(crate) key: SecretKey,
    pub(crate) token: String,
}

pub(crate) fn new_key() -> SecretKey {
    SecretKey::from_bytes(random_bytes())
}

/// A name as a part of a path.
pub(crate) fn encoded(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

impl Client {
    pub(crate) fn new(url: &str) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT));
        Self {
            url: url.into(),
            agent: config.build().into(),
            headers: Vec::new(),
        }
    }

    /// A client that also sends this header.
    pub(crate) fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    /// The websocket address of a path.
    pub(crate) fn socket_url(&self, path: &str) -> String {
        self.url.replacen("http", "ws", 1) + path
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[])
    }

    pub(crate) fn send_json(&self, method: &str, path: &str, body: &impl Serialize) -> Answer {
        let client = self.with_header("content-type", "application/json");
        client.send(method, path, &serde_json::to_vec(body).unwrap())
    }

    pub(crate) fn send(&self, method: &str, path: &str, body: &[u8]) -> Answer {
        let url = format!("{}{path}", self.url);
        let mut request = Request::builder().method(method).uri(url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let response = if ["POST", "PUT", "PATCH"].contains(&method) {
            self.agent.run(request.body(body).unwrap())
        } else {
            self.agent.run(request.body(()).unwrap())
        };
        let (parts, mut body) = response.unwrap().into_parts();
        Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: body.read_to_vec().unwrap(),
        }
    }

    pub(crate) fn player(&self, name: &str) -> Player {
        self.get(&format!("/api/players/{}", encoded(name))).json()
    }

    /// A whole list, read in pages of this size.
    pub(crate) fn all<T: DeserializeOwned>(&self, path: &str, limit: usize) -> Vec<T> {
        let mut items = Vec::new();
        let mut query = format!("limit={limit}");
        loop {
            let page: Page<T> = self.get(&format!("{path}?{query}")).json();
            assert!(page.items.len() <= limit);
            items.extend(page.items);
            match page.next {
                Some(next) => query = format!("limit={limit}&after={next}"),
                None => return items,
            }
        }
    }

    /// The names on a leaderboard, whose ranks must count up from 1.
    pub(crate) fn board(&self, board: &str) -> Vec<String> {
        let standings: Vec<Standing> = self.all(&format!("/api/leaderboards/{board}"), 3);
        for (index, standing) in standings.iter().enumerate() {
            assert_eq!(standing.rank as usize, index + 1);
        }
        standings.into_iter().map(|it| it.name).collect()
    }

    pub(crate) fn challenge(&self) -> Challenge {
        self.send("POST", "/api/challenges", &[]).json()
    }

    pub(crate) fn try_sign_in(&self, name: &str, key: &SecretKey) -> Answer {
        let answer = SignIn::answer(&self.challenge(), "127.0.0.1", name, key);
        self.send_json("POST", "/api/sessions", &answer)
    }

    /// Registers a new player.
    pub(crate) fn sign_in(&self, name: &str) -> SignedIn {
        let key = new_key();
        let Session { token, .. } = self.try_sign_in(name, &key).json();
        SignedIn {
            client: self.with_header("authorization", &format!("Bearer {token}")),
            key,
            token,
        }
    }
}

impl Answer {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Empty if there is none.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |it| it.to_str().unwrap())
    }

    /// The body of an answer that must be 200.
    #[track_caller]
    pub(crate) fn json<T: DeserializeOwned>(&self) -> T {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Checks that it is this refusal, and returns its message.
    #[track_caller]
    pub(crate) fn assert_problem(&self, status: u16, code: &str) -> String {
        assert_eq!(self.status, status, "{}", self.text());
        let problem: Problem = serde_json::from_slice(&self.body).unwrap();
        assert_eq!(problem.code, code, "{}", problem.message);
        problem.message
    }
}

impl Deref for SignedIn {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
