//! The `soak` command for any game: whole matches of generated inputs, on a bad, simulated network.

use std::{
    fmt,
    process::ExitCode,
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;
use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_replay::{
    panics::catch_quietly,
    tool::{RandomPlayer, SetupFlags, Setups, conclude},
};
use twinwell_text::printable;

use super::flags::{Played, SoakFlags};
use crate::{Turn, soak::Incidents};

/// Inputs change often, since it is a change that makes a rollback.
const LONGEST_HOLD_SECONDS: u32 = 2;

/// Play whole rollback matches of generated inputs over a simulated network, at full speed
#[derive(clap::Args)]
pub(super) struct SoakCommand {
    #[command(flatten)]
    flags: SoakFlags,
    #[command(flatten)]
    setups: SetupFlags,
    /// End a match that lasts this long [default: a minute's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SoakCommand {
    pub(super) fn run<G: Simulation>(&self) -> ExitCode {
        let totals = self.play_all::<G>();
        let has_passed = totals.as_ref().is_ok_and(|totals| totals.ok);
        conclude(totals, has_passed, self.json)
    }

    /// Plays the matches on every core.
    fn play_all<G: Simulation>(&self) -> Result<Totals, String> {
        let setups = Setups::<G>::new(&self.setups.read::<G>()?, check_playable_online::<G>)?;
        let totals = Mutex::new(Totals::default());
        (0..self.flags.matches)
            .into_par_iter()
            .try_for_each(|index| {
                let seed = self.flags.seed.wrapping_add(index);
                let mut played = catch_quietly(|| self.play(setups.draw(seed), seed))
                    .map_err(|panic| format!("seed {seed}: outside any match, the game {panic}"))?;

                let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
                totals.add::<G>(&played);
                let mut replays = Vec::new();
                if played.fault.is_some() && totals.failures.len() < SoakFlags::MAX_SAVED_FAILURES {
                    let paths = self.flags.save(seed, &mut played);
                    replays.extend(paths.iter().map(|path| path.to_string_lossy().into()));
                }
                if let Some(error) = played.fault {
                    totals.failures.push(FailedMatch {
                        seed,
                        frame: played.panicked.map(|panicked| panicked.frame),
                        error,
                        replays,
                    });
                }
                Ok::<(), String>(())
            })?;

        let mut totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
        totals.failures.sort_by_key(|failure| failure.seed);
        totals.ok = totals.failures.is_empty() && totals.rollbacks > 0;
        Ok(totals)
    }

    fn play<G: Simulation>(&self, setup: G::Setup, seed: u32) -> Played<G> {
        let frame_limit = self.frames.unwrap_or(60 * G::FRAMES_PER_SECOND);
        let longest_hold_frames = (LONGEST_HOLD_SECONDS * G::FRAMES_PER_SECOND) as usize;
        let rng = self.flags.rng(seed);
        self.flags.play(setup, seed, frame_limit, rng, |seat, rng| {
            let mut player = RandomPlayer::<G>::new(rng.next_u32(), seat, longest_hold_frames);
            move |_: Turn<G>| player.input()
        })
    }
}

fn check_playable_online<G: Simulation>(setup: &G::Setup) -> Result<(), String> {
    let players = G::players(setup);
    if players < 2 {
        return Err("a match needs a setup with two or more players".into());
    }
    match G::agree(&vec![setup.clone(); players]) {
        Ok(_) => Ok(()),
        Err(reason) => Err(format!("the setup cannot be played online: {reason}")),
    }
}

/// The sums over all matches. Its serde form is what `--json` prints.
#[derive(Default, Serialize)]
struct Totals {
    ok: bool,
    matches: u32,
    frames: u64,
    /// Of all peers.
    rollbacks: u64,
    /// Of each match's worst peer.
    stalled_frames: u64,
    seat_changes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    chaos: Option<Incidents>,
    failures: Vec<FailedMatch>,
}

#[derive(Serialize)]
struct FailedMatch {
    seed: u32,
    /// Of a panic.
    frame: Option<u32>,
    error: String,
    replays: Vec<String>,
}

impl Totals {
    fn add<G: Simulation>(&mut self, played: &Played<G>) {
        self.matches += 1;
        let replays = played.peers.iter().map(|peer| &peer.replay);
        if let Some(longest) = replays.max_by_key(|replay| replay.frames()) {
            self.frames += u64::from(longest.frames());
            self.seat_changes += longest.seat_changes().len();
        }
        let stalled_frames = played.peers.iter().map(|peer| peer.stats.stalled_frames);
        self.stalled_frames += u64::from(stalled_frames.max().unwrap_or(0));
        for peer in &played.peers {
            self.rollbacks += u64::from(peer.stats.rollbacks);
        }
        if let Some(incidents) = played.incidents {
            *self.chaos.get_or_insert_default() += incidents;
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for failure in &self.failures {
            writeln!(
                out,
                "FAIL  seed {}: {}",
                failure.seed,
                printable(&failure.error)
            )?;
        }
        writeln!(
            out,
            "{} matches, {} frames, {} rollbacks, {} stalled frames, {} joins and leaves",
            self.matches, self.frames, self.rollbacks, self.stalled_frames, self.seat_changes
        )?;
        if let Some(chaos) = self.chaos {
            writeln!(out, "{chaos}")?;
        }
        match self.failures.first() {
            Some(first) => write!(
                out,
                "{} failed; repeat one with --matches 1 --seed {}",
                self.failures.len(),
                first.seed
            ),
            None if !self.ok => write!(out, "FAIL  no rollbacks happened, so nothing was proved"),
            None => write!(out, "0 failed"),
        }
    }
}
