//! One WebRTC connection: a matchbox socket whose signals are handed to it.
//!
//! A socket shared by several peers would tie their fates together: matchbox cannot drop one peer,
//! never gives up on a failed handshake, and panics on a bad offer.

use std::sync::{Arc, Mutex};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    stream,
    stream::LocalBoxStream,
};
use matchbox_socket::{
    Packet, PeerEvent, PeerId as RelayId, PeerRequest, PeerSignal, PeerState, RtcIceServerConfig,
    SignalingError, Signaller, SignallerBuilder, WebRtcSocket, async_trait::async_trait,
};

use crate::{
    Address, Channel,
    transport::webrtc::{link::News, signal::Signal},
};

/// The socket has one peer, so any name will do for either end.
const PEER: RelayId = RelayId(uuid::Uuid::max());

pub(crate) struct Lane {
    signals: UnboundedSender<PeerEvent>,
    /// Reliable, then unreliable.
    channels: Vec<UnboundedSender<(RelayId, Packet)>>,
}

impl Lane {
    /// The connection runs while its news is polled, and closes when that is dropped.
    pub(crate) fn open(address: &Address) -> (Self, LocalBoxStream<'static, News>) {
        let ((signals, events), (signals_out, own_signals)) = (unbounded(), unbounded());
        let _ = signals.unbounded_send(PeerEvent::IdAssigned(RelayId(uuid::Uuid::nil())));
        let (username, credential) = address.ice_login.clone().unzip();
        let (mut socket, driver) = WebRtcSocket::builder("")
            .ice_server(RtcIceServerConfig {
                urls: address.ice_urls.clone(),
                username,
                credential,
            })
            .signaller_builder(Arc::new(Handover(Mutex::new(Some(Forwarder {
                signals_out,
                events,
            })))))
            .signaling_keep_alive_interval(None)
            .add_reliable_channel()
            .add_unreliable_channel()
            .build();

        let (mut channels, mut news) = (
            Vec::new(),
            vec![own_signals.map(News::Signal).boxed_local()],
        );
        for (index, channel) in [Channel::Reliable, Channel::Unreliable]
            .into_iter()
            .enumerate()
        {
            let (sender, packets) = socket
                .take_channel(index)
                .expect("both channels were added")
                .split();
            channels.push(sender);
            news.push(
                packets
                    .map(move |(_, packet)| News::Packet(channel, packet.into()))
                    .boxed_local(),
            );
        }
        let changes = socket.map(|(_, state)| {
            if state == PeerState::Connected {
                News::Connected
            } else {
                News::Ended
            }
        });
        // matchbox panics on a malformed offer or answer.
        let driver = std::panic::AssertUnwindSafe(driver)
            .catch_unwind()
            .map(|_| News::Ended);
        let state = stream::select(changes, driver.into_stream());
        // Packets first, so that last words come before the news that the connection closed.
        let news = stream::select_with_strategy(stream::select_all(news), state, |(): &mut ()| {
            stream::PollNext::Left
        });
        (Self { signals, channels }, news.boxed_local())
    }

    /// One end makes the offer, and the other waits for it.
    pub(crate) fn offer(&self) {
        let _ = self.signals.unbounded_send(PeerEvent::NewPeer(PEER));
    }

    pub(crate) fn signal(&self, signal: Signal) {
        let data = match signal {
            Signal::IceCandidate(json) => PeerSignal::IceCandidate(json),
            Signal::Offer(sdp) => PeerSignal::Offer(sdp),
            Signal::Answer(sdp) => PeerSignal::Answer(sdp),
        };
        let _ = self
            .signals
            .unbounded_send(PeerEvent::Signal { sender: PEER, data });
    }

    pub(crate) fn send(&self, channel: Channel, bytes: Vec<u8>) {
        let _ = self.channels[usize::from(channel == Channel::Unreliable)]
            .unbounded_send((PEER, bytes.into()));
    }
}

#[derive(Debug)]
struct Forwarder {
    signals_out: UnboundedSender<Signal>,
    events: UnboundedReceiver<PeerEvent>,
}

#[async_trait]
impl Signaller for Forwarder {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        if let PeerRequest::Signal { data, .. } = request {
            let _ = self.signals_out.unbounded_send(match data {
                PeerSignal::IceCandidate(json) => Signal::IceCandidate(json),
                PeerSignal::Offer(sdp) => Signal::Offer(sdp),
                PeerSignal::Answer(sdp) => Signal::Answer(sdp),
            });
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

/// matchbox wants something that builds a signaller; this hands over the one that exists.
#[derive(Debug)]
struct Handover(Mutex<Option<Forwarder>>);

#[async_trait]
impl SignallerBuilder for Handover {
    async fn new_signaller(
        &self,
        _attempts: Option<u16>,
        _room_url: String,
    ) -> Result<Box<dyn Signaller>, SignalingError> {
        let forwarder = self.0.lock().ok().and_then(|mut slot| slot.take());
        Ok(Box::new(forwarder.ok_or(SignalingError::StreamExhausted)?))
    }
}
