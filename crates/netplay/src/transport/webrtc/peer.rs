//! Everything that connects us to one peer: a main connection, a spare, and a limit on what the peer
//! may send. `failover` explains why there are two connections.
//!
//! The peer counts as connected while the main connection is open. The spare's handshake starts only
//! then, and the peer works without it.

use std::ops::ControlFlow;

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    select, stream,
};
use tracing::debug;

use super::{
    event::ConnectionEvent,
    failover::{ConnectionId, Failover, Outgoing, PerConnection},
    platform::{Connection, sleep},
    signal::{RelayRequest, Signal, SignallingId},
    task::post,
};
use crate::{Channel, Incoming, PeerId, timer::Timer, transport::ice::IceServers};

/// What a peer may send in one `Timer::Probe`.
const BYTES_PER_INTERVAL: usize = 4 << 20;
/// A small packet counts as this many bytes, which limits the number of packets too.
const MIN_PACKET_COST: usize = 2 << 10;
/// Marks a signal as the spare's. It travels inside a candidate, which any relay passes on unread.
const SPARE_PREFIX: &str = "spare ";

pub(super) struct PeerContext {
    pub(super) id: PeerId,
    pub(super) signalling_id: SignallingId,
    pub(super) our_side: Side,
    pub(super) ice: IceServers,
    pub(super) to_relay: UnboundedSender<RelayRequest>,
    pub(super) to_game: UnboundedSender<Incoming>,
}

/// A side of a handshake. Whoever was in the room first makes the offer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Offerer,
    Answerer,
}

pub(super) enum PeerCommand {
    /// The peer sent this through the relay.
    Signal(Signal),
    Send(Channel, Vec<u8>),
    Close,
    /// The peer has left the relay, so a handshake cannot finish. An open connection is kept.
    CloseIfConnecting,
}

/// How our dealings with a peer ended.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The handshake failed or timed out.
    Unreachable,
    Closed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Connecting,
    Open,
    Closed,
}

struct Peer {
    context: PeerContext,
    connections: PerConnection<Connection>,
    states: PerConnection<State>,
    failover: Failover,
    /// What is left of `BYTES_PER_INTERVAL`.
    allowance: usize,
}

/// Connects to the peer and carries its traffic. Both connections are closed when this returns.
pub(super) async fn run(
    context: PeerContext,
    mut commands: UnboundedReceiver<PeerCommand>,
) -> Outcome {
    let id = context.id;
    match carry_traffic(context, &mut commands).await {
        Outcome::Unreachable => explain_failed_handshake(id, commands).await,
        Outcome::Closed => Outcome::Closed,
    }
}

/// A peer who leaves in mid-handshake breaks it, and the relay may be slower to say so. That is no
/// fault of the network.
async fn explain_failed_handshake(
    id: PeerId,
    mut commands: UnboundedReceiver<PeerCommand>,
) -> Outcome {
    let mut departure_timer = sleep(Timer::Departure.duration());
    loop {
        let command = select! {
            () = departure_timer => return Outcome::Unreachable,
            command = commands.next() => command.unwrap_or(PeerCommand::Close),
        };
        match command {
            PeerCommand::Close | PeerCommand::CloseIfConnecting => {
                debug!(peer = id.0, "the handshake failed because one of us left");
                return Outcome::Closed;
            }
            PeerCommand::Signal(_) | PeerCommand::Send(..) => {}
        }
    }
}

async fn carry_traffic(
    context: PeerContext,
    commands: &mut UnboundedReceiver<PeerCommand>,
) -> Outcome {
    let (main, main_events) = Connection::new(&context.ice);
    let (spare, spare_events) = Connection::new(&context.ice);
    let mut events = stream::select(
        main_events.map(|event| (ConnectionId::Main, event)),
        spare_events.map(|event| (ConnectionId::Spare, event)),
    );
    let mut peer = Peer {
        failover: Failover::new(context.id),
        context,
        connections: PerConnection { main, spare },
        states: PerConnection {
            main: State::Connecting,
            spare: State::Connecting,
        },
        allowance: BYTES_PER_INTERVAL,
    };
    peer.start_handshake(ConnectionId::Main);

    let mut handshake_timer = sleep(Timer::Handshake.duration());
    let mut probe_timer = sleep(Timer::Probe.duration());
    loop {
        let flow = select! {
            () = handshake_timer => peer.on_handshake_timeout(),
            () = probe_timer => {
                probe_timer = sleep(Timer::Probe.duration());
                peer.on_probe_interval()
            }
            (connection, event) = events.select_next_some() => peer.on_event(connection, event),
            command = commands.next() => peer.on_command(command.unwrap_or(PeerCommand::Close)),
        };
        if let ControlFlow::Break(outcome) = flow {
            return outcome;
        }
    }
}

impl Peer {
    fn is_connected(&self) -> bool {
        self.states.main == State::Open
    }

    fn end(&self, outcome: Outcome, why: &str) -> ControlFlow<Outcome> {
        debug!(peer = self.context.id.0, "dropping a peer: {why}");
        ControlFlow::Break(outcome)
    }

    fn start_handshake(&self, connection: ConnectionId) {
        if self.context.our_side == Side::Offerer {
            self.connections[connection].make_offer();
        }
    }

    fn on_handshake_timeout(&self) -> ControlFlow<Outcome> {
        if self.is_connected() {
            return ControlFlow::Continue(());
        }
        self.end(Outcome::Unreachable, "the handshake timed out")
    }

    fn on_probe_interval(&mut self) -> ControlFlow<Outcome> {
        self.allowance = BYTES_PER_INTERVAL;
        if self.is_connected() {
            for probe in self.failover.probe() {
                self.transmit(probe);
            }
        }
        if self.failover.has_too_much_unacknowledged() {
            return self.end(Outcome::Closed, "it is not reading our reliable messages");
        }
        ControlFlow::Continue(())
    }

