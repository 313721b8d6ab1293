//! The command that starts an outside bot.

pub(crate) struct BotCommand {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
}

impl BotCommand {
    /// Splits the text as a shell would, with no expansion.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let Some(mut words) = shlex::split(text) else {
            return Err("the command after tbp: has a quote that is never closed");
        };
        if words.is_empty() {
            return Err("put a command after tbp:, as in tbp:./my-bot");
        }
        Ok(Self {
            program: words.remove(0),
            arguments: words,
        })
    }
}
