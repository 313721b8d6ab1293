//! A seeded network of datagrams on a simulated clock, and peers that record what they are told.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use twinwell_core::Mulberry32;

use crate::{
    Channel, Conditions, DatagramTransport, Datagrams, Detail, Error, Incoming, PeerId, Transport,
};

pub(super) const STEP: Duration = Duration::from_millis(10);

/// A tenth is lost, a tenth comes twice, and any datagram may overtake those of the last 40 ms.
pub(super) fn bad_network() -> Conditions {
    Conditions {
        delay: Duration::from_millis(40),
        jitter: Duration::from_millis(20),
        loss: 0.1,
        duplication: 0.1,
        ..Conditions::default()
    }
}

#[derive(Clone)]
pub(super) struct Wire(pub(super) Rc<RefCell<WireState>>);

pub(super) struct WireState {
    pub(super) now: Duration,
    /// Nothing gets out from these addresses.
    pub(super) muted: BTreeSet<u8>,
    /// Nothing gets from the first address to the second.
    pub(super) blocked: BTreeSet<(u8, u8)>,
    pub(super) bytes_sent: usize,
    conditions: Conditions,
    rng: Mulberry32,
    /// By receiver, and then in order of arrival.
    in_flight: BTreeMap<u8, BTreeMap<(Duration, u64), Datagram>>,
    next_sequence: u64,
}

/// With its sender.
type Datagram = (u8, Vec<u8>);

pub(super) struct Port {
    wire: Wire,
    address: u8,
}

impl Wire {
    pub(super) fn new(conditions: Conditions, seed: u32) -> Self {
        Self(Rc::new(RefCell::new(WireState {
            // A room's clock need not start at zero.
            now: Duration::from_secs(1000),
            muted: BTreeSet::new(),
            blocked: BTreeSet::new(),
            bytes_sent: 0,
            conditions,
            rng: Mulberry32::new(seed),
            in_flight: BTreeMap::new(),
            next_sequence: 0,
        })))
    }

    pub(super) fn port(&self, address: u8) -> Port {
        self.0.borrow_mut().in_flight.remove(&address);
        let wire = self.clone();
        Port { wire, address }
    }

    /// Returns the new time.
    pub(super) fn step(&self) -> Duration {
        let mut state = self.0.borrow_mut();
        state.now += STEP;
        state.now
    }

    /// Drops what is at an address, and lets none of its goodbyes out.
    pub(super) fn crash<T>(&self, address: u8, process: T) {
        self.0.borrow_mut().muted.insert(address);
        drop(process);
        self.0.borrow_mut().muted.remove(&address);
    }
}

impl Datagrams for Port {
    type Address = u8;

    fn send(&mut self, &to: &u8, datagram: &[u8]) {
        assert!(datagram.len() <= 1200 || self.address == STRANGER);
        let state = &mut *self.wire.0.borrow_mut();
        state.bytes_sent += datagram.len();
        if state.muted.contains(&self.address)
            || state.blocked.contains(&(self.address, to))
            || state.conditions.draw_loss(&mut state.rng, 0, state.now)
        {
            return;
        }
        let is_repeated = state.rng.next_f64() < state.conditions.duplication;
        for _ in 0..=u8::from(is_repeated) {
            let due = state.now + state.conditions.draw_travel_time(&mut state.rng);
            state.next_sequence += 1;
            let inbox = state.in_flight.entry(to).or_default();
            inbox.insert((due, state.next_sequence), (self.address, datagram.into()));
        }
    }

    fn receive(&mut self) -> Option<Datagram> {
        let state = &mut *self.wire.0.borrow_mut();
        let first = state.in_flight.get_mut(&self.address)?.first_entry()?;
        let (due, _) = *first.key();
        (due <= state.now).then(|| first.remove())
    }
}

/// The address from which tests send datagrams of their own making.
pub(super) const STRANGER: u8 = 200;

/// Transports with no rooms, by address.
pub(super) struct Peers {
    pub(super) wire: Wire,
    pub(super) at: BTreeMap<u8, Peer>,
}

