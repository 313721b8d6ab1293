//! Connects to a host that has several addresses, by "happy eyeballs" (RFC 8305).
//!
//! On many networks IPv6 is set up but leads nowhere, and an attempt then hangs for longer than we
//! wait for a relay. So each address gets only a head start, and the first to answer wins.

use std::{io, net::SocketAddr};

use async_net::TcpStream;
use futures::{StreamExt, select, stream::FuturesUnordered};
use url::{Host, Url};

use super::runner::sleep;
use crate::timer::Timer;

pub(super) async fn connect(url: &Url) -> io::Result<TcpStream> {
    let port = url.port_or_known_default();
    let addresses = match (url.host(), port) {
        (Some(Host::Domain(name)), Some(port)) => async_net::resolve((name, port)).await?,
        _ => url.socket_addrs(|| port)?,
    };
    let stream = race(alternate_families(addresses), TcpStream::connect).await?;
    // Signals and inputs are small and urgent.
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Keeps the system's order within IPv6 and IPv4, and its choice of which goes first.
fn alternate_families(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let prefers_ipv6 = addresses.first().is_some_and(SocketAddr::is_ipv6);
    let (preferred, others): (Vec<_>, Vec<_>) = addresses
        .into_iter()
        .partition(|address| address.is_ipv6() == prefers_ipv6);

    let mut others = others.into_iter();
    let mut alternating = Vec::new();
    for address in preferred {
        alternating.push(address);
        alternating.extend(others.next());
    }
    alternating.extend(others);
    alternating
}

/// Starts the next attempt when one fails, or when the last one's head start is over.
async fn race<T, F: Future<Output = io::Result<T>>>(
    addresses: Vec<SocketAddr>,
    attempt: impl Fn(SocketAddr) -> F,
) -> io::Result<T> {
    let mut addresses = addresses.into_iter();
    let mut attempts = FuturesUnordered::new();
    let mut error = io::Error::other("its name has no address");
    loop {
        attempts.extend(addresses.next().map(&attempt));
        if attempts.is_empty() {
            return Err(error);
        }
        select! {
            () = sleep(Timer::NextAddress.duration()) => {}
            result = attempts.select_next_some() => match result {
                Ok(stream) => return Ok(stream),
                // A refusal says more than the other family's lack of a route.
                Err(_) if error.kind() == io::ErrorKind::ConnectionRefused => {}
                Err(cause) => error = cause,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;

    use futures::{executor::block_on, future::pending};

    use super::*;

    fn addresses(written: &str) -> Vec<SocketAddr> {
        let parse = |text: &str| text.parse().unwrap();
        written.split_whitespace().map(parse).collect()
    }

    /// The port says what the address does.
    async fn attempt(address: SocketAddr) -> io::Result<SocketAddr> {
        match address.port() {
            1 => pending().await,
            2 => Err(ErrorKind::ConnectionRefused.into()),
            3 => Err(ErrorKind::NetworkUnreachable.into()),
            _ => Ok(address),
        }
    }

    #[test]
    fn the_families_take_turns() {
        assert_eq!(
            alternate_families(addresses("[::1]:1 [::1]:2 [::1]:3 10.0.0.1:4 10.0.0.1:5")),
            addresses("[::1]:1 10.0.0.1:4 [::1]:2 10.0.0.1:5 [::1]:3")
        );
        assert_eq!(
            alternate_families(addresses("10.0.0.1:1 [::1]:2 [::1]:3")),
            addresses("10.0.0.1:1 [::1]:2 [::1]:3")
        );
    }

    #[test]
    fn an_address_that_hangs_or_fails_does_not_keep_us_from_the_next() {
        let all = addresses("[::1]:1 10.0.0.1:2 [::1]:1 10.0.0.1:80 [::1]:81");
        assert_eq!(block_on(race(all, attempt)).unwrap().port(), 80);
    }

    #[test]
    fn when_all_fail_a_refusal_is_the_cause() {
        for written in ["10.0.0.1:2 [::1]:3", "[::1]:3 10.0.0.1:2"] {
            let error = block_on(race(addresses(written), attempt)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::ConnectionRefused);
        }
        assert!(block_on(race(Vec::new(), attempt)).is_err());
    }
}
