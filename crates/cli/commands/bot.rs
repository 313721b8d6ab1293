//! `twinwell bot`: lets another program seat one of our bots.

use std::io::{self, ErrorKind};

use twinwell_bot::{
    Bot,
    tbp::{self, ServeError},
};

use crate::failure::{Result, bad_input, failed};

/// Serve one of our bots over the Tetris Bot Protocol, on standard input and output
#[derive(clap::Args)]
pub(crate) struct ServeBot {
    /// easy, medium, hard, expert or classic
    #[arg(default_value = "expert")]
    bot: Bot,
}

impl ServeBot {
    pub(crate) fn run(self) -> Result {
        if matches!(self.bot, Bot::Outside(_)) {
            return Err(bad_input(
                "an outside bot speaks the protocol already; run its command itself",
            ));
        }
        match tbp::serve(self.bot, io::stdin().lock(), io::stdout().lock()) {
            Ok(()) => Ok(()),
            // The other program has left.
            Err(ServeError::CannotWrite(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            Err(error @ ServeError::CannotWrite(_)) => Err(failed(error)),
            Err(error) => Err(bad_input(error)),
        }
    }
}