pub(super) struct Peer {
    pub(super) transport: DatagramTransport<Port>,
    pub(super) events: Vec<Incoming>,
}

impl Peers {
    /// A host at address 0.
    pub(super) fn new(conditions: Conditions, seed: u32) -> Self {
        let mut peers = Self {
            wire: Wire::new(conditions, seed),
            at: BTreeMap::new(),
        };
        peers.host(0);
        peers
    }

    /// Addresses 0 and 1, connected. Each is the other's `PeerId(0)`.
    pub(super) fn pair(conditions: Conditions) -> Self {
        let mut peers = Self::new(conditions, 1);
        peers.join(1, &[0]);
        peers.run(3.0);
        peers.assert_full_mesh();
        peers.get(0).events.clear();
        peers.get(1).events.clear();
        peers
    }

    pub(super) fn host(&mut self, address: u8) {
        self.add(address, DatagramTransport::host(self.wire.port(address)));
    }

    pub(super) fn join(&mut self, address: u8, members: &[u8]) {
        let port = self.wire.port(address);
        self.add(address, DatagramTransport::join(port, members.to_vec()));
    }

    fn add(&mut self, address: u8, transport: DatagramTransport<Port>) {
        let events = Vec::new();
        self.at.insert(address, Peer { transport, events });
    }

    pub(super) fn crash(&mut self, address: u8) {
        self.wire.crash(address, self.at.remove(&address));
    }

    pub(super) fn get(&mut self, address: u8) -> &mut Peer {
        self.at.get_mut(&address).unwrap()
    }

    pub(super) fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / STEP.as_secs_f64()).round() as u32 {
            let now = self.wire.step();
            for peer in self.at.values_mut() {
                while let Some(event) = peer.transport.poll(now) {
                    peer.events.push(event);
                }
            }
        }
    }

    /// Checks that all are connected to all, and agree on one order of arrival. Returns that order.
    #[track_caller]
    pub(super) fn assert_full_mesh(&self) -> Vec<u8> {
        let mut order: Vec<u8> = self.at.keys().copied().collect();
        order.sort_by_key(|address| self.at[address].connected(true).len());
        for (index, address) in order.iter().enumerate() {
            let peer = &self.at[address];
            let set = |addresses: &[u8]| BTreeSet::from_iter(addresses.iter().copied());
            assert_eq!(peer.connected(true), set(&order[..index]), "{address}");
            assert_eq!(peer.connected(false), set(&order[index + 1..]), "{address}");
        }
        order
    }
}

impl Peer {
    /// The addresses of the peers that were reported as connected, and as earlier or not.
    fn connected(&self, earlier: bool) -> BTreeSet<u8> {
        let mut addresses = BTreeSet::new();
        for (id, &address) in self.transport.peers() {
            let count = |is_it: &dyn Fn(&Incoming) -> bool| {
                self.events.iter().filter(|event| is_it(event)).count()
            };
            let found = count(
                &|event| matches!(*event, Incoming::Found { peer, earlier: e } if peer == id && e == earlier),
            );
            let connected =
                count(&|event| matches!(*event, Incoming::Connected(peer) if peer == id));
            if (found, connected) == (1, 1) {
                addresses.insert(address);
            }
        }
        addresses
    }

    pub(super) fn send(&mut self, channel: Channel, bytes: Vec<u8>) {
        self.transport.send(PeerId(0), channel, bytes);
    }

    pub(super) fn received(&self, wanted: Channel) -> Vec<&Vec<u8>> {
        let mut messages = Vec::new();
        for event in &self.events {
            if let Incoming::Packet(_, channel, bytes) = event
                && *channel == wanted
            {
                messages.push(bytes);
            }
        }
        messages
    }

    pub(super) fn departures(&self) -> usize {
        let events = self.events.iter();
        events
            .filter(|event| matches!(event, Incoming::Left(_)))
            .count()
    }

    pub(super) fn error(&self) -> Option<&Error> {
        self.events.iter().find_map(|event| match event {
            Incoming::DiscoveryEnded(error) | Incoming::Detail(Detail::Refused(_, error)) => {
                Some(error)
            }
            _ => None,
        })
    }
}
