//! One WebRTC connection on the desktop: a matchbox socket with a single peer.
//!
//! matchbox expects to talk to the relay itself, and to hold all peers in one socket. But it cannot
//! drop one peer, never gives up on a failed handshake, and panics on a malformed offer. So each
//! connection has a socket of its own, and a `QueueSignaller` stands in for that socket's relay.

use std::{
    net::{Ipv4Addr, UdpSocket},
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
};

use futures::{
    FutureExt, Stream, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    stream::{self, LocalBoxStream, PollNext},
};
use matchbox_socket::{
    MessageLoopFuture, Packet, PeerEvent, PeerRequest, PeerSignal, PeerState, RtcIceServerConfig,
    SignalingError, Signaller, SignallerBuilder, WebRtcSocket, async_trait::async_trait,
};
use uuid::Uuid;

use super::runner::panic_message;
use crate::{
    Channel, Error,
    transport::{
        ice::IceServers,
        webrtc::{
            event::ConnectionEvent,
            signal::{Signal, SignallingId},
            task::post,
        },
    },
};

// These two names never leave the socket, so any will do.
const OUR_ID: SignallingId = matchbox_socket::PeerId(Uuid::nil());
const THEIR_ID: SignallingId = matchbox_socket::PeerId(Uuid::max());

// matchbox numbers the channels in the order in which they are added.
const RELIABLE_INDEX: usize = 0;
const UNRELIABLE_INDEX: usize = 1;

const MDNS_GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 0, 251);

/// A connection starts by joining the mDNS group, and matchbox panics if there is no route for that.
pub(crate) fn check_webrtc_is_available() -> Result<(), Error> {
    UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
        .and_then(|socket| socket.join_multicast_v4(&MDNS_GROUP, &Ipv4Addr::UNSPECIFIED))
        .map_err(|error| {
            tracing::debug!(%error, "cannot join the mDNS group");
            Error::NoNetwork
        })
}

pub(crate) struct Connection {
    /// What the socket takes to be its relay's events.
    to_socket: UnboundedSender<PeerEvent>,
    reliable: UnboundedSender<(SignallingId, Packet)>,
    unreliable: UnboundedSender<(SignallingId, Packet)>,
}

impl Connection {
    /// The connection runs while its events are polled, and closes when they are dropped.
    pub(crate) fn new(ice: &IceServers) -> (Self, LocalBoxStream<'static, ConnectionEvent>) {
        let (to_socket, events) = unbounded();
        let (signals, our_signals) = unbounded();
        post(&to_socket, PeerEvent::IdAssigned(OUR_ID));
        let (mut socket, message_loop) = build_socket(ice, QueueSignaller { events, signals });

        let mut take_channel = |index| {
            socket
                .take_channel(index)
                .expect("both channels were added")
                .split()
        };
        let (reliable, reliable_packets) = take_channel(RELIABLE_INDEX);
        let (unreliable, unreliable_packets) = take_channel(UNRELIABLE_INDEX);

        let traffic = stream::select_all([
            our_signals.map(ConnectionEvent::Signal).boxed_local(),
            packet_events(Channel::Reliable, reliable_packets),
            packet_events(Channel::Unreliable, unreliable_packets),
        ]);
        // Traffic comes first, so that the peer's last message is not overtaken by `Closed`.
        let prefer_traffic = |(): &mut ()| PollNext::Left;
        let events = stream::select_with_strategy(
            traffic,
            state_events(socket, message_loop),
            prefer_traffic,
        );

        (
            Self {
                to_socket,
                reliable,
                unreliable,
            },
            events.boxed_local(),
        )
    }

    /// One end calls this, and the other waits for the offer.
    pub(crate) fn make_offer(&self) {
        post(&self.to_socket, PeerEvent::NewPeer(THEIR_ID));
    }

