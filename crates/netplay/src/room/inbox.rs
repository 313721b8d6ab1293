//! What a room does with each piece of news from its transport.

use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::Ending;

use super::{Broadcast, Member, REFUSAL_GRACE, Room, lobby, peers::Peer};
use crate::{
    Channel, Error, Incoming, PeerId,
    wire::{Greeting, MAX_MESSAGE_BYTES, Message},
};

impl<G: Simulation> Room<G> {
    fn index_of(&self, id: PeerId) -> Option<usize> {
        self.peers.iter().position(|peer| peer.id == id)
    }

    pub(super) fn on_news(&mut self, news: Incoming) {
        let id = match news {
            Incoming::Found { peer, earlier } if self.index_of(peer).is_none() => {
                return self.peers.push(Peer::new(peer, earlier, self.now));
            }
            Incoming::DiscoveryEnded(error) => return self.dead_end = Some(error),
            Incoming::Found { .. } => return,
            // Its greeting can come ahead of this news.
            Incoming::Connected(id) if self.is_refused(id) => return self.send_greeting(id),
            Incoming::Connected(id)
            | Incoming::Packet(id, ..)
            | Incoming::Unreachable(id)
            | Incoming::Unlisted(id)
            | Incoming::Left(id) => id,
        };
        let Some(index) = self.index_of(id) else {
            return;
        };
        match news {
            Incoming::Connected(_) => self.greet(index),
            Incoming::Packet(_, channel, bytes) if bytes.len() <= MAX_MESSAGE_BYTES => {
                self.peers[index].last_heard = self.now;
                self.on_packet(index, channel, &bytes);
            }
            Incoming::Unreachable(_) => self.turn_away(index, Error::NoRoute),
            Incoming::Unlisted(_) => self.peers[index].unlisted = true,
            Incoming::Left(_) => self.remove(index),
            _ => {}
        }
    }

    fn is_refused(&self, id: PeerId) -> bool {
        self.refused.iter().any(|&(refused, _)| refused == id)
    }

    fn send_greeting(&mut self, id: PeerId) {
        let greeting = Greeting::write::<G>(self.token, self.lobby.is_some());
        self.transport.send(id, Channel::Reliable, greeting);
    }

    fn greet(&mut self, index: usize) {
        if self.peers[index].connected_at.is_some() {
            return;
        }
        self.send_greeting(self.peers[index].id);
        let peer = &mut self.peers[index];
        (peer.connected_at, peer.last_heard) = (Some(self.now), self.now);
        let first = self
            .lobby
            .as_ref()
            .map_or(Message::More, |it| Message::Status(it.status.clone()));
        peer.tell(&first, &mut *self.transport);
    }

    fn on_packet(&mut self, index: usize, channel: Channel, bytes: &[u8]) {
        if channel == Channel::Unreliable {
            if let (Some(session), Some(datagram)) = (&mut self.session, decode(bytes)) {
                session.on_datagram(self.peers[index].id, datagram);
            }
        } else if self.peers[index].greeting.is_none() {
            self.on_greeting(index, bytes);
        } else if let Some(message) = decode(bytes) {
            self.on_message(index, message);
        }
    }

    fn on_greeting(&mut self, index: usize, bytes: &[u8]) {
        let tokens = self
            .peers
            .iter()
            .filter_map(|peer| Some(peer.greeting.as_ref()?.token));
        let tokens: Vec<_> = tokens.chain([self.token]).collect();
        match Greeting::read::<G>(bytes) {
            // Two spectators have nothing to say to each other.
            Ok(greeting) if !greeting.is_player && self.lobby.is_none() => self.remove(index),
            Ok(greeting) if tokens.contains(&greeting.token) => self.remove(index),
            Ok(greeting) => self.peers[index].greeting = Some(greeting),
            Err(error) => {
                self.refused
                    .push((self.peers[index].id, self.now + REFUSAL_GRACE));
                self.turn_away(index, error);
            }
        }
    }

    fn on_message(&mut self, index: usize, message: Message) {
        let is_in_match = self.is_in_match();
        let peer = &mut self.peers[index];
        match message {
            Message::Goodbye => self.remove(index),
            Message::More => peer.feed.wants_more = true,
            _ if peer.is_spectator() => {}
            Message::Status(status) => {
                let is_own = peer
                    .greeting
                    .as_ref()
                    .is_some_and(|it| it.token == status.entry.token);
                if is_own
                    && lobby::fits::<G>(&status.entry)
                    && Member::<G>::of(&status, false).is_some()
                {
                    peer.status = Some(status);
                } else {
                    self.turn_away(
                        index,
                        Error::BadSetup("the other side's setup is invalid".into()),
                    );
                }
            }
            Message::Full if peer.earlier && !is_in_match && self.lobby.is_some() => {
                self.failure = Some(Error::RoomFull);
            }
            Message::Start(start) if peer.earlier && !is_in_match => {
                self.lobby
                    .iter_mut()
                    .for_each(|lobby| lobby.on_start(start.clone(), self.now));
            }
            Message::Commit { match_id, hash } => peer.commit = Some((match_id, hash)),
            Message::Reveal { match_id, share } => peer.reveal = Some((match_id, share)),
            Message::Part(part) if self.lobby.is_none() => {
                peer.tell(&Message::More, &mut *self.transport);
                if let Some(opened) = Broadcast::opened_by(&part, self.broadcast.as_ref()) {
                    (self.broadcast, self.matches) = (Some(opened), self.matches + 1);
                }
                self.broadcast
                    .iter_mut()
                    .for_each(|broadcast| broadcast.extend(&part));
            }
            other => {
                if let Some(session) = &mut self.session {
                    session.on_message(peer.id, other, &mut *self.transport);
                }
            }
        }
    }

    /// Those already in the room carry on without a newcomer; the newcomer has nobody to meet.
    pub(super) fn turn_away(&mut self, index: usize, error: Error) {
        let slot = if self.peers[index].earlier {
            &mut self.dead_end
        } else {
            &mut self.notice
        };
        *slot = Some(error);
        self.remove(index);
    }

    pub(super) fn remove(&mut self, index: usize) {
        let peer = self.peers.remove(index);
        if !self.is_refused(peer.id) {
            self.transport.disconnect(peer.id);
        }
        if let Some(lobby) = &mut self.lobby {
            lobby.on_peer_gone(&peer);
        }
        if let Some(session) = &mut self.session {
            session.on_peer_gone(peer.id, &mut *self.transport);
        }
        if let Some(broadcast) = &mut self.broadcast
            && !self.peers.iter().any(|peer| peer.status.is_some())
        {
            broadcast.finish(Ending::Interrupted);
        }
    }
}
