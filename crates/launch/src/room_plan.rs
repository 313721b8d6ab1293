//! An online room that is about to be entered.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use twinwell_bot::{Cpu, PacedBot};
use twinwell_input::Keyboard;
use twinwell_netplay::{Address, Conditions, Error, Profile, Transport, Via};
use twinwell_play::{Entrant, Online, Seat, TicketFile, Venue};
use twinwell_settings::Settings;
use twinwell_sim::Game;
use twinwell_storage::{Destination, SharedStorage};
use twinwell_text::printable;

use crate::{
    RoomLink,
    authority::with_own_authority,
    entry::{Entry, Player, Role},
    plan::cpu_seat,
};

/// A room to enter. What is `None` comes from the settings.
#[derive(Clone)]
pub struct RoomPlan {
    /// As others reach it. `None` for a quick match.
    pub room: Option<RoomLink>,
    /// Whether this player has just made the room's code, so that nobody can be there yet.
    pub is_new: bool,
    /// What a friend does to join.
    pub invitation: Option<String>,
    /// Where this machine serves the browser version.
    pub served_page: Option<String>,
    pub spectates: bool,
    pub starts_ready: bool,
    pub name: Option<String>,
    pub seed: Option<u32>,
    pub first_to: Option<u8>,
    pub via: Option<Via>,
    /// How long a match waits for a player who is gone.
    pub wait: Duration,
    /// A bot that plays in the player's place.
    pub own_bot: Option<PacedBot>,
    /// Delay and loss to add to the network, for testing.
    pub conditions: Conditions,
    /// Where to save the replay, in place of the usual folder.
    pub file: Option<PathBuf>,
    /// The relay that this machine runs for the room. It lasts as long as the plan.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) own_relay: Option<std::rc::Rc<twinwell_relay::Relay>>,
    /// As this machine reaches them.
    relays: Vec<String>,
    ice: Vec<String>,
}

impl RoomPlan {
    /// Long enough to start the game again. A player in the window can end the wait sooner.
    pub const WINDOW_WAIT: Duration = Duration::from_secs(60);

