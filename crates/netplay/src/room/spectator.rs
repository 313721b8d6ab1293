//! A spectator's side of a room: it asks every player for the match, and follows one at a time.
//!
//! A player sends each new connection the whole match. So a spectator who is cut off, and finds a
//! player again, just skips the frames that it has.

use std::time::Duration;

use tracing::debug;
use twinwell_core::{Seating, Simulation};
use twinwell_replay::Ending;

use super::{
    broadcast::Broadcast,
    peers::{Departure, PeerEvent, Peers},
};
use crate::{
    timer::{Deadline, Timer},
    wire::{Message, Part},
};

pub(super) struct Spectator<G: Simulation> {
    /// The current match, or the last one.
    broadcast: Option<Broadcast<G>>,
    matches: u32,
    /// When any player was last heard.
    last_heard: Duration,
    last_update: Duration,
    /// Whether we lost every player during the current match, and so may have missed its end.
    has_lost_players: bool,
    /// When a part last came, or a player was last seen in a match that players may leave.
    last_sign_of_match: Duration,
    has_new_part: bool,
    /// The first parts of the next match. They wait an update, so that the caller sees this one end.
    deferred: Vec<Part>,
}

impl<G: Simulation> Spectator<G> {
    pub(super) fn new() -> Self {
        Self {
            broadcast: None,
            matches: 0,
            last_heard: Duration::ZERO,
            last_update: Duration::ZERO,
            has_lost_players: false,
            last_sign_of_match: Duration::ZERO,
            has_new_part: false,
            deferred: Vec::new(),
        }
    }

    pub(super) fn broadcast(&self) -> Option<&Broadcast<G>> {
        self.broadcast.as_ref()
    }

    pub(super) fn matches(&self) -> u32 {
        self.matches
    }

    pub(super) fn is_in_match(&self) -> bool {
        self.broadcast()
            .is_some_and(|broadcast| !broadcast.has_ended())
    }

    pub(super) fn is_cut_off(&self, now: Duration) -> bool {
        self.is_in_match() && Timer::SeatHold.start(self.last_heard).has_passed(now)
    }

    pub(super) fn begin_update(&mut self) {
        for part in std::mem::take(&mut self.deferred) {
            self.on_part(part);
        }
    }

    pub(super) fn update(&mut self, peers: &Peers, wait: Duration, now: Duration) {
        // While we were suspended, we could not have heard anyone.
        if Timer::Suspension.start(self.last_update).has_passed(now) {
            self.last_heard += now - self.last_update;
        }
        self.last_update = now;
        for player in peers.iter().filter(|peer| peer.status().is_some()) {
            self.last_heard = self.last_heard.max(player.last_heard);
        }
        self.has_lost_players |= self.is_in_match() && peers.players().next().is_none();
        if std::mem::take(&mut self.has_new_part)
            || peers.is_match_running()
            || self.is_cut_off(now)
        {
            self.last_sign_of_match = now;
        }
        // If the last players leave a match at the same moment, each thinks that it goes on, and none sends its end.
        if self.may_be_abandoned()
            && Timer::SpectatorGrace
                .start(self.last_sign_of_match)
                .has_passed(now)
        {
            self.stop_watching();
        }
        let can_meet_player = peers.players().next().is_some() || !peers.meeting.has_ended();
        if !can_meet_player
            || (self.is_cut_off(now) && Deadline::after(wait, self.last_heard).has_passed(now))
        {
            self.stop_watching();
        }
    }

    pub(super) fn stop_watching(&mut self) {
        if let Some(broadcast) = &mut self.broadcast {
            broadcast.finish(Ending::Interrupted);
        }
    }

    pub(super) fn on_event(&mut self, peers: &mut Peers, event: PeerEvent) {
        match event {
            PeerEvent::Greeted(peer) => peers.tell(peer, &Message::More),
            PeerEvent::Message(peer, Message::Part(part)) => {
                peers.tell(peer, &Message::More);
                self.on_part(part);
            }
            PeerEvent::Gone {
                departure: Departure::SaidGoodbye,
                ..
            } if peers.iter().all(|peer| peer.status().is_none()) => self.stop_watching(),
            // The rest is between the players.
            PeerEvent::Gone { .. }
            | PeerEvent::Message(..)
            | PeerEvent::GameMessage(..)
            | PeerEvent::Tick(..)
            | PeerEvent::Datagram(..) => {}
        }
    }

    fn may_be_abandoned(&self) -> bool {
        self.broadcast().is_some_and(|broadcast| {
            G::seating(&broadcast.replay().header().setup) != Seating::Fixed
        })
    }

    /// Every player sends the whole match, and one's feed may trail another's.
    fn on_part(&mut self, part: Part) {
        self.has_new_part = true;
        let is_another_match = self
            .broadcast()
            .is_none_or(|broadcast| broadcast.id() != part.match_id);
        let has_missed_end = (self.has_lost_players || self.may_be_abandoned())
            && self.is_in_match()
            && part.header.is_some();
        if is_another_match && (has_missed_end || !self.deferred.is_empty()) {
            self.stop_watching();
            self.deferred.push(part);
            return;
        }
        if is_another_match
            && !self.is_in_match()
            && let Some(header) = &part.header
        {
            match Broadcast::new(part.match_id, header) {
                Ok(broadcast) => {
                    debug!(part.match_id, "watching a match");
                    self.broadcast = Some(broadcast);
                    self.matches += 1;
                    self.has_lost_players = false;
                }
                Err(error) => debug!(%error, "ignoring a match whose header is unreadable"),
            }
        }

        if let Some(broadcast) = &mut self.broadcast
            && broadcast.id() == part.match_id
        {
            broadcast.extend(&part);
        }
    }
}
