//! The bots by name, and what sets them apart.

use std::{fmt, path::Path, str::FromStr, sync::Arc};

use twinwell_sim::Kicks;

use crate::{Style, tbp::BotCommand};

const OUTSIDE_PREFIX: &str = "tbp:";
/// Few enough that a name fits a replay's header in any script.
const MAX_PROGRAM_CHARS: usize = 28;

/// A way of choosing placements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bot {
    /// Keeps the stack low, and hardly attacks.
    Classic,
    /// Clears lines as they come, and makes mistakes.
    Easy,
    /// Attacks, looking one piece ahead.
    Medium,
    /// Looks two pieces ahead.
    Hard,
    /// Searches all the previews.
    Expert,
    /// Another program, with the command that starts it. It speaks the Tetris Bot Protocol.
    Outside(Arc<str>),
}

/// A bot, and how fast it plays.
#[derive(Clone, Debug)]
pub struct PacedBot {
    pub bot: Bot,
    /// Pieces a second.
    pub pps: f64,
}

impl PacedBot {
    /// The bot at the pace that suits its level.
    pub fn at_usual_pace(bot: Bot) -> Self {
        let pps = bot.usual_pps();
        Self { bot, pps }
    }
}

impl Bot {
    pub const ALL: [Self; 5] = [
        Self::Classic,
        Self::Easy,
        Self::Medium,
        Self::Hard,
        Self::Expert,
    ];

    /// The pieces a second at which a menu should seat it.
    pub fn usual_pps(&self) -> f64 {
        match self {
            Self::Easy => 0.7,
            Self::Medium => 1.1,
            Self::Classic => 1.5,
            Self::Hard => 1.7,
            Self::Outside(_) => 2.5,
            Self::Expert => 2.8,
        }
    }

    /// The kicks for a game between these: plain SRS if an outside bot plays, since it assumes them.
    pub fn kicks_for(bots: &[Self]) -> Kicks {
        if bots.iter().any(|bot| matches!(bot, Self::Outside(_))) {
            Kicks::Srs
        } else {
            Kicks::default()
        }
    }

    /// Checks, without starting it, that an outside bot's program exists and may be run.
    /// The error is a whole sentence that names the bot.
    #[cfg(not(target_family = "wasm"))]
    pub fn check_installed(&self) -> Result<(), String> {
        let Self::Outside(command) = self else {
            return Ok(());
        };
        let program = BotCommand::parse(command)?.program;
        if which::which(&program).is_err() {
            let cause = format!("{program}: no such program, or it is not executable");
            return Err(format!("{self} {}", crate::tbp::Fault::CannotStart(cause)));
        }
        Ok(())
    }

    /// `None` for `classic` and an outside bot, which have searches of their own.
    pub fn style(&self) -> Option<Style> {
        match self {
            Self::Classic | Self::Outside(_) => None,
            Self::Easy => Some(Style::EASY),
            Self::Medium => Some(Style::MEDIUM),
            Self::Hard => Some(Style::HARD),
            Self::Expert => Some(Style::EXPERT),
        }
    }
}

impl FromStr for Bot {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(command) = name.strip_prefix(OUTSIDE_PREFIX) {
            BotCommand::parse(command)?;
            return Ok(Self::Outside(command.into()));
        }
        for bot in Self::ALL {
            if bot.to_string().eq_ignore_ascii_case(name) {
                return Ok(bot);
            }
        }
        let names = Self::ALL.map(|bot| bot.to_string()).join(", ");
        Err(format!(
            "the bots are: {names}, and {OUTSIDE_PREFIX}COMMAND"
        ))
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Classic => out.pad("classic"),
            Self::Easy => out.pad("easy"),
            Self::Medium => out.pad("medium"),
            Self::Hard => out.pad("hard"),
            Self::Expert => out.pad("expert"),
            Self::Outside(command) => out.pad(&outside_name(command)),
        }
    }
}

/// An outside bot is named after its program's file. Replays and peers have no need of the rest.
fn outside_name(command: &str) -> String {
    let mut name = String::from(OUTSIDE_PREFIX);
    if let Ok(command) = BotCommand::parse(command) {
        let file = Path::new(&command.program)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let letters = file.chars().filter(|letter| !letter.is_control());
        name.extend(letters.take(MAX_PROGRAM_CHARS));
    }
    name
}