    /// Takes a signal that the other end sent.
    pub(crate) fn apply_signal(&self, signal: Signal) {
        let data = match signal {
            Signal::IceCandidate(json) => PeerSignal::IceCandidate(json),
            Signal::Offer(sdp) => PeerSignal::Offer(sdp),
            Signal::Answer(sdp) => PeerSignal::Answer(sdp),
        };
        post(
            &self.to_socket,
            PeerEvent::Signal {
                sender: THEIR_ID,
                data,
            },
        );
    }

    pub(crate) fn send(&self, channel: Channel, bytes: Vec<u8>) {
        let queue = match channel {
            Channel::Reliable => &self.reliable,
            Channel::Unreliable => &self.unreliable,
        };
        post(queue, (THEIR_ID, bytes.into()));
    }
}

fn build_socket(ice: &IceServers, signaller: QueueSignaller) -> (WebRtcSocket, MessageLoopFuture) {
    let login = ice.login.as_ref();
    let servers = RtcIceServerConfig {
        urls: ice.urls.clone(),
        username: login.map(|login| login.user.clone()),
        credential: login.map(|login| login.password.clone()),
    };
    let unused_room_url = "";
    WebRtcSocket::builder(unused_room_url)
        .ice_server(servers)
        .signaller_builder(Arc::new(PrebuiltSignaller(Mutex::new(Some(signaller)))))
        .signaling_keep_alive_interval(None)
        .add_reliable_channel()
        .add_unreliable_channel()
        .build()
}

fn packet_events(
    channel: Channel,
    packets: UnboundedReceiver<(SignallingId, Packet)>,
) -> LocalBoxStream<'static, ConnectionEvent> {
    packets
        .map(move |(_, packet)| ConnectionEvent::Packet(channel, packet.into()))
        .boxed_local()
}

/// `Opened` and `Closed`. Polling this is also what drives the socket.
fn state_events(
    socket: WebRtcSocket,
    message_loop: MessageLoopFuture,
) -> impl Stream<Item = ConnectionEvent> {
    let changes = socket.map(|(_, state)| match state {
        PeerState::Connected => ConnectionEvent::Opened,
        PeerState::Disconnected => ConnectionEvent::Closed,
    });
    let end = async move {
        // Any peer can cause this panic with a malformed offer or answer, so it must end only this
        // connection. Nothing that it may have broken is used again.
        match AssertUnwindSafe(message_loop).catch_unwind().await {
            Ok(Ok(())) => tracing::debug!("matchbox ended a connection"),
            Ok(Err(error)) => tracing::debug!(%error, "matchbox failed"),
            Err(panic) => tracing::debug!(cause = panic_message(&*panic), "matchbox panicked"),
        }
        ConnectionEvent::Closed
    };
    stream::select(changes, stream::once(end))
}

/// What a socket takes to be its relay.
#[derive(Debug)]
struct QueueSignaller {
    events: UnboundedReceiver<PeerEvent>,
    signals: UnboundedSender<Signal>,
}

#[async_trait]
impl Signaller for QueueSignaller {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        if let PeerRequest::Signal { data, .. } = request {
            let signal = match data {
                PeerSignal::IceCandidate(json) => Signal::IceCandidate(json),
                PeerSignal::Offer(sdp) => Signal::Offer(sdp),
                PeerSignal::Answer(sdp) => Signal::Answer(sdp),
            };
            post(&self.signals, signal);
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        self.events
            .next()
            .await
            .ok_or(SignalingError::StreamExhausted)
    }
}

/// matchbox wants something that builds a signaller. This hands over the one that exists.
#[derive(Debug)]
struct PrebuiltSignaller(Mutex<Option<QueueSignaller>>);

#[async_trait]
impl SignallerBuilder for PrebuiltSignaller {
    async fn new_signaller(
        &self,
        _attempts: Option<u16>,
        _room_url: String,
    ) -> Result<Box<dyn Signaller>, SignalingError> {
        let signaller = self.0.lock().expect("no code panics with this lock").take();
        Ok(Box::new(
            signaller.expect("a socket asks for its signaller once"),
        ))
    }
}
