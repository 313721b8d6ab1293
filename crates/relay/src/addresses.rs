//! Limits the connections from each address, so that one machine cannot fill the relay.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex},
};

use axum::http::HeaderMap;

use crate::{
    lock::lock,
    options::{DEFAULT_MAX_PER_ADDRESS, Options},
};

#[derive(Clone)]
pub(crate) struct Addresses(Arc<Table>);

struct Table {
    explicit_limit: Option<u32>,
    trusted_proxies: Vec<IpAddr>,
    connections: Mutex<HashMap<IpAddr, u32>>,
}

/// One of an address's connections, which is given up when this is dropped. It holds `None` if
/// nothing was counted.
pub(crate) struct Place(Option<(Addresses, IpAddr)>);

impl Addresses {
    pub(crate) fn new(options: &Options) -> Self {
        let proxies = options.trusted_proxies.iter();
        Self(Arc::new(Table {
            explicit_limit: options.max_per_address,
            trusted_proxies: proxies.map(IpAddr::to_canonical).collect(),
            connections: Mutex::default(),
        }))
    }

    /// For a new TCP connection. Returns `None` if its address has too many. A trusted proxy is not
    /// counted itself: its requests will say whose they are.
    pub(crate) fn admit(&self, peer: IpAddr) -> Option<Place> {
        if self.is_trusted(peer) {
            return Some(Place(None));
        }
        self.take_place(peer)
    }

    /// For a request to open a websocket. Returns `None` if a trusted proxy makes it for a client
    /// that has too many connections.
    pub(crate) fn admit_forwarded(&self, peer: IpAddr, client: IpAddr) -> Option<Place> {
        if self.is_trusted(peer) {
            return self.take_place(client);
        }
        Some(Place(None))
    }

    /// Whose request this is, when it comes over a connection from `peer`.
    pub(crate) fn client_of(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        if self.is_trusted(peer)
            && let Some(client) = self.forwarded_for(headers)
        {
            return client.to_canonical();
        }
        peer.to_canonical()
    }

    /// Each proxy appends the address that it saw. So the client's is the last that is not a trusted
    /// proxy's, and whatever stands before that, the client may have made up.
    fn forwarded_for(&self, headers: &HeaderMap) -> Option<IpAddr> {
        for header in headers.get_all("x-forwarded-for").iter().rev() {
            for entry in header.as_bytes().rsplit(|byte| *byte == b',') {
                let address = str::from_utf8(entry).ok()?.trim().parse().ok()?;
                if !self.is_trusted(address) {
                    return Some(address);
                }
            }
        }
        None
    }

    fn is_trusted(&self, address: IpAddr) -> bool {
        self.0.trusted_proxies.contains(&address.to_canonical())
    }

    fn take_place(&self, address: IpAddr) -> Option<Place> {
        let address = address.to_canonical();
        let limit = match self.0.explicit_limit {
            Some(limit) => limit,
            None if address.is_loopback() => return Some(Place(None)),
            None => DEFAULT_MAX_PER_ADDRESS,
        };
        let subscriber = subscriber_of(address);
        let mut connections = lock(&self.0.connections);
        let count = connections.get(&subscriber).copied().unwrap_or(0);
        if count >= limit {
            return None;
        }
        connections.insert(subscriber, count + 1);
        Some(Place(Some((self.clone(), subscriber))))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Some((addresses, subscriber)) = &self.0 else {
            return;
        };
        let mut connections = lock(&addresses.0.connections);
        if let Some(count) = connections.get_mut(subscriber) {
            *count -= 1;
            if *count == 0 {
                connections.remove(subscriber);
            }
        }
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
pub(crate) fn subscriber_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(addresses: &Addresses, address: &str, tries: usize) -> Vec<Place> {
        (0..tries)
            .filter_map(|_| addresses.admit(address.parse().unwrap()))
            .collect()
    }

    #[test]
    fn by_default_only_loopback_has_no_limit() {
        let addresses = Addresses::new(&Options::default());
        for (address, count) in [("192.0.2.1", 512), ("::1", 600), ("::ffff:127.0.0.1", 600)] {
            assert_eq!(admitted(&addresses, address, 600).len(), count, "{address}");
        }
        assert!(lock(&addresses.0.connections).is_empty());
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address_and_mapped_ipv4_as_itself() {
        let addresses = Addresses::new(&Options {
            max_per_address: Some(1),
            ..Options::default()
        });
        let _held = ["2001:db8::1", "::ffff:192.0.2.1"].map(|first| admitted(&addresses, first, 1));
        for (address, count) in [
            ("2001:db8::ffff:0:0:2", 0),
            ("2001:db8:0:1::1", 1),
            ("192.0.2.1", 0),
            ("::ffff:192.0.2.2", 1),
        ] {
            assert_eq!(admitted(&addresses, address, 1).len(), count, "{address}");
        }
    }
}
