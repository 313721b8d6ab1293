//! `twinwell relay`.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    thread,
    time::Duration,
};

use twinwell_launch::page_of;
use twinwell_relay::{DEFAULT_MAX_BYTES_PER_SECOND, DEFAULT_MAX_CONNECTIONS, Options};

use crate::{
    failure::Result,
    interrupt,
    online::relay::start_relay,
    output::print,
    values::{self, ANY_ADDRESS},
};

/// How often to check for Ctrl-C. The relay itself runs on another thread.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Run the server that introduces players, and carries their match if need be
#[derive(clap::Args)]
pub(crate) struct ServeRelay {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = ANY_ADDRESS, value_parser = values::listen)]
    listen: SocketAddr,
    /// Also serve the browser version from this folder, as `cargo xtask web` builds it
    #[arg(long, value_name = "DIR", value_parser = values::web_folder)]
    web: Option<PathBuf>,
    /// Refuse connections past this many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CONNECTIONS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
    /// Refuse connections past this many from one address [default: 512, and no limit for loopback]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_per_address: Option<u32>,
    /// Believe the X-Forwarded-For header of the proxy at this address; may be repeated
    #[arg(long, value_name = "IP")]
    trusted_proxy: Vec<IpAddr>,
    /// Close a client that keeps sending more than this; a player needs about 10000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_BYTES_PER_SECOND)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_bytes_per_second: u32,
    /// Only introduce players, and carry no matches
    #[arg(long)]
    no_carry: bool,
}

impl ServeRelay {
    pub(crate) fn run(self) -> Result {
        interrupt::catch();
        let serves_web = self.web.is_some();
        let options = Options {
            max_connections: self.max_connections,
            max_per_address: self.max_per_address,
            trusted_proxies: self.trusted_proxy,
            max_bytes_per_second: self.max_bytes_per_second,
            carry: !self.no_carry,
            web: self.web,
        };
        let relay = start_relay(self.listen, options)?;

        print(format!("Listening on ws://{}", relay.address()))?;
        if serves_web {
            for url in relay.urls_for_others() {
                print(format!("Play at {}", page_of(&url)))?;
            }
        }

        while !interrupt::is_requested() {
            thread::sleep(POLL_INTERVAL);
        }
        tracing::info!("Shutting down");
        Ok(())
    }
}
