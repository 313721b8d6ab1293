//! Takes peers out of the room: those who leave, fall silent, or cannot be played with.

use tracing::debug;

use super::{Departure, PeerEvent, Peers, Refused};
use crate::{
    Advice, Channel, Error, PeerId,
    room::peer::Identity,
    timer::Timer,
    wire::{Datagram, Message, to_bytes},
};

/// As many as a room holds.
const MAX_LOST: usize = 40;

impl Peers {
    /// Sends heartbeats, and drops the peers whose time is up.
    ///
    /// A match decides for itself how long it waits for those who are `needed`. Those who `get_ticks`
    /// need no heartbeat.
    pub(in crate::room) fn handle_timers(
        &mut self,
        is_needed: impl Fn(PeerId) -> bool,
        gets_ticks: impl Fn(PeerId) -> bool,
    ) {
        let now = self.now;
        if !self.next_heartbeat.has_passed(now) {
            return;
        }
        self.next_heartbeat = Timer::Heartbeat.start(now);

        for refused in self
            .refused
            .extract_if(.., |refused| refused.disconnect_at.has_passed(now))
        {
            self.outbox.disconnect(refused.peer);
        }
        // Backwards, since a peer may be removed on the way.
        for index in (0..self.present.len()).rev() {
            let peer = &self.present[index];
            let id = peer.id;
            let is_silent = peer.has_been_silent_for(peer.silence_timer(&self.meeting), now);
            if !is_needed(id) && (is_silent || peer.has_missed_greeting(now)) {
                self.on_silent(index);
            } else if peer.is_connected() && !gets_ticks(id) {
                let heartbeat = Datagram::Heartbeat(peer.ping.stamps(now));
                self.outbox
                    .send(id, Channel::Unreliable, to_bytes(&heartbeat));
            }
        }
    }

    /// Drops a peer whom we cannot play with, and keeps the reason for the user.
    pub(in crate::room) fn turn_away(&mut self, id: PeerId, error: Error) {
        self.report(id, error);
        self.dismiss(id, "we cannot play with it");
    }

    /// The connection stays open for a moment, so that the peer gets what tells it why.
    pub(in crate::room) fn turn_away_politely(&mut self, id: PeerId, error: Error) {
        self.report(id, error);
        self.refuse(id, "it is incompatible");
    }

    pub(in crate::room) fn refuse_as_full(&mut self, id: PeerId) {
        // It overtakes any long message, whose fragments we would no longer hear answers to.
        self.outbox
            .send(id, Channel::Reliable, to_bytes(&Message::Full));
        self.refuse(id, "there is no seat for it");
    }

    pub(in crate::room) fn dismiss(&mut self, id: PeerId, why: &str) {
        self.disconnect(id, Departure::Dismissed, why);
    }

    /// Call this while we are short of players. Any of the lost may be one, and may still be there.
    pub(in crate::room) fn look_for_lost_peers(&mut self) {
        for peer in self.lost.drain(..) {
            self.outbox.advise(Advice::Missing(peer));
        }
    }

    /// Leaves with no goodbye, so that the others keep our seat.
    pub(in crate::room) fn forget_all(&mut self) {
        self.present.clear();
    }

    /// Takes a peer out of the room, but leaves it time to read our last message.
    pub(super) fn refuse(&mut self, id: PeerId, why: &str) {
        if self.remove(id, Departure::Dismissed, why) {
            let disconnect_at = Timer::Refusal.start(self.now);
            self.refused.push(Refused {
                peer: id,
                disconnect_at,
            });
        }
    }

    pub(super) fn disconnect(&mut self, id: PeerId, departure: Departure, why: &str) {
        let may_be_player = self.get(id).is_some_and(|peer| !peer.is_spectator());
        if self.remove(id, departure, why) {
            self.outbox.disconnect(id);
            if departure == Departure::Lost && may_be_player {
                self.lost.truncate(MAX_LOST - 1);
                self.lost.push_front(id);
            }
        }
    }

    /// Returns whether the peer was present.
    fn remove(&mut self, id: PeerId, departure: Departure, why: &str) -> bool {
        let Some(index) = self.present.iter().position(|peer| peer.id == id) else {
            return false;
        };
        debug!(peer = id.0, "a peer is out of the room: {why}");
        let token = self.present.remove(index).token();
        self.meeting.on_peer_gone();
        self.events.push_back(PeerEvent::Gone {
            peer: id,
            token,
            departure,
        });
        true
    }

    pub(super) fn report(&mut self, id: PeerId, error: Error) {
        if let Some(peer) = self.get(id) {
            debug!(peer = id.0, peer.is_earlier, %error, "cannot meet a peer");
            self.meeting.on_peer_missed(peer.is_earlier, error);
        }
    }

    /// Even an earlier peer that never spoke is no reason to leave. It may be our own crashed self.
    fn on_silent(&mut self, index: usize) {
        let peer = &self.present[index];
        let id = peer.id;
        // A spectator cannot tell whether it has lost a player or only another spectator.
        if matches!(peer.identity, Identity::Unknown) && self.greeting.is_player {
            let problem = "stopped answering before it said who it is";
            self.meeting.on_notice(Error::Protocol(problem.into()));
        }
        self.disconnect(id, Departure::Lost, "it has been silent for too long");
    }
}
