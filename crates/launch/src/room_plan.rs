//! An online room that is about to be entered.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use twinwell_bot::{Cpu, PacedBot};
use twinwell_input::Keyboard;
use twinwell_netplay::{Address, Conditions, Error, Profile, Transport, Via};
use twinwell_play::{Entrant, Online, PlayedBy, Seat, TicketFile, Venue};
use twinwell_replay::signing::SecretKey;
use twinwell_settings::Settings;
use twinwell_sim::Game;
use twinwell_storage::{Destination, PlayerKey, PlayerKeyError, SharedStorage};
use twinwell_text::printable;

use crate::{
    Claimant, RoomLink,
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
    /// Where to save the first match, in place of the usual folder. Clear it once it holds one.
    pub file: Option<PathBuf>,
    /// The relay that this machine runs for the room. It lasts as long as the plan.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) own_relay: Option<std::rc::Rc<twinwell_relay::Relay>>,
    /// A temporary one, until the player's own is [loaded](Self::load_key).
    key: SecretKey,
    /// As this machine reaches them.
    relays: Vec<String>,
    ice: Vec<String>,
    /// Only for a stay that began with a ticket.
    earlier: Option<EarlierChoices>,
}

/// What the player had chosen for the match that they return to. Any new choice comes first.
#[derive(Clone)]
struct EarlierChoices {
    first_to: u8,
    via: Via,
    ice: Vec<String>,
}

impl RoomPlan {
    /// Long enough to start the game again. A player in the window can end the wait sooner.
    pub const WINDOW_WAIT: Duration = Duration::from_secs(60);
    /// Nostr relays take a moment to show who is in a room.
    pub const UNTIL_ROOM_SEEMS_EMPTY: Duration = Duration::from_secs(3);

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
            key: PlayerKey::generate(),
            relays,
            ice: ice.into(),
            earlier: None,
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
        let is_user = self.claimant().played_by() == PlayedBy::User;
        !self.spectates && is_user && !settings.has_chosen_name()
    }

    pub fn entrant(&self, settings: &Settings) -> Entrant {
        let earlier = self.earlier.as_ref().map(|earlier| earlier.first_to);
        Entrant {
            name: self.claimant().shown_name(settings),
            key: self.key.clone(),
            is_bot: self.own_bot.is_some(),
            handling: if self.own_bot.is_some() {
                Cpu::handling()
            } else {
                settings.handling()
            },
            first_to: self.first_to.or(earlier).unwrap_or(settings.first_to()),
            seed: self.seed,
        }
    }

    /// `now` is on the clock that the room is updated with.
    pub fn profile(&self, settings: &Settings, now: Duration) -> Profile<Game> {
        let mut profile = self.entrant(settings).profile(now);
        if self.is_quick_match() {
            profile.own_rules_only = true;
            // A stranger without a key could choose its holes, and deny the result.
            profile.signed_only = true;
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

    /// Plays under the key in this storage, which is made on first use.
    pub fn load_key(&mut self, storage: &SharedStorage) -> Result<(), PlayerKeyError> {
        self.key = PlayerKey::load_or_create(&**storage)?;
        Ok(())
    }

    /// Prepares to enter. If this player has lost a seat in this room, they first ask for it back.
    pub fn entry(
        &mut self,
        settings: &Settings,
        storage: &SharedStorage,
        now: Duration,
    ) -> Result<Entry, Error> {
        TicketFile::discard_useless(storage);
        let ticket = TicketFile::find_patiently(storage, |ticket| self.can_use(ticket, settings));
        self.forget_ticket();
        if let Some(ticket) = &ticket {
            self.return_to(ticket);
        }

        let mut warning = None;
        if !self.spectates
            && let Err(error) = self.load_key(storage)
        {
            warning = Some(format!("playing with a temporary key: {error}"));
        }
        let mut entry = self.plain_entry(settings, Destination::library(storage), now)?;
        entry.warning = warning;
        if let Role::Player(player) = &mut entry.role {
            let mut venue = self.venue(settings)?;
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
        TicketFile::find(storage, |ticket| self.can_use(ticket, settings)).is_some()
    }

    /// Drops the choices that came with a ticket, for a player who goes on to another match.
    pub fn forget_ticket(&mut self) {
        self.earlier = None;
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

    fn claimant(&self) -> Claimant {
        Claimant {
            name: self.name.clone(),
            bot: self.own_bot.as_ref().map(|paced| paced.bot.clone()),
        }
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
        let is_own = !self.spectates && self.claimant().owns(ticket, settings);
        is_same_room && is_own && !ticket.has_expired()
    }

    fn return_to(&mut self, ticket: &TicketFile) {
        let venue = ticket.venue();
        self.earlier = Some(EarlierChoices {
            first_to: ticket.first_to(),
            via: venue.via,
            ice: venue.ice.clone(),
        });
        if venue.is_quick_match {
            self.room = None;
        }
    }

    fn chosen_via(&self, settings: &Settings) -> Result<Via, Error> {
        if let Some(via) = self.via {
            return Ok(via);
        }
        Ok(match (settings.via()?, &self.earlier) {
            // An old ticket must not show the address of a player who now hides it.
            (Via::Relay, _) => Via::Relay,
            (_, Some(earlier)) => earlier.via,
            (via, None) => via,
        })
    }

    /// An address bar leaves out TURN servers, so a reloaded page gets them from its ticket.
    fn chosen_ice(&self, settings: &Settings) -> &[String] {
        let Some(earlier) = &self.earlier else {
            return &self.ice;
        };
        let shown = RoomLink::ice_without_passwords(&earlier.ice);
        let after_reload = if shown.is_empty() {
            settings.ice()
        } else {
            &shown
        };
        if shown != earlier.ice && self.ice == after_reload {
            &earlier.ice
        } else {
            &self.ice
        }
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
            warning: None,
        })
    }

    fn with_settings(&self, mut address: Address, settings: &Settings) -> Result<Address, Error> {
        let ice = self.chosen_ice(settings);
        if !ice.is_empty() {
            address = address.with_ice(ice)?;
        }
        with_own_authority(address, settings)?.with_via(self.chosen_via(settings)?)
    }

    /// A quick match has no code until it is paired.
    fn venue(&self, settings: &Settings) -> Result<Venue, Error> {
        Ok(Venue {
            code: self.room.clone().unwrap_or_default().code,
            relays: self.relays.clone(),
            ice: self.chosen_ice(settings).into(),
            via: self.chosen_via(settings)?,
            is_quick_match: self.is_quick_match(),
            played_by: self.claimant().played_by(),
            hosted_at: self.hosted_at(),
        })
    }

    fn hosted_at(&self) -> Option<SocketAddr> {
        #[cfg(not(target_family = "wasm"))]
        if let Some(relay) = &self.own_relay {
            return Some(relay.address());
        }
        None
    }
}
