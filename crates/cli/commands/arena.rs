//! `twinwell arena`: measures one bot against another.

use twinwell_bot::{
    Bot,
    arena::{Forfeit, Series},
    tbp::Fault,
};
use twinwell_text::printable;

use crate::{
    bots::{BotFlags, require_installed},
    failure::{Result, bad_input, failed},
    interrupt,
    output::{OutputFormat, progress_bar},
    values,
};

/// A bot whose program breaks in this many rounds in a row is not going to play.
const MAX_BREAKDOWNS: u32 = 3;

/// Play a series of rounds between two bots, and show the first one's win rate
#[derive(clap::Args)]
pub(crate) struct Arena {
    /// Twice: easy, medium, hard, expert, classic or tbp:COMMAND
    #[arg(long = "bot", value_name = "BOT", required = true)]
    bots: Vec<Bot>,
    /// The bots swap seats after each
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rounds: u32,
    /// Deals the first round's pieces and holes; each later round takes the next
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = values::seed, allow_negative_numbers = true)]
    seed: u32,
    #[command(flatten)]
    bot_flags: BotFlags,
    #[command(flatten)]
    format: OutputFormat,
}

/// Why no more rounds are played.
enum SeriesEnd {
    AllPlayed,
    Interrupted,
    BotKeepsBreaking,
}

impl Arena {
    pub(crate) fn run(self) -> Result {
        let mut series = self.series()?;
        let end = self.play(&mut series)?;
        self.format.print(series.standing())?;
        match end {
            SeriesEnd::AllPlayed | SeriesEnd::Interrupted => Ok(()),
            SeriesEnd::BotKeepsBreaking => Err(failed(format!(
                "the series was stopped after {MAX_BREAKDOWNS} forfeits in a row"
            ))),
        }
    }

    fn series(&self) -> Result<Series> {
        let [first, second] = &self.bots[..] else {
            return Err(bad_input(
                "an arena needs two bots: give --bot exactly twice",
            ));
        };
        require_installed(&self.bots)?;

        let mut series = Series::new([first.clone(), second.clone()]);
        series.pieces_per_second = self.bot_flags.pps;
        series.next_seed = self.seed;
        series.kicks = self.bot_flags.kicks(&self.bots);
        series.allowance = self.bot_flags.allowance();
        Ok(series)
    }

    fn play(&self, series: &mut Series) -> Result<SeriesEnd> {
        interrupt::catch();
        let bar = progress_bar(self.rounds.into(), "Rounds (Ctrl-C stops)");
        let mut breakdowns_in_a_row = 0;
        for round in 1..=self.rounds {
            if breakdowns_in_a_row == MAX_BREAKDOWNS {
                return Ok(SeriesEnd::BotKeepsBreaking);
            }
            if interrupt::is_requested() {
                return Ok(SeriesEnd::Interrupted);
            }

            let forfeit = series.play_round();
            match forfeit {
                Some(Forfeit {
                    fault: Fault::Broke(_),
                    ..
                }) => breakdowns_in_a_row += 1,
                _ => breakdowns_in_a_row = 0,
            }
            if let Some(Forfeit { bot, fault }) = forfeit {
                let message = printable(&format!("{bot} {fault}"));
                if matches!(fault, Fault::CannotStart(_)) {
                    return Err(failed(message));
                }
                bar.suspend(|| tracing::warn!("round {round}: {message}"));
            }
            bar.inc(1);
        }
        Ok(SeriesEnd::AllPlayed)
    }
}