    /// With no code, a quick match. An empty `ice` leaves the choice to the relays' addresses.
    pub fn new(
        relays: &[impl AsRef<str>],
        ice: &[String],
        code: Option<&str>,
    ) -> Result<Self, Error> {
        let relays: Vec<String> = relays.iter().map(|relay| relay.as_ref().into()).collect();
        let plan = Self {
            room: code.map(|code| RoomLink {
                code: code.into(),
                relays: relays.clone(),
                ice: ice.into(),
                first_to: None,
            }),
            is_new: false,
            served_page: None,
            invitation: None,
            spectates: false,
            starts_ready: false,
            name: None,
            seed: None,
            first_to: None,
            via: None,
            wait: Self::WINDOW_WAIT,
            own_bot: None,
            conditions: Conditions::default(),
            file: None,
            #[cfg(not(target_family = "wasm"))]
            own_relay: None,
            relays,
            ice: ice.into(),
        };
        plan.address(&Settings::default())?;
        Ok(plan)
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
            first_to: room.first_to,
            ..Self::new(&room.relays, ice, Some(&room.code))?
        })
    }

    pub fn is_quick_match(&self) -> bool {
        self.room.is_none()
    }

    pub fn title(&self) -> String {
        match &self.room {
            Some(room) => format!("Room {}", printable(&room.code)),
            None => "Quick match".into(),
        }
    }

    /// Whether a person would enter under the name that everyone starts with.
    pub fn lacks_name(&self, settings: &Settings) -> bool {
        !self.spectates && self.plays_as_settings_say() && !settings.has_chosen_name()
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

    /// `now` is on the clock that the room is updated with.
    pub fn profile(&self, settings: &Settings, now: Duration) -> Profile<Game> {
        let mut profile = self.entrant(settings).profile(now);
        if self.is_quick_match() {
            profile.own_rules_only = true;
            profile.seed = None;
        }
        profile
    }

    pub fn address(&self, settings: &Settings) -> Result<Address, Error> {
        let address = match &self.room {
            Some(room) => Address::room(&self.relays, &room.code)?,
            None => {
                let setup = self.profile(settings, Duration::ZERO).setup;
                Address::quick_match::<Game>(&self.relays, 2)?.for_rules::<Game>(&setup)
            }
        };
        self.with_settings(address, settings)
    }

    /// Prepares to enter. If this player has lost a seat in this room, they first ask for it back.
    pub fn entry(
        &mut self,
        settings: &Settings,
        storage: &SharedStorage,
        now: Duration,
    ) -> Result<Entry, Error> {
        TicketFile::discard_expired(storage);
        let ticket = TicketFile::unheld(storage)
            .into_iter()
            .find(|ticket| self.can_use(ticket, settings));
        if let Some(ticket) = &ticket {
            self.return_to(ticket, settings);
        }

        let mut entry = self.plain_entry(settings, Destination::library(storage), now)?;
        if let Role::Player(player) = &mut entry.role {
            let mut venue = self.venue(settings);
            if let Some(ticket) = &ticket {
                venue.code.clone_from(&ticket.venue().code);
                let address = Address::room(&self.relays, &venue.code)?;
                entry.address = self.with_settings(address, settings)?;
            }
            player.venue = Some(venue);
            player.ticket = ticket;
        }
        Ok(entry)
    }

    /// Whether entering now would ask for a seat back.
    pub fn has_ticket(&self, settings: &Settings, storage: &SharedStorage) -> bool {
        let tickets = TicketFile::unheld(storage);
        tickets.iter().any(|ticket| self.can_use(ticket, settings))
    }

    /// Enters over a transport that the caller brings, and neither uses nor stores a ticket.
    pub fn enter_by(
        &self,
        transport: impl Transport + 'static,
        settings: &Settings,
        destination: Destination,
        now: Duration,
    ) -> Result<Online, Error> {
        self.plain_entry(settings, destination, now)?.by(transport)
    }

    /// Whether a stored ticket is this player's. Two bots, or two names, that share a data folder
    /// are two players.
    fn is_player_of(&self, ticket: &TicketFile, settings: &Settings) -> bool {
        let is_same_player =
            self.plays_as_settings_say() || self.entrant(settings).name == ticket.own_name();
        !self.spectates && is_same_player && !ticket.has_expired()
    }

    fn can_use(&self, ticket: &TicketFile, settings: &Settings) -> bool {
        let venue = ticket.venue();
        let code = match &self.room {
            Some(room) => &room.code,
            None if venue.is_quick_match && ticket.may_play_on() => &venue.code,
            None => return false,
        };
        // An address is the same however its code and relays are written.
        let is_same_room =
            Address::room(&self.relays, code) == Address::room(&venue.relays, &venue.code);
        is_same_room && self.is_player_of(ticket, settings)
    }

    /// Takes over what the player had chosen for that match, unless they have chosen anew.
    fn return_to(&mut self, ticket: &TicketFile, settings: &Settings) {
        // An old ticket must not show the address of a player who now hides it.
        if settings.online.via != Via::Relay {
            self.via.get_or_insert(ticket.venue().via);
        }
        self.first_to.get_or_insert(ticket.first_to());
        if ticket.venue().is_quick_match {
            self.room = None;
        }
    }

    fn plays_as_settings_say(&self) -> bool {
        self.name.is_none() && self.own_bot.is_none()
    }

    fn plain_entry(
        &self,
        settings: &Settings,
        destination: Destination,
        now: Duration,
    ) -> Result<Entry, Error> {
        let role = if self.spectates {
            Role::Spectator
        } else {
            Role::Player(Box::new(Player {
                profile: self.profile(settings, now),
                seat: match &self.own_bot {
                    Some(own_bot) => cpu_seat(own_bot),
                    None => Seat::Keys(Keyboard::default()),
                },
                is_ready: self.starts_ready,
                venue: None,
                ticket: None,
            }))
        };
        Ok(Entry {
            address: self.address(settings)?,
            role,
            destination: match &self.file {
                Some(file) => destination.with_file(file),
                None => destination,
            },
            conditions: self.conditions.clone(),
            wait: self.wait,
        })
    }

    fn with_settings(&self, mut address: Address, settings: &Settings) -> Result<Address, Error> {
        if !self.ice.is_empty() {
            address = address.with_ice(&self.ice)?;
        }
        with_own_authority(address, settings)?.with_via(self.via.unwrap_or(settings.online.via))
    }

    /// A quick match has no code until it is paired.
    fn venue(&self, settings: &Settings) -> Venue {
        Venue {
            code: self.room.clone().unwrap_or_default().code,
            relays: self.relays.clone(),
            ice: self.ice.clone(),
            via: self.via.unwrap_or(settings.online.via),
            is_quick_match: self.is_quick_match(),
            hosted_at: self.hosted_at(),
        }
    }

    fn hosted_at(&self) -> Option<SocketAddr> {
        #[cfg(not(target_family = "wasm"))]
        if let Some(relay) = &self.own_relay {
            return Some(relay.address());
        }
        None
    }
}
