//! One room on a perfect network in memory, which peers can enter, leave and crash out of.

use std::{cell::RefCell, collections::VecDeque, rc::Rc, time::Duration};

use twinwell_launch::Entry;
use twinwell_netplay::{Address, Channel, Detail, Error, Incoming, PeerId, Transport};
use twinwell_play::Online;

/// Clones are the same room. Peers are numbered in their order of arrival.
#[derive(Clone, Default)]
pub struct Hub(Rc<RefCell<Vec<Peer>>>);

struct Peer {
    address: Address,
    inbox: VecDeque<Incoming>,
    /// The peers that it is connected to.
    links: Vec<usize>,
    is_alive: bool,
}

impl Hub {
    pub fn connect(&self, entry: Entry) -> Result<Online, Error> {
        let mut peers = self.0.borrow_mut();
        let own = peers.len();
        let mut newcomer = Peer {
            address: entry.address.clone(),
            inbox: VecDeque::new(),
            links: Vec::new(),
            is_alive: true,
        };
        for (index, other) in peers.iter_mut().enumerate() {
            if other.is_alive {
                other.meet(own, false);
                newcomer.meet(index, true);
            }
        }
        peers.push(newcomer);
        drop(peers);
        entry.by(Wire {
            hub: self.clone(),
            own,
        })
    }

    /// Where each peer so far asked to go.
    pub fn addresses(&self) -> Vec<Address> {
        let peers = self.0.borrow();
        peers.iter().map(|peer| peer.address.clone()).collect()
    }

    /// Gives a peer news, as its relay would.
    pub fn tell(&self, peer: usize, detail: Detail) {
        self.0.borrow_mut()[peer]
            .inbox
            .push_back(Incoming::Detail(detail));
    }

    /// Nothing more reaches this peer or comes from it, and nobody is told.
    pub fn kill(&self, peer: usize) {
        let peer = &mut self.0.borrow_mut()[peer];
        peer.is_alive = false;
        peer.links.clear();
    }
}

impl Peer {
    fn meet(&mut self, index: usize, earlier: bool) {
        let peer = PeerId(index as u64);
        self.links.push(index);
        self.inbox
            .extend([Incoming::Found { peer, earlier }, Incoming::Connected(peer)]);
    }
}

struct Wire {
    hub: Hub,
    own: usize,
}

impl Wire {
    fn deliver(&self, to: PeerId, event: Incoming) {
        let mut peers = self.hub.0.borrow_mut();
        let to = to.0 as usize;
        if peers[self.own].links.contains(&to) && peers[to].links.contains(&self.own) {
            peers[to].inbox.push_back(event);
        }
    }
}

impl Transport for Wire {
    fn poll(&mut self, _: Duration) -> Option<Incoming> {
        self.hub.0.borrow_mut()[self.own].inbox.pop_front()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.deliver(
            peer,
            Incoming::Packet(PeerId(self.own as u64), channel, bytes),
        );
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.deliver(peer, Incoming::Left(PeerId(self.own as u64)));
        let links = &mut self.hub.0.borrow_mut()[self.own].links;
        links.retain(|&link| link as u64 != peer.0);
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let links = self.hub.0.borrow()[self.own].links.clone();
        for link in links {
            self.disconnect(PeerId(link as u64));
        }
        self.hub.kill(self.own);
    }
}
