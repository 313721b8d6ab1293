//! What the operator of a relay can choose.

use std::{net::IpAddr, path::PathBuf};

pub const DEFAULT_PORT: u16 = 3536;
pub const DEFAULT_MAX_CONNECTIONS: u32 = 20_000;
/// A school or a LAN party shares one address.
pub(crate) const DEFAULT_MAX_PER_ADDRESS: u32 = 512;
pub const DEFAULT_MAX_BYTES_PER_SECOND: u32 = 256_000;

#[derive(Clone)]
pub struct Options {
    pub max_connections: u32,
    /// Connections from one address. `None` is 512, with no limit for loopback, since a proxy on
    /// this machine makes everyone seem to come from there.
    pub max_per_address: Option<u32>,
    /// Proxies whose `X-Forwarded-For` header is believed.
    pub trusted_proxies: Vec<IpAddr>,
    /// What one client may keep sending. The burst that it may send first is in proportion.
    pub max_bytes_per_second: u32,
    /// Whether to pass packets between peers, as well as signals.
    pub carry: bool,
    /// A folder of static files to serve beside the rooms.
    pub web: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_connections: DEFAULT_MAX_CONNECTIONS,
            max_per_address: None,
            trusted_proxies: Vec::new(),
            max_bytes_per_second: DEFAULT_MAX_BYTES_PER_SECOND,
            carry: true,
            web: None,
        }
    }
}
