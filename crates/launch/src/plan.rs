//! What is about to be played, from a menu or from the command line.

use std::{path::PathBuf, rc::Rc, time::Duration};

use twinwell_bot::{Bot, Cpu, PacedBot};
use twinwell_input::Keyboard;
use twinwell_netplay::{Address, Conditions, Error, Impaired, Transport, WebRtc};
use twinwell_play::{Entrant, Header, Holes, LocalMatch, Online, Replay, Seat, random};
use twinwell_replay::Origin;
use twinwell_settings::Settings;
use twinwell_sim::{Game, Mode, Setup};
use twinwell_storage::{Destination, now_date};
use twinwell_text::printable;

use crate::RoomLink;

/// A game on this machine.
#[derive(Clone)]
pub struct Plan {
    pub setup: Setup,
    /// `None` draws a fresh one for each game.
    pub seed: Option<u32>,
    pub rival: Rival,
    /// A bot that plays the first seat.
    pub pilot: Option<PacedBot>,
}

#[derive(Clone)]
pub enum Rival {
    Nobody,
    Cpu(PacedBot),
    SecondPlayer,
    /// A sprint to race, on the same pieces.
    Replay(Rc<Replay>),
}

impl Plan {
    pub const USUAL_FIRST_TO: u8 = 2;

    pub fn new(mode: Mode) -> Self {
        let mut plan = Self {
            setup: Setup::new(mode),
            seed: None,
            rival: Rival::Nobody,
            pilot: None,
        };
        if mode == Mode::Duel {
            plan.rival = Rival::Cpu(PacedBot::at_usual_pace(Bot::Medium));
            plan.setup.first_to = Self::USUAL_FIRST_TO;
        }
        plan
    }

    pub fn race(sprint: &Replay) -> Self {
        let mut setup = sprint.header().setup.clone();
        setup.held = Default::default();
        Self {
            setup,
            seed: Some(sprint.header().seed),
            rival: Rival::Replay(sprint.clone().into()),
            pilot: None,
        }
    }

    pub fn start(
        &self,
        settings: &Settings,
        destination: Destination,
    ) -> Result<LocalMatch, twinwell_replay::Error> {
        let mut header = Header::new(self.setup.clone(), self.seed.unwrap_or_else(random));
        header.setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
        (header.seed_chosen, header.date) = (self.seed.is_some(), now_date());
        header.origin = if self.pilot.is_some() {
            Origin::Cpu
        } else {
            Origin::Live
        };
        let rival = if let Rival::Cpu(cpu) = &self.rival {
            Some(cpu)
        } else {
            None
        };
        let mut seats = Vec::new();
        for (index, cpu) in [self.pilot.as_ref(), rival]
            .into_iter()
            .enumerate()
            .take(header.names.len())
        {
            let (seat, handling, name) = match cpu {
                Some(PacedBot { bot, pps }) => (
                    Seat::Cpu(Cpu::live(bot.clone(), *pps, random())),
                    Cpu::handling(),
                    twinwell_text::capitalized(&format!("{bot} CPU")),
                ),
                None => {
                    let name = if index == 0 { settings.name() } else { "Guest" };
                    (
                        Seat::Keys(Keyboard::default()),
                        settings.handling(),
                        name.into(),
                    )
                }
            };
            (header.setup.handling[index], header.names[index]) = (handling, name);
            seats.push(seat);
        }
        LocalMatch::new(header, seats, Holes::Secret, destination)
    }
}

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
    pub pilot: Option<PacedBot>,
    pub conditions: Conditions,
    pub file: Option<PathBuf>,
}

impl RoomPlan {
    /// With no code, a quick match. An empty `ice` leaves the choice to the relays' addresses.
    pub fn new(
        relays: &[impl AsRef<str>],
        ice: &[String],
        code: Option<&str>,
    ) -> Result<Self, Error> {
        let address = match code {
            Some(code) => Address::room(relays, code)?,
            None => Address::quick_match::<Game>(relays, 2)?,
        };
        Ok(Self {
            address: if ice.is_empty() {
                address
            } else {
                address.with_ice(ice)?
            },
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
            pilot: None,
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
        self.room.as_ref().map_or("Quick match".into(), |it| {
            format!("Room {}", printable(&it.code))
        })
    }

    pub fn entrant(&self, settings: &Settings) -> Entrant {
        let default_name = || {
            self.pilot
                .as_ref()
                .map_or(settings.name().into(), |pilot| pilot.bot.to_string())
        };
        Entrant {
            name: self.name.clone().unwrap_or_else(default_name),
            handling: if self.pilot.is_some() {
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
        let transport = WebRtc::join(&self.address)?;
        self.enter_by(transport, settings, destination, now)
    }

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
        let cpu = self
            .pilot
            .as_ref()
            .map(|PacedBot { bot, pps }| Seat::Cpu(Cpu::live(bot.clone(), *pps, random())));
        let (seat, profile) = (
            cpu.unwrap_or(Seat::Keys(Keyboard::default())),
            self.entrant(settings).profile(now),
        );
        let mut online = Online::join(transport, &profile, seat, destination)?;
        online.room.set_ready(self.starts_ready);
        Ok(online)
    }
}
