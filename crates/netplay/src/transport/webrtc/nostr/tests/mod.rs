//! Signalling through Nostr, on simulated relays and on mock ones.

#[cfg(not(target_family = "wasm"))]
mod relays;
mod rosters;

use crate::transport::webrtc::signal::{Signal, SignallingId};

fn id(number: u128) -> SignallingId {
    matchbox_protocol::PeerId(uuid::Uuid::from_u128(number))
}

/// An offer, and then candidates.
fn signals() -> Vec<Signal> {
    let candidates = (0..4).map(|number| Signal::IceCandidate(format!("candidate {number}")));
    [Signal::Offer("v=0 10.1.2.3".into())]
        .into_iter()
        .chain(candidates)
        .collect()
}
