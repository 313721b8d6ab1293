//! A game's result. Its fields, in this order, are the JSON that the commands print.

use serde::{Serialize, Serializer};
use twinwell_core::Simulation;
use twinwell_replay::{
    Ending, Origin,
    signing::{PlayerProof, PublicKey},
};
use twinwell_sim::{Game, Mode, Outcome, Player};

use crate::Replay;
use crate::clock::{format_ms, ticks_to_ms};
use crate::ended::Ended;
use crate::hole_check::HoleCheck;
use crate::provenance::{Provenance, ReplayKind};
use crate::rates::Rates;
use crate::round::Round;
use crate::timeline::Analysis;

#[derive(Serialize)]
pub struct Summary {
    pub mode: Mode,
    pub seed: u32,
    pub frames: u32,
    /// A seat.
    pub winner: Option<usize>,
    /// Of the last state, in hexadecimal.
    pub checksum: String,
    pub players: Vec<PlayerSummary>,
    pub rounds: Vec<RoundSummary>,
    pub ended: Ended,
    /// A finished sprint's time.
    pub time_ms: Option<u64>,
    pub origin: Origin,
    pub seed_chosen: bool,
    /// Such as `2026-01-31T12:00:00Z`.
    pub date: Option<String>,
    /// This, and all that is said of signatures, is of the whole replay even at an earlier frame.
    #[serde(flatten, serialize_with = "serialize_provenance")]
    pub provenance: Provenance,
    /// The whole replay's length, which is what the signed frames are out of.
    #[serde(skip)]
    pub(crate) replay_frames: u32,
}

#[derive(Serialize)]
pub struct PlayerSummary {
    pub name: String,
    #[serde(flatten)]
    pub proof: PlayerProof,
    /// How many it won.
    pub rounds: u8,
    pub pieces: u32,
    pub lines: u32,
    pub attack: u32,
    pub score: u64,
    #[serde(flatten)]
    pub rates: Rates,
    /// Its rows, from the top down.
    pub board: Vec<String>,
}

#[derive(Serialize)]
pub struct RoundSummary {
    pub round: u32,
    pub first_frame: u32,
    pub frames: u32,
    pub result: Ended,
    pub winner: Option<usize>,
    pub players: Vec<Rates>,
}

impl Summary {
    pub fn of(replay: &Replay) -> Self {
        Self::with_provenance(replay, Provenance::of(replay))
    }

    fn with_provenance(replay: &Replay, provenance: Provenance) -> Self {
        let (analysis, playhead) = Analysis::with_playhead(replay);
        let header = replay.header();
        let game = playhead.state();

        let mut players = Vec::new();
        for (seat, player) in game.players().iter().enumerate() {
            players.push(PlayerSummary::of(
                &header.names[seat],
                provenance.proof.players[seat],
                player,
                analysis.rates(seat),
            ));
        }
        let mut rounds = Vec::new();
        for round in &analysis.rounds {
            rounds.push(RoundSummary::of(round, players.len()));
        }

        Self {
            mode: header.setup.mode,
            seed: header.seed,
            frames: replay.frames(),
            winner: Self::winner(replay, game),
            checksum: format!("{:016x}", game.checksum()),
            players,
            rounds,
            ended: Ended::of(game.outcome(), replay.ending()),
            time_ms: game.player(0).finish_tick().map(ticks_to_ms),
            origin: header.origin,
            seed_chosen: header.seed_chosen,
            date: header.date.and_then(rfc_3339),
            provenance,
            replay_frames: replay.frames(),
        }
    }

    /// The state after so many frames.
    pub fn at(replay: &Replay, frames: u32) -> Self {
        if frames >= replay.frames() {
            return Self::of(replay);
        }
        let so_far = replay.branch(frames, replay.header().origin);
        Self {
            ended: Ended::Playing,
            replay_frames: replay.frames(),
            ..Self::with_provenance(&so_far, Provenance::of(replay))
        }
    }

    /// A finished sprint's time, as `1:02.345`.
    pub fn time(&self) -> Option<String> {
        self.time_ms.map(format_ms)
    }

    /// The seat that won by the rules, or by the other's forfeit. `last` is the replay's last state.
    pub fn winner(replay: &Replay, last: &Game) -> Option<usize> {
        match replay.ending() {
            Some(Ending::Forfeit(seat)) if last.players().len() == 2 => Some(1 - usize::from(seat)),
            _ => winning_seat(last.outcome()),
        }
    }
}

impl PlayerSummary {
    fn of(name: &str, proof: PlayerProof, player: &Player, rates: Rates) -> Self {
        let stats = player.stats();
        let board = player.board().to_string();
        Self {
            name: name.into(),
            proof,
            rounds: player.rounds(),
            pieces: stats.pieces,
            lines: stats.lines,
            attack: stats.attack,
            score: stats.score,
            rates,
            board: board.lines().map(String::from).collect(),
        }
    }
}

impl RoundSummary {
    fn of(round: &Round, seats: usize) -> Self {
        Self {
            round: round.number,
            first_frame: round.frames.start,
            frames: round.frames.len() as u32,
            result: Ended::of(round.outcome, None),
            winner: winning_seat(round.outcome),
            players: (0..seats).map(|seat| round.rates(seat)).collect(),
        }
    }
}

/// The fields that are not a player's.
fn serialize_provenance<S: Serializer>(provenance: &Provenance, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields<'a> {
        kind: ReplayKind,
        witness: Option<PublicKey>,
        holes: &'a HoleCheck,
        problem: Option<String>,
    }
    let fields = Fields {
        kind: provenance.kind(),
        witness: provenance.proof.witness,
        holes: &provenance.holes,
        problem: provenance.problem(),
    };
    fields.serialize(out)
}

fn winning_seat(outcome: Option<Outcome>) -> Option<usize> {
    match outcome {
        Some(Outcome::Won(seat)) => Some(seat.into()),
        _ => None,
    }
}

/// `date` is in seconds since 1970.
fn rfc_3339(date: u64) -> Option<String> {
    let timestamp = jiff::Timestamp::from_second(date.try_into().ok()?).ok()?;
    Some(timestamp.to_string())
}
