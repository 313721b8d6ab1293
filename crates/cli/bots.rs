//! What the commands that seat a bot share.

use std::time::Duration;

use twinwell_bot::{Bot, Cpu, tbp::Allowance};
use twinwell_sim::Kicks;

use crate::{
    failure::{Result, failed},
    values,
};

/// The flags that `match` and `arena` both take for their bots.
#[derive(clap::Args)]
pub(crate) struct BotFlags {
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

impl BotFlags {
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

/// Fails if an outside bot's program is missing. That is a mistake in the command, so it must not
/// turn into a forfeit. Every command that takes `--bot` calls this before any game or room.
pub(crate) fn require_installed<'a>(bots: impl IntoIterator<Item = &'a Bot>) -> Result {
    for bot in bots {
        bot.check_installed().map_err(failed)?;
    }
    Ok(())
}
