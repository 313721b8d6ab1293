//! Starts a link for each peer that the relay names, and routes signals and messages to it.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::LocalBoxFuture,
    select,
    stream::FuturesUnordered,
};

use super::{
    Command,
    link::{End, Link, Order},
    matchbox, nostr,
    platform::sleep,
    signal::{Event, RelayId, Request, Signal},
};
use crate::{Address, Incoming, PeerId, transport::relays::Relays};

const MAX_PEERS: usize = 40;
/// Two connections' offers and candidates are a few dozen.
const MAX_SIGNALS_A_PEER: u32 = 200;
const FLUSH_TIME: Duration = Duration::from_millis(60);

struct Mesh {
    address: Address,
    found: u64,
    peers: BTreeMap<PeerId, Peer>,
    links: FuturesUnordered<LocalBoxFuture<'static, (PeerId, End)>>,
    requests: UnboundedSender<Request>,
    news: UnboundedSender<Incoming>,
}

struct Peer {
    relay_id: RelayId,
    signals: u32,
    orders: UnboundedSender<Order>,
}

pub(super) async fn run(
    address: Address,
    mut commands: UnboundedReceiver<Command>,
    news: UnboundedSender<Incoming>,
) {
    let ((requests, requests_in), (events_out, mut events)) = (unbounded(), unbounded());
    let mut relay = pin!(
        async {
            match &address.relays {
                Relays::Matchbox(relay) => {
                    matchbox::run(relay, &address, requests_in, events_out).await
                }
                Relays::Nostr(urls) => {
                    nostr::run(urls, &address.room, requests_in, events_out).await
                }
            }
        }
        .fuse()
    );
    let (peers, links) = Default::default();
    let mut mesh = Mesh {
        address: address.clone(),
        found: 0,
        peers,
        links,
        requests,
        news,
    };
    loop {
        select! {
            error = relay => mesh.tell(Incoming::DiscoveryEnded(error)),
            event = events.select_next_some() => mesh.on_relay_event(event),
            (peer, end) = mesh.links.select_next_some() => {
                mesh.peers.remove(&peer);
                mesh.tell(match end {
                    End::Unreachable => Incoming::Unreachable(peer),
                    End::Closed => Incoming::Left(peer),
                });
            }
            command = commands.next() => match command {
                Some(Command::Send(peer, channel, bytes)) => mesh.order(peer, Order::Send(channel, bytes)),
                Some(Command::Disconnect(peer)) => mesh.order(peer, Order::Close),
                None => break,
            },
        }
    }
    futures::future::select(sleep(FLUSH_TIME), mesh.links.by_ref().count()).await;
}

impl Mesh {
    fn on_relay_event(&mut self, event: Event) {
        match event {
            Event::IdAssigned(_) => {}
            Event::NewPeer(id) => self.open(id, false),
            Event::PeerLeft(id) => {
                if let Some(peer) = self.find(id) {
                    self.order(peer, Order::CloseIfConnecting);
                    self.tell(Incoming::Unlisted(peer));
                }
            }
            Event::Signal { sender, data } => {
                // Those who were here first make the offers.
                if matches!(data, Signal::Offer(_)) {
                    self.open(sender, true);
                }
                let peer = self.peers.values_mut().find(|peer| peer.relay_id == sender);
                if let Some(peer) = peer.filter(|peer| peer.signals < MAX_SIGNALS_A_PEER) {
                    peer.signals += 1;
                    let _ = peer.orders.unbounded_send(Order::Signal(data));
                }
            }
        }
    }

    fn open(&mut self, relay_id: RelayId, earlier: bool) {
        if self.peers.len() == MAX_PEERS || self.find(relay_id).is_some() {
            return;
        }
        self.found += 1;
        let (peer, (orders, orders_in)) = (PeerId(self.found), unbounded());
        self.peers.insert(
            peer,
            Peer {
                relay_id,
                signals: 0,
                orders,
            },
        );
        self.tell(Incoming::Found { peer, earlier });
        let link = Link {
            peer,
            relay_id,
            makes_offer: !earlier,
            address: self.address.clone(),
            requests: self.requests.clone(),
            news: self.news.clone(),
        };
        self.links.push(
            link.run(orders_in)
                .map(move |end| (peer, end))
                .boxed_local(),
        );
    }

    fn find(&self, relay_id: RelayId) -> Option<PeerId> {
        self.peers
            .iter()
            .find(|(_, peer)| peer.relay_id == relay_id)
            .map(|(&id, _)| id)
    }

    fn order(&self, peer: PeerId, order: Order) {
        if let Some(peer) = self.peers.get(&peer) {
            let _ = peer.orders.unbounded_send(order);
        }
    }

    fn tell(&self, news: Incoming) {
        let _ = self.news.unbounded_send(news);
    }
}
