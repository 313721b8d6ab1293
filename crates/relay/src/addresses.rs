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

/// Where a TCP connection comes from.
pub(crate) enum Origin {
    Client {
        _place: Place,
    },
    /// Not counted itself. Its request will say whose connection it is.
    TrustedProxy(IpAddr),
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

    /// For a new TCP connection. Returns `None` if its address has too many.
    pub(crate) fn admit(&self, address: IpAddr) -> Option<Origin> {
        if self.is_trusted(address) {
            return Some(Origin::TrustedProxy(address));
        }
        let place = self.take_place(address)?;
        Some(Origin::Client { _place: place })
    }

    /// For a request to enter a room. Returns `None` if a trusted proxy makes it for an address
    /// that has too many connections.
    pub(crate) fn admit_forwarded(&self, origin: &Origin, headers: &HeaderMap) -> Option<Place> {
        match origin {
            Origin::Client { .. } => Some(Place(None)),
            Origin::TrustedProxy(proxy) => {
                self.take_place(self.forwarded_for(headers).unwrap_or(*proxy))
            }
        }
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
fn subscriber_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(addresses: &Addresses, address: &str, tries: usize) -> Vec<Origin> {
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
