//! `twinwell soak`: looks for netcode bugs by playing many matches on a bad, simulated network.

use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use twinwell_analysis::{Analysis, MarkKind};
use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_netplay::{
    Turn,
    soak::{self, Incidents},
    tool::{Played, SoakFlags},
};
use twinwell_play::{Entrant, Holes, Replay, Seat};
use twinwell_sim::{Game, Input, Setup};

use crate::{
    failure::{Result, failed},
    output::{OutputFormat, progress_bar},
    values,
};

/// A match that lasts an hour is resigned.
const MAX_FRAMES: u32 = 3600 * Game::FRAMES_PER_SECOND;

/// What one peer ended a match with.
type PeerOutcome = soak::Outcome<Game>;

/// Play whole rollback matches over a simulated network, at full speed
#[derive(clap::Args)]
pub(crate) struct Soak {
    #[command(flatten)]
    flags: SoakFlags,
    /// The slower CPU's pieces a second; the other plays up to three times as fast
    #[arg(long, value_name = "X", default_value_t = Cpu::DEFAULT_PPS, value_parser = values::pps)]
    pps: f64,
    /// The rounds that win each match
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::first_to())]
    first_to: u8,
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
        let bar = progress_bar(self.flags.matches.into(), "Soaking");
        (0..self.flags.matches).into_par_iter().for_each(|index| {
            self.play_and_record(self.flags.seed.wrapping_add(index), &totals, &bar);
            bar.inc(1);
        });

        let mut totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        totals.finish();
        totals
    }

    fn play_and_record(&self, seed: u32, totals: &Mutex<Totals>, bar: &ProgressBar) {
        let mut played = self.play(seed);
        // Counted before the lock is taken, since it plays the whole match again.
        let first_peer = played.peers.first();
        let attacks = first_peer.map_or(0, |peer| count_attacks(&peer.replay));

        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.add_match(&played.peers, attacks);
        if let Some(incidents) = played.incidents {
            *totals.chaos.get_or_insert_default() += incidents;
        }
        if played.fault.is_some() && totals.failed_seeds.len() < SoakFlags::MAX_SAVED_FAILURES {
            self.flags.save(seed, &mut played);
        }
        if let Some(fault) = played.fault {
            totals.failed_seeds.push(seed);
            bar.suspend(|| tracing::warn!("seed {seed}: {fault}"));
        }
    }

    fn play(&self, seed: u32) -> Played<Game> {
        let mut rng = self.flags.rng(seed);
        let faster_seat = rng.below(2) as usize;
        let new_player = |seat, rng: &mut _| self.player(seat == faster_seat, rng);
        self.flags
            .play(self.setup(), seed, MAX_FRAMES, rng, new_player)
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

    fn setup(&self) -> Setup {
        Entrant::setup(Cpu::handling(), self.first_to)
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
            writeln!(out, "{chaos}")?;
        }
        write!(
            out,
            "{} own-well rewrites, {} desyncs",
            self.own_well_rewrites, self.desyncs
        )
    }
}
