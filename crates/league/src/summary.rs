//! What is stored beside each replay, so that a page can describe it without playing it.

use serde::{Deserialize, Serialize};
use twinwell_analysis::Summary;
use twinwell_replay::{
    Origin, Replay,
    signing::{PublicKey, Signatures},
};
use twinwell_sim::{Game, Mode};

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReplaySummary {
    pub mode: Mode,
    pub origin: Origin,
    pub frames: u32,
    /// Such as `knockout`, `forfeit` or `interrupted`.
    pub ended: String,
    /// A seat.
    pub winner: Option<usize>,
    /// A finished sprint's time.
    pub time_ms: Option<u64>,
    pub players: Vec<SeatSummary>,
    /// Who has countersigned it.
    pub witness: Option<PublicKey>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatSummary {
    /// In a share this is any text at all, and need not name a player of this league.
    pub name: String,
    /// Their key, if they have signed to the end or the witness vouches for it.
    pub key: Option<PublicKey>,
    pub is_bot: bool,
    /// How many they won.
    pub rounds: u8,
    pub pieces: u32,
    pub lines: u32,
    pub attack: u32,
    pub score: u64,
    pub pps: f64,
    pub apm: f64,
    pub vs: f64,
    /// Their well at the end, from the top row down.
    pub board: Vec<String>,
}

impl ReplaySummary {
    /// Plays the whole replay, so keep it off the async threads.
    pub fn of(replay: &Replay<Game>) -> Self {
        let summary = Summary::of(replay);
        let signatures = Signatures::read(replay).ok().flatten();
        let witness = signatures.as_ref().and_then(Signatures::witness);

        let mut players = Vec::new();
        for (seat, player) in summary.players.into_iter().enumerate() {
            let mut key = None;
            let mut is_bot = summary.origin == Origin::Cpu;
            if let Some(signatures) = &signatures {
                let signer = signatures.signers()[seat];
                is_bot |= signer.is_bot;
                if witness.is_some() || signatures.is_signed_to_end(seat) {
                    key = Some(signer.key);
                }
            }
            players.push(SeatSummary {
                name: twinwell_text::printable(&player.name),
                key,
                is_bot,
                rounds: player.rounds,
                pieces: player.pieces,
                lines: player.lines,
                attack: player.attack,
                score: player.score,
                pps: player.rates.pps,
                apm: player.rates.apm,
                vs: player.rates.vs,
                board: player.board,
            });
        }
        Self {
            mode: summary.mode,
            origin: summary.origin,
            frames: summary.frames,
            ended: summary.ended.word().into(),
            winner: summary.winner,
            time_ms: summary.time_ms,
            players,
            witness,
        }
    }

    /// The summary of a replay that the league made itself. `None` if it cannot be read.
    pub(crate) async fn of_file(bytes: Vec<u8>) -> Option<Self> {
        let summarise = move || Some(Self::of(&Replay::from_bytes(&bytes).ok()?));
        tokio::task::spawn_blocking(summarise).await.ok()?
    }
}