    fn on_command(&mut self, command: PeerCommand) -> ControlFlow<Outcome> {
        match command {
            PeerCommand::Signal(signal) => self.receive_signal(signal),
            PeerCommand::Send(channel, bytes) => {
                if let Some(packet) = self.failover.send(channel, &bytes) {
                    self.transmit(packet);
                }
            }
            PeerCommand::Close => return self.end(Outcome::Closed, "the room disconnected it"),
            PeerCommand::CloseIfConnecting if self.is_connected() => {}
            PeerCommand::CloseIfConnecting => {
                return self.end(Outcome::Closed, "it left the relay during the handshake");
            }
        }
        ControlFlow::Continue(())
    }

    fn on_event(
        &mut self,
        connection: ConnectionId,
        event: ConnectionEvent,
    ) -> ControlFlow<Outcome> {
        match event {
            ConnectionEvent::Signal(signal) => self.send_signal(connection, signal),
            ConnectionEvent::Opened => self.on_opened(connection),
            ConnectionEvent::Packet(channel, packet) => {
                return self.on_packet(connection, channel, &packet);
            }
            ConnectionEvent::Closed => return self.on_closed(connection),
        }
        ControlFlow::Continue(())
    }

    fn on_opened(&mut self, connection: ConnectionId) {
        if self.states[connection] != State::Connecting {
            return;
        }
        debug!(
            peer = self.context.id.0,
            ?connection,
            "a connection is open"
        );
        self.states[connection] = State::Open;
        if connection == ConnectionId::Main {
            post(&self.context.to_game, Incoming::Connected(self.context.id));
            self.start_handshake(ConnectionId::Spare);
        }
    }

    fn on_closed(&mut self, connection: ConnectionId) -> ControlFlow<Outcome> {
        match connection {
            ConnectionId::Main if self.is_connected() => {
                self.end(Outcome::Closed, "its connection closed")
            }
            ConnectionId::Main => self.end(Outcome::Unreachable, "the handshake failed"),
            ConnectionId::Spare => {
                debug!(peer = self.context.id.0, "the spare connection closed");
                self.states.spare = State::Closed;
                ControlFlow::Continue(())
            }
        }
    }

    fn on_packet(
        &mut self,
        connection: ConnectionId,
        channel: Channel,
        packet: &[u8],
    ) -> ControlFlow<Outcome> {
        let cost = packet.len().max(MIN_PACKET_COST);
        if cost > self.allowance {
            // An unreliable packet may be dropped. A reliable one may not, so the peer must go.
            return match channel {
                Channel::Unreliable => ControlFlow::Continue(()),
                Channel::Reliable => self.end(Outcome::Closed, "it is flooding us"),
            };
        }
        self.allowance -= cost;

        let mut resend = Vec::new();
        if let Some(message) = self
            .failover
            .receive(connection, channel, packet, &mut resend)
        {
            post(
                &self.context.to_game,
                Incoming::Packet(self.context.id, channel, message),
            );
        }
        for packet in resend {
            self.transmit(packet);
        }
        ControlFlow::Continue(())
    }

    fn send_signal(&self, connection: ConnectionId, signal: Signal) {
        self.log_signal("sending", connection, &signal);
        let data = match connection {
            ConnectionId::Main => signal,
            ConnectionId::Spare => {
                let json = serde_json::to_string(&signal).expect("a signal is only text");
                Signal::IceCandidate(format!("{SPARE_PREFIX}{json}"))
            }
        };
        let receiver = self.context.signalling_id;
        post(
            &self.context.to_relay,
            RelayRequest::Signal { receiver, data },
        );
    }

    fn receive_signal(&self, signal: Signal) {
        if let Signal::IceCandidate(text) = &signal
            && let Some(json) = text.strip_prefix(SPARE_PREFIX)
        {
            match serde_json::from_str(json) {
                Ok(signal) => self.apply_signal(ConnectionId::Spare, signal),
                // serde's message could quote the peer's text, so only its kind is logged.
                Err(error) => {
                    debug!(peer = self.context.id.0, kind = ?error.classify(), "ignoring a malformed signal")
                }
            }
        } else {
            self.apply_signal(ConnectionId::Main, signal);
        }
    }

    fn apply_signal(&self, connection: ConnectionId, signal: Signal) {
        self.log_signal("received", connection, &signal);
        self.connections[connection].apply_signal(signal);
    }

    /// Shows how far a handshake got. A signal's text holds addresses and keys, so it is left out.
    fn log_signal(&self, action: &str, connection: ConnectionId, signal: &Signal) {
        let kind = match signal {
            Signal::IceCandidate(_) => "a candidate",
            Signal::Offer(_) => "an offer",
            Signal::Answer(_) => "an answer",
        };
        debug!(peer = self.context.id.0, ?connection, "{action} {kind}");
    }

    fn transmit(&self, packet: Outgoing) {
        if self.states[packet.connection] == State::Open {
            self.connections[packet.connection].send(packet.channel, packet.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{channel::mpsc::unbounded, executor::block_on};

    use super::*;

    #[test]
    fn a_failed_handshake_blames_the_network_only_if_the_peer_is_still_there() {
        for (command, expected) in [
            (PeerCommand::CloseIfConnecting, Outcome::Closed),
            (
                PeerCommand::Send(Channel::Reliable, Vec::new()),
                Outcome::Unreachable,
            ),
        ] {
            let (sender, commands) = unbounded();
            post(&sender, command);
            let outcome = block_on(explain_failed_handshake(PeerId(1), commands));
            assert_eq!(outcome, expected);
        }
    }
}
