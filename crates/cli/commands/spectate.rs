//! `twinwell spectate`: watches an online room, or a league's match.

use twinwell_league_client::LeagueLink;

use crate::{failure::Result, league::LeagueFlag, online::flags::RoomFlags};

/// Watch an online duel, from any moment
#[derive(clap::Args)]
pub(crate) struct Spectate {
    /// The room's code, its link in quotes, or the link to a league's live match
    room: String,
    /// The players' relay, or their Nostr relays [default: from the settings]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    #[command(flatten)]
    pub(crate) league: LeagueFlag,
    #[command(flatten)]
    flags: RoomFlags,
}

impl Spectate {
    pub(crate) fn run(self) -> Result {
        let settings = self.league.settings();
        if let Some(LeagueLink::Live(link)) = LeagueLink::find(&self.room) {
            return self.flags.watch_live(link, &settings, &self.league);
        }
        let mut plan = self.flags.plan(Some(&self.room), &self.relay, &settings)?;
        plan.spectates = true;
        self.flags.enter(plan, &settings, &self.league)
    }
}
