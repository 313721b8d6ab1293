//! The limits on keyed clients, and on addresses.

use std::{io::Read, net::TcpStream, thread, time::Duration};

use tungstenite::{ClientRequestBuilder, Error, HandshakeError, Message, WebSocket};
use twinwell_relay::{Options, Relay};

use crate::client::{Client, connect, metric, start, start_with, wait_until};

#[test]
fn each_limit_on_a_keyed_client_closes_with_its_reason() {
    let relay = start_with(Options {
        max_bytes_per_second: 10_000,
        ..Options::default()
    });
    let [mut wordy, mut large, mut short, mut hasty] =
        ["/a", "/b", "/c", "/d"].map(|path| Client::keyed(&relay, path, 1));
    let nobody = uuid::Uuid::nil().to_string().into();
    wordy.signal(&nobody, &"x".repeat(17 << 10));
    assert_eq!(wordy.next(), "a message was malformed or over 16 KiB");
    large.packet(&nobody, &"x".repeat(66_001 - 16));
    short.send(Message::binary(vec![0; 15]));
    for client in [&mut large, &mut short] {
        assert_eq!(client.next(), "a packet was malformed or over 66,000 bytes");
    }
    for _ in 0..5000 {
        hasty.packet(&nobody, "");
    }
    assert_eq!(hasty.next(), "too many bytes");
    let refused = r#"refusals_total{reason="too_many_bytes"}"#;
    assert_eq!(metric(&relay, refused), 1);
}

#[test]
#[ignore = "waits for 20 seconds"]
fn only_a_silent_keyed_client_is_closed_after_20_seconds() {
    let relay = start();
    let mut plain = Client::join(&relay, "/a");
    let mut pinging = Client::keyed(&relay, "/b", 1);
    let mut silent = Client::keyed(&relay, "/c", 2);
    thread::sleep(Duration::from_secs(10));
    pinging.ping();
    assert_eq!(silent.next(), "idle for too long");
    pinging.ping();
    plain.signal(&plain.id.clone(), "still here");
    assert_eq!(plain.next()["Signal"]["data"], "still here");
}

/// Returns `None` if the relay refuses with 429.
fn join_for(relay: &Relay, forwarded_for: &str) -> Option<WebSocket<TcpStream>> {
    let request = ClientRequestBuilder::new("ws://relay/a".parse().unwrap())
        .with_header("X-Forwarded-For", forwarded_for);
    match tungstenite::client(request, connect(relay)) {
        Ok((socket, _)) => Some(socket),
        Err(HandshakeError::Failure(Error::Http(response))) if response.status() == 429 => None,
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn an_address_has_only_so_many_connections_whatever_it_claims() {
    let relay = start_with(Options {
        max_per_address: Some(2),
        ..Options::default()
    });
    let first = join_for(&relay, "192.0.2.1").unwrap();
    let _second = join_for(&relay, "192.0.2.2").unwrap();
    let mut refusal = String::new();
    connect(&relay).read_to_string(&mut refusal).unwrap();
    assert!(refusal.starts_with("HTTP/1.1 429"));
    assert!(refusal.ends_with("too many connections from your address\n"));
    drop(first);
    wait_until(|| join_for(&relay, "192.0.2.3").is_some());
}

#[test]
fn a_trusted_proxy_says_whose_connection_it_is() {
    let relay = start_with(Options {
        max_per_address: Some(1),
        trusted_proxies: vec![[127, 0, 0, 1].into(), [10, 0, 0, 1].into()],
        ..Options::default()
    });
    let first = join_for(&relay, "192.0.2.1").unwrap();
    let _second = join_for(&relay, "192.0.2.2").unwrap();
    for header in ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.1, 10.0.0.1"] {
        assert!(join_for(&relay, header).is_none(), "{header}");
    }
    // With no address to go by, it counts as the proxy's own.
    let _third = join_for(&relay, "unknown").unwrap();
    assert!(join_for(&relay, "192.0.2.9, unknown").is_none());
    drop(first);
    wait_until(|| join_for(&relay, "192.0.2.1").is_some());
}
