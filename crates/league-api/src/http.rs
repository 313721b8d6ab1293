//! The JSON of the league's HTTP API. Names are other people's text: escape them wherever they are shown.

use serde::{Deserialize, Serialize};
use twinwell_replay::signing::{PublicKey, SecretKey, Signature};

const SIGN_IN_PURPOSE: &str = "twinwell league 1, sign-in";

/// `GET /api/league`
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct League {
    pub name: String,
    /// What it countersigns replays with.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub key: PublicKey,
    pub protocol: u32,
    /// The version of the game's rules that it plays.
    pub rules_version: u32,
    pub allows_bots: bool,
}

/// The body of every answer whose status is 400 or more.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// For programs, such as `name_taken`, `bad_name`, `banned`, `signed_out` or `not_found`.
    pub code: String,
    /// For people.
    pub message: String,
}

/// `POST /api/challenges`. It is good for one sign-in.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Challenge {
    pub challenge: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub league: PublicKey,
}

/// The body of `POST /api/sessions`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignIn {
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub key: PublicKey,
    /// The name to register under. A key that is registered keeps the name that it has.
    pub name: String,
    /// The host in the address that the client used. With the league's key, it keeps another
    /// server from passing a challenge on and signing in with the answer.
    pub host: String,
    pub challenge: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub signature: Signature,
}

impl SignIn {
    pub fn answer(challenge: &Challenge, host: &str, name: &str, key: &SecretKey) -> Self {
        let message = sign_in_message(&challenge.league, host, &challenge.challenge, name);
        Self {
            key: key.public(),
            name: name.into(),
            host: host.into(),
            challenge: challenge.challenge.clone(),
            signature: key.sign(SIGN_IN_PURPOSE, &message),
        }
    }

    /// Whether its key signed it for this league. The host and challenge are still to be checked.
    pub fn is_signed_for(&self, league: &PublicKey) -> bool {
        let message = sign_in_message(league, &self.host, &self.challenge, &self.name);
        self.key
            .has_signed(SIGN_IN_PURPOSE, &message, &self.signature)
    }
}

fn sign_in_message(league: &PublicKey, host: &str, challenge: &str, name: &str) -> Vec<u8> {
    twinwell_codec::encode(&(league, host, challenge, name)).expect("bincode takes any text")
}

/// The answer to `POST /api/sessions`.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Session {
    /// Send it as `Authorization: Bearer TOKEN`.
    pub token: String,
    pub player: Player,
}

/// `GET /api/players/NAME`
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Player {
    pub name: String,
    /// Their public key.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub id: PublicKey,
    /// Glicko-2.
    pub rating: f64,
    pub deviation: f64,
    /// Whether the deviation is still too large for the rating to mean much.
    pub is_provisional: bool,
    pub wins: u32,
    pub losses: u32,
    /// Their place on the duel leaderboard, from 1, if they are on it.
    pub rank: Option<u32>,
    /// Whether a program has played for them.
    pub is_bot: bool,
    pub is_banned: bool,
    pub best_sprint: Option<Run>,
    pub best_ultra: Option<Run>,
    /// When they registered, such as `2026-01-31T12:00:00Z`.
    pub joined: String,
    /// How many different established players they have played, counted up to the number needed.
    #[serde(default)]
    pub established_opponents: u32,
    /// How many the duel leaderboard needs. It also needs a rating that is not provisional.
    #[serde(default)]
    pub established_opponents_needed: u32,
}

impl Player {
    /// What they must still do to get on the duel leaderboard, as a sentence.
    pub fn lacks(&self) -> Option<String> {
        if self.rank.is_some() || self.is_banned {
            return None;
        }
        let needed = self.established_opponents_needed;
        let opponents = match needed.saturating_sub(self.established_opponents) {
            0 => return Some("Needs more matches, until the rating is not provisional.".into()),
            1 => "1 more established opponent".into(),
            missing => format!("{missing} more established opponents"),
        };
        if self.is_provisional {
            return Some(format!("Needs more matches, and {opponents}."));
        }
        Some(format!("Needs {opponents}."))
    }
}

/// The body of `PATCH /api/me`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rename {
    pub name: String,
}

/// A row of `GET /api/players/NAME/ratings`: their rating after one match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RatingPoint {
    pub date: String,
    pub rating: f64,
    pub match_id: String,
}

/// `GET /api/players/NAME/opponents/OTHER`, and a row of `GET /api/players/NAME/opponents`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeadToHead {
    pub opponent: String,
    /// How often the player has beaten this opponent.
    pub wins: u32,
    pub losses: u32,
}

/// A row of `GET /api/blocks`: someone whom you are never paired with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Blocked {
    pub name: String,
}

/// Some of a list. Ask for the rest with `?after=NEXT`, and for up to 100 at a time with `?limit=N`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Absent on the last page.
    pub next: Option<String>,
}

/// A row of `GET /api/leaderboards/duel`, `sprint` or `ultra`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standing {
    pub rank: u32,
    pub name: String,
    pub is_bot: bool,
    pub rating: f64,
    pub wins: u32,
    pub losses: u32,
    /// The run that earned the place, on the sprint and ultra leaderboards.
    pub run: Option<Run>,
}

/// A sprint or ultra that the league played as it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Run {
    /// Also its replay's id.
    pub id: String,
    /// A sprint's time.
    pub time_ms: Option<u64>,
    pub score: u64,
    pub date: String,
}

/// `GET /api/matches/ID`, and a row of `GET /api/matches` and `GET /api/players/NAME/matches`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Match {
    /// Also its replay's id.
    pub id: String,
    pub date: String,
    pub frames: u32,
    pub ended: Ended,
    /// A seat. A void match has none.
    pub winner: Option<usize>,
    /// One for each seat.
    pub players: Vec<MatchPlayer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MatchPlayer {
    pub name: String,
    /// How many they won.
    pub rounds: u8,
    pub rating_before: f64,
    pub rating_after: f64,
    /// Whether a program played this match for them.
    #[serde(default)]
    pub is_bot: bool,
    /// Whether their data has been deleted. Then `name` is a stand-in, and names no player.
    #[serde(default)]
    pub is_deleted: bool,
}

/// How a ranked duel ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ended {
    /// It was played to its end.
    Finished,
    /// The loser gave up.
    Resigned,
    /// The loser left, or held the match up for too long.
    TimedOut,
    /// The loser sent something that no honest game could.
    Cheated,
    /// It counts for nobody: the league failed, or its operator said so.
    Void,
}

/// A row of `GET /api/live`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LiveMatch {
    pub id: String,
    pub date: String,
    /// One for each seat.
    pub players: Vec<LivePlayer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LivePlayer {
    pub name: String,
    pub rating: f64,
    /// Whether a program plays this match for them.
    pub is_bot: bool,
    /// How many they had won a few seconds ago.
    pub rounds: u8,
}

/// The answer to `POST /api/replays`, whose body is a replay file. `GET /api/replays/ID` gives the file back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Shared {
    /// Its short link is the league's address and then `/r/ID`.
    pub id: String,
    pub date: String,
}
