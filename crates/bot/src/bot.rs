//! The bots by name, and what sets them apart.

use std::{fmt, path::Path, str::FromStr, sync::Arc};

use twinwell_sim::Kicks;

use crate::{Weights, tbp};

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

/// How a searching bot thinks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// How many placements in a row it plans, the piece in play included.
    pub depth_pieces: u32,
    /// About how many placements it scores for one piece.
    pub budget_nodes: u32,
    /// The most that chance adds to a choice's score.
    pub whim: u32,
    /// Whether it holds, and soft-drops to tuck and spin.
    pub is_deft: bool,
    pub weights: Weights,
}

impl Bot {
    pub const ALL: [Self; 5] = [
        Self::Classic,
        Self::Easy,
        Self::Medium,
        Self::Hard,
        Self::Expert,
    ];
    /// The levels, weakest first.
    pub const LADDER: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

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
        let program = &tbp::words(command)?[0];
        if which::which(program).is_err() {
            let cause = format!("{program}: no such program, or it is not executable");
            return Err(format!("{self} {}", tbp::Fault::CannotStart(cause)));
        }
        Ok(())
    }

    /// `None` for `classic` and an outside bot, which have searches of their own.
    pub fn style(&self) -> Option<Style> {
        let deft = |depth_pieces, budget_nodes, whim| Style {
            depth_pieces,
            budget_nodes,
            whim,
            is_deft: true,
            weights: Weights::TUNED,
        };
        match self {
            Self::Classic | Self::Outside(_) => None,
            Self::Easy => Some(Style {
                is_deft: false,
                weights: Weights::GENTLE,
                ..deft(1, 100, 200)
            }),
            Self::Medium => Some(deft(2, 200, 60)),
            Self::Hard => Some(deft(3, 1_200, 20)),
            Self::Expert => Some(deft(6, 80_000, 10)),
        }
    }
}

impl FromStr for Bot {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(command) = name.strip_prefix(OUTSIDE_PREFIX) {
            tbp::words(command)?;
            return Ok(Self::Outside(command.into()));
        }
        let names = Self::ALL.map(|bot| bot.to_string());
        let index = names.iter().position(|it| it.eq_ignore_ascii_case(name));
        let listed = || {
            format!(
                "the bots are: {}, and {OUTSIDE_PREFIX}COMMAND",
                names.join(", ")
            )
        };
        index
            .map(|index| Self::ALL[index].clone())
            .ok_or_else(listed)
    }
}

/// An outside bot goes by its program's file name, since replays and peers have no need of the rest.
impl fmt::Display for Bot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Classic => "classic",
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Expert => "expert",
            Self::Outside(command) => {
                let program = tbp::words(command)
                    .map(|mut it| it.swap_remove(0))
                    .unwrap_or_default();
                let file = Path::new(&program)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy();
                let letters = file
                    .chars()
                    .filter(|it| !it.is_control())
                    .take(MAX_PROGRAM_CHARS);
                return out.pad(&OUTSIDE_PREFIX.chars().chain(letters).collect::<String>());
            }
        })
    }
}
