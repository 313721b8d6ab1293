//! `twinwell duel`: joins an online room as a player.

use twinwell_settings::Settings;

use crate::{
    failure::Result,
    online::flags::{PlayerFlags, RoomFlags},
    paths::user_storage,
};

/// Play an online duel. The first to arrive sets the seed and the rounds
#[derive(clap::Args)]
pub(crate) struct Duel {
    /// A room's link, in quotes, or any code that you both agree on; letter case, dashes and
    /// spaces don't matter
    #[arg(required_unless_present = "quick")]
    room: Option<String>,
    /// Play whoever else asks for a quick match; this needs a Twinwell relay
    #[arg(long, conflicts_with = "room")]
    quick: bool,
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
        let settings = Settings::load(&user_storage());
        let room = self.room.as_deref();
        let mut plan = self.flags.plan(room, &self.relay, &settings)?;
        self.player.apply(&mut plan, &self.flags)?;
        self.flags.enter(plan, &settings)
    }
}
