//! What the operator of a league can choose. Each flag is also an environment variable.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use twinwell_relay::{DEFAULT_MAX_BYTES_PER_SECOND, DEFAULT_MAX_CONNECTIONS};
use url::Url;

/// One above the relay's, so that both can run on one machine.
const DEFAULT_PORT: u16 = 3537;
const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), DEFAULT_PORT);
const DEFAULT_NAME: &str = "Twinwell League";
const DEFAULT_GRACE_SECONDS: f64 = 60.0;
const DEFAULT_MAX_SHARED_MIB: u32 = 4096;
const MAX_NAME_CHARACTERS: usize = 60;

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// Where to listen; port 0 takes any free port
    #[arg(long, env = "TWINWELL_LEAGUE_LISTEN", value_name = "ADDR")]
    #[arg(default_value_t = DEFAULT_LISTEN, value_parser = listen)]
    pub listen: SocketAddr,
    /// The league's public address, such as https://league.example; may be repeated
    #[arg(long = "url", env = "TWINWELL_LEAGUE_URLS", value_name = "URL")]
    #[arg(value_delimiter = ',', value_parser = public_url)]
    pub urls: Vec<Url>,
    /// Where players reach this node, if there are several [default: the first --url, or else --listen]
    #[arg(long, env = "TWINWELL_LEAGUE_NODE_URL", value_name = "URL", value_parser = public_url)]
    pub node_url: Option<Url>,
    /// What players see the league called
    #[arg(long, env = "TWINWELL_LEAGUE_NAME", default_value = DEFAULT_NAME, value_parser = name)]
    pub name: String,
    /// Serve the browser version from this folder, as `cargo xtask web` builds it
    #[arg(long, env = "TWINWELL_LEAGUE_WEB", value_name = "DIR", value_parser = web_folder)]
    pub web: Option<PathBuf>,
    /// Let programs that say what they are play ranked
    #[arg(long, env = "TWINWELL_LEAGUE_ALLOW_BOTS")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub allow_bots: bool,
    /// How long a player may hold up one match, in all, before they lose it
    #[arg(long = "grace", env = "TWINWELL_LEAGUE_GRACE", value_name = "SECONDS")]
    #[arg(default_value_t = DEFAULT_GRACE_SECONDS, value_parser = grace_seconds)]
    pub grace_seconds: f64,
    /// Refuse to share more replays once all players' together take this many MiB
    #[arg(long, env = "TWINWELL_LEAGUE_MAX_SHARED_MIB", value_name = "N")]
    #[arg(default_value_t = DEFAULT_MAX_SHARED_MIB)]
    pub max_shared_mib: u32,
    /// Believe the X-Forwarded-For header of the proxy at this address; may be repeated
    #[arg(long = "trusted-proxy", env = "TWINWELL_LEAGUE_TRUSTED_PROXY")]
    #[arg(value_name = "IP", value_delimiter = ',')]
    pub trusted_proxies: Vec<IpAddr>,
    /// Refuse connections past this many
    #[arg(long, env = "TWINWELL_LEAGUE_MAX_CONNECTIONS", value_name = "N")]
    #[arg(default_value_t = DEFAULT_MAX_CONNECTIONS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub max_connections: u32,
    /// Refuse connections past this many from one address [default: 512, and no limit for loopback]
    #[arg(long, env = "TWINWELL_LEAGUE_MAX_PER_ADDRESS", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub max_per_address: Option<u32>,
    /// Close a client in a relay room that keeps sending more than this
    #[arg(long, env = "TWINWELL_LEAGUE_MAX_BYTES_PER_SECOND", value_name = "N")]
    #[arg(default_value_t = DEFAULT_MAX_BYTES_PER_SECOND)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub max_bytes_per_second: u32,
    /// In relay rooms, only introduce players, and carry no matches
    #[arg(long, env = "TWINWELL_LEAGUE_NO_CARRY")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub no_carry: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: DEFAULT_LISTEN,
            urls: Vec::new(),
            node_url: None,
            name: DEFAULT_NAME.into(),
            web: None,
            allow_bots: false,
            grace_seconds: DEFAULT_GRACE_SECONDS,
            max_shared_mib: DEFAULT_MAX_SHARED_MIB,
            trusted_proxies: Vec::new(),
            max_connections: DEFAULT_MAX_CONNECTIONS,
            max_per_address: None,
            max_bytes_per_second: DEFAULT_MAX_BYTES_PER_SECOND,
            no_carry: false,
        }
    }
}

impl Options {
    /// Each player's total stall time in a match.
    pub fn grace(&self) -> Duration {
        Duration::from_secs_f64(self.grace_seconds)
    }

    pub(crate) fn for_relay(&self) -> twinwell_relay::Options {
        twinwell_relay::Options {
            max_connections: self.max_connections,
            max_per_address: self.max_per_address,
            trusted_proxies: self.trusted_proxies.clone(),
            max_bytes_per_second: self.max_bytes_per_second,
            carry: !self.no_carry,
            web: None,
        }
    }
}

fn listen(text: &str) -> Result<SocketAddr, &'static str> {
    const EXPECTED: &str = "expected an address and port, such as 0.0.0.0:3537";
    if let Ok(address) = text.parse::<IpAddr>() {
        return Ok((address, DEFAULT_PORT).into());
    }
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::UNSPECIFIED, port).into());
    }
    // A name such as `localhost` may have several addresses. IPv4 sorts first.
    let addresses = text.to_socket_addrs().map_err(|_| EXPECTED)?;
    addresses.min().ok_or(EXPECTED)
}

fn public_url(text: &str) -> Result<Url, &'static str> {
    const EXPECTED: &str = "expected an address such as https://league.example";
    let url = Url::parse(text).map_err(|_| EXPECTED)?;
    if !["http", "https"].contains(&url.scheme()) {
        return Err(EXPECTED);
    }
    if url.as_str() != format!("{}/", url.origin().ascii_serialization()) {
        return Err(
            "a league is at the root of its host, so give only a scheme, a host and a port",
        );
    }
    Ok(url)
}

fn name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let length = name.chars().count();
    if !(1..=MAX_NAME_CHARACTERS).contains(&length) || twinwell_text::printable(name) != name {
        return Err(format!(
            "expected 1 to {MAX_NAME_CHARACTERS} printable characters"
        ));
    }
    Ok(name.into())
}

fn web_folder(text: &str) -> Result<PathBuf, &'static str> {
    let folder = PathBuf::from(text);
    if !folder.join("twinwell_bg.wasm").is_file() {
        return Err(
            "it is not a folder with the browser version; `cargo xtask web` builds target/web",
        );
    }
    Ok(folder)
}

fn grace_seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(seconds) if (1.0..=3600.0).contains(&seconds) => Ok(seconds),
        _ => Err("expected a number of seconds from 1 to 3600"),
    }
}
