//! The match loop in a netplay room. The room decides when frames are played. This gives it the
//! local seat's inputs, and saves each match as far as it is confirmed.

use std::{mem, time::Duration};

use twinwell_netplay::{Certainty, Error, Profile, Room, Session, Transport};
use twinwell_replay::Ending;
use twinwell_sim::{Event, Game, Happening, Input};
use twinwell_storage::{Destination, Saver};

use crate::Replay;
use crate::holes::Holes;
use crate::preview::preview;
use crate::seat::Seat;

/// A player or spectator in a room. Dropping it leaves the room, and ends the saved replay.
pub struct Online {
    pub room: Room<Game>,
    /// `None` for a spectator.
    pub seat: Option<Seat>,
    /// For the current match, or the last one.
    pub saver: Saver,
    /// The newest desync report, for a browser to download.
    pub desync_report: Option<DesyncFile>,
    /// Where the next match goes.
    destination: Destination,
    /// The room's count of matches, as of the one that `saver` and `phase` belong to.
    match_number: u32,
    phase: Phase,
    warnings: Vec<String>,
}

/// A report of where two peers' games diverged, which `twinwell diff` reads.
pub struct DesyncFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// No match has begun, or the last one is saved.
    Lobby,
    Playing,
    /// The outside bot in the seat has failed, so we have resigned and await the verdict.
    Resigned,
}

impl Online {
    pub fn join(
        transport: impl Transport + 'static,
        profile: &Profile<Game>,
        seat: Seat,
        destination: Destination,
    ) -> Result<Self, Error> {
        let room = Room::join(transport, profile)?;
        Ok(Self::new(room, Some(seat), destination))
    }

    pub fn spectate(transport: impl Transport + 'static, destination: Destination) -> Self {
        Self::new(Room::spectate(transport), None, destination)
    }

    fn new(room: Room<Game>, seat: Option<Seat>, destination: Destination) -> Self {
        Self {
            room,
            seat,
            saver: Saver::default(),
            desync_report: None,
            destination,
            match_number: 0,
            phase: Phase::Lobby,
            warnings: Vec::new(),
        }
    }

    /// Handles the network, plays the frames that are due, and saves those that are confirmed.
    pub fn update(&mut self, now: Duration) -> Result<(), Error> {
        // Even a room that fails has frames to save.
        let updated = self.update_room(now);
        self.notice_new_match();
        self.resign_if_bot_failed();
        self.save();
        if let Some(notice) = self.room.take_notice() {
            self.warnings
                .push(format!("someone could not join: {notice}"));
        }
        updated
    }

    /// The current or last match, as far as it is certain.
    pub fn confirmed(&self) -> Option<(&Replay, &Game)> {
        confirmed(&self.room)
    }

    pub fn is_in_match(&self) -> bool {
        self.confirmed()
            .is_some_and(|(replay, _)| replay.ending().is_none())
    }

    /// A player's state to draw.
    pub fn preview(&self) -> Option<Game> {
        let session = self.room.session()?;
        let game = session.state();
        let mut pending = [Input::default(); 2];
        if let Some(seat) = &self.seat
            && self.is_in_match()
            && session.paused().is_none()
        {
            pending[session.seat()] = seat.pending(game, session.seat(), &session.next_frame());
        }
        Some(preview(&session.replay().header().setup, game, &pending))
    }

    /// A player's events of the last update. Each of them happened, and none will come again.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.room.session().into_iter().flat_map(certain_events)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.warnings)
    }

    fn update_room(&mut self, now: Duration) -> Result<(), Error> {
        if !self.is_in_match()
            && let Some(seat) = &mut self.seat
        {
            seat.rest();
        }
        self.room.update(now, |turn| {
            let Some(seat) = &mut self.seat else {
                return Input::default();
            };
            seat.input(
                turn.setup,
                turn.state,
                turn.seat,
                &turn.span,
                &mut Holes::Secret,
            )
        })
    }

    fn notice_new_match(&mut self) {
        if self.match_number != self.room.matches()
            && let Some((replay, _)) = confirmed(&self.room)
        {
            self.match_number = self.room.matches();
            self.saver = Saver::start(self.destination.advance(), replay);
            self.phase = Phase::Playing;
        }
    }

    fn resign_if_bot_failed(&mut self) {
        if self.phase == Phase::Playing
            && self.is_in_match()
            && let Some(fault) = self.seat.as_ref().and_then(Seat::fault)
        {
            self.warnings.push(format!("the bot {fault}"));
            self.room.resign();
            self.phase = Phase::Resigned;
        }
    }

    fn save(&mut self) {
        if self.phase != Phase::Lobby
            && let Some((replay, game)) = confirmed(&self.room)
        {
            self.saver.update(replay, game);
            if replay.ending().is_some() {
                self.save_desync_report();
                self.phase = Phase::Lobby;
            }
        }
        self.warnings.extend(self.saver.take_warnings());
    }

    fn save_desync_report(&mut self) {
        if let Some(report) = self.room.session().and_then(Session::desync_report)
            && let Some(name) = self.saver.save_desync_report(&report)
        {
            let bytes = report.into_bytes();
            self.desync_report = Some(DesyncFile { name, bytes });
        }
    }
}

impl Drop for Online {
    /// The verdict on a resignation needs the opponent's answer, which cannot be awaited here. So a
    /// match that has none yet is saved as interrupted.
    fn drop(&mut self) {
        if self.phase == Phase::Lobby {
            return;
        }
        if let Some((replay, game)) = confirmed(&self.room) {
            let mut ended = replay.clone();
            ended.finish(Ending::Interrupted, game);
            self.saver.update(&ended, game);
        }
        for warning in self.saver.take_warnings() {
            tracing::warn!("{warning}");
        }
    }
}

/// It borrows only the room, so that `Online` can use its other fields meanwhile.
fn confirmed(room: &Room<Game>) -> Option<(&Replay, &Game)> {
    if let Some(session) = room.session() {
        return Some((session.replay(), session.confirmed_state()));
    }
    let broadcast = room.broadcast()?;
    Some((broadcast.replay(), broadcast.state()))
}

/// A session raises an event when it is predicted and again when it is confirmed. This keeps the
/// first of the two that can be trusted.
fn certain_events(session: &Session<Game>) -> impl Iterator<Item = Event> {
    let is_trusted = |(event, certainty): &&(Event, Certainty)| {
        if survives_rollback(event, session.seat()) {
            *certainty == Certainty::Predicted
        } else {
            *certainty == Certainty::Confirmed
        }
    };
    session
        .events()
        .iter()
        .filter(is_trusted)
        .map(|&(event, _)| event)
}

/// No rollback rewrites the countdown or the player's own well. An incoming attack and a knockout
/// depend on the opponent's inputs.
fn survives_rollback(event: &Event, own_seat: usize) -> bool {
    match event.what {
        Happening::Countdown(_) => true,
        Happening::Attacked { .. } | Happening::KnockedOut => false,
        _ => event.seat == own_seat,
    }
}
