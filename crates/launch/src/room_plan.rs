//! An online room that is about to be entered.

use std::{path::PathBuf, time::Duration};

use twinwell_bot::{Cpu, PacedBot};
use twinwell_input::Keyboard;
use twinwell_netplay::{Address, Conditions, Error, Impaired, Transport, WebRtc};
use twinwell_play::{Entrant, Online, Seat, random};
use twinwell_settings::Settings;
use twinwell_sim::Game;
use twinwell_storage::Destination;
use twinwell_text::printable;

use crate::{RoomLink, authority::with_own_authority, plan::cpu_seat};

/// A room to enter. What is `None` comes from the settings.
#[derive(Clone)]
pub struct RoomPlan {
    pub address: Address,
    /// `None` for a quick match.
    pub room: Option<RoomLink>,
    /// What a friend does to join.
    pub invitation: Option<String>,
    /// Where this machine serves the browser version.
    pub served_page: Option<String>,
    pub spectates: bool,
    pub starts_ready: bool,
    pub name: Option<String>,
    pub seed: Option<u32>,
    pub first_to: Option<u8>,
    /// A bot that plays in the player's place.
    pub own_bot: Option<PacedBot>,
    /// Delay and loss to add to the network, for testing.
    pub conditions: Conditions,
    /// Where to save the replay, in place of the usual folder.
    pub file: Option<PathBuf>,
}

impl RoomPlan {
    /// With no code, a quick match. An empty `ice` leaves the choice to the relays' addresses.
    pub fn new(
        relays: &[impl AsRef<str>],
        ice: &[String],
        code: Option<&str>,
    ) -> Result<Self, Error> {
        let mut address = match code {
            Some(code) => Address::room(relays, code)?,
            None => Address::quick_match::<Game>(relays, 2)?,
        };
        if !ice.is_empty() {
            address = address.with_ice(ice)?;
        }
        Ok(Self {
            address,
            room: code.map(|code| RoomLink {
                code: code.into(),
                relays: relays.iter().map(|relay| relay.as_ref().into()).collect(),
                ice: ice.into(),
            }),
            served_page: None,
            invitation: None,
            spectates: false,
            starts_ready: false,
            name: None,
            seed: None,
            first_to: None,
            own_bot: None,
            conditions: Conditions::default(),
            file: None,
        })
    }

    /// A link's relays stand in for the settings' own, and so do its ICE servers if it has any.
    pub fn from_link(room: &RoomLink, spectates: bool, settings: &Settings) -> Result<Self, Error> {
        let ice = if room.ice.is_empty() {
            settings.ice()
        } else {
            &room.ice
        };
        Ok(Self {
            spectates,
            ..Self::new(&room.relays, ice, Some(&room.code))?
        })
    }

    pub fn title(&self) -> String {
        match &self.room {
            Some(room) => format!("Room {}", printable(&room.code)),
            None => "Quick match".into(),
        }
    }

    pub fn entrant(&self, settings: &Settings) -> Entrant {
        let name = match (&self.name, &self.own_bot) {
            (Some(name), _) => name.clone(),
            (None, Some(own_bot)) => own_bot.bot.to_string(),
            (None, None) => settings.name().into(),
        };
        Entrant {
            name,
            handling: if self.own_bot.is_some() {
                Cpu::handling()
            } else {
                settings.handling()
            },
            first_to: self.first_to.unwrap_or(settings.first_to()),
            seed: self.seed,
        }
    }

    /// Starts to connect. `now` is on the clock that the room will be updated with.
    pub fn enter(
        &self,
        settings: &Settings,
        destination: Destination,
        now: Duration,
    ) -> Result<Online, Error> {
        let address = with_own_authority(self.address.clone(), settings)?;
        let transport = WebRtc::join(&address)?;
        self.enter_by(transport, settings, destination, now)
    }

    /// Like [`enter`](Self::enter), over a transport that the caller brings.
    pub fn enter_by(
        &self,
        transport: impl Transport + 'static,
        settings: &Settings,
        destination: Destination,
        now: Duration,
    ) -> Result<Online, Error> {
        let transport = Impaired::new(transport, self.conditions.clone(), random());
        let destination = match &self.file {
            Some(file) => destination.with_file(file),
            None => destination,
        };
        if self.spectates {
            return Ok(Online::spectate(transport, destination));
        }
        let seat = match &self.own_bot {
            Some(own_bot) => cpu_seat(own_bot),
            None => Seat::Keys(Keyboard::default()),
        };
        let profile = self.entrant(settings).profile(now);
        let mut online = Online::join(transport, &profile, seat, destination)?;
        online.room.set_ready(self.starts_ready);
        Ok(online)
    }
}
