//! `twinwell soak`: looks for netcode bugs by playing many matches on a bad, simulated network.
//!
//! All that happens in a match follows from its seed, so a failure can be repeated.

use std::{
    fmt,
    path::PathBuf,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::Context;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use twinwell_analysis::{Analysis, MarkKind};
use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_files::write_atomically;
use twinwell_netplay::{
    Conditions, Turn,
    soak::{self, Chaos, Incidents, Trial},
};
use twinwell_play::{Entrant, Holes, Replay, Seat};
use twinwell_replay::Journal;
use twinwell_sim::{Game, Input, Setup};
use twinwell_text::printable_path;

use crate::{
    failure::{Result, failed},
    output::{OutputFormat, progress_bar},
    values,
};

/// Enough to debug with. A broken build could otherwise fill a disk.
const MAX_SAVED_FAILURES: usize = 10;
/// A cut begins at a random moment in the span that starts here, when play is under way.
const EARLIEST_CUT: Duration = Duration::from_secs(6);
const CUT_SPAN_MS: u32 = 4000;

/// What one peer ended a match with.
type PeerOutcome = soak::Outcome<Game>;

/// What came of one match.
#[derive(Default)]
struct Played {
    peers: Vec<PeerOutcome>,
    incidents: Option<Incidents>,
    fault: Option<String>,
}

/// Play whole rollback matches over a simulated network, at full speed
#[derive(clap::Args)]
pub(crate) struct Soak {
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    matches: u32,
    /// The first match's seed; each later match takes the next number
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = values::seed, allow_negative_numbers = true)]
    seed: u32,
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
    /// The slower CPU's pieces a second; the other plays up to three times as fast
    #[arg(long, value_name = "X", default_value_t = Cpu::DEFAULT_PPS, value_parser = values::pps)]
    pps: f64,
    /// The rounds that win each match
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::first_to())]
    first_to: u8,
    /// Where a failed match's replays go
    #[arg(long, value_name = "DIR", default_value = "soak-failures")]
    out: PathBuf,
    #[command(flatten)]
    format: OutputFormat,
}

impl Soak {
    pub(crate) fn run(self) -> Result {
        let totals = self.play_all();
        self.format.print(&totals)?;

        if let Some(seed) = totals.failed_seeds.first() {
            let count = totals.failed_seeds.len();
            return Err(failed(format!(
                "{count} of the matches failed; repeat one with --matches 1 --seed {seed}"
            )));
        }
        if totals.attacks == 0 || totals.rollbacks == 0 {
            return Err(failed(
                "no attacks or no rollbacks happened, so nothing was proved",
            ));
        }
        Ok(())
    }

    /// Plays the matches on every core.
    fn play_all(&self) -> Totals {
        let totals = Mutex::new(Totals::default());
        let bar = progress_bar(self.matches.into(), "Soaking");
        (0..self.matches).into_par_iter().for_each(|index| {
            self.play_and_record(self.seed.wrapping_add(index), &totals, &bar);
            bar.inc(1);
        });

        let mut totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        totals.finish();
        totals
    }

    fn play_and_record(&self, seed: u32, totals: &Mutex<Totals>, bar: &ProgressBar) {
        let played = if self.chaos {
            self.play_chaos(seed)
        } else {
            self.play_trial(seed)
        };
        let Played {
            peers,
            incidents,
            fault,
        } = played.unwrap_or_else(|error| Played {
            fault: Some(error.to_string()),
            ..Played::default()
        });
        // Counted before the lock is taken, since it plays the whole match again.
        let attacks = peers.first().map_or(0, |peer| count_attacks(&peer.replay));

        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.add_match(&peers, attacks);
        if let Some(incidents) = incidents {
            *totals.chaos.get_or_insert_default() += incidents;
        }
        let Some(fault) = fault else {
            return;
        };
        totals.failed_seeds.push(seed);

        let mut notes = vec![format!("seed {seed}: {fault}")];
        if totals.failed_seeds.len() <= MAX_SAVED_FAILURES {
            for (seat, peer) in peers.iter().enumerate() {
                notes.push(match self.save(seed, seat, peer) {
                    Ok(path) => format!("saved {}", printable_path(&path)),
                    Err(error) => format!("{error:#}"),
                });
            }
        }
        bar.suspend(|| tracing::warn!("{}", notes.join("; ")));
    }

    fn play_trial(&self, seed: u32) -> Result<Played, twinwell_netplay::Error> {
        // Inverted, so that these draws differ from the trial's own.
        let mut rng = Mulberry32::new(!seed);
        let faster_seat = rng.below(2) as usize;
        let cut_seat = rng.below(2) as usize;
        let cut_start = EARLIEST_CUT + Duration::from_millis(rng.below(CUT_SPAN_MS).into());

        let mut trial = self.trial(seed);
        if let Some(length) = self.cut {
            let cut = cut_start..cut_start + length;
            trial.conditions[cut_seat].cuts.push(cut);
        }

        let mut players = [0, 1].map(|seat| self.player(seat == faster_seat, &mut rng));
        let peers = trial.play(|turn| players[turn.seat](turn))?;
        Ok(Played {
            fault: soak::fault(&peers).map(|fault| fault.to_string()),
            incidents: None,
            peers,
        })
    }

