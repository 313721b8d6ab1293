//! The flags that `duel`, `host` and `spectate` share, and how they become a [`RoomPlan`] or
//! a [`RankedPlan`].

use std::{path::PathBuf, time::Duration};

use twinwell_bot::{Bot, Cpu, PacedBot};
use twinwell_launch::{Claimant, Link, RankedPlan, RoomPlan, usual_relays};
use twinwell_league_client::LiveLink;
use twinwell_netplay::{Conditions, Via};
use twinwell_settings::Settings;

use super::{headless, ranked};
use crate::{
    bots::require_installed,
    failure::{Result, bad_input},
    league::{self, LeagueFlag},
    output::OutputFormat,
    values, window,
};

/// A script should not hang for long on an opponent who is gone.
const HEADLESS_WAIT: Duration = Duration::from_secs(18);

/// The flags of a player.
#[derive(clap::Args)]
pub(crate) struct PlayerFlags {
    /// What the other player sees [default: from the settings]
    #[arg(long, value_parser = values::name)]
    name: Option<String>,
    /// Play this seed; the other player is told that it was chosen [default: drawn by both]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// The rounds that win [default: from the settings, at first 2]
    #[arg(long, value_name = "N", value_parser = values::first_to())]
    first_to: Option<u8>,
    /// Let a bot play: easy, medium, hard, expert, classic or tbp:COMMAND
    /// [default with --headless: medium]
    #[arg(long)]
    bot: Option<Bot>,
    /// The bot's pieces a second
    #[arg(long, value_name = "X", value_parser = values::pps, default_value_t = Cpu::DEFAULT_PPS)]
    pps: f64,
    /// Delay what this peer sends
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    lag: Duration,
    /// Vary that delay by up to this much either way
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    jitter: Duration,
    /// Lose this share of what this peer sends
    #[arg(long, value_name = "PERCENT", value_parser = values::percent, default_value = "0")]
    loss: f64,
}

/// The flags of anyone in a room, player or spectator.
#[derive(clap::Args)]
pub(crate) struct RoomFlags {
    /// stun:HOST:PORT, turn:USER:PASSWORD@HOST:PORT or none
    /// [default: public STUN, unless every relay is local]
    #[arg(long, value_name = "URL")]
    ice: Vec<String>,
    /// The match's route: auto, direct, or relay, which hides your address from the others and
    /// needs a Twinwell relay [default: from the settings, at first auto]
    #[arg(long, value_name = "ROUTE")]
    via: Option<Via>,
    /// How long a match waits for a player who is cut off or has crashed
    /// [default: 18 with --headless, otherwise 60]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    wait: Option<Duration>,
    /// Open no window, and exit after one match
    #[arg(long)]
    headless: bool,
    /// Run this peer's clock fast or slow, to try time sync
    #[arg(long, value_name = "PERCENT", value_parser = values::skew)]
    #[arg(requires = "headless", allow_negative_numbers = true)]
    clock_skew: Option<f64>,
    /// Save the replay here [default: the replay folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) format: OutputFormat,
}

impl PlayerFlags {
    pub(crate) fn claimant(&self, room: &RoomFlags) -> Claimant {
        Claimant {
            name: self.name.clone(),
            bot: self.bot(room),
        }
    }

    fn bot(&self, room: &RoomFlags) -> Option<Bot> {
        match &self.bot {
            None if room.headless => Some(Bot::Medium),
            chosen => chosen.clone(),
        }
    }

    /// Makes `plan` that of this player, who enters the room ready.
    pub(crate) fn apply(self, plan: &mut RoomPlan, room: &RoomFlags) -> Result {
        require_installed(&self.bot)?;
        let bot = self.bot(room);
        plan.conditions = self.conditions();
        plan.own_bot = bot.map(|bot| PacedBot { bot, pps: self.pps });
        plan.name = self.name;
        if plan.is_quick_match() && self.seed.is_some() {
            tracing::warn!("--seed is not used, since both players draw the seed of a quick match");
        } else {
            plan.seed = self.seed;
        }
        plan.first_to = self.first_to.or(plan.first_to);
        plan.starts_ready = true;
        Ok(())
    }

