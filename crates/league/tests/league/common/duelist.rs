//! Players for ranked duels, honest and not, on the game's own client.

use std::{
    thread,
    time::{Duration, Instant},
};

use twinwell_analysis::next_hole;
use twinwell_bot::{Bot, Cpu};
use twinwell_league_api::{http::Match, live::Entry};
use twinwell_league_client::live::{Credentials, DuelStage, LiveError, RankedDuel};
use twinwell_netplay::Turn;
use twinwell_replay::signing::Secret;
use twinwell_sim::{Action, Edge, Game, Input};

use super::{http::SignedIn, wire::Link};

/// Only a test that has failed takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// Presses nothing, and lasts for minutes.
    Idle,
    /// Tops out at once.
    Reckless,
    Attacks,
    PicksHoles,
    /// Its inputs have what only a recorded opponent's may.
    FakesGarbage,
}

pub(crate) struct Duelist {
    pub(crate) duel: RankedDuel,
    pub(crate) style: Style,
    /// As a process that has been stopped: its connection stays open.
    pub(crate) is_frozen: bool,
    pub(crate) error: Option<LiveError>,
    cpu: Cpu,
    started: Instant,
}

pub(crate) fn entry() -> Entry {
    Entry {
        handling: Cpu::handling(),
        is_bot: false,
    }
}

impl SignedIn {
    pub(crate) fn credentials(&self) -> Credentials {
        Credentials {
            league: self.url.clone(),
            token: self.token.clone(),
            key: self.key.clone(),
        }
    }

    pub(crate) fn queue(&self, style: Style) -> Duelist {
        Duelist::new(self.credentials(), entry(), Link::default(), style)
    }
}

impl Duelist {
    pub(crate) fn new(credentials: Credentials, entry: Entry, link: Link, style: Style) -> Self {
        Self {
            duel: RankedDuel::new(Box::new(link), credentials, entry),
            style,
            is_frozen: false,
            error: None,
            cpu: Cpu::new(Bot::Medium, 10.0, 1),
            started: Instant::now(),
        }
    }

    pub(crate) fn update(&mut self) {
        if self.is_frozen {
            return;
        }
        let updated = self.duel.update(self.started.elapsed(), |turn, secret| {
            self.style.input(&mut self.cpu, &turn, secret)
        });
        self.error = updated.err();
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.duel.stage() == DuelStage::Playing
    }

    pub(crate) fn is_over(&self) -> bool {
        self.duel.stage() == DuelStage::Over
    }

    /// How many frames are confirmed.
    pub(crate) fn frames(&self) -> u32 {
        self.duel
            .session()
            .map_or(0, |session| session.replay().frames())
    }

    pub(crate) fn seat(&self) -> usize {
        self.duel.session().unwrap().seat()
    }

    pub(crate) fn record(&self) -> &Match {
        self.duel.verdict().unwrap().0
    }

    /// The code of the league's refusal.
    pub(crate) fn refusal(&self) -> Option<&str> {
        match self.error.as_ref()? {
            LiveError::Refused { code, .. } => Some(code),
            other => panic!("{other}"),
        }
    }
}

impl Style {
    fn input(self, cpu: &mut Cpu, turn: &Turn<Game>, secret: &Secret) -> Input {
        let mut input = Input::default();
        match self {
            Self::Idle => {}
            Self::Reckless => drop(input.push(Edge::new(0, Action::HardDrop))),
            Self::FakesGarbage => input.set_received(4, 0),
            Self::Attacks | Self::PicksHoles => {
                input = cpu.input(turn.setup, turn.state, turn.seat);
                let hole = next_hole(secret, turn.seed, turn.state, turn.seat);
                input.set_hole((hole + u8::from(self == Self::PicksHoles)) % 10);
            }
        }
        input
    }
}

/// Updates the players in real time until `is_done`.
#[track_caller]
pub(crate) fn play_until<T: AsMut<[Duelist]>>(
    players: &mut T,
    mut is_done: impl FnMut(&mut T) -> bool,
) {
    wait_until(|| {
        for player in players.as_mut() {
            player.update();
        }
        is_done(players)
    });
}

#[track_caller]
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(3));
    }
}
