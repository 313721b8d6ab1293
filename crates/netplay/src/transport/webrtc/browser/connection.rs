//! One WebRTC connection in a browser, with the channels that matchbox has on the desktop.
//!
//! matchbox's own browser code is not used, because a panic ends the page. It panics on a malformed
//! signal, and when a channel opens after its socket was dropped. It also never closes a connection.

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedSender, unbounded},
    stream::{self, LocalBoxStream},
};
use gloo_events::EventListener;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Event, MessageEvent, RtcConfiguration, RtcDataChannel, RtcDataChannelInit, RtcDataChannelState,
    RtcDataChannelType, RtcIceServer, RtcPeerConnection, RtcPeerConnectionIceEvent,
};

use super::{
    handshake::{self, Step},
    listener::listen,
};
use crate::{
    Channel, Error,
    transport::{
        ice::IceServers,
        webrtc::{event::ConnectionEvent, signal::Signal, task::post},
    },
};

// Neither end announces its channels, so these ids must be the ones that matchbox uses.
const RELIABLE_ID: u16 = 0;
const UNRELIABLE_ID: u16 = 1;
/// A limit on retransmissions would keep every packet that has yet to be sent, and after a loss those
/// can queue for seconds. A limit on age drops them, and newer ticks repeat their inputs.
const UNRELIABLE_LIFE_MS: u16 = 60;

pub(crate) fn check_webrtc_is_available() -> Result<(), Error> {
    let connection = RtcPeerConnection::new().map_err(|error| {
        tracing::debug!(?error, "the browser has no WebRTC");
        Error::NoWebRtc
    })?;
    connection.close();
    Ok(())
}

/// Closes when it is dropped.
pub(crate) struct Connection {
    handshake_steps: UnboundedSender<Step>,
    /// `None` if the browser refused to make a connection.
    objects: Option<BrowserObjects>,
}

struct BrowserObjects {
    connection: RtcPeerConnection,
    channels: DataChannels,
    _listeners: Vec<EventListener>,
}

#[derive(Clone)]
struct DataChannels {
    reliable: RtcDataChannel,
    unreliable: RtcDataChannel,
}

impl Connection {
    /// The handshake goes on while the events are polled.
    pub(crate) fn new(ice: &IceServers) -> (Self, LocalBoxStream<'static, ConnectionEvent>) {
        let (handshake_steps, steps) = unbounded();
        let connection = match RtcPeerConnection::new_with_configuration(&configuration(ice)) {
            Ok(connection) => connection,
            Err(error) => {
                tracing::debug!(?error, "the browser refused to make a connection");
                let events = stream::iter([ConnectionEvent::Closed]);
                return (
                    Self {
                        handshake_steps,
                        objects: None,
                    },
                    events.boxed_local(),
                );
            }
        };

        let (event_queue, events) = unbounded();
        let objects = BrowserObjects::new(connection.clone(), &handshake_steps, &event_queue);
        let handshake_end = async move {
            if let Err(error) = handshake::run(connection, steps, event_queue).await {
                tracing::debug!(?error, "the browser refused a session description");
            }
            ConnectionEvent::Closed
        };
        let events = stream::select(events, stream::once(handshake_end));
        (
            Self {
                handshake_steps,
                objects: Some(objects),
            },
            events.boxed_local(),
        )
    }

    /// One end calls this, and the other waits for the offer.
    pub(crate) fn make_offer(&self) {
        post(&self.handshake_steps, Step::MakeOffer);
    }

    /// Takes a signal that the other end sent.
    pub(crate) fn apply_signal(&self, signal: Signal) {
        post(&self.handshake_steps, Step::Apply(signal));
    }

    pub(crate) fn send(&self, channel: Channel, bytes: Vec<u8>) {
        if let Some(objects) = &self.objects
            && let Err(error) = objects.channels.get(channel).send_with_u8_array(&bytes)
        {
            tracing::trace!(?error, "the browser refused a packet");
        }
    }
}

impl BrowserObjects {
    fn new(
        connection: RtcPeerConnection,
        steps: &UnboundedSender<Step>,
        events: &UnboundedSender<ConnectionEvent>,
    ) -> Self {
        let channels = DataChannels::new(&connection);
        let mut listeners = vec![listen(&connection, "icecandidate", steps, on_candidate)];
        listeners.extend(channels.listen(Channel::Reliable, events));
        listeners.extend(channels.listen(Channel::Unreliable, events));
        Self {
            connection,
            channels,
            _listeners: listeners,
        }
    }
}

impl Drop for BrowserObjects {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl DataChannels {
    fn new(connection: &RtcPeerConnection) -> Self {
        Self {
            reliable: create_data_channel(connection, Channel::Reliable),
            unreliable: create_data_channel(connection, Channel::Unreliable),
        }
    }

    fn get(&self, channel: Channel) -> &RtcDataChannel {
        match channel {
            Channel::Reliable => &self.reliable,
            Channel::Unreliable => &self.unreliable,
        }
    }

    fn are_open(&self) -> bool {
        self.reliable.ready_state() == RtcDataChannelState::Open
            && self.unreliable.ready_state() == RtcDataChannelState::Open
    }

    fn listen(
        &self,
        channel: Channel,
        events: &UnboundedSender<ConnectionEvent>,
    ) -> [EventListener; 3] {
        let channels = self.clone();
        let on_open = move |_: &Event| channels.are_open().then_some(ConnectionEvent::Opened);
        let on_message = move |event: &MessageEvent| {
            let Ok(buffer) = event.data().dyn_into::<ArrayBuffer>() else {
                tracing::trace!("ignoring a message that is text");
                return None;
            };
            Some(ConnectionEvent::Packet(
                channel,
                Uint8Array::new(&buffer).to_vec(),
            ))
        };
        let on_close = |_: &Event| Some(ConnectionEvent::Closed);

        let target = self.get(channel);
        [
            listen(target, "open", events, on_open),
            listen(target, "message", events, on_message),
            listen(target, "close", events, on_close),
        ]
    }
}

pub(super) fn configuration(ice: &IceServers) -> RtcConfiguration {
    let servers = Array::new();
    for url in &ice.urls {
        let server = RtcIceServer::new();
        server.set_urls(&JsValue::from_str(url));
        if let Some(login) = &ice.login {
            server.set_username(&login.user);
            server.set_credential(&login.password);
        }
        servers.push(&server);
    }
    let configuration = RtcConfiguration::new();
    configuration.set_ice_servers(&servers);
    configuration
}

fn create_data_channel(connection: &RtcPeerConnection, channel: Channel) -> RtcDataChannel {
    let options = RtcDataChannelInit::new();
    options.set_negotiated(true);
    match channel {
        Channel::Reliable => options.set_id(RELIABLE_ID),
        Channel::Unreliable => {
            options.set_id(UNRELIABLE_ID);
            options.set_ordered(false);
            options.set_max_packet_life_time(UNRELIABLE_LIFE_MS);
        }
    }
    let data_channel = connection.create_data_channel_with_data_channel_dict("", &options);
    data_channel.set_binary_type(RtcDataChannelType::Arraybuffer);
    data_channel
}

/// The browser marks the end of its candidates with an empty one, or with none.
fn on_candidate(event: &RtcPeerConnectionIceEvent) -> Option<Step> {
    let candidate = event.candidate()?.candidate();
    if candidate.is_empty() {
        return None;
    }
    Some(Step::SendCandidate(candidate))
}
