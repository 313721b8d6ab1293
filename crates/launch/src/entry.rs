//! The last step into a room, once everything is decided but the transport. The game brings WebRTC,
//! and tests bring a network in memory.

use std::time::Duration;

use twinwell_netplay::{Address, Conditions, Error, Impaired, Profile, Transport, WebRtc};
use twinwell_play::{Online, Seat, TicketFile, Venue, random};
use twinwell_sim::Game;
use twinwell_storage::Destination;

pub struct Entry {
    pub address: Address,
    pub(crate) role: Role,
    pub(crate) destination: Destination,
    pub(crate) conditions: Conditions,
    pub(crate) wait: Duration,
    /// Shown once the room is entered.
    pub(crate) warning: Option<String>,
}

pub(crate) enum Role {
    Player(Box<Player>),
    Spectator,
}

pub(crate) struct Player {
    pub(crate) profile: Profile<Game>,
    pub(crate) seat: Seat,
    pub(crate) is_ready: bool,
    /// `None` stores no tickets.
    pub(crate) venue: Option<Venue>,
    /// A seat to ask back first.
    pub(crate) ticket: Option<TicketFile>,
}

impl Entry {
    /// Starts to connect over WebRTC.
    pub fn connect(self) -> Result<Online, Error> {
        let transport = WebRtc::join(&self.address)?;
        self.by(transport)
    }

    pub fn by(self, transport: impl Transport + 'static) -> Result<Online, Error> {
        let transport = Impaired::new(transport, self.conditions, random());
        let mut online = match self.role {
            Role::Spectator => Online::spectate(transport, self.destination),
            Role::Player(player) => player.enter(transport, self.destination)?,
        };
        online.room.set_wait(self.wait);
        if let Some(warning) = self.warning {
            online.warn(warning);
        }
        Ok(online)
    }
}

impl Player {
    fn enter(
        self,
        transport: impl Transport + 'static,
        destination: Destination,
    ) -> Result<Online, Error> {
        let mut online = match self.ticket {
            Some(ticket) => {
                Online::rejoin(transport, &self.profile, self.seat, destination, ticket)?
            }
            None => Online::join(transport, &self.profile, self.seat, destination)?,
        };
        if let Some(venue) = self.venue {
            online.store_tickets_for(venue);
        }
        online.room.set_ready(self.is_ready);
        Ok(online)
    }
}
