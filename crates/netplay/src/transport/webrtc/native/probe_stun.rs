//! Tests STUN servers, and tells the kind of NAT from the addresses at which they see one socket.

use std::net::SocketAddr;

use async_net::UdpSocket;
use futures::future::{join, join_all};
use rtc_stun::{
    message::{Getter, METHOD_BINDING},
    xoraddr::XorMappedAddress,
};

use super::stun::{self, Answer};
use crate::transport::webrtc::probe::{IceFailure, IceResult, Nat, StunFindings};

/// What one address of one server said.
struct Binding {
    server: SocketAddr,
    result: IceResult,
    /// Our address, as it saw it.
    seen: Option<SocketAddr>,
    /// Our address, as we know it.
    own: Option<SocketAddr>,
}

pub(in crate::transport::webrtc) async fn probe_stun(urls: &[String]) -> StunFindings {
    let resolved = join_all(urls.iter().map(|url| stun::resolve(url))).await;
    let mut addresses: Vec<SocketAddr> = resolved.iter().flatten().flatten().copied().collect();
    addresses.sort();
    addresses.dedup();
    let (ipv4, ipv6): (Vec<_>, Vec<_>) = addresses.into_iter().partition(SocketAddr::is_ipv4);
    let (ipv4, ipv6) = join(bind_all(&ipv4), bind_all(&ipv6)).await;

    let mut servers = Vec::new();
    for addresses in resolved {
        servers.push(addresses.and_then(|addresses| {
            let bindings = ipv4.iter().chain(&ipv6);
            best_result(bindings.filter(|binding| addresses.contains(&binding.server)))
        }));
    }
    // Many opponents have no IPv6, so IPv4 decides wherever it works.
    let nat = classify(&ipv4).or_else(|| classify(&ipv6));
    StunFindings {
        nat: nat.unwrap_or_else(|| Nat::from_failures(&servers)),
        servers,
    }
}

/// The servers must be of one family.
async fn bind_all(servers: &[SocketAddr]) -> Vec<Binding> {
    let unasked = |failure: IceFailure| {
        let binding = |&server| Binding {
            server,
            result: Err(failure.clone()),
            seen: None,
            own: None,
        };
        servers.iter().map(binding).collect()
    };
    try_bind_all(servers).await.unwrap_or_else(unasked)
}

async fn try_bind_all(servers: &[SocketAddr]) -> Result<Vec<Binding>, IceFailure> {
    let Some(&first) = servers.first() else {
        return Ok(Vec::new());
    };
    let socket = UdpSocket::bind(stun::any_address_for(first)).await;
    let socket = socket.map_err(stun::not_asked)?;
    let mut requests = Vec::new();
    for &server in servers {
        requests.push((server, stun::request(METHOD_BINDING, &[])?));
    }

    let mut bindings = Vec::new();
    for (&server, answer) in servers.iter().zip(stun::exchange(&socket, &requests).await) {
        let read = answer.and_then(|answer| Ok((seen_address(&answer)?, answer.time)));
        bindings.push(Binding {
            server,
            seen: read.as_ref().ok().map(|&(seen, _)| seen),
            own: own_address(&socket, server).ok(),
            result: read.map(|(_, time)| time),
        });
    }
    Ok(bindings)
}

fn seen_address(answer: &Answer) -> Result<SocketAddr, IceFailure> {
    if let Some(error) = answer.error() {
        return Err(stun::refused(error));
    }
    let mut seen = XorMappedAddress::default();
    match seen.get_from(&answer.message) {
        Ok(()) => Ok(SocketAddr::new(seen.ip, seen.port)),
        Err(_) => Err(stun::refused("its answer holds no address")),
    }
}

/// Connecting a spare socket sends nothing, and shows which interface leads to the server.
fn own_address(socket: &UdpSocket, server: SocketAddr) -> std::io::Result<SocketAddr> {
    let spare = std::net::UdpSocket::bind(stun::any_address_for(server))?;
    spare.connect(server)?;
    let (interface, port) = (spare.local_addr()?.ip(), socket.local_addr()?.port());
    Ok(SocketAddr::new(interface, port))
}

/// A server works if any of its addresses does.
fn best_result<'a>(bindings: impl Iterator<Item = &'a Binding>) -> IceResult {
    let rank = |result: &&IceResult| match result {
        Ok(_) => 0,
        Err(IceFailure::NoAnswer) => 2,
        Err(IceFailure::NotAsked(_)) => 3,
        Err(_) => 1,
    };
    let best = bindings.map(|binding| &binding.result).min_by_key(rank);
    best.expect("a resolved server has an address").clone()
}

/// `None` if no server answered.
fn classify(bindings: &[Binding]) -> Option<Nat> {
    let answered = bindings.iter().filter(|binding| binding.seen.is_some());
    // A server on our side of the router says nothing about it.
    let beyond_nat: Vec<_> = answered
        .clone()
        .filter(|binding| binding.seen != binding.own)
        .collect();
    let Some(first) = beyond_nat.first() else {
        return (answered.count() > 0).then_some(Nat::None);
    };

    Some(if beyond_nat.iter().any(|other| other.seen != first.seen) {
        Nat::PortPerDestination
    } else if beyond_nat
        .iter()
        .any(|other| other.server.ip() != first.server.ip())
    {
        Nat::SamePort
    } else {
        // Some routers keep a port for one machine's ports, and take a new one for the next machine.
        Nat::Unknown
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = "192.168.1.2:5";

    /// Each pair is a server, and where it saw us.
    fn nat(answers: &[(&str, &str)]) -> Option<Nat> {
        let binding = |&(server, seen): &(&str, &str)| Binding {
            server: server.parse().unwrap(),
            result: Ok(Default::default()),
            seen: seen.parse().ok(),
            own: OWN.parse().ok(),
        };
        classify(&answers.iter().map(binding).collect::<Vec<_>>())
    }

    #[test]
    fn the_kind_of_nat_follows_from_where_servers_see_us() {
        let [a, also_a, b] = ["203.0.113.1:1", "203.0.113.1:2", "203.0.113.2:1"];
        let [port, other_port] = ["198.18.0.1:7", "198.18.0.1:8"];

        assert_eq!(nat(&[(a, OWN)]), Some(Nat::None));
        assert_eq!(nat(&[(a, port), (b, port)]), Some(Nat::SamePort));
        for second in [also_a, b] {
            let answers = [(a, port), (second, other_port)];
            assert_eq!(nat(&answers), Some(Nat::PortPerDestination));
        }
        for second in [(also_a, port), (b, "silent"), ("192.168.1.3:1", OWN)] {
            assert_eq!(nat(&[(a, port), second]), Some(Nat::Unknown));
        }
        assert_eq!(nat(&[(a, "silent")]), None);
    }
}
