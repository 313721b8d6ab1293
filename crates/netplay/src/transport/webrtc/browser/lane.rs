//! One WebRTC connection, with the channels and signals that matchbox has on the desktop.
//!
//! matchbox's browser side is not used, because a panic there ends the page. It panics on a bad
//! signal, and when a channel opens after its socket was dropped; and it never closes a connection.

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    stream::{self, LocalBoxStream},
};
use gloo_events::EventListener;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Event, MessageEvent, RtcConfiguration, RtcDataChannel, RtcDataChannelInit, RtcDataChannelState,
    RtcDataChannelType, RtcIceCandidateInit, RtcIceServer, RtcPeerConnection,
    RtcPeerConnectionIceEvent, RtcSdpType, RtcSessionDescriptionInit,
};

use super::forward;
use crate::{
    Address, Channel,
    transport::webrtc::{link::News, signal::Signal},
};

/// Closes its connection on drop.
pub(crate) struct Lane {
    steps: UnboundedSender<Step>,
    /// `None` if the browser would not make one.
    connection: Option<Connection>,
}

struct Connection {
    peer: RtcPeerConnection,
    /// Reliable, then unreliable.
    channels: [RtcDataChannel; 2],
    listeners: Vec<EventListener>,
}

/// Taken one at a time, so that no candidate overtakes a description in either direction.
enum Step {
    Offer,
    Theirs(Signal),
    OwnCandidate(String),
}

/// Both channels share one media section, so nothing but the candidate itself needs reading.
#[derive(Serialize, Deserialize)]
struct Candidate {
    candidate: String,
    #[serde(rename = "sdpMLineIndex", skip_deserializing)]
    section: u16,
}

impl Lane {
    pub(crate) fn open(address: &Address) -> (Self, LocalBoxStream<'static, News>) {
        let ((steps, steps_in), (news_out, news)) = (unbounded(), unbounded());
        let Ok(connection) = Connection::new(address, &steps, &news_out) else {
            return (
                Self {
                    steps,
                    connection: None,
                },
                stream::iter([News::Ended]).boxed_local(),
            );
        };
        let negotiation = negotiate(connection.peer.clone(), steps_in, news_out);
        let news = stream::select(news, negotiation.map(|_| News::Ended).into_stream());
        (
            Self {
                steps,
                connection: Some(connection),
            },
            news.boxed_local(),
        )
    }

    /// One end makes the offer, and the other waits for it.
    pub(crate) fn offer(&self) {
        let _ = self.steps.unbounded_send(Step::Offer);
    }

    pub(crate) fn signal(&self, signal: Signal) {
        let _ = self.steps.unbounded_send(Step::Theirs(signal));
    }

    pub(crate) fn send(&self, channel: Channel, bytes: Vec<u8>) {
        if let Some(connection) = &self.connection {
            let channel = &connection.channels[usize::from(channel == Channel::Unreliable)];
            let _ = channel.send_with_u8_array(&bytes);
        }
    }
}

impl Connection {
    fn new(
        address: &Address,
        steps: &UnboundedSender<Step>,
        news: &UnboundedSender<News>,
    ) -> Result<Self, JsValue> {
        let peer = RtcPeerConnection::new_with_configuration(&configuration(address))?;
        let kinds = [Channel::Reliable, Channel::Unreliable];
        let channels = kinds.map(|kind| data_channel(&peer, kind));
        let mut connection = Self {
            peer,
            channels,
            listeners: Vec::new(),
        };
        let on_candidate = |event: &RtcPeerConnectionIceEvent| {
            Some(event.candidate()?.candidate())
                .filter(|it| !it.is_empty())
                .map(Step::OwnCandidate)
        };
        connection.listeners.push(forward(
            &connection.peer,
            "icecandidate",
            steps,
            on_candidate,
        ));
        for (kind, channel) in kinds.into_iter().zip(&connection.channels) {
            let both = connection.channels.clone();
            let on_open = move |_: &Event| {
                let is_open = |it: &RtcDataChannel| it.ready_state() == RtcDataChannelState::Open;
                both.iter().all(is_open).then_some(News::Connected)
            };
            let on_message = move |event: &MessageEvent| {
                let buffer: ArrayBuffer = event.data().dyn_into().ok()?;
                Some(News::Packet(kind, Uint8Array::new(&buffer).to_vec()))
            };
            connection.listeners.extend([
                forward(channel, "open", news, on_open),
                forward(channel, "message", news, on_message),
                forward(channel, "close", news, |_: &Event| Some(News::Ended)),
            ]);
        }
        Ok(connection)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.peer.close();
    }
}

