//! Commands for those who write and compare bots.

use std::{fmt, io, time::Duration};

use serde::Serialize;
use twinwell_bot::{
    Bot, Cpu,
    arena::Series,
    tbp::{self, Allowance, Fault, ServeError},
};
use twinwell_sim::{Kicks, Piece};
use twinwell_text::printable;

use crate::{
    output::{Format, Outcome, bad_input, failed, progress_bar},
    values,
};

/// Each further piece takes about thirty times as long, and this many take days.
const MAX_PERFT_PIECES: usize = 10;
/// A bot that breaks in this many rounds in a row is not going to play.
const MAX_BREAKDOWNS: u32 = 3;

/// What `match` and `arena` both ask about their bots.
#[derive(clap::Args)]
pub(crate) struct Terms {
    /// Each bot's pieces a second
    #[arg(long, value_name = "X", value_parser = values::pps, default_value_t = Cpu::DEFAULT_PPS)]
    pub(crate) pps: f64,
    /// srs+ or srs [default: srs if an outside bot plays, and else srs+]
    #[arg(long, value_parser = values::kicks)]
    kicks: Option<Kicks>,
    /// An outside bot's time to think about each move; on Linux, processor time
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, default_value = "20")]
    think: Duration,
    /// How long an outside bot may take to start or to answer, before it forfeits
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value = "10")]
    patience: Duration,
}

impl Terms {
    pub(crate) fn kicks(&self, bots: &[Bot]) -> Kicks {
        self.kicks.unwrap_or(Bot::kicks_for(bots))
    }

    pub(crate) fn allowance(&self) -> Allowance {
        Allowance {
            think: self.think,
            patience: self.patience,
        }
    }
}

/// A program that is not there is a mistake in the command, and no forfeit.
pub(crate) fn require_started(bot: Bot, cpu: &Cpu) -> Outcome {
    match cpu.fault() {
        Some(fault @ Fault::CannotStart(_)) => Err(failed(format!("{bot} {fault}"))),
        _ => Ok(()),
    }
}

/// Play a series of rounds between two bots, and show the first one's win rate
#[derive(clap::Args)]
pub(crate) struct Arena {
    /// Twice: easy, medium, hard, expert, classic or tbp:COMMAND
    #[arg(long = "bot", value_name = "BOT", required = true)]
    bots: Vec<Bot>,
    /// The bots swap seats after each
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rounds: u32,
    /// Deals the first round's pieces and holes; each later round takes the next
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true, default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    format: Format,
}

impl Arena {
    pub(crate) fn run(self) -> Outcome {
        let [first, second] = &self.bots[..] else {
            return Err(bad_input(
                "an arena needs two bots: give --bot exactly twice",
            ));
        };
        let mut series = Series::new([first.clone(), second.clone()]);
        (series.pieces_per_second, series.next_seed) = (self.terms.pps, self.seed);
        (series.kicks, series.allowance) = (self.terms.kicks(&self.bots), self.terms.allowance());
        crate::catch_interrupts();
        let (bar, mut breakdowns) = (progress_bar(self.rounds.into(), "Rounds (Ctrl-C stops)"), 0);
        while series.standing().rounds < self.rounds
            && breakdowns < MAX_BREAKDOWNS
            && !crate::is_interrupted()
        {
            let forfeit = series.play_round();
            breakdowns = if matches!(forfeit, Some((_, Fault::Broke(_)))) {
                breakdowns + 1
            } else {
                0
            };
            if let Some((bot, fault)) = forfeit {
                let (round, news) = (
                    series.standing().rounds,
                    printable(&format!("{bot} {fault}")),
                );
                if matches!(fault, Fault::CannotStart(_)) {
                    return Err(failed(news));
                }
                bar.suspend(|| tracing::warn!("round {round}: {news}"));
            }
            bar.inc(1);
        }
        drop(bar);
        self.format.print(series.standing())?;
        if breakdowns == MAX_BREAKDOWNS && series.standing().rounds < self.rounds {
            return Err(failed(format!(
                "the series was stopped after {MAX_BREAKDOWNS} forfeits in a row"
            )));
        }
        Ok(())
    }
}

/// Serve one of our bots over the Tetris Bot Protocol, on standard input and output
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// easy, medium, hard, expert or classic
    #[arg(default_value = "expert")]
    bot: Bot,
}

impl Serve {
    pub(crate) fn run(self) -> Outcome {
        if matches!(self.bot, Bot::Outside(_)) {
            return Err(bad_input(
                "an outside bot speaks the protocol already; run its command itself",
            ));
        }
        match tbp::serve(self.bot, io::stdin().lock(), io::stdout().lock()) {
            Err(ServeError::CannotWrite(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                Ok(())
            }
            Err(error @ ServeError::CannotWrite(_)) => Err(failed(error)),
            served => served.map_err(bad_input),
        }
    }
}

/// Count the ways to place some pieces on an empty board, to check and time the move generator
#[derive(clap::Args)]
pub(crate) struct Perft {
    /// Up to 10 of I, O, T, S, Z, J and L, placed in order with srs kicks and no hold
    #[arg(value_parser = queue)]
    queue: Box<[Piece]>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Count {
    nodes: u64,
}

impl Perft {
    pub(crate) fn run(self) -> Outcome {
        self.format.print(&Count {
            nodes: twinwell_bot::perft(&self.queue),
        })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.nodes.fmt(out)
    }
}

fn queue(text: &str) -> Result<Box<[Piece]>, String> {
    let pieces: Option<Box<_>> = text.trim().chars().map(Piece::from_letter).collect();
    let pieces = pieces.filter(|it| (1..=MAX_PERFT_PIECES).contains(&it.len()));
    pieces.ok_or(format!(
        "expected 1 to {MAX_PERFT_PIECES} of the letters I, O, T, S, Z, J and L"
    ))
}
