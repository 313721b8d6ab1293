//! A game on this machine that is about to be played.

use std::rc::Rc;

use twinwell_bot::{Bot, Cpu, PacedBot};
use twinwell_formats::fumen::Practice;
use twinwell_input::Keyboard;
use twinwell_play::{Header, Holes, LocalMatch, Replay, Seat, random};
use twinwell_replay::Origin;
use twinwell_settings::Settings;
use twinwell_sim::{Mode, Setup};
use twinwell_storage::{Destination, now_date};
use twinwell_text::capitalized;

/// A game on this machine.
#[derive(Clone)]
pub struct Plan {
    pub setup: Setup,
    /// `None` draws a fresh one for each game.
    pub seed: Option<u32>,
    pub rival: Rival,
    /// A bot that plays the first seat.
    pub own_bot: Option<PacedBot>,
    /// Whether the first piece of the setup's queue starts in hold.
    pub starts_with_hold: bool,
    /// Sentences to show as the game starts.
    pub remarks: Vec<String>,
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
            own_bot: None,
            starts_with_hold: false,
            remarks: Vec::new(),
        };
        if mode == Mode::Duel {
            plan.rival = Rival::Cpu(PacedBot::at_usual_pace(Bot::Medium));
            plan.setup.first_to = Self::USUAL_FIRST_TO;
        }
        plan
    }

    /// Practice from the fumen in this text.
    pub fn from_fumen(pasted: &str) -> anyhow::Result<Self> {
        let practice = Practice::from_text(pasted)?;
        Ok(Self {
            setup: practice.setup,
            starts_with_hold: practice.starts_with_hold,
            remarks: practice.remarks,
            ..Self::new(Mode::Practice)
        })
    }

    pub fn race(sprint: &Replay) -> Self {
        let mut setup = sprint.header().setup.clone();
        setup.held = Default::default();
        Self {
            setup,
            seed: Some(sprint.header().seed),
            rival: Rival::Replay(sprint.clone().into()),
            ..Self::new(Mode::Sprint)
        }
    }

    pub fn start(
        &self,
        settings: &Settings,
        destination: Destination,
    ) -> Result<LocalMatch, twinwell_replay::Error> {
        let mut header = Header::new(self.setup.clone(), self.seed.unwrap_or_else(random));
        header.setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
        header.seed_chosen = self.seed.is_some();
        header.date = now_date();
        header.origin = if self.own_bot.is_some() {
            Origin::Cpu
        } else {
            Origin::Live
        };
        let mut seats = Vec::new();
        for seat in 0..header.names.len() {
            if let Some(paced) = self.bot_in(seat) {
                header.names[seat] = capitalized(&format!("{} CPU", paced.bot));
                header.setup.handling[seat] = Cpu::handling();
                seats.push(cpu_seat(paced));
            } else {
                let name = if seat == 0 { settings.name() } else { "Guest" };
                header.names[seat] = name.into();
                header.setup.handling[seat] = settings.handling();
                seats.push(Seat::Keys(Keyboard::default()));
            }
        }
        let mut game = LocalMatch::new(header, seats, Holes::Secret, destination)?;
        game.starts_with_hold = self.starts_with_hold;
        Ok(game)
    }

    fn bot_in(&self, seat: usize) -> Option<&PacedBot> {
        match (seat, &self.rival) {
            (0, _) => self.own_bot.as_ref(),
            (_, Rival::Cpu(paced)) => Some(paced),
            _ => None,
        }
    }
}

pub(crate) fn cpu_seat(paced: &PacedBot) -> Seat {
    Seat::Cpu(Cpu::live(paced.bot.clone(), paced.pps, random()))
}
