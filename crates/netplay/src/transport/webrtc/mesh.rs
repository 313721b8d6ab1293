//! The background task. It starts a `peer` for each other peer that the relay names, and routes the
//! relay's signals and the game's messages to it.

use std::{collections::BTreeMap, pin::pin};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::LocalBoxFuture,
    select,
    stream::FuturesUnordered,
};

use super::{
    matchbox, nostr,
    peer::{self, Outcome, PeerCommand, PeerContext, Side},
    platform::sleep,
    signal::{RelayEvent, RelayRequest, Signal, SignallingId},
    task::post,
};
use crate::{
    Address, Channel, Error, Incoming, PeerId,
    timer::Timer,
    transport::{ice::IceServers, relays::Relays},
};

const MAX_PEERS: usize = 40;
/// The offers and candidates of two connections are a few dozen signals.
const MAX_SIGNALS_PER_PEER: u32 = 200;

/// What the game asks for.
pub(super) enum Command {
    Send(PeerId, Channel, Vec<u8>),
    Disconnect(PeerId),
}

struct Mesh {
    ice: IceServers,
    /// Ids count up from 1, and none is used twice.
    last_id: u64,
    peers: BTreeMap<PeerId, PeerHandle>,
    /// One for each entry of `peers`.
    peer_tasks: FuturesUnordered<LocalBoxFuture<'static, (PeerId, Outcome)>>,
    to_relay: UnboundedSender<RelayRequest>,
    to_game: UnboundedSender<Incoming>,
}

struct PeerHandle {
    signalling_id: SignallingId,
    signals_received: u32,
    commands: UnboundedSender<PeerCommand>,
}

/// Runs until `commands` ends.
pub(super) async fn run(
    address: Address,
    mut commands: UnboundedReceiver<Command>,
    to_game: UnboundedSender<Incoming>,
) {
    let (to_relay, requests) = unbounded();
    let (relay_events, mut from_relay) = unbounded();
    let mut signalling = pin!(run_signalling(&address, requests, relay_events).fuse());
    let mut mesh = Mesh {
        ice: address.ice.clone(),
        last_id: 0,
        peers: BTreeMap::new(),
        peer_tasks: FuturesUnordered::new(),
        to_relay,
        to_game,
    };
    tracing::debug!(ice_servers = ?address.ice.urls, "joining a room");

    loop {
        select! {
            error = signalling => mesh.on_signalling_ended(error),
            event = from_relay.select_next_some() => mesh.on_relay_event(event),
            (peer, outcome) = mesh.peer_tasks.select_next_some() => mesh.on_peer_ended(peer, outcome),
            command = commands.next() => match command {
                Some(command) => mesh.on_command(command),
                None => break,
            },
        }
    }

    tracing::debug!(peers = mesh.peers.len(), "leaving the room");
    let all_peers_ended = mesh.peer_tasks.by_ref().count();
    futures::future::select(sleep(Timer::Flush.duration()), all_peers_ended).await;
}

/// Runs until signalling fails, and returns why it did.
async fn run_signalling(
    address: &Address,
    requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Error {
    match &address.relays {
        Relays::Matchbox(relay) => matchbox::run(relay, address, requests, events).await,
        Relays::Nostr(relays) => nostr::run(relays, address, requests, events).await,
    }
}

impl Mesh {
    fn on_command(&self, command: Command) {
        match command {
            Command::Send(peer, channel, bytes) => {
                self.tell(peer, PeerCommand::Send(channel, bytes))
            }
            Command::Disconnect(peer) => self.tell(peer, PeerCommand::Close),
        }
    }

    fn on_signalling_ended(&self, error: Error) {
        post(&self.to_game, Incoming::DiscoveryEnded(error));
    }

    fn on_relay_event(&mut self, event: RelayEvent) {
        match event {
            RelayEvent::IdAssigned(_) => tracing::debug!("the relay has let us into the room"),
            RelayEvent::NewPeer(id) => self.add_peer(id, Side::Offerer),
            RelayEvent::PeerLeft(id) => self.on_unlisted(id),
            RelayEvent::Signal { sender, data } => self.on_signal(sender, data),
        }
    }

    fn on_unlisted(&self, id: SignallingId) {
        if let Some(peer) = self.find(id) {
            tracing::debug!(peer = peer.0, "the relay no longer lists a peer");
            self.tell(peer, PeerCommand::CloseIfConnecting);
            post(&self.to_game, Incoming::Unlisted(peer));
        }
    }

    fn on_signal(&mut self, sender: SignallingId, signal: Signal) {
        // A relay does not list those who were here before us. We learn of each by its offer.
        if matches!(signal, Signal::Offer(_)) {
            self.add_peer(sender, Side::Answerer);
        }

        let mut peers = self.peers.iter_mut();
        let Some((peer, handle)) = peers.find(|(_, handle)| handle.signalling_id == sender) else {
            return;
        };
        if handle.signals_received == MAX_SIGNALS_PER_PEER {
            return;
        }
        handle.signals_received += 1;
        post(&handle.commands, PeerCommand::Signal(signal));
        if handle.signals_received == MAX_SIGNALS_PER_PEER {
            tracing::debug!(
                peer = peer.0,
                "a peer has sent too many signals; ignoring the rest"
            );
        }
    }

    fn on_peer_ended(&mut self, peer: PeerId, outcome: Outcome) {
        let handle = self.peers.remove(&peer);
        debug_assert!(handle.is_some(), "{peer:?} had a task but no handle");
        let event = match outcome {
            Outcome::Unreachable => Incoming::Unreachable(peer),
            Outcome::Closed => Incoming::Left(peer),
        };
        post(&self.to_game, event);
    }

    fn add_peer(&mut self, signalling_id: SignallingId, our_side: Side) {
        if self.find(signalling_id).is_some() {
            return;
        }
        if self.peers.len() == MAX_PEERS {
            tracing::debug!("ignoring a new peer, since there are {MAX_PEERS} already");
            return;
        }

        self.last_id += 1;
        let peer = PeerId(self.last_id);
        let earlier = our_side == Side::Answerer;
        tracing::debug!(peer = peer.0, earlier, "found a peer");
        post(&self.to_game, Incoming::Found { peer, earlier });

        let (commands, task_commands) = unbounded();
        self.peers.insert(
            peer,
            PeerHandle {
                signalling_id,
                signals_received: 0,
                commands,
            },
        );
        let context = PeerContext {
            id: peer,
            signalling_id,
            our_side,
            ice: self.ice.clone(),
            to_relay: self.to_relay.clone(),
            to_game: self.to_game.clone(),
        };
        let task = async move { (peer, peer::run(context, task_commands).await) };
        self.peer_tasks.push(task.boxed_local());
    }

    fn find(&self, id: SignallingId) -> Option<PeerId> {
        let (&peer, _) = self
            .peers
            .iter()
            .find(|(_, handle)| handle.signalling_id == id)?;
        Some(peer)
    }

    /// The game may not know yet that the peer has gone, so an unknown one is no error.
    fn tell(&self, peer: PeerId, command: PeerCommand) {
        if let Some(handle) = self.peers.get(&peer) {
            post(&handle.commands, command);
        }
    }
}
