//! Where a file keeps its games. The new layout has `replay`, and the old one has `data`.

use serde::Deserialize;

use super::{
    events::Event,
    json::{Json, List, Object, Scalar},
    options::Options,
    results::Statistics,
};
use crate::setup::MAX_ROUNDS;

/// Rounds of more than two are refused, but the rest of their file still opens.
const MAX_PLAYERS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct File {
    pub(super) ts: Scalar,
    gamemode: Scalar,
    gametype: Scalar,
    users: List<Object<User>, MAX_ROUNDS>,
    user: Object<User>,
    replay: Object<Body>,
    /// A solo game, or a list of rounds.
    data: Json<GameFields, OldRound, MAX_ROUNDS>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    username: Scalar,
}

#[derive(Deserialize)]
#[serde(expecting = "a round")]
struct OldRound {
    replays: List<Object<Box<GameFields>>, MAX_PLAYERS>,
}

#[derive(Deserialize)]
#[serde(expecting = "a player's part of a round")]
struct Part {
    #[serde(default)]
    username: Scalar,
    #[serde(default)]
    replay: Object<Box<GameFields>>,
}

/// The new layout's `replay`: either rounds, or the fields of a solo game.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    rounds: List<List<Part, MAX_PLAYERS>, MAX_ROUNDS>,
    frames: Scalar,
    events: Events,
    options: Object<Box<Options>>,
    results: Object<Box<Results>>,
}

/// One player's part of a round, which TETR.IO calls a game.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GameFields {
    pub(super) frames: Scalar,
    pub(super) events: Events,
    pub(super) options: Object<Box<Options>>,
    pub(super) results: Object<Box<Results>>,
}

/// The size of the file limits these.
type Events = List<Event, { usize::MAX }>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Results {
    pub(super) stats: Object<Box<Statistics>>,
    pub(super) gameoverreason: Scalar,
}

/// A game, and its player's name if the file has that outside the game.
pub(super) struct Entry {
    pub(super) name: Option<String>,
    pub(super) game: Option<Box<GameFields>>,
}

impl Entry {
    fn new(name: &Scalar, game: Option<Box<GameFields>>) -> Self {
        let name = name.text().map(str::to_owned);
        Self { name, game }
    }
}

impl File {
    pub(super) fn mode(&self) -> Option<&str> {
        self.gamemode.text().or(self.gametype.text())
    }

    pub(super) fn into_rounds(self) -> Vec<Vec<Entry>> {
        let first_user = self.users.list().and_then(|users| users.into_iter().next());
        let owner = first_user.unwrap_or(self.user).object().unwrap_or_default();
        let solo = |game| vec![vec![Entry::new(&owner.username, Some(Box::new(game)))]];
        match (self.replay, self.data) {
            (Json::Object(body), _) => match body.rounds.list() {
                Some(rounds) => rounds.into_iter().map(new_round).collect(),
                None => solo(GameFields {
                    frames: body.frames,
                    events: body.events,
                    options: body.options,
                    results: body.results,
                }),
            },
            (_, Json::Object(game)) => solo(game),
            (_, Json::List(rounds)) => rounds.into_iter().map(old_round).collect(),
            _ => Vec::new(),
        }
    }
}

fn new_round(round: List<Part, MAX_PLAYERS>) -> Vec<Entry> {
    let entry = |part: Part| Entry::new(&part.username, part.replay.object());
    round.list().into_iter().flatten().map(entry).collect()
}

fn old_round(round: OldRound) -> Vec<Entry> {
    let games = round.replays.list().into_iter().flatten();
    let entry = |game: Object<_>| Entry::new(&Scalar::Missing, game.object());
    games.map(entry).collect()
}
