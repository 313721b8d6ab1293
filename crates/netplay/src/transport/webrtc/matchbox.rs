//! Signalling through a server of matchbox's protocol, such as `twinwell relay`.

use std::time::Duration;

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    select,
};
use url::Url;

use super::{
    platform::sleep,
    signal::{Event, Request},
    websocket::{self, CONNECT_TIMEOUT, give_way},
};
use crate::{Address, Error, transport::relays};

const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// Runs until the connection ends, and returns why it did.
pub(super) async fn run(
    relay: &Url,
    address: &Address,
    mut requests: UnboundedReceiver<Request>,
    events: UnboundedSender<Event>,
) -> Error {
    let unreachable = |cause| Error::RelayUnreachable {
        relay: relays::name(relay).into(),
        cause,
    };
    let mut timeout = sleep(CONNECT_TIMEOUT);
    let mut socket = match websocket::connect(&address.url_on(relay)).await {
        Ok(socket) => socket,
        Err(cause) => return unreachable(cause),
    };
    let (mut greeted, mut keep_alive) = (false, sleep(KEEP_ALIVE));
    loop {
        let request = select! {
            request = requests.select_next_some() => request,
            () = keep_alive => {
                keep_alive = sleep(KEEP_ALIVE);
                Request::KeepAlive
            }
            () = timeout => match greeted {
                true => continue,
                false => return unreachable(
                    "it does not speak matchbox's protocol; a Nostr relay is written nostr+wss://HOST".into(),
                ),
            },
            message = socket.receive().fuse() => {
                match message.map(|text| serde_json::from_str(&text)) {
                    Ok(Ok(event)) => {
                        greeted = true;
                        let _ = events.unbounded_send(event);
                    }
                    Ok(Err(_)) => {}
                    Err(closed) => return Error::RelayClosed(closed.reason()),
                }
                give_way().await;
                continue;
            }
        };
        if let Err(closed) = socket
            .send(serde_json::to_string(&request).unwrap_or_default())
            .await
        {
            return Error::RelayClosed(closed.reason());
        }
    }
}
