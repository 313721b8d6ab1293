//! Starting a relay inside this program.

use std::net::SocketAddr;

use twinwell_relay::{Options, Relay};

use crate::failure::{Result, failed};

pub(crate) fn start_relay(address: SocketAddr, options: Options) -> Result<Relay> {
    Relay::start(address, options).map_err(|error| {
        failed(format!(
            "cannot listen on {address}: {error}; choose another with --listen"
        ))
    })
}
