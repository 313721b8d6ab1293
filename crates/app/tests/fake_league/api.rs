//! The fake league's records, and its HTTP API.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, from_slice, from_value, json};
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    http::{LiveMatch, Match, Player, Rename, SignIn, Standing},
};
use twinwell_league_client::network::{Request, Response};
use twinwell_replay::signing::{PublicKey, SecretKey};
use twinwell_sim::Game;

pub const DATE: &str = "2026-03-14T12:00:00Z";
const HOST: &str = "league.test";

#[derive(Default)]
pub struct Records {
    pub players: Vec<Player>,
    /// Newest first.
    pub matches: Vec<Match>,
    pub live: Vec<LiveMatch>,
    pub leaderboards: BTreeMap<&'static str, Vec<Standing>>,
    pub replays: BTreeMap<String, Vec<u8>>,
    pub blocked: Vec<String>,
    /// A token is an index into this, which holds an index into `players` until it expires.
    pub sessions: Vec<Option<usize>>,
    pub key_byte: u8,
    pub is_down: bool,
    /// Each as its method and path.
    pub requests: Vec<String>,
}

/// A status, and a problem's code.
type Refusal = (u16, &'static str);

impl Records {
    pub fn key(&self) -> SecretKey {
        SecretKey::from_bytes([self.key_byte; 32])
    }

    pub fn register(&mut self, name: &str, id: PublicKey) -> &mut Player {
        let player = json!({
            "name": name, "id": id, "rating": 1500, "deviation": 350, "is_provisional": true,
            "wins": 0, "losses": 0, "is_bot": false, "is_banned": false, "joined": DATE,
            "established_opponents_needed": 3,
        });
        self.players.push(from_value(player).unwrap());
        self.players.last_mut().unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        self.players.iter().map(|it| it.name.clone()).collect()
    }

    pub(super) fn owner_of(&self, token: &str) -> Option<usize> {
        *self.sessions.get(token.parse::<usize>().ok()?)?
    }

    pub(super) fn answer(&mut self, request: &Request) -> Result<Response, String> {
        let call = format!("{} {}", request.method, request.url.path());
        self.requests.push(call);
        if self.is_down || request.url.host_str() != Some(HOST) {
            return Err("no answer".into());
        }
        let (status, body) = match self.route(request) {
            Ok(body) => (200, body),
            Err((status, code)) => {
                let message = match code {
                    "name_taken" => "that name is taken",
                    _ => "no\u{1b}[2J",
                };
                (status, to_json(json!({ "code": code, "message": message })))
            }
        };
        Ok(Response { status, body })
    }

    fn route(&mut self, request: &Request) -> Result<Vec<u8>, Refusal> {
        const NOT_FOUND: Refusal = (404, "not_found");
        let path: Vec<_> = request.url.path_segments().unwrap().skip(1).collect();
        let body = request.body.as_ref().map_or(&[][..], |body| &body.bytes);
        let own = request.token.as_ref().and_then(|it| self.owner_of(it));
        let own = own.ok_or((401, "signed_out"));
        let key = self.key().public();

        Ok(to_json(match (request.method, &path[..]) {
            ("GET", ["league"]) => json!({
                "name": "Harbour League", "key": key, "protocol": PROTOCOL_VERSION,
                "rules_version": Game::VERSION, "allows_bots": false,
            }),
            ("POST", ["challenges"]) => json!({ "challenge": "c", "league": key }),
            ("POST", ["sessions"]) => self.sign_in(from_slice(body).unwrap())?,
            ("GET", ["me"]) => json!(self.players[own?]),
            ("PATCH", ["me"]) => {
                let Rename { name } = from_slice(body).unwrap();
                self.check_is_free(&name)?;
                self.players[own?].name = name;
                json!(self.players[own?])
            }
            ("GET", ["players", name]) => {
                json!(
                    self.players
                        .iter()
                        .find(|it| it.name == *name)
                        .ok_or(NOT_FOUND)?
                )
            }
            ("GET", ["players", name, "matches"]) => {
                let is_theirs = |it: &&Match| it.players.iter().any(|it| it.name == *name);
                page(request, self.matches.iter().filter(is_theirs))
            }
            ("GET", ["leaderboards", board]) => {
                page(request, self.leaderboards.get(board).into_iter().flatten())
            }
            ("GET", ["live"]) => page(request, &self.live),
            ("GET", ["blocks"]) => page(
                request,
                self.blocked.iter().map(|name| json!({ "name": name })),
            ),
            (method, ["blocks", name]) => {
                own?;
                self.blocked.retain(|blocked| blocked != name);
                self.blocked
                    .extend((method == "PUT").then(|| name.to_string()));
                Value::Null
            }
            ("POST", ["replays"]) => {
                own?;
                let id = format!("k3x9q2m{}", self.replays.len());
                self.replays.insert(id.clone(), body.into());
                json!({ "id": id, "date": DATE })
            }
            ("GET", ["replays"]) => {
                own?;
                page(
                    request,
                    self.replays
                        .keys()
                        .map(|id| json!({ "id": id, "date": DATE })),
                )
            }
            ("GET", ["replays", id]) => return self.replays.get(*id).cloned().ok_or(NOT_FOUND),
            ("DELETE", ["replays", id]) => {
                own?;
                self.replays.remove(*id).ok_or(NOT_FOUND)?;
                Value::Null
            }
            _ => return Err(NOT_FOUND),
        }))
    }

    fn sign_in(&mut self, answer: SignIn) -> Result<Value, Refusal> {
        assert!(answer.is_signed_for(&self.key().public()) && answer.host == HOST);
        if self.players.iter().all(|it| it.id != answer.key) {
            self.check_is_free(&answer.name)?;
            self.register(&answer.name, answer.key);
        }
        let index = self.players.iter().position(|it| it.id == answer.key);
        self.sessions.push(index);
        let token = (self.sessions.len() - 1).to_string();
        Ok(json!({ "token": token, "player": self.players[index.unwrap()] }))
    }

    fn check_is_free(&self, name: &str) -> Result<(), Refusal> {
        if name.is_empty() {
            return Err((400, "bad_name"));
        }
        if self.players.iter().any(|it| it.name == name) {
            return Err((409, "name_taken"));
        }
        Ok(())
    }
}

fn page(request: &Request, items: impl IntoIterator<Item = impl Serialize>) -> Value {
    let query: BTreeMap<_, _> = request.url.query_pairs().collect();
    let number = |name| {
        query
            .get(name)
            .map_or(0, |text| text.parse::<usize>().unwrap())
    };
    let end = number("after") + number("limit");
    let mut items = items.into_iter().skip(number("after"));
    let shown: Vec<_> = items.by_ref().take(number("limit")).collect();
    json!({ "items": shown, "next": items.next().map(|_| end.to_string()) })
}

fn to_json(value: Value) -> Vec<u8> {
    value.to_string().into_bytes()
}
