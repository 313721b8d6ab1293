//! The exchange of an offer, an answer and candidates that opens a connection in a browser.
//!
//! The browser does each step asynchronously. They are taken from one queue, one at a time, so that
//! no candidate overtakes an offer or an answer in either direction.

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{RtcIceCandidateInit, RtcPeerConnection, RtcSdpType, RtcSessionDescriptionInit};

use crate::transport::webrtc::{event::ConnectionEvent, signal::Signal, task::post};

/// Both data channels share the first media section of the session description.
const MEDIA_SECTION: u16 = 0;

pub(super) enum Step {
    MakeOffer,
    /// The other end sent this.
    Apply(Signal),
    /// The browser found this candidate of ours.
    SendCandidate(String),
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    NotStarted,
    AwaitingAnswer,
    /// The browser has both ends' descriptions, and only candidates remain.
    Described,
}

/// The part of an `RTCIceCandidateInit` that we use.
#[derive(Serialize, Deserialize)]
struct Candidate {
    candidate: String,
    #[serde(rename = "sdpMLineIndex", skip_deserializing)]
    media_section: u16,
}

/// Runs until the browser refuses a description, or `steps` ends.
pub(super) async fn run(
    connection: RtcPeerConnection,
    mut steps: UnboundedReceiver<Step>,
    events: UnboundedSender<ConnectionEvent>,
) -> Result<(), JsValue> {
    let send = |signal| post(&events, ConnectionEvent::Signal(signal));
    let mut phase = Phase::NotStarted;

    while let Some(step) = steps.next().await {
        match (phase, step) {
            (Phase::NotStarted, Step::MakeOffer) => {
                let offer =
                    set_local_description(&connection, connection.create_offer().into()).await?;
                send(Signal::Offer(offer));
                phase = Phase::AwaitingAnswer;
            }
            (Phase::NotStarted, Step::Apply(Signal::Offer(offer))) => {
                set_remote_description(&connection, RtcSdpType::Offer, &offer).await?;
                let answer =
                    set_local_description(&connection, connection.create_answer().into()).await?;
                send(Signal::Answer(answer));
                phase = Phase::Described;
            }
            (Phase::AwaitingAnswer, Step::Apply(Signal::Answer(answer))) => {
                set_remote_description(&connection, RtcSdpType::Answer, &answer).await?;
                phase = Phase::Described;
            }
            (_, Step::Apply(Signal::IceCandidate(json))) => add_candidate(&connection, &json).await,
            (_, Step::SendCandidate(candidate)) => {
                let candidate = Candidate {
                    candidate,
                    media_section: MEDIA_SECTION,
                };
                let json = serde_json::to_string(&candidate).expect("a candidate is plain data");
                send(Signal::IceCandidate(json));
            }
            (_, Step::MakeOffer | Step::Apply(_)) => {
                tracing::debug!(?phase, "ignoring an offer or answer that is out of turn");
            }
        }
    }
    Ok(())
}

/// Adopts the description that `created` gives, and returns its text.
async fn set_local_description(
    connection: &RtcPeerConnection,
    created: JsFuture,
) -> Result<String, JsValue> {
    let description: RtcSessionDescriptionInit = created.await?.unchecked_into();
    JsFuture::from(connection.set_local_description(&description)).await?;
    description
        .get_sdp()
        .ok_or_else(|| JsValue::from_str("the browser's description is empty"))
}

async fn set_remote_description(
    connection: &RtcPeerConnection,
    kind: RtcSdpType,
    sdp: &str,
) -> Result<(), JsValue> {
    let description = RtcSessionDescriptionInit::new(kind);
    description.set_sdp(sdp);
    JsFuture::from(connection.set_remote_description(&description)).await?;
    Ok(())
}

/// A candidate that the browser cannot use is no reason to give up on the rest.
async fn add_candidate(connection: &RtcPeerConnection, json: &str) {
    let Ok(Candidate { candidate, .. }) = serde_json::from_str(json) else {
        tracing::debug!("ignoring a malformed candidate");
        return;
    };
    let candidate = RtcIceCandidateInit::new(&candidate);
    candidate.set_sdp_m_line_index(Some(MEDIA_SECTION));

    let added = connection.add_ice_candidate_with_opt_rtc_ice_candidate_init(Some(&candidate));
    if let Err(error) = JsFuture::from(added).await {
        tracing::debug!(?error, "the browser refused a candidate");
    }
}
