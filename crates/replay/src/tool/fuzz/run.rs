//! Plays one run on a thread of the pool, and watches it for an endless loop.
//!
//! A thread cannot be stopped. So one that hangs is left to spin until the program exits.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use twinwell_core::Simulation;

use super::{
    corpus::{Corpus, Packed},
    features::{Feature, Features},
    plan::{Plan, Planner},
    probe::Probe,
};
use crate::{
    Error, Origin, Replay, panics,
    playhead::Cursor,
    tool::{bug::Bug, describe::Size},
};

const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// The rollback checks play each frame many times, and serialise each state.
const ROLLBACK_SLOWDOWN: u32 = 500;

/// How a run ended.
pub(super) enum Outcome {
    Played(Played),
    /// `frame` is `None` if it was in the rollback checks.
    Hung {
        run: Packed,
        frame: Option<u32>,
    },
    /// Its inputs could not be made.
    Unplayable(String),
    Cancelled,
}

pub(super) struct Played {
    pub(super) run: Packed,
    pub(super) size: Size,
    pub(super) origin: Option<Feature>,
    pub(super) seen: Vec<(Feature, u32)>,
    pub(super) bug: Option<Bug>,
}

/// What a run is doing.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Frame(u32),
    RollbackChecks { allowance: Duration },
}

struct Progress {
    stage: Stage,
    /// Tells one try at a frame from the next.
    tries: u32,
    run: Option<Packed>,
}

impl Progress {
    fn on_try<G: Simulation>(&mut self, replay: &Replay<G>, inputs: &[G::Input]) {
        self.stage = Stage::Frame(replay.frames() + 1);
        self.tries += 1;
        if self.run.as_ref().map(Packed::frames) != Some(replay.frames()) {
            self.run = Packed::of(replay).ok();
        }
        if let Some(run) = &mut self.run {
            run.end_with(inputs);
        }
    }
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A run that has been handed to the pool.
pub(super) struct Run {
    outcome: Receiver<Outcome>,
    progress: Arc<Mutex<Progress>>,
}

impl Run {
    /// Runs begin in the order in which they are spawned.
    pub(super) fn spawn<G: Simulation>(
        number: u64,
        planner: Arc<Planner<G>>,
        corpus: Arc<Corpus>,
        is_cancelled: Arc<AtomicBool>,
    ) -> Self {
        let (sender, outcome) = mpsc::channel();
        let progress = Arc::new(Mutex::new(Progress {
            stage: Stage::Waiting,
            tries: 0,
            run: None,
        }));
        let reported = progress.clone();
        rayon::spawn(move || {
            if is_cancelled.load(Ordering::Relaxed) {
                return;
            }
            // This takes the corpus and lets go of it, so that the search can change it without a copy.
            let work = move || play(planner.plan(number, &corpus)?, &corpus, &reported);
            let outcome = match panics::catch_quietly(work) {
                Ok(Ok(played)) => Outcome::Played(played),
                Ok(Err(error)) => Outcome::Unplayable(error.to_string()),
                Err(panic) => Outcome::Unplayable(format!(
                    "while it read a generated input or setup, the game {panic}"
                )),
            };
            // Nobody is left to hear if another run has hung.
            let _ = sender.send(outcome);
        });
        Self { outcome, progress }
    }

    /// Gives up once a frame has lasted for `timeout`.
    pub(super) fn wait(self, timeout: Duration) -> Outcome {
        let mut last_seen = (Stage::Waiting, 0);
        // Counted in intervals and not by the clock, so that suspending the program is no hang.
        let mut stalled = Duration::ZERO;
        loop {
            match self.outcome.recv_timeout(WATCH_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => return Outcome::Cancelled,
                Err(RecvTimeoutError::Timeout) => stalled += WATCH_INTERVAL,
            }
            let mut progress = lock(&self.progress);
            if (progress.stage, progress.tries) != last_seen {
                last_seen = (progress.stage, progress.tries);
                stalled = Duration::ZERO;
            }
            let frame = match progress.stage {
                Stage::Frame(frame) if stalled > timeout => Some(frame),
                Stage::RollbackChecks { allowance } if stalled > timeout + allowance => None,
                _ => continue,
            };
            if let Some(run) = progress.run.take() {
                return Outcome::Hung { run, frame };
            }
        }
    }
}

fn play<G: Simulation>(
    mut plan: Plan<G>,
    corpus: &Corpus,
    progress: &Mutex<Progress>,
) -> Result<Played, Error> {
    lock(progress).run = Some(Packed::of(&plan.replay)?);
    let started = Instant::now();
    let mut features = Features::new();
    let mut frames = 0;
    // The checks below report a panic, with its frame.
    let last_state = panics::catch_quietly(|| {
        lock(progress).stage = Stage::Frame(0);
        let mut cursor = Cursor::new(&plan.replay);
        features.add(0, &cursor.state);
        while frames < plan.replay.frames() && !cursor.state.is_over() {
            frames += 1;
            lock(progress).stage = Stage::Frame(frames);
            cursor.step(&plan.replay, &mut |_| {});
            if frames >= plan.old_frames {
                features.add(frames, &cursor.state);
            }
        }
        cursor.state
    });

    if let (Some(seed), Ok(state)) = (plan.probe_seed, last_state) {
        let probe = Probe {
            replay: &mut plan.replay,
            state,
            features: &mut features,
            corpus,
        };
        probe.run(seed, |replay, inputs| lock(progress).on_try(replay, inputs));
        frames = plan.replay.frames();
    }

    // The features that it set out with are not its own finds.
    let mut seen = features.seen;
    seen.retain(|&(_, frame)| frame > plan.old_frames || plan.old_frames == 0);

    let replay = plan.replay.branch(frames, Origin::Script);
    let run = Packed::of(&replay)?;
    *lock(progress) = Progress {
        stage: Stage::RollbackChecks {
            allowance: started.elapsed() * ROLLBACK_SLOWDOWN,
        },
        tries: 0,
        run: Some(run.clone()),
    };
    Ok(Played {
        bug: Bug::find(&replay),
        size: Size::of(&replay),
        run,
        origin: plan.origin,
        seen,
    })
}
