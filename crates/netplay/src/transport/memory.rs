use std::{
    sync::mpsc::{Receiver, Sender, channel},
    time::Duration,
};

use super::{Channel, Incoming, PeerId, Transport};

/// A perfect network within one process.
pub(crate) struct Memory {
    id: PeerId,
    inbox: Receiver<Incoming>,
    peers: Vec<Option<Sender<Incoming>>>,
}

impl Memory {
    /// Connected peers, in their order of arrival.
    pub(crate) fn mesh(count: usize) -> Vec<Self> {
        let (senders, inboxes): (Vec<_>, Vec<_>) = (0..count).map(|_| channel()).unzip();
        for (own, sender) in senders.iter().enumerate() {
            for other in (0..count).filter(|&other| other != own) {
                let peer = PeerId(other as u64);
                let _ = sender.send(Incoming::Found {
                    peer,
                    earlier: other < own,
                });
                let _ = sender.send(Incoming::Connected(peer));
            }
        }
        let peers: Vec<_> = senders.into_iter().map(Some).collect();
        let join = |(inbox, id)| Self {
            id: PeerId(id),
            inbox,
            peers: peers.clone(),
        };
        inboxes.into_iter().zip(0..).map(join).collect()
    }
}

impl Transport for Memory {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.inbox.try_recv().ok()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        if let Some(Some(sender)) = self.peers.get(peer.0 as usize) {
            let _ = sender.send(Incoming::Packet(self.id, channel, bytes));
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        if let Some(sender) = self.peers.get_mut(peer.0 as usize).and_then(Option::take) {
            let _ = sender.send(Incoming::Left(self.id));
        }
    }
}
