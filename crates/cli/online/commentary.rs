//! Telling the course of a headless stay in a room on the terminal, each change once.

use std::time::Duration;

use tracing::info;
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Route, Session, Stage};
use twinwell_play::{Header, Online};
use twinwell_settings::Settings;
use twinwell_sim::Game;
use twinwell_text::printable;

/// What the user was last told.
pub(super) enum Commentary {
    Lobby(Lobby),
    Playing(Route),
    /// The match stands at this frame.
    Halted {
        frame: u32,
        halt: Halt,
        route: Route,
    },
    Watching,
    /// A spectator hears no player.
    CutOff,
}

pub(super) struct Lobby {
    stage: Stage,
    is_rejoining: bool,
    queue_length: Option<u32>,
    players: usize,
    /// When to say that nobody is there. `None` once that is said, or would be wrong.
    empty_at: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    LinkCut,
    OpponentAway,
    Countdown,
}

impl Commentary {
    pub(super) fn begin(online: &Online, plan: &RoomPlan, settings: &Settings) -> Self {
        match (online.rejoining_against(), &plan.room) {
            (Some(opponent), _) => info!("Rejoining your match against {}", printable(opponent)),
            (None, Some(room)) => info!("Waiting in room {}", printable(&room.code)),
            (None, None) => {
                let first_to = plan.entrant(settings).first_to;
                info!("Waiting in quick match, for first to {first_to}");
            }
        }
        info!("Finding relays");
        Self::Lobby(Lobby {
            stage: Stage::FindingRelays,
            is_rejoining: online.room.is_rejoining(),
            queue_length: None,
            players: 0,
            empty_at: None,
        })
    }

    /// For a spectator: whether the players themselves said how the match ended.
    pub(super) fn heard_the_end(&self) -> bool {
        matches!(self, Self::Watching)
    }

    pub(super) fn update(&mut self, online: &Online, plan: &RoomPlan, now: Duration) {
        if let Self::Lobby(lobby) = self {
            let Some((replay, _)) = online.confirmed() else {
                return lobby.update(online, plan, now);
            };
            match (lobby.is_rejoining, replay.ending()) {
                (false, _) => announce_start(replay.header(), plan),
                (true, None) => info!("You have your seat back, at frame {}", replay.frames()),
                (true, Some(_)) => info!("The match ended while you were gone"),
            }
            announce_keys(online);
            *self = match online.room.session() {
                Some(session) => {
                    let route = session.stats().route;
                    if online.is_in_match() {
                        announce_route(route);
                    }
                    Self::Playing(route)
                }
                None => Self::Watching,
            };
        }
        if !online.is_in_match() {
            return;
        }
        match online.room.session() {
            Some(session) => self.follow_player(session),
            None => self.follow_spectator(online.room.is_cut_off()),
        }
    }

    fn follow_player(&mut self, session: &Session<Game>) {
        let frames = session.replay().frames();
        match (&*self, halt_of(session)) {
            (&Self::Halted { halt: told, .. }, Some((halt, _))) if halt == told => {}
            (&Self::Playing(route) | &Self::Halted { route, .. }, Some((halt, time))) => {
                announce_halt(session, halt, time);
                let frame = frames;
                *self = Self::Halted { frame, halt, route };
            }
            // Quitting ends the pause too, so only a new frame shows that play goes on.
            (&Self::Halted { frame, route, .. }, None) if frames > frame => {
                info!("The match resumes");
                *self = Self::Playing(route);
            }
            (&Self::Playing(told), None) if told != session.stats().route => {
                let route = session.stats().route;
                announce_route(route);
                *self = Self::Playing(route);
            }
            _ => {}
        }
    }

    fn follow_spectator(&mut self, is_cut_off: bool) {
        match (&*self, is_cut_off) {
            (Self::Watching, true) => {
                info!("No player can be heard; waiting for them");
                *self = Self::CutOff;
            }
            (Self::CutOff, false) => {
                info!("Watching again");
                *self = Self::Watching;
            }
            _ => {}
        }
    }
}

