//! A spectator's side of a room: it asks every player for the match, and follows one at a time.

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Ending;

use super::{
    broadcast::Broadcast,
    peers::{PeerEvent, Peers},
};
use crate::wire::{Message, Part};

pub(super) struct Spectator<G: Simulation> {
    /// The current match, or the last one.
    broadcast: Option<Broadcast<G>>,
    matches: u32,
}

impl<G: Simulation> Spectator<G> {
    pub(super) fn new() -> Self {
        Self {
            broadcast: None,
            matches: 0,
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

    pub(super) fn stop_watching(&mut self) {
        if let Some(broadcast) = &mut self.broadcast {
            broadcast.finish(Ending::Interrupted);
        }
    }

    pub(super) fn on_event(&mut self, peers: &mut Peers, event: PeerEvent) {
        match event {
            PeerEvent::Connected(peer) => peers.tell(peer, &Message::More),
            PeerEvent::Message(peer, Message::Part(part)) => {
                peers.tell(peer, &Message::More);
                self.on_part(&part);
            }
            PeerEvent::Gone { .. } if peers.iter().all(|peer| peer.status().is_none()) => {
                self.stop_watching()
            }
            // The rest is between the players.
            PeerEvent::Gone { .. } | PeerEvent::Message(..) | PeerEvent::Datagram(..) => {}
        }
    }

    /// Every player sends the whole match, and one's feed may trail another's.
    fn on_part(&mut self, part: &Part) {
        let is_another_match = self
            .broadcast()
            .is_none_or(|broadcast| broadcast.id() != part.match_id);
        if is_another_match
            && !self.is_in_match()
            && let Some(header) = &part.header
        {
            match Broadcast::new(part.match_id, header) {
                Ok(broadcast) => {
                    debug!(part.match_id, "watching a match");
                    self.broadcast = Some(broadcast);
                    self.matches += 1;
                }
                Err(error) => debug!(%error, "ignoring a match whose header is unreadable"),
            }
        }

        if let Some(broadcast) = &mut self.broadcast
            && broadcast.id() == part.match_id
        {
            broadcast.extend(part);
        }
    }
}
