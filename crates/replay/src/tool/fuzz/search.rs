//! Plays runs on every core, a round at a time, until one fails or the budget is spent.
//!
//! A run is planned from its number and from the rounds before its own, and results are taken in
//! the order of their numbers. So a seed gives the same search on any number of cores.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use serde::Serialize;
use twinwell_core::Simulation;

use super::{
    corpus::{Corpus, Packed},
    plan::Planner,
    run::{Outcome, Played, Run},
};
use crate::tool::{bug::Bug, describe::Size};

/// Early rounds are short, since they have the most to teach the next.
const MIN_ROUND_RUNS: u64 = 32;
const MAX_ROUND_RUNS: u64 = 512;

pub(super) struct Limits {
    pub(super) runs: u64,
    pub(super) deadline: Option<Instant>,
    /// For one frame.
    pub(super) timeout: Duration,
    pub(super) bugs: usize,
}

/// A run that failed.
pub(super) struct Failed {
    pub(super) number: u64,
    pub(super) run: Packed,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    Bug(Bug),
    Hang { frame: Option<u32> },
}

/// What has been played.
#[derive(Default, Serialize)]
pub(super) struct Totals {
    pub(super) runs: u64,
    #[serde(flatten)]
    pub(super) size: Size,
    pub(super) features: usize,
}

pub(super) struct Search<G: Simulation> {
    planner: Arc<Planner<G>>,
    limits: Limits,
    corpus: Arc<Corpus>,
    is_over: Arc<AtomicBool>,
    pub(super) totals: Totals,
    /// One for each distinct bug.
    pub(super) failed: Vec<Failed>,
}

impl<G: Simulation> Search<G> {
    pub(super) fn new(planner: Planner<G>, limits: Limits) -> Self {
        Self {
            planner: Arc::new(planner),
            limits,
            corpus: Arc::default(),
            is_over: Arc::default(),
            totals: Totals::default(),
            failed: Vec::new(),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed) || self.totals.runs >= self.limits.runs
    }

    pub(super) fn play_round(&mut self) -> Result<(), String> {
        let first = self.totals.runs;
        let count = (first / 16).clamp(MIN_ROUND_RUNS, MAX_ROUND_RUNS);
        let mut runs = Vec::new();
        for number in first..self.limits.runs.min(first + count) {
            let is_cancelled = self.is_over.clone();
            runs.push(Run::spawn(
                number,
                self.planner.clone(),
                self.corpus.clone(),
                is_cancelled,
            ));
        }

        let mut passed = Vec::new();
        // Even once it is over, every run is waited for: one that went on could disturb shrinking.
        for run in runs {
            match run.wait(self.limits.timeout) {
                Outcome::Hung { .. } if self.is_over() => break,
                Outcome::Cancelled => {}
                _ if self.is_over() => {}
                Outcome::Played(played) => passed.extend(self.on_played(played)),
                Outcome::Hung { run, frame } => {
                    self.add_failure(run, Cause::Hang { frame });
                    self.totals.runs += 1;
                    self.stop();
                    break;
                }
                Outcome::Unplayable(problem) => {
                    self.stop();
                    return Err(problem);
                }
            }
        }

        let corpus = Arc::make_mut(&mut self.corpus);
        for played in passed {
            corpus.add(played.run, played.origin, &played.seen);
        }
        corpus.end_round();
        self.totals.features = corpus.features();
        Ok(())
    }

    /// Gives the run back if it passed.
    fn on_played(&mut self, mut played: Played) -> Option<Played> {
        self.totals.size.frames += played.size.frames;
        self.totals.size.inputs += played.size.inputs;
        self.totals.size.seat_changes += played.size.seat_changes;
        let passed = match played.bug.take() {
            None => Some(played),
            Some(bug) if self.is_known(&bug) => None,
            Some(bug) => {
                self.add_failure(played.run, Cause::Bug(bug));
                None
            }
        };
        self.totals.runs += 1;

        let is_late = self
            .limits
            .deadline
            .is_some_and(|end| Instant::now() >= end);
        if is_late || self.failed.len() >= self.limits.bugs {
            self.stop();
        }
        passed
    }

    fn is_known(&self, bug: &Bug) -> bool {
        let mut causes = self.failed.iter().map(|failed| &failed.cause);
        causes.any(|cause| matches!(cause, Cause::Bug(known) if known.is_same_as(bug)))
    }

    fn add_failure(&mut self, run: Packed, cause: Cause) {
        let number = self.totals.runs;
        self.failed.push(Failed { number, run, cause });
    }

    fn stop(&self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}
