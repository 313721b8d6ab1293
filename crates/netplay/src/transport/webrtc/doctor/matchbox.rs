//! Tests a relay of matchbox's protocol: it must let us into a room.

use futures::{FutureExt, select};
use serde::Deserialize;
use url::Url;
use web_time::Instant;

use crate::{
    Address,
    random::random_bytes,
    timer::Timer,
    transport::webrtc::{
        clock::offset_to,
        dial::{NO_ANSWER, dial},
        platform::{Socket, sleep},
        probe::{ClockReading, RelayKind, WorkingRelay},
        websocket::Frame,
    },
};

const WRONG_PROTOCOL: &str =
    "it does not speak matchbox's protocol; a Nostr relay is written nostr+wss://HOST";

/// A relay's first message.
#[derive(Deserialize)]
enum Greeting {
    /// From a Twinwell relay, to a client that brings a key.
    Welcome {
        carries: bool,
    },
    IdAssigned(serde::de::IgnoredAny),
}

pub(super) async fn probe(relay: &Url, address: &Address) -> Result<WorkingRelay, String> {
    let mut url = address.room_url(relay);
    let key = hex::encode(random_bytes::<16>());
    url.query_pairs_mut().append_pair("key", &key);

    let began = Instant::now();
    let mut deadline = sleep(Timer::RelayTest.duration());
    let mut socket = select! {
        socket = dial(&url, &address.trust).fuse() => socket?,
        () = deadline => return Err(NO_ANSWER.into()),
    };
    let offset = socket.server_date().map(offset_to);
    let kind = select! {
        kind = read_greeting(&mut socket).fuse() => kind?,
        () = deadline => return Err(WRONG_PROTOCOL.into()),
    };
    Ok(WorkingRelay {
        kind,
        time: began.elapsed(),
        clock: offset.map_or(ClockReading::None, ClockReading::Stated),
    })
}

async fn read_greeting(socket: &mut Socket) -> Result<RelayKind, String> {
    let frame = socket.receive().await.map_err(|closed| closed.reason())?;
    let Frame::Text(json) = frame else {
        return Err(WRONG_PROTOCOL.into());
    };
    match serde_json::from_str(&json) {
        Ok(Greeting::Welcome { carries }) => Ok(RelayKind::Twinwell { carries }),
        Ok(Greeting::IdAssigned(_)) => Ok(RelayKind::Matchbox),
        Err(_) => Err(WRONG_PROTOCOL.into()),
    }
}
