//! Plain UDP: one socket, under a [`DatagramTransport`].

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
    time::Duration,
};

use socket2::{Domain, Socket, Type};
use tracing::{debug, trace};

use super::{Channel, DatagramTransport, Datagrams, Incoming, PeerId, Transport};
use crate::Error;

/// Room for a full window from several peers at once. The system may allow less.
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;
/// More than any datagram of ours, so that one which was cut short is still seen to be too long.
const READ_BYTES: usize = 2048;
/// Windows reports each datagram that found no listener as an error of a later read.
const MAX_FAILED_READS: usize = 64;

/// Connections to everyone in a room over plain UDP, on one machine or a local network.
///
/// One peer hosts, and the others join by the address of any peer that is still there. A room holds
/// up to 40.
///
/// **It is not encrypted, and anyone who can reach the port can join. It does no NAT traversal:**
/// every peer must be able to reach every other. Use [`WebRtc`](crate::WebRtc) on the internet.
///
/// ```no_run
/// # use twinwell_netplay::Udp;
/// let on_one_machine = Udp::host(7777)?;
/// let on_another = Udp::join("192.168.1.5:7777")?;
/// # Ok::<(), twinwell_netplay::Error>(())
/// ```
pub struct Udp {
    transport: DatagramTransport<UdpDatagrams>,
    local_address: SocketAddr,
}

struct UdpDatagrams {
    socket: UdpSocket,
    local_address: SocketAddr,
}

impl Udp {
    /// Starts a room on this port, on all of this machine's IPv4 and IPv6 addresses. With port 0 the
    /// system chooses one.
    pub fn host(port: u16) -> Result<Self, Error> {
        Self::host_on(SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), port))
    }

    /// Starts a room on one address of this machine. `[::]` means all of them.
    pub fn host_on(local: SocketAddr) -> Result<Self, Error> {
        let socket = UdpDatagrams::bind(local)?;
        Ok(Self {
            local_address: socket.local_address,
            transport: DatagramTransport::host(socket),
        })
    }

    /// Joins a room through a member, such as `"192.168.1.5:7777"`, or through the first to answer of
    /// a slice of addresses. It blocks while a host name is looked up.
    ///
    /// If none answers in 10 seconds, the room fails with [`Error::NoAnswer`].
    pub fn join(members: impl ToSocketAddrs) -> Result<Self, Error> {
        Self::join_from(SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), 0), members)
    }

    /// Like [`join`](Self::join), from a chosen address and port, at which others can join in turn.
    pub fn join_from(local: SocketAddr, members: impl ToSocketAddrs) -> Result<Self, Error> {
        let members = resolve(members)?;
        let socket = UdpDatagrams::bind(local)?;
        Ok(Self {
            local_address: socket.local_address,
            transport: DatagramTransport::join(socket, members),
        })
    }

    /// The address and port that this peer listens on.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }

    /// The peers that are connected, and where each is.
    pub fn peers(&self) -> impl Iterator<Item = (PeerId, SocketAddr)> {
        let peers = self.transport.peers();
        peers.map(|(peer, &address)| (peer, address))
    }
}

impl Transport for Udp {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.transport.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.transport.send(peer, channel, bytes);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.transport.disconnect(peer);
    }
}

impl UdpDatagrams {
    fn bind(local: SocketAddr) -> Result<Self, Error> {
        let mut opened = Self::open(local);
        if let Err(error) = &opened
            && error.kind() != ErrorKind::AddrInUse
            && local.ip() == Ipv6Addr::UNSPECIFIED
        {
            debug!(%error, "cannot listen on IPv6; trying IPv4 alone");
            opened = Self::open(SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), local.port()));
        }
        opened.map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => Error::PortInUse(local.port()),
            _ => Error::bad_address(format!(
                "cannot listen on {local} ({error}); choose an address of this machine, and a port above 1023"
            )),
        })
    }

    fn open(local: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(local), Type::DGRAM, None)?;
        if local.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        if let Err(error) = socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES) {
            debug!(%error, "keeping the usual receive buffer");
        }
        socket.set_nonblocking(true)?;
        socket.bind(&local.into())?;

        let socket = UdpSocket::from(socket);
        let local_address = socket.local_addr()?;
        Ok(Self {
            socket,
            local_address,
        })
    }
}

