//! Commands that need neither a window nor a network.

use std::{fmt, path::PathBuf};

use serde::Serialize;
use twinwell_analysis::Summary;
use twinwell_bot::{Bot, Cpu};
use twinwell_core::Mulberry32;
use twinwell_formats::script;
use twinwell_play::{Header, Holes, LocalMatch, Replay, Seat, random};
use twinwell_replay::{Ending, Origin, Source};
use twinwell_sim::{Bag, Mode, Piece, Setup};
use twinwell_storage::{Destination, now_date};
use twinwell_text::{printable, printable_path};

use crate::{
    bots::{Terms, require_started},
    output::{Format, Outcome, bad_input, cannot_write, failed, open_replay, progress_bar},
    values,
};

/// Play a script of timed key presses
#[derive(clap::Args)]
pub(crate) struct Run {
    /// A JSON script, or - for standard input
    script: PathBuf,
    /// Save the replay here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Run {
    pub(crate) fn run(self) -> Outcome {
        let named = |error: anyhow::Error| bad_input(error.context(printable_path(&self.script)));
        if self
            .out
            .as_ref()
            .is_some_and(|out| crate::export::is_same_file(out, &self.script))
        {
            return Err(bad_input(
                "--out names the script itself; choose another file",
            ));
        }
        save_and_print(
            &script::run_file(&self.script).map_err(named)?,
            self.out,
            self.format,
        )
    }
}

/// Let bots play at full speed, with no window
#[derive(clap::Args)]
pub(crate) struct Match {
    /// A bot for each seat: easy, medium, hard, expert, classic or tbp:COMMAND
    #[arg(long = "bot", value_name = "BOT", required = true)]
    bots: Vec<Bot>,
    /// duel, sprint, marathon, ultra or practice [default: duel for two bots, sprint for one]
    #[arg(long, value_parser = values::mode)]
    mode: Option<Mode>,
    /// Deals the pieces [default: random]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// Draws the garbage holes, which makes a duel repeatable [default: random]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    hole_seed: Option<u32>,
    #[command(flatten)]
    terms: Terms,
    /// The rounds that win a duel
    #[arg(long, value_name = "N", value_parser = values::first_to(), default_value_t = 1)]
    first_to: u8,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(Replay::MAX_FRAMES)))]
    frames: Option<u32>,
    /// Save the replay here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Match {
    pub(crate) fn run(self) -> Outcome {
        let mode = self.mode.unwrap_or(if self.bots.len() == 1 {
            Mode::Sprint
        } else {
            Mode::Duel
        });
        if self.bots.len() > mode.players() {
            let (name, seats) = (mode.name(), mode.players());
            return Err(bad_input(format!(
                "--bot is given {} times, but a {name} seats {seats}",
                self.bots.len()
            )));
        }
        let mut header = Header::new(Setup::new(mode), self.seed.unwrap_or_else(random));
        (header.setup.first_to, header.setup.handling) = (self.first_to, [Cpu::handling(); 2]);
        header.setup.kicks = self.terms.kicks(&self.bots);
        header.setup.countdown_frames = if mode == Mode::Duel {
            Setup::LIVE_COUNTDOWN_FRAMES
        } else {
            0
        };
        (header.origin, header.seed_chosen) = (Origin::Cpu, self.seed.is_some());
        // A game that repeats exactly gives the same file every time.
        let repeats = self.seed.is_some() && (self.hole_seed.is_some() || mode != Mode::Duel);
        header.date = now_date().filter(|_| !repeats);

        let (mut pace, mut seats) = (Mulberry32::new(!header.seed), Vec::new());
        for (index, (name, bot)) in header
            .names
            .iter_mut()
            .zip(self.bots.iter().cycle())
            .enumerate()
        {
            let has_twin =
                mode == Mode::Duel && self.bots.iter().all(|it| it.to_string() == bot.to_string());
            *name = if has_twin {
                format!("{bot} {}", index + 1)
            } else {
                bot.to_string()
            };
            let cpu = Cpu::new(bot.clone(), self.terms.pps, pace.next_u32())
                .allowed(self.terms.allowance());
            require_started(bot.clone(), &cpu)?;
            seats.push(Seat::Cpu(cpu));
        }
        let holes = self
            .hole_seed
            .map_or(Holes::Secret, |seed| Holes::Seeded(Mulberry32::new(seed)));
        let mut game = LocalMatch::new(header, seats, holes, Destination::Nowhere)?;
        crate::catch_interrupts();
        let limit = self.frames.unwrap_or(Replay::MAX_FRAMES);
        let bar = progress_bar(limit.into(), "Frames (Ctrl-C stops and saves)");
        while !game.has_ended() && game.replay().frames() < limit && !crate::is_interrupted() {
            game.play_until(limit.min(game.replay().frames() + 60));
            bar.set_position(game.replay().frames().into());
        }
        drop(bar);
        game.stop(if crate::is_interrupted() {
            Ending::Interrupted
        } else {
            Ending::FrameLimit
        });
        save_and_print(game.replay(), self.out, self.format)?;
        match game.forfeit() {
            // A duel still has its result.
            Some(news) if mode == Mode::Duel => tracing::warn!("{}", printable(&news)),
            Some(news) => return Err(failed(news)),
            None => {}
        }
        Ok(())
    }
}

