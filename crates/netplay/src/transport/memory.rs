//! A perfect network within one process, for tests and `soak`.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    time::Duration,
};

use super::{Channel, Incoming, PeerId, Transport};

/// One peer of that network. Dropping it tells nobody, as when a process is killed.
pub struct Memory {
    id: PeerId,
    inbox: Receiver<Incoming>,
    /// Every peer's inbox, indexed by its id. `None` once the connection to it is closed.
    inboxes: Vec<Option<Sender<Incoming>>>,
}

impl Memory {
    /// Connected peers, in their order of arrival. Each one's id is its index.
    pub fn mesh(count: usize) -> Vec<Self> {
        let (senders, receivers): (Vec<_>, Vec<_>) = (0..count).map(|_| mpsc::channel()).unzip();
        let ids = (0..count as u64).map(PeerId);

        let mut mesh = Vec::new();
        for (id, inbox) in ids.clone().zip(receivers) {
            let inboxes = senders.iter().cloned().map(Some).collect();
            let member = Self { id, inbox, inboxes };
            for peer in ids.clone().filter(|&peer| peer != id) {
                member.deliver(
                    id,
                    Incoming::Found {
                        peer,
                        earlier: peer < id,
                    },
                );
                member.deliver(id, Incoming::Connected(peer));
            }
            mesh.push(member);
        }
        mesh
    }

    pub(super) fn is_connected_to(&self, peer: PeerId) -> bool {
        matches!(self.inboxes.get(peer.0 as usize), Some(Some(_)))
    }

    fn deliver(&self, peer: PeerId, event: Incoming) {
        if let Some(Some(inbox)) = self.inboxes.get(peer.0 as usize)
            && inbox.send(event).is_err()
        {
            tracing::trace!(peer = peer.0, "dropping a message for a peer that is gone");
        }
    }

    fn close(&mut self, peer: PeerId) {
        if let Some(inbox) = self.inboxes.get_mut(peer.0 as usize) {
            *inbox = None;
        }
    }
}

impl Transport for Memory {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        while let Ok(event) = self.inbox.try_recv() {
            match event {
                Incoming::Packet(peer, ..) if !self.is_connected_to(peer) => continue,
                Incoming::Left(peer) => self.close(peer),
                _ => {}
            }
            return Some(event);
        }
        None
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.deliver(peer, Incoming::Packet(self.id, channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.deliver(peer, Incoming::Left(self.id));
        self.close(peer);
    }
}