impl Datagrams for UdpDatagrams {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        let mut to = *to;
        if let (IpAddr::V4(ip), SocketAddr::V6(_)) = (to.ip(), self.local_address) {
            to.set_ip(ip.to_ipv6_mapped().into());
        }
        if let Err(error) = self.socket.send_to(datagram, to) {
            trace!(%error, "cannot send a datagram");
        }
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; READ_BYTES];
        for _ in 0..MAX_FAILED_READS {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => return Some((canonical(from), buffer[..length].to_vec())),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => trace!(%error, "cannot receive a datagram"),
            }
        }
        None
    }

    fn locate(&self, address: SocketAddr, introducer: &SocketAddr) -> Option<SocketAddr> {
        seen_from_here(address, *introducer)
    }
}

fn resolve(members: impl ToSocketAddrs) -> Result<Vec<SocketAddr>, Error> {
    let bad_address = |problem: String| {
        Error::bad_address(format!(
            "cannot join {problem}; write a player's host and port, such as 192.168.1.5:7777 or [fd00::5]:7777"
        ))
    };
    let resolved = members
        .to_socket_addrs()
        .map_err(|error| bad_address(format!("that address ({error})")))?;
    let members: Vec<_> = resolved.map(canonical).collect();
    match members.iter().find(|&&address| !is_one_socket(address)) {
        Some(address) => Err(bad_address(address.to_string())),
        None => Ok(members),
    }
}

/// Our address for a peer that `introducer` reaches at `address`.
fn seen_from_here(address: SocketAddr, introducer: SocketAddr) -> Option<SocketAddr> {
    let mut address = canonical(address);
    if !is_one_socket(address) {
        return None;
    }
    // It is on the introducer's machine, which is not ours.
    if address.ip().is_loopback() && !introducer.ip().is_loopback() {
        let port = address.port();
        address = introducer;
        address.set_port(port);
    }
    // A link-local address needs our own number for the network interface.
    if let (SocketAddr::V6(address), SocketAddr::V6(introducer)) = (&mut address, introducer)
        && address.ip().is_unicast_link_local()
    {
        address.set_scope_id(introducer.scope_id());
    }
    Some(address)
}

/// An IPv6 socket shows an IPv4 address as `::ffff:a.b.c.d`.
fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

fn is_one_socket(address: SocketAddr) -> bool {
    let ip = address.ip();
    address.port() != 0 && !ip.is_unspecified() && !ip.is_multicast() && ip != Ipv4Addr::BROADCAST
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(address: &str, introducer: &str) -> Option<String> {
        let seen = seen_from_here(address.parse().unwrap(), introducer.parse().unwrap())?;
        Some(seen.to_string())
    }

    #[test]
    fn an_introduced_address_is_made_to_work_from_here() {
        for (address, introducer, expected) in [
            ("192.0.2.7:1", "192.0.2.5:9", "192.0.2.7:1"),
            ("192.0.2.7:1", "127.0.0.1:9", "192.0.2.7:1"),
            ("127.0.0.1:1", "[::1]:9", "127.0.0.1:1"),
            ("127.0.0.1:1", "192.0.2.5:9", "192.0.2.5:1"),
            ("[::1]:1", "192.0.2.5:9", "192.0.2.5:1"),
            ("[::ffff:127.0.0.1]:1", "[fd00::5]:9", "[fd00::5]:1"),
            ("[fe80::7]:1", "[fe80::5%3]:9", "[fe80::7%3]:1"),
        ] {
            assert_eq!(seen(address, introducer).as_deref(), Some(expected));
        }
    }

    #[test]
    fn an_address_of_no_single_socket_is_never_dialled() {
        for address in [
            "0.0.0.0:1",
            "192.0.2.7:0",
            "224.0.0.1:1",
            "255.255.255.255:1",
            "[ff02::1]:1",
        ] {
            assert_eq!(seen(address, "192.0.2.5:9"), None);
            assert!(resolve(address).is_err(), "{address}");
        }
    }

    #[test]
    fn an_address_with_no_port_is_an_error_that_shows_one() {
        let error = resolve("127.0.0.1").unwrap_err().to_string();
        assert!(error.contains("192.168.1.5:7777"), "{error}");
    }
}
