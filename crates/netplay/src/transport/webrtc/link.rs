//! The connection to one peer: a matchbox socket whose only signals are that peer's.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    select, stream,
};
use futures_timer::Delay;
use matchbox_socket::{
    PeerEvent, PeerId as RelayId, PeerRequest, PeerSignal, PeerState, RtcIceServerConfig,
    SignalingError, Signaller, SignallerBuilder, WebRtcSocket, async_trait::async_trait,
};

use crate::{Address, Channel, Incoming, PeerId, wire::MAX_MESSAGE_BYTES};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// What a peer may send in a second. Small packets count as 2 kB, so this is also 4,000 of those.
const BYTES_A_SECOND: usize = 8 << 20;
const LEAST_PACKET_COST: usize = 2 << 10;

pub(super) struct Link {
    pub(super) peer: PeerId,
    pub(super) own_id: RelayId,
    pub(super) relay_id: RelayId,
    pub(super) makes_offer: bool,
    pub(super) address: Address,
    pub(super) requests: UnboundedSender<PeerRequest>,
    pub(super) news: UnboundedSender<Incoming>,
}

pub(super) enum Order {
    Signal(PeerSignal),
    Send(Channel, Vec<u8>),
    Close,
    CloseIfConnecting,
}

pub(super) enum End {
    Unreachable,
    Closed,
}

impl Link {
    pub(super) async fn run(self, mut orders: UnboundedReceiver<Order>) -> End {
        let (signals, events) = unbounded();
        let _ = signals.unbounded_send(PeerEvent::IdAssigned(self.own_id));
        if self.makes_offer {
            let _ = signals.unbounded_send(PeerEvent::NewPeer(self.relay_id));
        }
        let (username, credential) = self.address.ice_login.clone().unzip();
        let signaller = Forwarder { requests: self.requests.clone(), events };
        let (mut socket, driver) = WebRtcSocket::builder("")
            .ice_server(RtcIceServerConfig {
                urls: self.address.ice_urls.clone(),
                username,
                credential,
            })
            .signaller_builder(Arc::new(Handover(Mutex::new(Some(signaller)))))
            .signaling_keep_alive_interval(None)
            .add_reliable_channel()
            .add_unreliable_channel()
            .build();
        let (Ok(reliable), Ok(unreliable)) = (socket.take_channel(0), socket.take_channel(1))
        else {
            return End::Unreachable;
        };
        let ((reliable_out, reliable), (unreliable_out, unreliable)) =
            (reliable.split(), unreliable.split());
        let mut packets = stream::select(
            reliable.map(|(_, packet)| (Channel::Reliable, packet)),
            unreliable.map(|(_, packet)| (Channel::Unreliable, packet)),
        );

        let (mut driver, mut timeout) = (driver.fuse(), Delay::new(CONNECT_TIMEOUT).fuse());
        let (mut allowance, mut refill) = (BYTES_A_SECOND, Delay::new(Duration::ZERO).fuse());
        let mut connected = false;
        loop {
            select! {
                _ = driver => break,
                () = timeout => if !connected { break },
                () = refill => {
                    (allowance, refill) = (BYTES_A_SECOND, Delay::new(Duration::from_secs(1)).fuse());
                }
                change = socket.next().fuse() => match change {
                    Some((_, PeerState::Connected)) => {
                        connected = true;
                        let _ = self.news.unbounded_send(Incoming::Connected(self.peer));
                    }
                    _ => break,
                },
                (channel, packet) = packets.select_next_some() => {
                    let left = allowance.checked_sub(packet.len().max(LEAST_PACKET_COST));
                    match left.filter(|_| packet.len() <= MAX_MESSAGE_BYTES) {
                        Some(left) => {
                            allowance = left;
                            let _ = self.news.unbounded_send(Incoming::Packet(self.peer, channel, packet.into()));
                        }
                        None if channel == Channel::Reliable => return End::Closed,
                        None => {}
                    }
                }
                order = orders.next() => match order {
                    Some(Order::Signal(data)) => {
                        let _ = signals.unbounded_send(PeerEvent::Signal { sender: self.relay_id, data });
                    }
                    Some(Order::Send(channel, bytes)) => {
                        let out = if channel == Channel::Reliable { &reliable_out } else { &unreliable_out };
                        let _ = out.unbounded_send((self.relay_id, bytes.into()));
                    }
                    Some(Order::CloseIfConnecting) if connected => {}
                    _ => return End::Closed,
                },
            }
        }
        // Last words can be waiting behind the news that the connection closed.
        while let Some(Some((channel, packet))) = packets.next().now_or_never() {
            let _ = self.news.unbounded_send(Incoming::Packet(self.peer, channel, packet.into()));
        }
        if connected { End::Closed } else { End::Unreachable }
    }
}

#[derive(Debug)]
struct Forwarder {
    requests: UnboundedSender<PeerRequest>,
    events: UnboundedReceiver<PeerEvent>,
}

#[async_trait]
impl Signaller for Forwarder {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        // A connection that is already made outlives the relay.
        let _ = self.requests.unbounded_send(request);
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        self.events.next().await.ok_or(SignalingError::StreamExhausted)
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
