//! Who has made an HTTP request, and their place under the limits on connections.

use std::{net::IpAddr, sync::Arc};

use axum::http::HeaderMap;
use tokio::sync::OwnedSemaphorePermit;

use crate::{
    addresses::{Addresses, Place, subscriber_of},
    metrics::Metrics,
    refusal::Refusal,
};

/// Held for as long as a connection lives, as HTTP or as a websocket, so that the limits count it.
pub(crate) struct Connection {
    /// The other end of the TCP connection, which may be a proxy.
    pub(crate) peer: IpAddr,
    pub(crate) addresses: Addresses,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) _place: Place,
    pub(crate) _permit: OwnedSemaphorePermit,
}

/// Every request carries one as an extension.
#[derive(Clone)]
pub struct Caller {
    address: IpAddr,
    connection: Arc<Connection>,
}

/// Keeps a websocket counted under the limits, until it is dropped.
pub struct SocketPermit {
    _place: Place,
    _connection: Arc<Connection>,
}

impl Caller {
    pub(crate) fn new(connection: Arc<Connection>, headers: &HeaderMap) -> Self {
        Self {
            address: connection.addresses.client_of(connection.peer, headers),
            connection,
        }
    }

    /// The client's address. Behind a trusted proxy, it is the one that the proxy saw.
    pub fn address(&self) -> IpAddr {
        self.address
    }

    /// What to count their requests under. Loopback is not counted, since a proxy on this machine
    /// makes everyone seem to come from there.
    pub fn subscriber(&self) -> Option<IpAddr> {
        if self.address.is_loopback() {
            return None;
        }
        Some(subscriber_of(self.address))
    }

    /// Call this before upgrading to a websocket. Returns `None` if the client has too many.
    pub fn socket_permit(&self) -> Option<SocketPermit> {
        let connection = &self.connection;
        let addresses = &connection.addresses;
        let Some(place) = addresses.admit_forwarded(connection.peer, self.address) else {
            connection.metrics.count_refusal(Refusal::AddressFull);
            tracing::debug!("refusing a connection: {}", Refusal::AddressFull.reason());
            return None;
        };
        Some(SocketPermit {
            _place: place,
            _connection: connection.clone(),
        })
    }
}
