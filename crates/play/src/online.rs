//! The match loop in a netplay room. The room decides when frames are played. This gives it the
//! local seat's inputs, and saves each match as far as it is confirmed.

use std::{mem, thread, time::Duration};

use twinwell_netplay::{Error, Profile, Room, Session, Transport};
use twinwell_replay::{Ending, signing::SecretKey};
use twinwell_sim::{Event, Game, Input};
use twinwell_storage::{Destination, Saver};

use crate::Replay;
use crate::holes::Holes;
use crate::seat::Seat;
use crate::session::{certain_events, preview_of};
use crate::ticket_file::{TicketFile, Venue};
use crate::ticket_keeper::TicketKeeper;

/// A player or spectator in a room. Dropping it leaves the room, and ends the saved replay.
pub struct Online {
    pub room: Room<Game>,
    /// `None` for a spectator.
    pub seat: Option<Seat>,
    /// For the current match, or the last one.
    pub saver: Saver,
    /// The newest desync report, for a browser to download.
    pub desync_report: Option<DesyncFile>,
    tickets: TicketKeeper,
    /// Where the next match goes.
    destination: Destination,
    /// The room's count of matches, as of the one that `saver` and `phase` belong to.
    match_number: u32,
    phase: Phase,
    /// How many players had signed that match's ending when it was last saved.
    saved_signatures: usize,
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
    /// We are asking for our seat in the ticket's match.
    Rejoining,
    Playing,
    /// The outside bot in the seat has failed, so we have resigned and await the verdict.
    Resigned,
    /// We have stepped away, and may only be dropped.
    Away,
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

