//! `twinwell match`: one game between bots, as fast as they can play it.

use std::path::PathBuf;

use twinwell_bot::{Bot, Cpu, tbp::Fault};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_play::{Header, Holes, LocalMatch, Replay, Seat, random};
use twinwell_replay::{Ending, Origin};
use twinwell_sim::{Game, Mode, Setup};
use twinwell_storage::{Destination, now_date};
use twinwell_text::printable;

use crate::{
    bots::{BotFlags, require_installed},
    failure::{Result, bad_input, failed},
    interrupt,
    output::{OutputFormat, progress_bar},
    replays, values,
};

/// How many frames are played between two checks for Ctrl-C.
const STEP_FRAMES: u32 = Game::FRAMES_PER_SECOND;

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
    bot_flags: BotFlags,
    /// The rounds that win a duel
    #[arg(long, value_name = "N", value_parser = values::first_to(), default_value_t = 1)]
    first_to: u8,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Replay::MAX_FRAMES)))]
    frames: Option<u32>,
    /// Save the replay here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Match {
    pub(crate) fn run(self) -> Result {
        let mode = self.mode()?;
        require_installed(&self.bots)?;

        // One bot in a duel plays both seats.
        let bots: Vec<&Bot> = self.bots.iter().cycle().take(mode.players()).collect();
        let header = self.header(mode, &bots);
        let seats = self.start_bots(&bots, header.seed)?;
        let holes = match self.hole_seed {
            Some(seed) => Holes::Seeded(Mulberry32::new(seed)),
            None => Holes::Secret,
        };
        let mut game = LocalMatch::new(header, seats, holes, Destination::Nowhere)?;
        self.play(&mut game);

        replays::save_and_print(game.replay(), self.out.as_deref(), self.format)?;
        if let Some(forfeit) = game.forfeit() {
            // A forfeited duel still has a winner, but a solo game has no result.
            if mode != Mode::Duel {
                return Err(failed(forfeit));
            }
            tracing::warn!("{}", printable(&forfeit));
        }
        Ok(())
    }

    fn mode(&self) -> Result<Mode> {
        let bots = self.bots.len();
        let mode = match self.mode {
            Some(mode) => mode,
            None if bots == 1 => Mode::Sprint,
            None => Mode::Duel,
        };
        if bots > mode.players() {
            return Err(bad_input(format!(
                "--bot is given {bots} times, but a {} seats {}",
                mode.name(),
                mode.players()
            )));
        }
        Ok(mode)
    }

    fn header(&self, mode: Mode, bots: &[&Bot]) -> Header {
        let mut setup = Setup::new(mode);
        setup.first_to = self.first_to;
        setup.handling = [Cpu::handling(); 2];
        setup.kicks = self.bot_flags.kicks(&self.bots);
        setup.countdown_frames = match mode {
            Mode::Duel => Setup::LIVE_COUNTDOWN_FRAMES,
            _ => 0,
        };

        let mut header = Header::new(setup, self.seed.unwrap_or_else(random));
        header.names = names(bots);
        header.origin = Origin::Cpu;
        header.seed_chosen = self.seed.is_some();
        // A game that repeats exactly has no date, so that it gives the same file every time.
        let has_fixed_holes = self.hole_seed.is_some() || mode != Mode::Duel;
        let repeats = self.seed.is_some() && has_fixed_holes;
        header.date = if repeats { None } else { now_date() };
        header
    }

    fn start_bots(&self, bots: &[&Bot], game_seed: u32) -> Result<Vec<Seat>> {
        // Inverted, so that the bots do not draw the same numbers as the pieces do.
        let mut bot_seeds = Mulberry32::new(!game_seed);
        let mut seats = Vec::new();
        for &bot in bots {
            let cpu = Cpu::new(bot.clone(), self.bot_flags.pps, bot_seeds.next_u32())
                .allowed(self.bot_flags.allowance());
            // An installed program can still fail to start, as a script with no interpreter does.
            if let Some(fault @ Fault::CannotStart(_)) = cpu.fault() {
                return Err(failed(format!("{bot} {fault}")));
            }
            seats.push(Seat::Cpu(cpu));
        }
        Ok(seats)
    }

    /// Plays until the game ends, the frame limit is reached, or the user presses Ctrl-C.
    fn play(&self, game: &mut LocalMatch) {
        interrupt::catch();
        let limit = self.frames.unwrap_or(Replay::MAX_FRAMES);
        let bar = progress_bar(limit.into(), "Frames (Ctrl-C stops and saves)");
        while !game.has_ended() && game.replay().frames() < limit {
            if interrupt::is_requested() {
                return game.stop(Ending::Interrupted);
            }
            game.play_until(limit.min(game.replay().frames() + STEP_FRAMES));
            bar.set_position(game.replay().frames().into());
        }
        game.stop(Ending::FrameLimit);
    }
}

/// The bots' names, numbered if they are the same.
fn names(bots: &[&Bot]) -> Vec<String> {
    let names: Vec<String> = bots.iter().map(|bot| bot.to_string()).collect();
    match &names[..] {
        [first, second] if first == second => vec![format!("{first} 1"), format!("{second} 2")],
        _ => names,
    }
}
