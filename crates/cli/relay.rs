use std::{net::SocketAddr, path::PathBuf, thread, time::Duration};

use twinwell_relay::{DEFAULT_MAX_CONNECTIONS, Options, Relay};
use twinwell_replay::internal::label;

use crate::{
    output::{Outcome, bad_input, failed},
    values,
};

pub(crate) const ANY_ADDRESS: &str = "0.0.0.0:3536";

/// Run the signalling server that introduces players to each other
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = ANY_ADDRESS, value_parser = values::listen)]
    listen: SocketAddr,
    /// Also serve this folder's files
    #[arg(long, value_name = "DIR")]
    web: Option<PathBuf>,
    /// Refuse connections past this many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CONNECTIONS, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
}

impl Serve {
    pub(crate) fn run(self) -> Outcome {
        if let Some(folder) = self.web.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(bad_input(format!("--web {} is not a folder", label(folder))));
        }
        crate::catch_interrupts();
        let relay = start_relay(
            self.listen,
            Options { max_connections: self.max_connections, web: self.web },
        )?;
        crate::output::print(format!("Listening on ws://{}", relay.address()))?;
        while !crate::is_interrupted() {
            thread::sleep(Duration::from_millis(100));
        }
        log::info!("Shutting down");
        Ok(())
    }
}

pub(crate) fn start_relay(address: SocketAddr, options: Options) -> Outcome<Relay> {
    let refused = |error| {
        failed(format!("cannot listen on {address}: {error}; choose another with --listen"))
    };
    Relay::start(address, options).map_err(refused)
}
