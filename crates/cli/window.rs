//! Commands that open the window.

use std::path::PathBuf;

use twinwell_app::{NoWindow, Plan, Rival, Start};
use twinwell_bot::Bot;
use twinwell_play::fumen;
use twinwell_sim::Mode;

use crate::{
    demo::Demo,
    output::{Outcome, bad_input, failed, open_replay},
    values,
};

/// Open the game in a mode
#[derive(clap::Args)]
pub(crate) struct Play {
    /// sprint, marathon, ultra, practice, or duel against the CPU
    #[arg(value_parser = values::mode)]
    mode: Mode,
    /// Deals the pieces [default: a fresh one each game]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// The opponent in a duel: easy, medium, hard, expert or classic. In other modes, a bot to watch
    #[arg(long)]
    bot: Option<Bot>,
    /// The bot's pieces a second [default: what suits its level]
    #[arg(long, value_name = "X", value_parser = values::pps)]
    pps: Option<f64>,
    /// The rounds that win a duel
    #[arg(long, value_name = "N", value_parser = values::first_to(), default_value_t = 2)]
    first_to: u8,
    /// Practise from this fumen code or URL
    #[arg(long, value_name = "CODE")]
    fumen: Option<String>,
}

impl Play {
    pub(crate) fn run(self) -> Outcome {
        let mut plan = Plan { seed: self.seed, ..Plan::new(self.mode) };
        let paced = |bot: Bot| (bot, self.pps.unwrap_or(bot.usual_pps()));
        if let Rival::Cpu(bot, pps) = &mut plan.rival {
            ((*bot, *pps), plan.setup.first_to) = (paced(self.bot.unwrap_or(*bot)), self.first_to);
        } else {
            plan.pilot = self.bot.map(paced);
        }
        match self.fumen {
            Some(code) if self.mode == Mode::Practice => {
                plan.setup = fumen::to_setup(&code).map_err(bad_input)?
            }
            Some(_) => {
                return Err(bad_input(
                    "--fumen starts a practice game: twinwell play practice --fumen CODE",
                ));
            }
            None => {}
        }
        open(Start::Play(plan.into()), "`twinwell match` plays without one")
    }
}

/// Open a replay in the viewer
#[derive(clap::Args)]
pub(crate) struct Watch {
    /// A replay or a link
    file: PathBuf,
}

impl Watch {
    pub(crate) fn run(self) -> Outcome {
        open(
            Start::Watch(open_replay(&self.file)?.into()),
            "`twinwell info` and `twinwell export` work without one",
        )
    }
}

/// `otherwise` says what to do where no window can open.
pub(crate) fn open(start: Start, otherwise: &str) -> Outcome {
    crate::catch_interrupts();
    twinwell_app::run(start, &crate::INTERRUPTED).map_err(|error| {
        if error.is::<NoWindow>() { failed(format!("{error}; {otherwise}")) } else { error.into() }
    })
}

pub(crate) fn open_or_demo() -> Outcome {
    crate::catch_interrupts();
    match twinwell_app::run(Start::Title, &crate::INTERRUPTED) {
        Err(error) if error.is::<NoWindow>() => {
            log::info!("Cannot open the game: {error}. Running `twinwell demo` instead.");
            Demo::default().run()
        }
        ended => Ok(ended?),
    }
}