fn configuration(address: &Address) -> RtcConfiguration {
    let servers = address.ice_urls.iter().map(|url| {
        let server = RtcIceServer::new();
        server.set_urls(&JsValue::from_str(url));
        if let Some((user, password)) = &address.ice_login {
            server.set_username(user);
            server.set_credential(password);
        }
        server
    });
    let configuration = RtcConfiguration::new();
    configuration.set_ice_servers(&servers.collect::<Array>());
    configuration
}

fn data_channel(peer: &RtcPeerConnection, kind: Channel) -> RtcDataChannel {
    let options = RtcDataChannelInit::new();
    options.set_negotiated(true);
    options.set_id((kind == Channel::Unreliable).into());
    if kind == Channel::Unreliable {
        options.set_ordered(false);
        options.set_max_retransmits(0);
    }
    let channel = peer.create_data_channel_with_data_channel_dict("", &options);
    channel.set_binary_type(RtcDataChannelType::Arraybuffer);
    channel
}

/// Ends only if the browser refuses a description. As in matchbox, all but the first are ignored.
async fn negotiate(
    peer: RtcPeerConnection,
    mut steps: UnboundedReceiver<Step>,
    news: UnboundedSender<News>,
) -> Result<(), JsValue> {
    let tell = |signal| drop(news.unbounded_send(News::Signal(signal)));
    let (mut has_offered, mut has_theirs) = (false, false);
    while let Some(step) = steps.next().await {
        match step {
            Step::Offer if !has_offered => {
                tell(Signal::Offer(
                    describe_ours(&peer, peer.create_offer().into()).await?,
                ));
                has_offered = true;
            }
            Step::Theirs(Signal::Offer(sdp)) if !has_offered && !has_theirs => {
                describe_theirs(&peer, RtcSdpType::Offer, &sdp).await?;
                tell(Signal::Answer(
                    describe_ours(&peer, peer.create_answer().into()).await?,
                ));
                has_theirs = true;
            }
            Step::Theirs(Signal::Answer(sdp)) if has_offered && !has_theirs => {
                describe_theirs(&peer, RtcSdpType::Answer, &sdp).await?;
                has_theirs = true;
            }
            Step::Theirs(Signal::IceCandidate(json)) => add_candidate(&peer, &json).await,
            Step::OwnCandidate(candidate) => {
                let json = serde_json::to_string(&Candidate {
                    candidate,
                    section: 0,
                });
                tell(Signal::IceCandidate(json.unwrap_or_default()));
            }
            Step::Offer | Step::Theirs(_) => {}
        }
    }
    Ok(())
}

async fn describe_ours(peer: &RtcPeerConnection, created: JsFuture) -> Result<String, JsValue> {
    let description: RtcSessionDescriptionInit = created.await?.unchecked_into();
    JsFuture::from(peer.set_local_description(&description)).await?;
    Ok(description.get_sdp().unwrap_or_default())
}

async fn describe_theirs(
    peer: &RtcPeerConnection,
    kind: RtcSdpType,
    sdp: &str,
) -> Result<(), JsValue> {
    let description = RtcSessionDescriptionInit::new(kind);
    description.set_sdp(sdp);
    JsFuture::from(peer.set_remote_description(&description))
        .await
        .map(drop)
}

/// One that the browser cannot use is no reason to give up on the rest.
async fn add_candidate(peer: &RtcPeerConnection, json: &str) {
    let Ok(Candidate { candidate, section }) = serde_json::from_str(json) else {
        return;
    };
    let candidate = RtcIceCandidateInit::new(&candidate);
    candidate.set_sdp_m_line_index(Some(section));
    let added = peer.add_ice_candidate_with_opt_rtc_ice_candidate_init(Some(&candidate));
    let _ = JsFuture::from(added).await;
}
