use std::{net::SocketAddr, path::PathBuf, thread, time::Duration};

use twinwell_launch::{Hosting, page_of};
use twinwell_relay::{DEFAULT_MAX_CONNECTIONS, Options, Relay};

use crate::{
    output::{Outcome, failed},
    values,
};

pub(crate) const ANY_ADDRESS: &str = "0.0.0.0:3536";

/// Run the signalling server that introduces players to each other
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = ANY_ADDRESS, value_parser = values::listen)]
    listen: SocketAddr,
    /// Also serve the browser version from this folder, as `cargo xtask web` builds it
    #[arg(long, value_name = "DIR", value_parser = web_folder)]
    web: Option<PathBuf>,
    /// Refuse connections past this many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CONNECTIONS, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
}

impl Serve {
    pub(crate) fn run(self) -> Outcome {
        crate::catch_interrupts();
        let serves_web = self.web.is_some();
        let relay = start_relay(
            self.listen,
            Options {
                max_connections: self.max_connections,
                web: self.web,
            },
        )?;
        crate::output::print(format!("Listening on ws://{}", relay.address()))?;
        for url in relay.urls_for_others().iter().filter(|_| serves_web) {
            crate::output::print(format!("Play at {}", page_of(url)))?;
        }
        while !crate::is_interrupted() {
            thread::sleep(Duration::from_millis(100));
        }
        tracing::info!("Shutting down");
        Ok(())
    }
}

pub(crate) fn start_relay(address: SocketAddr, options: Options) -> Outcome<Relay> {
    let refused = |error| {
        failed(format!(
            "cannot listen on {address}: {error}; choose another with --listen"
        ))
    };
    Relay::start(address, options).map_err(refused)
}

pub(crate) fn web_folder(text: &str) -> Result<PathBuf, &'static str> {
    let folder = Some(PathBuf::from(text)).filter(|folder| Hosting::is_web_folder(folder));
    folder.ok_or("it is not a folder with the browser version; `cargo xtask web` builds target/web")
}
