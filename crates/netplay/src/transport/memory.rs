//! A perfect network within one process, for tests and `soak`.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{Channel, Incoming, PeerId, Transport};

/// A network for tests, in which every message arrives at once. It uses no socket, thread or clock.
///
/// Peers can enter, leave and crash at any time. Wrap one in [`Impaired`](crate::Impaired) to give
/// it delay and loss. A clone is another handle to the same network.
///
/// ```
/// use std::time::Duration;
/// use twinwell_netplay::{Incoming, MemoryNetwork, Transport};
///
/// let network = MemoryNetwork::new();
/// let mut first = network.enter();
/// let second = network.enter();
/// network.leave(second.id());
///
/// let events: Vec<_> = std::iter::from_fn(|| first.poll(Duration::ZERO)).collect();
/// assert!(matches!(
///     events[..],
///     [Incoming::Found { earlier: false, .. }, Incoming::Connected(_), Incoming::Left(_)]
/// ));
/// ```
#[derive(Clone, Default)]
pub struct MemoryNetwork(Arc<Mutex<Inboxes>>);

#[derive(Default)]
struct Inboxes {
    /// One for each peer that is still on the network.
    by_peer: BTreeMap<PeerId, VecDeque<Incoming>>,
    next_id: u64,
}

/// One peer's transport on a [`MemoryNetwork`].
///
/// Dropping it tells nobody. A [`Room`](crate::Room) that is dropped says its own goodbye first.
pub struct Memory {
    id: PeerId,
    network: MemoryNetwork,
    /// The peers to which our connection has ended.
    closed: BTreeSet<PeerId>,
}

impl MemoryNetwork {
    /// A network with no peers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a peer, which is connected to all who are there. Ids count up from 0.
    pub fn enter(&self) -> Memory {
        let mut inboxes = self.lock();
        let id = PeerId(inboxes.next_id);
        inboxes.next_id += 1;

        let mut own_inbox = VecDeque::new();
        for (&other, inbox) in &mut inboxes.by_peer {
            inbox.extend(meeting(id, false));
            own_inbox.extend(meeting(other, true));
        }
        inboxes.by_peer.insert(id, own_inbox);
        Memory {
            id,
            network: self.clone(),
            closed: BTreeSet::new(),
        }
    }

    /// Takes a peer off the network, and tells the others [`Incoming::Left`]. What it has sent
    /// already still arrives.
    pub fn leave(&self, peer: PeerId) {
        let mut inboxes = self.lock();
        if inboxes.by_peer.remove(&peer).is_some() {
            for inbox in inboxes.by_peer.values_mut() {
                inbox.push_back(Incoming::Left(peer));
            }
        }
    }

    /// Makes a peer vanish with no word, as when its process is killed. From now on it sends and
    /// receives nothing, so not even its room's goodbye gets out.
    pub fn crash(&self, peer: PeerId) {
        self.lock().by_peer.remove(&peer);
    }

    fn lock(&self) -> MutexGuard<'_, Inboxes> {
        // A test that panics still drops its peers, and the queues are never left half changed.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn meeting(peer: PeerId, earlier: bool) -> [Incoming; 2] {
    [Incoming::Found { peer, earlier }, Incoming::Connected(peer)]
}

impl Memory {
    /// This many peers on a network of their own, in their order of arrival. Each one's id is its
    /// index.
    pub fn mesh(count: usize) -> Vec<Self> {
        let network = MemoryNetwork::new();
        (0..count).map(|_| network.enter()).collect()
    }

    /// The id by which the other peers and the network know this one.
    pub fn id(&self) -> PeerId {
        self.id
    }

    fn is_connected_to(&self, peer: PeerId) -> bool {
        peer != self.id && !self.closed.contains(&peer)
    }

    fn deliver(&self, peer: PeerId, event: Incoming) {
        let mut inboxes = self.network.lock();
        if self.is_connected_to(peer)
            && inboxes.by_peer.contains_key(&self.id)
            && let Some(inbox) = inboxes.by_peer.get_mut(&peer)
        {
            inbox.push_back(event);
        }
    }
}

impl Transport for Memory {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        let mut inboxes = self.network.lock();
        let inbox = inboxes.by_peer.get_mut(&self.id)?;
        while let Some(event) = inbox.pop_front() {
            match event {
                Incoming::Packet(peer, ..) | Incoming::Left(peer)
                    if self.closed.contains(&peer) =>
                {
                    continue;
                }
                Incoming::Left(peer) => {
                    self.closed.insert(peer);
                }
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
        self.closed.insert(peer);
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.network.crash(self.id);
    }
}
