//! Exchanges each player's `Status`, and the setup that it names.
//!
//! A small setup is sent ahead of the status. A large one is sent only if the peer asks, since the
//! players often have the same.

use tracing::debug;

use super::Peers;
use crate::{
    Error, PeerId,
    room::{
        peer::{Identity, Peer, RemotePlayer},
        setup::EncodedSetup,
    },
    wire::{FRAGMENT_BYTES, Message, SetupHash, Status},
};

impl Peers {
    pub(in crate::room) fn send_status(
        &mut self,
        id: PeerId,
        status: &Status,
        setup: &EncodedSetup,
    ) {
        self.own_setup = Some(setup.clone());
        if setup.bytes.len() < FRAGMENT_BYTES {
            self.send_setup(id);
        }
        self.tell(id, &Message::Status(status.clone()));
    }

    pub(in crate::room) fn send_status_to_all(&mut self, status: &Status, setup: &EncodedSetup) {
        self.own_setup = Some(setup.clone());
        let greeted = self.iter().filter(|peer| peer.is_greeted());
        for id in greeted.map(|peer| peer.id).collect::<Vec<_>>() {
            self.send_status(id, status, setup);
        }
    }

    /// Our own, or any player's.
    pub(in crate::room) fn find_setup(&self, hash: SetupHash) -> Option<&EncodedSetup> {
        let players = self.iter().filter_map(Peer::player);
        let theirs = players.flat_map(|player| [player.setup(), player.received_setup.as_ref()]);
        let mut setups = theirs.flatten().chain(&self.own_setup);
        setups.find(|setup| setup.hash == hash)
    }

    /// The status takes effect once we have its setup.
    pub(in crate::room) fn on_status(&mut self, id: PeerId, status: Status) {
        let Some(player) = self.player_mut(id) else {
            return;
        };
        if status.entry.token != player.token {
            self.turn_away(id, Error::Protocol("spoke for another player".into()));
            return;
        }
        player.pending_status = Some(status);
        if !self.take_pending_status(id) {
            self.tell(id, &Message::WantSetup);
        }
    }

    pub(in crate::room) fn on_setup(&mut self, id: PeerId, setup: EncodedSetup) {
        if let Some(player) = self.player_mut(id) {
            player.received_setup = Some(setup);
            self.take_pending_status(id);
        }
    }

    /// Sends our setup, unless it is the last that this peer was sent.
    pub(super) fn send_setup(&mut self, id: PeerId) {
        if let Some(setup) = self.own_setup.clone()
            && let Some(peer) = self.get_mut(id).filter(|peer| peer.is_connected())
            && peer.sent_setup.replace(setup.hash) != Some(setup.hash)
        {
            self.tell(id, &Message::Setup(setup.bytes.to_vec()));
        }
    }

    fn take_pending_status(&mut self, id: PeerId) -> bool {
        let pending = self
            .get(id)
            .and_then(|peer| peer.player()?.pending_status.as_ref());
        let setup = pending
            .and_then(|status| self.find_setup(status.entry.setup))
            .cloned();
        if let Some(setup) = setup
            && let Some(player) = self.player_mut(id)
            && let Some(status) = player.pending_status.take()
        {
            debug!(peer = id.0, status.ready, status.is_creator, ?status.activity, "a player's status has changed");
            player.status = Some((status, setup));
            return true;
        }
        false
    }

    fn player_mut(&mut self, id: PeerId) -> Option<&mut RemotePlayer> {
        match &mut self.get_mut(id)?.identity {
            Identity::Player(player) => Some(player),
            Identity::Unknown | Identity::Spectator { .. } => None,
        }
    }
}
