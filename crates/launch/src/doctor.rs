//! Starts a test of the connection, with the same servers that a room would have.

use twinwell_netplay::{Address, Error, doctor::Doctor};
use twinwell_settings::Settings;

use crate::authority::with_own_authority;

/// Tests `relays`, and the settings' ICE servers.
pub fn start_doctor(relays: &[String], settings: &Settings) -> Result<Doctor, Error> {
    let mut address = Address::room(relays, &Address::new_code())?;
    if !settings.ice().is_empty() {
        address = address.with_ice(settings.ice())?;
    }
    Doctor::start(&with_own_authority(address, settings)?)
}
