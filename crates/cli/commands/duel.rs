//! `twinwell duel`: joins an online room as a player, or a league's queue.

use crate::{
    failure::Result,
    league::LeagueFlag,
    online::flags::{PlayerFlags, RoomFlags},
};

/// Play an online duel. The first to arrive sets the seed and the rounds
#[derive(clap::Args)]
pub(crate) struct Duel {
    /// A room's link, in quotes, or any code that you both agree on; letter case, dashes and
    /// spaces don't matter
    #[arg(required_unless_present_any = ["quick", "ranked"])]
    room: Option<String>,
    /// Play whoever else asks for a quick match; this needs a Twinwell relay
    #[arg(long, conflicts_with = "room")]
    quick: bool,
    /// Play for a rating in your league, first to 3. Leaving is losing
    #[arg(long, conflicts_with_all = ["room", "quick", "relay", "seed", "first_to", "via", "clock_skew"])]
    ranked: bool,
    #[command(flatten)]
    pub(crate) league: LeagueFlag,
    /// What introduces you: a Twinwell relay, or nostr+wss://HOST, which may be repeated
    /// [default: from the settings, at first public Nostr relays]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    #[command(flatten)]
    player: PlayerFlags,
    #[command(flatten)]
    flags: RoomFlags,
}

impl Duel {
    pub(crate) fn run(self) -> Result {
        let settings = self.league.settings();
        if self.ranked {
            let plan = self.player.ranked_plan(&self.flags)?;
            return self.flags.enter_ranked(plan, &settings, &self.league);
        }
        let room = self.room.as_deref();
        let mut plan = self.flags.plan(room, &self.relay, &settings)?;
        self.player.apply(&mut plan, &self.flags)?;
        self.flags.enter(plan, &settings, &self.league)
    }
}
