//! Starts a test of the connection, with the same servers that a room would have.

use twinwell_netplay::{Address, Error, Via, doctor::Doctor};
use twinwell_settings::Settings;

use crate::authority::with_own_authority;

/// Tests `relays`, and the settings' ICE servers. With no `via`, the route is the settings' too.
pub fn start_doctor(
    relays: &[String],
    via: Option<Via>,
    settings: &Settings,
) -> Result<Doctor, Error> {
    let via = match via {
        Some(via) => via,
        None => settings.via()?,
    };
    let mut address = Address::room(relays, &Address::new_code())?.with_via(via)?;
    if !settings.ice().is_empty() {
        address = address.with_ice(settings.ice())?;
    }
    Doctor::start(&with_own_authority(address, settings)?)
}
