use std::{fmt, path::PathBuf, time::Duration};

use rayon::prelude::*;
use serde::Serialize;
use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_netplay::{
    Conditions,
    soak::{self, Trial},
};
use twinwell_play::{Entrant, Holes, Seat};
use twinwell_replay::Journal;
use twinwell_sim::Game;
use twinwell_text::printable_path;

use crate::{
    output::{Format, Outcome, failed, progress_bar},
    values,
};

/// Enough to debug with. A broken build could otherwise fill a disk.
const MAX_SAVED_FAILURES: usize = 10;

/// Play whole rollback matches over a simulated network, at full speed
#[derive(clap::Args)]
pub(crate) struct Soak {
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    matches: u32,
    /// The first match's seed; each later match takes the next number
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::seed, allow_negative_numbers = true)]
    seed: u32,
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
    format: Format,
}

/// Frames and stalls count each match once, by its worse peer. The rest add both peers up.
#[derive(Default, Serialize)]
struct Totals {
    matches: u32,
    frames: u64,
    attacks: u64,
    rollbacks: u64,
    stalled_frames: u64,
    own_well_rewrites: u64,
    desyncs: u64,
    /// From one peer, without WebRTC's own.
    bytes_per_second: u64,
    failed_seeds: Vec<u32>,
    #[serde(skip)]
    bytes_sent: u64,
}

impl Soak {
    pub(crate) fn run(self) -> Outcome {
        let (totals, bar) = (
            std::sync::Mutex::new(Totals::default()),
            progress_bar(self.matches.into(), "Soaking"),
        );
        (0..self.matches).into_par_iter().for_each(|index| {
            let seed = self.seed.wrapping_add(index);
            let played = self.play(seed);
            let fault = played.as_ref().map_or_else(
                |error| Some(error.to_string()),
                |it| Some(soak::fault(it)?.to_string()),
            );
            let outcomes = played.unwrap_or_default();
            let attacks = outcomes
                .first()
                .map_or(0, |outcome| count_attacks(&outcome.replay));
            let mut totals = totals
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner);
            totals.add(&outcomes, attacks);
            if let Some(fault) = fault {
                totals.failed_seeds.push(seed);
                let saved = if totals.failed_seeds.len() <= MAX_SAVED_FAILURES {
                    self.save(seed, &outcomes)
                } else {
                    String::new()
                };
                bar.suspend(|| tracing::warn!("seed {seed}: {fault}{saved}"));
            }
            bar.inc(1);
        });
        drop(bar);

        let mut totals = totals.into_inner().unwrap_or_default();
        let ticks = (totals.frames + totals.stalled_frames).max(1);
        totals.bytes_per_second =
            totals.bytes_sent * u64::from(Game::FRAMES_PER_SECOND) / (2 * ticks);
        totals.failed_seeds.sort_unstable();
        self.format.print(&totals)?;
        match totals.failed_seeds[..] {
            [first, ..] => Err(failed(format!(
                "{} of the matches failed; repeat one with --matches 1 --seed {first}",
                totals.failed_seeds.len()
            ))),
            [] if totals.attacks == 0 || totals.rollbacks == 0 => Err(failed(
                "no attacks or no rollbacks happened, so nothing was proved",
            )),
            [] => Ok(()),
        }
    }

    fn play(&self, seed: u32) -> Result<Vec<soak::Outcome<Game>>, twinwell_netplay::Error> {
        let mut conditions = Conditions::default();
        (conditions.delay, conditions.jitter, conditions.loss) =
            (self.rtt / 2, self.jitter, self.loss);
        (conditions.burst, conditions.duplication) =
            (self.burst.unwrap_or_default(), self.duplicate);
        let entrant = Entrant {
            name: String::new(),
            handling: Cpu::handling(),
            first_to: self.first_to,
            seed: None,
        };
        let mut trial =
            Trial::<Game>::new(entrant.profile(Duration::ZERO).setup, seed, &conditions);

        let mut rng = Mulberry32::new(!seed);
        let (faster, cut_seat) = (rng.below(2) as usize, rng.below(2) as usize);
        let cut_start = Duration::from_millis(6000 + u64::from(rng.below(4000)));
        trial.conditions[cut_seat]
            .cuts
            .extend(self.cut.map(|length| cut_start..cut_start + length));
        let mut seats = [0, 1].map(|seat| {
            let pps = self.pps
                * if seat == faster {
                    1.0 + 2.0 * rng.next_f64()
                } else {
                    1.0
                };
            (
                Seat::Cpu(Cpu::new(Bot::Medium, pps, rng.next_u32())),
                Holes::Seeded(Mulberry32::new(rng.next_u32())),
            )
        });
        trial.play(|turn| {
            let (seat, holes) = &mut seats[turn.seat];
            seat.input(turn.setup, turn.state, turn.seat, &turn.span, holes)
        })
    }

    fn save(&self, seed: u32, outcomes: &[soak::Outcome<Game>]) -> String {
        let save = |(seat, outcome): (usize, &soak::Outcome<Game>)| {
            let journal = Journal::create_in(
                &self.out,
                &format!("seed-{seed}-seat-{seat}"),
                &outcome.replay,
            );
            match journal.and_then(|journal| journal.finish(&outcome.replay)) {
                Ok(path) => {
                    if let Some(report) = &outcome.desync_report
                        && let Err(error) =
                            std::fs::write(path.with_extension("desync.json"), report)
                    {
                        tracing::warn!("cannot save the desync report: {error}");
                    }
                    format!("; saved {}", printable_path(&path))
                }
                Err(error) => format!(
                    "; cannot save its replay in {}: {error}",
                    printable_path(&self.out)
                ),
            }
        };
        outcomes.iter().enumerate().map(save).collect()
    }
}

fn count_attacks(replay: &twinwell_play::Replay) -> u64 {
    let marks = twinwell_analysis::Analysis::of(replay).marks;
    marks
        .iter()
        .filter(|mark| matches!(mark.kind, twinwell_analysis::MarkKind::Attack(_)))
        .count() as u64
}

impl Totals {
    fn add(&mut self, outcomes: &[soak::Outcome<Game>], attacks: u64) {
        let each = |figure: fn(&soak::Outcome<Game>) -> u32| {
            outcomes.iter().map(move |it| u64::from(figure(it)))
        };
        self.matches += 1;
        self.attacks += attacks;
        self.frames += each(|it| it.replay.frames()).min().unwrap_or(0);
        self.stalled_frames += each(|it| it.stats.stalled_frames).max().unwrap_or(0);
        self.rollbacks += each(|it| it.stats.rollbacks).sum::<u64>();
        self.own_well_rewrites += each(|it| it.stats.own_state_rewrites).sum::<u64>();
        self.desyncs += each(|it| it.stats.desyncs).max().unwrap_or(0);
        self.bytes_sent += outcomes.iter().map(|it| it.stats.bytes_sent).sum::<u64>();
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            matches,
            frames,
            attacks,
            rollbacks,
            stalled_frames,
            own_well_rewrites,
            desyncs,
            ..
        } = self;
        let stalled = 100.0 * *stalled_frames as f64 / (frames + stalled_frames).max(1) as f64;
        writeln!(
            out,
            "{matches} matches, {frames} frames, {attacks} attacks, {rollbacks} rollbacks"
        )?;
        writeln!(
            out,
            "{stalled_frames} stalled frames ({stalled:.4}%), {} bytes a second",
            self.bytes_per_second
        )?;
        write!(
            out,
            "{own_well_rewrites} own-well rewrites, {desyncs} desyncs"
        )
    }
}
