//! Packets between keyed clients.

use serde_json::json;
use twinwell_relay::{Options, Relay};

use crate::client::{Client, metric, start, start_with};

fn pair(relay: &Relay) -> (Client, Client) {
    let mut first = Client::keyed(relay, "/a", 1);
    let second = Client::keyed(relay, "/a", 2);
    assert_eq!(first.next(), json!({"NewPeer": second.id}));
    (first, second)
}

#[test]
fn packets_stay_in_their_room_and_in_order_and_name_their_sender() {
    let relay = start();
    let (mut sender, mut receiver) = pair(&relay);
    let mut stranger = Client::keyed(&relay, "/b", 3);
    stranger.packet(&receiver.id, "from outside");
    stranger.ping();

    // More than the burst of signals, and both the smallest and the largest.
    let mut payloads: Vec<_> = (0..3000).map(|number| number.to_string()).collect();
    payloads.extend([String::new(), "x".repeat(66_000 - 16)]);
    for payload in &payloads {
        sender.packet(&receiver.id, payload);
    }
    drop(sender.socket);
    for payload in &payloads {
        assert_eq!(
            receiver.next(),
            json!({"from": sender.id, "payload": payload})
        );
    }
    assert_eq!(receiver.next(), json!({"PeerLeft": sender.id}));

    assert_eq!(metric(&relay, "carried_packets_total"), 3002);
    let bytes = payloads.concat().len() as u64;
    assert_eq!(metric(&relay, "carried_bytes_total"), bytes);
    let dropped = r#"dropped_packets_total{reason="no_receiver"}"#;
    assert_eq!(metric(&relay, dropped), 1);
    let refused = r#"refusals_total{reason="bad_message"}"#;
    assert_eq!(metric(&relay, refused), 0, "leaving is no fault");
}

#[test]
fn a_client_that_does_not_read_loses_packets_but_no_events_and_is_still_heard() {
    let relay = start_with(Options {
        max_bytes_per_second: u32::MAX,
        ..Options::default()
    });
    let (mut sender, mut slow) = pair(&relay);
    let payload = "x".repeat(60_000);
    let mut sent = 0;
    while metric(&relay, r#"dropped_packets_total{reason="queue_full"}"#) == 0 {
        assert!(sent < 1000, "the queue has no bound");
        sender.packet(&slow.id, &payload);
        sent += 1;
    }
    sender.signal(&slow.id, "an event");
    slow.packet(&sender.id, "heard");
    assert_eq!(sender.next()["payload"], "heard");

    let mut received = 0;
    while slow.next()["Signal"]["data"] != "an event" {
        received += 1;
    }
    assert!(received < sent);
    sender.packet(&slow.id, &payload);
    assert_eq!(slow.next()["payload"], payload);
}
