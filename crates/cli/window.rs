//! Commands that open the window.

use twinwell_app::{NoWindow, Start};
use twinwell_bot::PacedBot;
use twinwell_bot::{Bot, Cpu};
use twinwell_formats::fumen;
use twinwell_launch::{Link, Plan, Rival};
use twinwell_replay::Source;
use twinwell_sim::Mode;

use crate::{
    bots::require_started,
    demo::Demo,
    output::{Outcome, bad_input, failed, open_replay},
    values,
};

/// Open the game in a mode
#[derive(clap::Args)]
pub(crate) struct Play {
    /// sprint, marathon, ultra, practice, duel against the CPU, or a seed link in quotes
    #[arg(value_name = "MODE", value_parser = mode_or_link)]
    game: (Mode, Option<u32>),
    /// Deals the pieces [default: a fresh one each game]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// The opponent in a duel: easy, medium, hard, expert, classic or tbp:COMMAND. In other modes, a bot to watch
    #[arg(long)]
    bot: Option<Bot>,
    /// The bot's pieces a second [default: what suits its level]
    #[arg(long, value_name = "X", value_parser = values::pps)]
    pps: Option<f64>,
    /// The rounds that win a duel
    #[arg(long, value_name = "N", value_parser = values::first_to(), default_value_t = Plan::USUAL_FIRST_TO)]
    first_to: u8,
    /// Practise from this fumen code or URL
    #[arg(long, value_name = "CODE")]
    fumen: Option<String>,
}

fn mode_or_link(text: &str) -> Result<(Mode, Option<u32>), String> {
    match Link::find(text).transpose()? {
        Some(Link::Seed { seed, mode }) => Ok((mode, Some(seed))),
        Some(Link::Room { .. }) => Err("that is a room's link; give it to `twinwell duel`".into()),
        None => Ok((values::mode(text)?, None)),
    }
}

impl Play {
    pub(crate) fn run(self) -> Outcome {
        let (mode, linked_seed) = self.game;
        let mut plan = Plan {
            seed: self.seed.or(linked_seed),
            ..Plan::new(mode)
        };
        let paced = |bot: Bot| PacedBot {
            pps: self.pps.unwrap_or(bot.usual_pps()),
            bot,
        };
        if let Rival::Cpu(rival) = &mut plan.rival {
            *rival = paced(self.bot.clone().unwrap_or(rival.bot.clone()));
            plan.setup.first_to = self.first_to;
        } else {
            plan.pilot = self.bot.clone().map(paced);
        }
        match self.fumen {
            Some(code) if mode == Mode::Practice => {
                plan.setup = fumen::to_setup(&code).map_err(bad_input)?
            }
            Some(_) => {
                return Err(bad_input(
                    "--fumen starts a practice game: twinwell play practice --fumen CODE",
                ));
            }
            None => {}
        }
        if let Some(outsider @ Bot::Outside(_)) = self.bot {
            require_started(outsider.clone(), &Cpu::new(outsider.clone(), 1.0, 0))?;
            plan.setup.kicks = Bot::kicks_for(&[outsider]);
        }
        open(
            Start::Play(plan.into()),
            "`twinwell match` plays without one",
        )
    }
}

/// Open a replay in the viewer
#[derive(clap::Args)]
pub(crate) struct Watch {
    /// A replay, or a link in quotes
    file: Source,
    /// Open paused at this frame [default: the link's, if it names one]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

impl Watch {
    pub(crate) fn run(self) -> Outcome {
        let opened = open_replay(&self.file)?;
        open(
            Start::Watch(opened.replay.into(), self.frame.or(opened.frame)),
            "`twinwell info` and `twinwell export` work without one",
        )
    }
}

/// `otherwise` says what to do where no window can open.
pub(crate) fn open(start: Start, otherwise: &str) -> Outcome {
    crate::catch_interrupts();
    twinwell_app::run(start, &crate::INTERRUPTED).map_err(|error| {
        if error.is::<NoWindow>() {
            failed(format!("{error}; {otherwise}"))
        } else {
            error.into()
        }
    })
}

pub(crate) fn open_or_demo() -> Outcome {
    crate::catch_interrupts();
    match twinwell_app::run(Start::Title, &crate::INTERRUPTED) {
        Err(error) if error.is::<NoWindow>() => {
            tracing::info!("Cannot open the game: {error}. Running `twinwell demo` instead.");
            Demo::default().run()
        }
        ended => Ok(ended?),
    }
}
