//! Finding the other players.

use std::error::Error;

use clap::{ArgGroup, Args};
use floe::{Floe, Rules};
use twinwell_bevy::{AnyTransport, Online};
use twinwell_netplay::{Profile, Udp};

#[derive(Args)]
#[command(group(ArgGroup::new("way").required(true)))]
pub(crate) struct Entry {
    /// Meet everyone who gives this code, anywhere, over WebRTC
    #[arg(long, value_name = "CODE", group = "way")]
    room: Option<String>,
    /// Start a room on this UDP port, for a local network
    #[arg(long, value_name = "PORT", group = "way")]
    host: Option<u16>,
    /// Enter such a room, as in 192.168.1.5:7777
    #[arg(long, value_name = "ADDRESS", group = "way")]
    join: Option<String>,
    /// With --room: a relay to meet on, in place of the public ones
    #[arg(long, value_name = "URL", conflicts_with_all = ["host", "join"])]
    relay: Vec<String>,
    /// With --room: a STUN or TURN server, or none, in place of the public ones
    #[arg(long, value_name = "SERVER", conflicts_with_all = ["host", "join"])]
    ice: Vec<String>,
    /// The name that the others see
    #[arg(long, default_value = "Player")]
    name: String,
    /// Watch, and take no seat
    #[arg(long)]
    spectate: bool,
}

impl Entry {
    pub(crate) fn enter(&self, rules: Rules, humans: u8) -> Result<Online<Floe>, Box<dyn Error>> {
        let transport: AnyTransport = match (&self.room, self.host, &self.join) {
            (Some(code), _, _) => self.webrtc(code)?,
            (_, Some(port), _) => Box::new(Udp::host(port)?),
            (_, _, Some(address)) => Box::new(Udp::join(address)?),
            (None, None, None) => unreachable!("clap requires one of them"),
        };
        if self.spectate {
            return Ok(Online::spectate(transport));
        }
        let mut profile = Profile::new(&self.name, rules);
        if humans == 2 {
            profile.companions.push(format!("{}'s friend", self.name));
        }
        Ok(Online::join(transport, &profile)?)
    }

    #[cfg(feature = "webrtc")]
    fn webrtc(&self, code: &str) -> Result<AnyTransport, Box<dyn Error>> {
        use twinwell_netplay::{Address, WebRtc};

        let mut address = match &self.relay[..] {
            [] => Address::room(Address::PUBLIC_RELAYS, code)?,
            relays => Address::room(relays, code)?,
        };
        if !self.ice.is_empty() {
            address = address.with_ice(&self.ice)?;
        }
        Ok(Box::new(WebRtc::join(&address)?))
    }

    #[cfg(not(feature = "webrtc"))]
    fn webrtc(&self, _: &str) -> Result<AnyTransport, Box<dyn Error>> {
        Err("--room needs the feature `webrtc`; use --host and --join, or build with it".into())
    }
}