    fn play_chaos(&self, seed: u32) -> Result<Played, twinwell_netplay::Error> {
        let mut rng = Mulberry32::new(seed.rotate_left(16));
        let faster_seat = rng.below(2) as usize;
        let chaos = Chaos {
            setup: self.setup(),
            seed,
            frame_limit: 3600 * Game::FRAMES_PER_SECOND,
            has_planted_fault: self.plant_fault,
        };
        let outcome = chaos.play(|seat| self.player(seat == faster_seat, &mut rng))?;
        Ok(Played {
            peers: outcome.players,
            incidents: Some(outcome.incidents),
            fault: outcome.fault.map(|fault| fault.to_string()),
        })
    }

    /// A CPU, as a source of inputs.
    fn player(
        &self,
        is_faster: bool,
        rng: &mut Mulberry32,
    ) -> impl FnMut(Turn<Game>) -> Input + use<> {
        let mut pps = self.pps;
        if is_faster {
            pps *= 1.0 + 2.0 * rng.next_f64();
        }
        let mut cpu = Seat::Cpu(Cpu::new(Bot::Medium, pps, rng.next_u32()));
        let mut holes = Holes::Seeded(Mulberry32::new(rng.next_u32()));
        move |turn| cpu.input(turn.setup, turn.state, turn.seat, &turn.span, &mut holes)
    }

    fn trial(&self, seed: u32) -> Trial<Game> {
        let mut conditions = Conditions::default();
        conditions.delay = self.rtt / 2;
        conditions.jitter = self.jitter;
        conditions.loss = self.loss;
        conditions.burst = self.burst.unwrap_or_default();
        conditions.duplication = self.duplicate;
        Trial::new(self.setup(), seed, &conditions)
    }

    fn setup(&self) -> Setup {
        let entrant = Entrant {
            name: String::new(),
            handling: Cpu::handling(),
            first_to: self.first_to,
            seed: None,
        };
        entrant.profile(Duration::ZERO).setup
    }

    /// Saves a peer's replay, and its desync report if it has one. Returns the replay's path.
    fn save(&self, seed: u32, seat: usize, peer: &PeerOutcome) -> anyhow::Result<PathBuf> {
        let stem = format!("seed-{seed}-seat-{seat}");
        let path = Journal::create_in(&self.out, &stem, &peer.replay)
            .and_then(|journal| journal.finish(&peer.replay))
            .with_context(|| format!("cannot save its replay in {}", printable_path(&self.out)))?;

        if let Some(report) = &peer.desync_report {
            let report_path = path.with_extension("desync.json");
            write_atomically(&report_path, report.as_bytes())
                .with_context(|| format!("cannot write {}", printable_path(&report_path)))?;
        }
        Ok(path)
    }
}

fn count_attacks(replay: &Replay) -> u64 {
    let marks = Analysis::of(replay).marks;
    let attacks = marks
        .iter()
        .filter(|mark| matches!(mark.kind, MarkKind::Attack(_)));
    attacks.count() as u64
}

/// The sums over all matches. A match's frames, stalls and desyncs are those of its worse peer.
/// Its rollbacks and rewrites are those of both.
#[derive(Default, Serialize)]
struct Totals {
    matches: u32,
    frames: u64,
    attacks: u64,
    rollbacks: u64,
    stalled_frames: u64,
    own_well_rewrites: u64,
    desyncs: u64,
    /// What one peer sends, without WebRTC's headers.
    bytes_per_second: u64,
    failed_seeds: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chaos: Option<Incidents>,
    /// By both peers.
    #[serde(skip)]
    bytes_sent: u64,
}

impl Totals {
    fn add_match(&mut self, peers: &[PeerOutcome], attacks: u64) {
        self.matches += 1;
        self.attacks += attacks;

        let frames = peers.iter().map(|peer| peer.replay.frames());
        let stalled_frames = peers.iter().map(|peer| peer.stats.stalled_frames);
        let desyncs = peers.iter().map(|peer| peer.stats.desyncs);
        self.frames += u64::from(frames.min().unwrap_or(0));
        self.stalled_frames += u64::from(stalled_frames.max().unwrap_or(0));
        self.desyncs += u64::from(desyncs.max().unwrap_or(0));

        for peer in peers {
            self.rollbacks += u64::from(peer.stats.rollbacks);
            self.own_well_rewrites += u64::from(peer.stats.own_state_rewrites);
            self.bytes_sent += peer.stats.bytes_sent;
        }
    }

    /// Call after the last match.
    fn finish(&mut self) {
        let frames_per_second = u64::from(Game::FRAMES_PER_SECOND);
        self.bytes_per_second = self.bytes_sent * frames_per_second / (2 * self.elapsed_frames());
        self.failed_seeds.sort_unstable();
    }

    /// How long the matches took, stalls included. At least 1, so that it can divide.
    fn elapsed_frames(&self) -> u64 {
        (self.frames + self.stalled_frames).max(1)
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let stalled_percent = 100.0 * self.stalled_frames as f64 / self.elapsed_frames() as f64;
        writeln!(
            out,
            "{} matches, {} frames, {} attacks, {} rollbacks",
            self.matches, self.frames, self.attacks, self.rollbacks
        )?;
        writeln!(
            out,
            "{} stalled frames ({stalled_percent:.4}%), {} bytes a second",
            self.stalled_frames, self.bytes_per_second
        )?;
        if let Some(chaos) = self.chaos {
            writeln!(
                out,
                "{} cuts, {} route changes, {} crashes with rejoin, {} spectators",
                chaos.cuts, chaos.route_changes, chaos.rejoins, chaos.spectators
            )?;
        }
        write!(
            out,
            "{} own-well rewrites, {} desyncs",
            self.own_well_rewrites, self.desyncs
        )
    }
}
