//! `twinwell play`: opens the window straight into a game on this machine.

use twinwell_bot::{Bot, PacedBot};
use twinwell_launch::{Link, Plan, Rival};
use twinwell_sim::Mode;

use crate::{
    bots::require_installed,
    failure::{Result, bad_input},
    league::LeagueFlag,
    values, window,
};

/// Open the game in a mode
#[derive(clap::Args)]
pub(crate) struct Play {
    /// sprint, marathon, ultra, practice, duel against the CPU, or a seed link in quotes
    #[arg(value_name = "MODE", value_parser = parse_mode_or_link)]
    game: ModeOrLink,
    /// Deals the pieces [default: a fresh one each game]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// The opponent in a duel: easy, medium, hard, expert, classic or tbp:COMMAND. In other modes,
    /// a bot to watch
    #[arg(long)]
    bot: Option<Bot>,
    /// The bot's pieces a second [default: what suits its level]
    #[arg(long, value_name = "X", value_parser = values::pps)]
    pps: Option<f64>,
    /// The rounds that win a duel
    #[arg(long, value_name = "N", value_parser = values::first_to())]
    #[arg(default_value_t = Plan::USUAL_FIRST_TO)]
    first_to: u8,
    /// Practise from this fumen code or URL
    #[arg(long, value_name = "CODE")]
    fumen: Option<String>,
    #[command(flatten)]
    pub(crate) league: LeagueFlag,
}

#[derive(Clone, Copy)]
struct ModeOrLink {
    mode: Mode,
    /// Only a link has one.
    seed: Option<u32>,
}

fn parse_mode_or_link(text: &str) -> Result<ModeOrLink, String> {
    match Link::find(text).transpose()? {
        Some(Link::Seed { seed, mode }) => Ok(ModeOrLink {
            mode,
            seed: Some(seed),
        }),
        Some(Link::Room { .. }) => Err("that is a room's link; give it to `twinwell duel`".into()),
        None => Ok(ModeOrLink {
            mode: values::mode(text)?,
            seed: None,
        }),
    }
}

impl Play {
    pub(crate) fn run(self) -> Result {
        let mut plan = Plan::new(self.game.mode);
        if let Some(code) = &self.fumen {
            if self.game.mode != Mode::Practice {
                return Err(bad_input(
                    "--fumen starts a practice game: twinwell play practice --fumen CODE",
                ));
            }
            plan = Plan::from_fumen(code).map_err(bad_input)?;
            for remark in &plan.remarks {
                tracing::info!("{remark}");
            }
        }
        plan.seed = self.seed.or(self.game.seed);

        require_installed(&self.bot)?;
        plan.setup.kicks = Bot::kicks_for(self.bot.as_slice());
        if let Rival::Cpu(rival) = &mut plan.rival {
            *rival = self.paced(self.bot.as_ref().unwrap_or(&rival.bot));
            plan.setup.first_to = self.first_to;
        } else {
            plan.own_bot = self.bot.as_ref().map(|bot| self.paced(bot));
        }
        window::play(plan, &self.league)
    }

    fn paced(&self, bot: &Bot) -> PacedBot {
        PacedBot {
            bot: bot.clone(),
            pps: self.pps.unwrap_or(bot.usual_pps()),
        }
    }
}
