//! What every `soak` shares: its flags, playing one match under them, and saving a failure.
//!
//! All that happens in a match follows from its seed, so a failure can be repeated.

#![allow(missing_docs, reason = "hidden from the public API")]

use std::{path::PathBuf, time::Duration};

use twinwell_core::{Mulberry32, Simulation};
use twinwell_files::write_atomically;
use twinwell_replay::Journal;
use twinwell_text::printable_path;

use super::values;
use crate::{
    Conditions, Error, Turn,
    soak::{self, Chaos, Incidents, Outcome, Panicked, Trial},
};

/// A cut begins at a random moment in the span that starts here, when play is under way.
const EARLIEST_CUT: Duration = Duration::from_secs(6);
const CUT_SPAN_MS: u32 = 4000;

#[derive(clap::Args)]
pub struct SoakFlags {
    /// How many matches to play
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub matches: u32,
    /// The first match's seed; each later match takes the next number
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = values::seed, allow_negative_numbers = true)]
    pub seed: u32,
    /// Draw every fault from the seed: delay, bursts, cuts, clock skew, route changes, crashes with
    /// rejoin, and spectators
    #[arg(long, conflicts_with_all = ["rtt", "jitter", "loss", "burst", "duplicate", "cut"])]
    chaos: bool,
    /// Plant a bug in the netcode, to see that the run fails
    #[arg(long, requires = "chaos")]
    plant_fault: bool,
    /// The round trip
    #[arg(long, value_name = "MS", default_value = "400", value_parser = values::milliseconds)]
    rtt: Duration,
    /// Vary each packet's delay by up to this much either way, which reorders them
    #[arg(long, value_name = "MS", default_value = "30", value_parser = values::milliseconds)]
    jitter: Duration,
    /// The share of packets lost in each direction
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = values::percent)]
    loss: f64,
    /// Make the loss come as outages of this length [default: each packet independently]
    #[arg(long, value_name = "MS", value_parser = values::milliseconds)]
    burst: Option<Duration>,
    /// The share of packets that arrive twice
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = values::percent)]
    duplicate: f64,
    /// Cut one direction for this long, once in each match
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    cut: Option<Duration>,
    /// Where a failed match's replays go
    #[arg(long, value_name = "DIR", default_value = "soak-failures")]
    out: PathBuf,
}

/// What came of one match.
pub struct Played<G: Simulation> {
    pub peers: Vec<Outcome<G>>,
    pub incidents: Option<Incidents>,
    pub fault: Option<String>,
    pub panicked: Option<Box<Panicked>>,
}

impl SoakFlags {
    /// Enough to debug with. A broken build could otherwise fill a disk.
    pub const MAX_SAVED_FAILURES: usize = 10;

    /// For a match's players. Its draws differ from the network's.
    pub fn rng(&self, seed: u32) -> Mulberry32 {
        Mulberry32::new(if self.chaos {
            seed.rotate_left(16)
        } else {
            !seed
        })
    }

    /// `new_player` is asked for a seat's source of inputs at first, and after each of its crashes.
    pub fn play<G: Simulation, P: FnMut(Turn<G>) -> G::Input>(
        &self,
        setup: G::Setup,
        seed: u32,
        frame_limit: u32,
        mut rng: Mulberry32,
        mut new_player: impl FnMut(usize, &mut Mulberry32) -> P,
    ) -> Played<G> {
        let mut played = Played {
            peers: Vec::new(),
            incidents: None,
            fault: None,
            panicked: None,
        };
        let fault = if self.chaos {
            let chaos = Chaos {
                setup,
                seed,
                frame_limit,
                has_planted_fault: self.plant_fault,
            };
            chaos
                .play(|seat| new_player(seat, &mut rng))
                .map(|outcome| {
                    played.peers = outcome.players;
                    played.incidents = Some(outcome.incidents);
                    outcome.fault
                })
        } else {
            let mut trial = self.trial(setup, seed, &mut rng);
            trial.frame_limit = frame_limit;
            let seats = 0..trial.conditions.len();
            let mut players: Vec<P> = seats.map(|seat| new_player(seat, &mut rng)).collect();
            trial.play(|turn| players[turn.seat](turn)).map(|peers| {
                played.peers = peers;
                soak::fault(&played.peers)
            })
        };
        match fault {
            Ok(fault) => played.fault = fault.map(|fault| fault.to_string()),
            Err(error) => {
                played.fault = Some(error.to_string());
                if let Error::Panicked(panicked) = error {
                    played.panicked = Some(panicked);
                }
            }
        }
        played
    }

    fn trial<G: Simulation>(&self, setup: G::Setup, seed: u32, rng: &mut Mulberry32) -> Trial<G> {
        let conditions = Conditions {
            delay: self.rtt / 2,
            jitter: self.jitter,
            loss: self.loss,
            burst: self.burst.unwrap_or_default(),
            duplication: self.duplicate,
            cuts: Vec::new(),
        };
        let mut trial = Trial::new(setup, seed, &conditions);
        trial.out = None;
        // A player who leaves during a cut takes inputs along that nobody else has, and that is no fault.
        trial.players_come_and_go = self.cut.is_none();

        let cut_seat = rng.below(trial.conditions.len() as u32) as usize;
        let cut_start = EARLIEST_CUT + Duration::from_millis(rng.below(CUT_SPAN_MS).into());
        if let Some(length) = self.cut {
            let cut = cut_start..cut_start + length;
            trial.conditions[cut_seat].cuts.push(cut);
        }
        trial
    }

    /// Saves a failed match's replays and desync reports, and adds their names to its fault.
    /// Returns the replays' paths.
    pub fn save<G: Simulation>(&self, seed: u32, played: &mut Played<G>) -> Vec<PathBuf> {
        if let Some(panicked) = &mut played.panicked {
            panicked.save_in(&self.out, seed);
            played.fault = Some(panicked.to_string());
            return Vec::from_iter(panicked.path.clone());
        }
        let mut paths = Vec::new();
        let fault = played.fault.get_or_insert_default();
        for (seat, peer) in played.peers.iter().enumerate() {
            match self.save_peer(&format!("seed-{seed}-seat-{seat}"), peer) {
                Ok(path) => {
                    *fault += &format!("; saved {}", printable_path(&path));
                    paths.push(path);
                }
                Err(problem) => *fault += &format!("; {problem}"),
            }
        }
        paths
    }

    fn save_peer<G: Simulation>(&self, stem: &str, peer: &Outcome<G>) -> Result<PathBuf, String> {
        let folder = printable_path(&self.out);
        let path = Journal::create_in(&self.out, stem, &peer.replay)
            .and_then(|journal| journal.finish(&peer.replay))
            .map_err(|error| format!("cannot save its replay in {folder}: {error}"))?;

        if let Some(report) = &peer.desync_report {
            let path = path.with_extension("desync.json");
            write_atomically(&path, report.as_bytes())
                .map_err(|error| format!("cannot write {}: {error}", printable_path(&path)))?;
        }
        Ok(path)
    }
}
