//! `twinwell spectate`: joins an online room to watch.

use twinwell_settings::Settings;

use crate::{failure::Result, online::flags::RoomFlags, paths::user_storage};

/// Watch an online duel, from any moment
#[derive(clap::Args)]
pub(crate) struct Spectate {
    /// The room's code, or its link in quotes
    room: String,
    /// The players' relay, or their Nostr relays [default: from the settings]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    #[command(flatten)]
    flags: RoomFlags,
}

impl Spectate {
    pub(crate) fn run(self) -> Result {
        let settings = Settings::load(&user_storage());
        let mut plan = self.flags.plan(Some(&self.room), &self.relay, &settings)?;
        plan.spectates = true;
        self.flags.enter(plan, &settings)
    }
}