    /// Asks for the ticket's seat back. If nobody has that match, it goes on like [`join`](Self::join).
    pub fn rejoin(
        transport: impl Transport + 'static,
        profile: &Profile<Game>,
        seat: Seat,
        destination: Destination,
        stored: TicketFile,
    ) -> Result<Self, Error> {
        let own_key = profile.key.as_ref().map(SecretKey::public);
        let ticket = match stored.ticket() {
            Some(ticket) if ticket.key().is_none() || ticket.key() == own_key => ticket,
            unusable => {
                stored.end_replay();
                stored.discard();
                let mut online = Self::join(transport, profile, seat, destination)?;
                if unusable.is_some() {
                    online.warn("your last match cannot be rejoined, since you had another key");
                }
                return Ok(online);
            }
        };
        // Any ending in the file is our own guess, made in case we never came back.
        let saved = stored
            .saved_replay()
            .map(|(replay, _)| replay.branch(replay.frames(), replay.header().origin));
        let room = Room::rejoin(transport, profile, ticket, saved)?;

        let mut online = Self::new(room, Some(seat), destination);
        online.tickets.hold(stored);
        online.phase = Phase::Rejoining;
        Ok(online)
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
            tickets: TicketKeeper::default(),
            destination,
            match_number: 0,
            phase: Phase::Lobby,
            saved_signatures: 0,
            warnings: Vec::new(),
        }
    }

    /// Has a ticket stored for each match, which says this of the room.
    pub fn store_tickets_for(&mut self, venue: Venue) {
        self.tickets.venue = Some(venue);
    }

    /// If the match that we are rejoining is in the file that the player has named, this keeps
    /// every other match out of that file, and returns `true`.
    pub fn reserve_named_file(&mut self) -> bool {
        let (Destination::File(_, named), Some(ticket)) = (&self.destination, self.tickets.held())
        else {
            return false;
        };
        let is_in_named_file = ticket.is_saved_in(named);
        if is_in_named_file {
            self.destination.advance();
        }
        is_in_named_file
    }

    /// Handles the network, plays the frames that are due, and saves those that are confirmed.
    pub fn update(&mut self, now: Duration) -> Result<(), Error> {
        if self.phase == Phase::Away {
            return Ok(());
        }
        // Even a room that fails has frames to save.
        let updated = self.update_room(now);
        self.notice_new_match();
        self.notice_failed_rejoin(updated.is_err());
        self.resign_if_bot_failed();
        self.save();
        self.tickets.renew(now, self.phase != Phase::Rejoining);
        if let Some(notice) = self.room.take_notice() {
            let venue = self.tickets.venue.as_ref();
            let is_quick_match = venue.is_some_and(|it| it.is_quick_match);
            self.warnings.push(if is_quick_match {
                format!("a pairing failed: {notice}")
            } else {
                format!("someone could not join: {notice}")
            });
        }
        updated
    }

    /// Leaves at once, as a page must, but keeps the ticket in case the page is only reloading.
    ///
    /// The replay is saved with the ending that it has if the player stays away.
    pub fn step_away(&mut self) {
        if self.is_in_match()
            && let Some(session) = self.room.session()
        {
            let seat = session.seat();
            if self.room.step_away() {
                self.save_ended_as(Ending::Forfeit(seat as u8));
                self.tickets.mark_away();
            } else {
                self.save_ended_as(Ending::Interrupted);
            }
            self.tickets.release();
        } else {
            self.leave();
            self.room.step_away();
        }
        self.phase = Phase::Away;
    }

    /// Throws away the ticket of a match that we have yet to get back into. The room goes on asking
    /// for the seat, so leave it next.
    pub fn give_up_rejoining(&mut self) {
        if self.phase == Phase::Rejoining {
            self.tickets.end_replay();
            self.tickets.discard();
            self.phase = Phase::Lobby;
        }
    }

    /// While we ask for our seat back: whom we were playing, which is other people's text.
    pub fn rejoining_against(&self) -> Option<&str> {
        let ticket = self.tickets.held()?;
        (self.phase == Phase::Rejoining).then(|| ticket.opponent_name())
    }

    /// Where the match that is being played or rejoined takes place.
    pub fn ticket_venue(&self) -> Option<&Venue> {
        self.tickets.held().map(TicketFile::venue)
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
        Some(preview_of(self.room.session()?, self.seat.as_ref()))
    }

    /// A player's events of the last update. Each of them happened, and none will come again.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.room.session().into_iter().flat_map(certain_events)
    }

    /// Adds to the warnings that the player is shown.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.warnings)
    }

    fn update_room(&mut self, now: Duration) -> Result<(), Error> {
        // What was pressed while the opponent was gone must not act when play goes on.
        let is_counting_down = self.room.session().and_then(Session::resumes_in).is_some();
        if (!self.is_in_match() || is_counting_down)
            && let Some(seat) = &mut self.seat
        {
            seat.rest();
        }
        self.room.update(now, |turn| {
            let Some(seat) = &mut self.seat else {
                return Input::default();
            };
            let mut holes = match turn.secret {
                Some(&secret) => Holes::Committed {
                    secret,
                    seed: turn.seed,
                },
                None => Holes::Secret,
            };
            seat.input(turn.setup, turn.state, turn.seat, &turn.span, &mut holes)
        })
    }

    fn notice_new_match(&mut self) {
        if self.match_number == self.room.matches() {
            return;
        }
        let Some((replay, _)) = confirmed(&self.room) else {
            return;
        };
        self.match_number = self.room.matches();

        let mut destination = self.destination.advance();
        if let Some(ticket) = self.tickets.held() {
            // A rejoined match goes on in its own file, unless the player has named one.
            ticket.end_replay();
            if let Some((_, path)) = ticket.saved_replay()
                && ticket.is_for(replay.header())
                && !matches!(destination, Destination::File(..))
            {
                destination = destination.with_file(path);
            }
        }
        self.saver = Saver::start(destination, replay);
        self.phase = Phase::Playing;

        let storage = self.destination.storage();
        if let Err(error) = self
            .tickets
            .on_new_match(&self.room, storage, self.saver.path())
        {
            self.warnings.push(format!(
                "cannot store a ticket, so this match cannot be rejoined after a crash: {error}"
            ));
        }
    }

    fn notice_failed_rejoin(&mut self, has_room_failed: bool) {
        if self.phase != Phase::Rejoining || (self.room.is_rejoining() && !has_room_failed) {
            return;
        }
        self.phase = Phase::Lobby;
        self.tickets.end_replay();
        if has_room_failed {
            // If only the relay is out of reach, the player may try again.
            self.tickets.release();
        } else {
            self.tickets.discard();
            self.warnings
                .push("the match that you were in is over, and cannot be rejoined".into());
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
        if matches!(self.phase, Phase::Playing | Phase::Resigned)
            && let Some((replay, game)) = confirmed(&self.room)
        {
            self.saver.update(replay, game);
            if replay.ending().is_some() {
                self.save_desync_report();
                self.tickets.discard();
                self.phase = Phase::Lobby;
            }
        } else if self.room.final_signatures() > self.saved_signatures
            && let Some((replay, _)) = confirmed(&self.room)
        {
            self.saver.save_again(replay);
        }
        self.saved_signatures = self.room.final_signatures();
        self.warnings.extend(self.saver.take_warnings());
    }

    /// The verdict on a resignation needs the opponent's answer, which cannot be awaited here. So a
    /// match that has none yet is saved as interrupted.
    fn leave(&mut self) {
        match self.phase {
            Phase::Lobby | Phase::Away => {}
            // The ticket stays, for another try.
            Phase::Rejoining => {
                self.tickets.end_replay();
                self.tickets.release();
            }
            Phase::Playing | Phase::Resigned => {
                self.save_ended_as(Ending::Interrupted);
                self.tickets.discard();
            }
        }
    }

    fn save_ended_as(&mut self, ending: Ending) {
        if let Some((replay, game)) = confirmed(&self.room) {
            let mut ended = replay.clone();
            ended.finish(ending, game);
            self.saver.update(&ended, game);
        }
        for warning in self.saver.take_warnings() {
            tracing::warn!("{warning}");
        }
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
    fn drop(&mut self) {
        // A panic is a crash, so the ticket and the unfinished replay stay for a rejoin.
        if !thread::panicking() {
            self.leave();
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