fn save_and_print(replay: &Replay, out: Option<PathBuf>, format: Format) -> Outcome {
    let saved = out.map_or(Ok(()), |path| {
        replay
            .save(&path)
            .map_err(|error| cannot_write(&path, error))
    });
    format.print(&Summary::of(replay)).and(saved)
}

/// Show a replay's result, or its state at a frame
#[derive(clap::Args)]
pub(crate) struct Info {
    /// A replay or a link
    file: Source,
    /// Show the state after this many frames
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    #[command(flatten)]
    format: Format,
}

impl Info {
    pub(crate) fn run(self) -> Outcome {
        let replay = open_replay(&self.file)?.replay;
        self.format
            .print(&Summary::at(&replay, frame_within(&replay, self.frame)?))
    }
}

/// The frame asked for, or else the last.
pub(crate) fn frame_within(replay: &Replay, frame: Option<u32>) -> Outcome<u32> {
    match frame.unwrap_or(replay.frames()) {
        frame if frame <= replay.frames() => Ok(frame),
        frame => Err(bad_input(format!(
            "frame {frame} is past the end: the replay has {}",
            replay.frames()
        ))),
    }
}

/// Show the numbers and pieces that a seed gives
#[derive(clap::Args)]
pub(crate) struct Seed {
    #[arg(value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: u32,
    /// How many draws, and numbers from 0 to 99
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    numbers: u32,
    /// How many pieces
    #[arg(long, value_name = "K", default_value_t = 14, value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    pieces: u32,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Dealt {
    draws: Vec<u32>,
    numbers: Vec<u32>,
    pieces: String,
}

impl Seed {
    pub(crate) fn run(self) -> Outcome {
        let list = |draw: fn(&mut Mulberry32) -> u32| {
            let mut rng = Mulberry32::new(self.seed);
            (0..self.numbers).map(|_| draw(&mut rng)).collect()
        };
        let pieces = Bag::new(self.seed)
            .take(self.pieces as usize)
            .map(Piece::letter)
            .collect();
        self.format.print(&Dealt {
            draws: list(Mulberry32::next_u32),
            numbers: list(|rng| rng.below(100)),
            pieces,
        })
    }
}

impl fmt::Display for Dealt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (label, list) in [("draws:  ", &self.draws), ("numbers:", &self.numbers)] {
            out.write_str(label)?;
            list.iter()
                .try_for_each(|number| write!(out, " {number}"))?;
            writeln!(out)?;
        }
        write!(out, "pieces:  {}", self.pieces)
    }
}