    pub(crate) fn ranked_plan(self, room: &RoomFlags) -> Result<RankedPlan> {
        require_installed(&self.bot)?;
        Ok(RankedPlan {
            own_bot: self.bot(room).map(|bot| PacedBot { bot, pps: self.pps }),
            conditions: self.conditions(),
            name: self.name,
            file: room.out.clone(),
        })
    }

    fn conditions(&self) -> Conditions {
        let mut conditions = Conditions::default();
        conditions.delay = self.lag;
        conditions.jitter = self.jitter;
        conditions.loss = self.loss;
        conditions
    }
}

impl RoomFlags {
    /// The plan for a room's code or link. With no `room`, it is for a quick match.
    ///
    /// Servers given as flags come before a link's, and those before the settings'.
    pub(crate) fn plan(
        &self,
        room: Option<&str>,
        relays: &[String],
        settings: &Settings,
    ) -> Result<RoomPlan> {
        let link = room.and_then(Link::find).transpose().map_err(bad_input)?;
        match link {
            Some(Link::Room {
                mut room,
                spectates,
            }) => {
                room.relays = given_or(relays, &room.relays).to_vec();
                room.ice = given_or(&self.ice, &room.ice).to_vec();
                RoomPlan::from_link(&room, spectates, settings).map_err(bad_input)
            }
            Some(Link::Seed { .. }) => Err(bad_input(
                "that is a seed's link; give it to `twinwell play`",
            )),
            // The unreadable file may name a private relay, and the defaults are public ones.
            None if relays.is_empty() && settings.is_fallback() => Err(bad_input(
                "fix settings.toml first, or name a relay with --relay",
            )),
            None => {
                let usual = usual_relays(settings);
                let relays = given_or(relays, &usual);
                RoomPlan::new(relays, self.ice_servers(settings), room).map_err(bad_input)
            }
        }
    }

    pub(crate) fn ice_servers<'a>(&'a self, settings: &'a Settings) -> &'a [String] {
        given_or(&self.ice, settings.ice())
    }

    /// Enters the room, in the window or headless, and returns on leaving it.
    pub(crate) fn enter(
        &self,
        mut plan: RoomPlan,
        settings: &Settings,
        league: &LeagueFlag,
    ) -> Result {
        plan.file = self.out.clone();
        plan.via = self.via;
        plan.address(settings).map_err(bad_input)?;
        plan.wait = match self.wait {
            Some(wait) => wait,
            None if self.headless => HEADLESS_WAIT,
            None => RoomPlan::WINDOW_WAIT,
        };
        if self.headless {
            let clock_rate = 1.0 + self.clock_skew.unwrap_or(0.0);
            return headless::run(plan, settings, clock_rate, self.format);
        }
        self.refuse_json()?;
        window::enter_room(plan, league)
    }

    /// Plays in the league, in the window or headless.
    pub(crate) fn enter_ranked(
        &self,
        plan: RankedPlan,
        settings: &Settings,
        league: &LeagueFlag,
    ) -> Result {
        if self.headless {
            return ranked::play(&plan, settings, self.format);
        }
        self.refuse_json()?;
        league::joined(settings)?;
        window::enter_ranked(plan, league)
    }

    /// Watches a league's match, in the window or headless.
    pub(crate) fn watch_live(
        &self,
        link: LiveLink,
        settings: &Settings,
        league: &LeagueFlag,
    ) -> Result {
        if self.headless {
            return ranked::watch(link, self.out.clone(), settings, self.format);
        }
        self.refuse_json()?;
        window::watch_live(link, self.out.clone(), league)
    }

    fn refuse_json(&self) -> Result {
        if self.format.json {
            return Err(bad_input(
                "--json needs --headless, since a window can play many matches",
            ));
        }
        Ok(())
    }
}

fn given_or<'a>(given: &'a [String], default: &'a [String]) -> &'a [String] {
    if given.is_empty() { default } else { given }
}
