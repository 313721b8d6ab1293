//! Sending and taking the game's own reliable messages, such as chat.

use twinwell_core::Simulation;

use super::{GameMessage, MemberId, Room, State, peer::Peer};
use crate::{Error, PeerId, Transport};

/// A message is refused while this much waits to go to its receiver.
const MAX_WAITING_BYTES: usize = 8 << 20;

impl<G: Simulation, T: Transport> Room<G, T> {
    /// Sends a message to one player or spectator, in or out of a match. It arrives once, and in order
    /// with our others, unless either of us leaves first.
    ///
    /// Messages are no part of the simulation: they are not tied to a frame, rolled back or recorded.
    /// One is refused if it is over [`GameMessage::MAX_BYTES`], or if 8 MiB still wait to be sent.
    pub fn send_to(&mut self, receiver: MemberId, bytes: &[u8]) -> Result<(), Error> {
        let receivers = self.receivers(|peer| peer.token() == Some(receiver.0));
        if receivers.is_empty() {
            return Err(Error::MessageNotSent("its receiver is not in the room"));
        }
        self.send(&receivers, bytes)
    }

    /// Sends a message to every other peer who is here now, or else to none of them. Spectators have
    /// no connection to each other.
    pub fn send_to_all(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.send(&self.receivers(|_| true), bytes)
    }

    /// The oldest message that has come and not been taken. Once 2 MiB of one sender's are unread, its
    /// next are discarded, with a [notice](Self::take_notice).
    pub fn take_message(&mut self) -> Option<GameMessage> {
        self.mailbox.take()
    }

    fn receivers(&self, is_wanted: impl Fn(&Peer) -> bool) -> Vec<PeerId> {
        let peers = self.peers().into_iter().flat_map(|peers| peers.iter());
        let receivers = peers.filter(|peer| peer.is_greeted() && is_wanted(peer));
        receivers.map(|peer| peer.id).collect()
    }

    fn send(&mut self, receivers: &[PeerId], bytes: &[u8]) -> Result<(), Error> {
        let State::Open(connection) = &mut self.state else {
            return Err(Error::MessageNotSent("we have left the room"));
        };
        if bytes.len() > GameMessage::MAX_BYTES {
            return Err(Error::MessageNotSent("it is past the limit of 1 MiB"));
        }
        let outbox = connection.peers.outbox();
        if receivers
            .iter()
            .any(|&peer| outbox.waiting_game_bytes(peer) > MAX_WAITING_BYTES)
        {
            return Err(Error::MessageNotSent(
                "8 MiB still wait to be sent; try again later",
            ));
        }

        for &peer in receivers {
            outbox.send_game_message(peer, bytes.to_vec());
        }
        connection.flush(self.now);
        Ok(())
    }
}