impl Lobby {
    fn update(&mut self, online: &Online, plan: &RoomPlan, now: Duration) {
        if self.is_rejoining
            && !online.room.is_rejoining()
            && let Some(room) = &plan.room
        {
            info!("Waiting in room {}", printable(&room.code));
        }
        self.is_rejoining = online.room.is_rejoining();

        let stage = online.room.stage();
        if self.stage != stage {
            self.announce_stage(stage, plan, now);
        }
        if self.empty_at.take_if(|at| *at <= now).is_some() {
            info!("Nobody else is in this room; if they should be, compare your codes and relays");
        }

        let members = online.room.members();
        let players = members.iter().filter(|member| !member.is_local).count();
        if players == 0 && self.players > 0 {
            if plan.spectates {
                info!("The players have left");
            } else {
                info!("The other player has left");
            }
        }
        self.players = players;

        let queue_length = online.room.queue().and_then(|queue| queue.waiting);
        if let Some(length) = queue_length
            && queue_length != self.queue_length
        {
            info!("Waiting on this relay, you included: {length}");
        }
        self.queue_length = queue_length;
    }

    fn announce_stage(&mut self, stage: Stage, plan: &RoomPlan, now: Duration) {
        let previous = std::mem::replace(&mut self.stage, stage);
        self.empty_at = None;
        if previous == Stage::Reconnecting {
            info!("The relay is back");
        }
        if previous == Stage::FindingRelays {
            info!("Reached a relay");
            let expects_company = !plan.is_new && !plan.is_quick_match() && !self.is_rejoining;
            if expects_company && stage == Stage::Waiting {
                self.empty_at = Some(now + RoomPlan::UNTIL_ROOM_SEEMS_EMPTY);
            }
        }
        match stage {
            Stage::FindingRelays => info!("Finding relays"),
            // These promise no more waiting, since the room may be about to fail.
            Stage::Waiting if previous == Stage::Connecting => info!("No connection was made"),
            Stage::Waiting if previous == Stage::Connected => info!("Disconnected"),
            Stage::Connecting => info!("Connecting"),
            Stage::Connected => info!("Connected"),
            Stage::Reconnecting => info!("The relay has stopped answering; reconnecting"),
            _ => {}
        }
    }
}

/// Why the match stands still, and for how much longer.
fn halt_of(session: &Session<Game>) -> Option<(Halt, Duration)> {
    if let Some(time) = session.resumes_in() {
        return Some((Halt::Countdown, time));
    }
    let time = session.paused()?;
    if session.is_opponent_away() {
        Some((Halt::OpponentAway, time))
    } else {
        Some((Halt::LinkCut, time))
    }
}

fn announce_keys(online: &Online) {
    for member in online.room.members() {
        let name = printable(&member.name);
        let bot = if member.is_bot { ", a bot," } else { "" };
        match member.key {
            Some(key) => info!("{name}{bot} signs with key {}", key.fingerprint()),
            None => info!("{name}{bot} has no key, so the match is unsigned"),
        }
    }
}

fn announce_route(route: Route) {
    match route {
        Route::Relay => info!("The match goes through the relay"),
        _ => info!("The match goes directly between the players"),
    }
}

fn announce_halt(session: &Session<Game>, halt: Halt, time: Duration) {
    let seconds = time.as_secs_f64().round();
    let opponent = printable(&session.replay().header().names[1 - session.seat()]);
    match halt {
        Halt::LinkCut => info!("The link is cut; waiting {seconds} more seconds for {opponent}"),
        Halt::OpponentAway => {
            info!("{opponent} has left the page, and forfeits unless back in {seconds} seconds")
        }
        Halt::Countdown => info!("Both players are back; play goes on in {seconds} seconds"),
    }
}

fn announce_start(header: &Header, plan: &RoomPlan) {
    let names = printable(&header.names.join(" against "));
    let first_to = header.setup.first_to;
    let seed = header.seed;
    let seed_source = if header.seed_chosen {
        "chosen by the room's creator"
    } else {
        "drawn by both players"
    };
    info!("The match begins: {names}, first to {first_to}, seed {seed} ({seed_source})");

    let has_other_seed = plan.seed.is_some_and(|asked| asked != seed);
    let has_other_rounds = plan.first_to.is_some_and(|asked| asked != first_to);
    if has_other_seed || has_other_rounds {
        tracing::warn!("the other player arrived first, so their --seed and --first-to apply");
    }
}
