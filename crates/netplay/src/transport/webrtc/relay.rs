//! The websocket to a relay, as a pair of channels.

use std::{pin::pin, time::Duration};

use async_tungstenite::{
    smol::connect_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};
use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    select,
};
use futures_timer::Delay;
use matchbox_socket::{PeerEvent, PeerRequest};
use twinwell_replay::internal::printable;

use crate::{
    Address, Error,
    transport::relays::{self, Relays},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(10);
const MAX_SIGNAL_BYTES: usize = 64 << 10;

/// Runs until the connection ends, and returns why it did.
pub(super) async fn run(
    address: Address,
    mut requests: UnboundedReceiver<PeerRequest>,
    events: UnboundedSender<PeerEvent>,
) -> Error {
    let Relays::Matchbox(relay) = &address.relays else {
        return Error::bad_address("this build cannot use Nostr relays; name a Twinwell relay");
    };
    let url = address.url_on(relay);
    let unreachable = |cause: String| Error::RelayUnreachable {
        relay: relays::name(relay).into(),
        cause: brief(&cause),
    };
    let limit = Some(MAX_SIGNAL_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let mut connecting = pin!(connect_async_with_config(url.as_str(), Some(config)).fuse());
    let mut timeout = Delay::new(CONNECT_TIMEOUT).fuse();
    let mut socket = select! {
        connected = connecting => match connected {
            Ok((socket, _)) => socket,
            Err(error) => return unreachable(error.to_string()),
        },
        () = timeout => return unreachable("no answer".into()),
    };

    let (mut greeted, mut keep_alive) = (false, Delay::new(KEEP_ALIVE).fuse());
    loop {
        let request = select! {
            request = requests.select_next_some() => request,
            () = keep_alive => {
                keep_alive = Delay::new(KEEP_ALIVE).fuse();
                PeerRequest::KeepAlive
            }
            () = timeout => match greeted {
                true => continue,
                false => return unreachable("it does not speak matchbox's protocol".into()),
            },
            message = socket.next().fuse() => match message {
                Some(Ok(Message::Text(text))) => {
                    if let Ok(event) = serde_json::from_str(&text) {
                        greeted = true;
                        let _ = events.unbounded_send(event);
                        // Lets the event be handled before the next is read, so none pile up.
                        Delay::new(Duration::ZERO).await;
                    }
                    continue;
                }
                Some(Ok(Message::Close(Some(close)))) if !close.reason.is_empty() => {
                    return Error::RelayClosed(brief(&close.reason));
                }
                Some(Ok(_)) => continue,
                Some(Err(_)) | None => break,
            },
        };
        let text = serde_json::to_string(&request).unwrap_or_default();
        if socket.send(Message::text(text)).await.is_err() {
            break;
        }
    }
    Error::RelayClosed("it stopped, or the network did".into())
}

fn brief(text: &str) -> String {
    printable(text.trim_start_matches("IO error: ")).chars().take(200).collect()
}
