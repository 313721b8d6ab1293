//! Hosting from the menu: a relay inside the game, for a friend on the same network.

use std::net::Ipv4Addr;

use anyhow::Result;
use twinwell_launch::{Hosting, RoomPlan};
use twinwell_netplay::Address;
use twinwell_relay::DEFAULT_PORT;
use twinwell_settings::Settings;

const ANY_PORT: u16 = 0;

/// Starts its relay for the first room, and keeps it for later ones.
#[derive(Default)]
pub(super) struct Host(Option<Hosting>);

impl Host {
    pub(super) fn new_room(&mut self, settings: &Settings) -> Result<RoomPlan> {
        let hosting = match &mut self.0 {
            Some(hosting) => hosting,
            empty => empty.insert(start_relay()?),
        };
        Ok(hosting.room(settings.ice(), &Address::new_code())?)
    }
}

fn start_relay() -> Result<Hosting> {
    let start_on = |port| Hosting::start((Ipv4Addr::UNSPECIFIED, port).into());
    // The usual port saves typing, but any will do.
    start_on(DEFAULT_PORT).or_else(|_| start_on(ANY_PORT))
}
