//! Clients that give a key: their ids, their places, and meeting plain clients.

use serde_json::json;
use twinwell_relay::Options;

use crate::client::{Client, get, metric, start, start_with, wait_until};

const UPDATE: &str =
    "the other side runs another version (protocol 2; this one has 1); update Twinwell";
const OLDER: &str = "the other side runs another version (protocol 1)";

#[test]
fn the_id_is_the_hash_of_the_key() {
    // From Python's hashlib and uuid.
    let id = "7c3ccd10-bb7e-c37b-46d3-7926ae627426";
    let relay = start();
    for room in ["/a", "/health", "/metrics"] {
        assert_eq!(
            Client::keyed(&relay, room, 1).welcome,
            json!({"id": id, "carries": true, "peers": [], "waiting": 0})
        );
    }
    for key in ["", "01", &"g".repeat(32), &"0".repeat(34)] {
        let response = get(&relay, &format!("/a?key={key}"));
        assert!(response.starts_with("HTTP/1.1 400"), "{key}");
    }
}

#[test]
fn a_key_that_returns_to_a_full_room_takes_its_own_place() {
    let relay = start();
    let mut crowd: Vec<_> = (0..32)
        .map(|key| Client::keyed(&relay, "/a", key))
        .collect();
    let ids: Vec<_> = crowd.iter().map(|client| client.id.clone()).collect();
    assert_eq!(Client::keyed(&relay, "/a", 32).id, "the room is full");

    let mut returned = Client::keyed(&relay, "/a", 30);
    assert_eq!(returned.id, ids[30]);
    let mut former = crowd.remove(30);
    assert_eq!(former.next(), json!({"NewPeer": ids[31]}));
    assert_eq!(
        former.next(),
        "a newer connection has taken this one's place"
    );
    drop(former);
    // The other is the one that asks.
    wait_until(|| metric(&relay, "connections") == 33);

    let last = &mut crowd[30];
    assert_eq!(last.next(), json!({"NewPeer": ids[30]}));
    last.packet(&ids[30], "hello again");
    last.ping();
    assert_eq!(returned.next()["payload"], "hello again");
    assert_eq!(returned.welcome["peers"], json!(ids[..30]));
    assert_eq!(returned.welcome["later"], json!(ids[31..]));
}

#[test]
fn waiting_counts_incomplete_groups_under_any_rules() {
    let relay = start();
    let mut first = Client::keyed(&relay, "/quick~a?next=2", 1);
    let other_rules = Client::keyed(&relay, "/quick~b~c?next=2", 2);
    let other_queue = Client::keyed(&relay, "/slow~a?next=2", 3);
    let no_queue = Client::keyed(&relay, "/quick~a", 4);
    let mut returned = Client::keyed(&relay, "/quick~b~c?next=2", 2);
    let counts = [&first, &other_rules, &other_queue, &no_queue, &returned]
        .map(|client| client.welcome["waiting"].as_u64().unwrap());
    assert_eq!(counts, [1, 2, 1, 0, 2]);
    assert_eq!(first.ping(), 2);
    assert_eq!(metric(&relay, "waiting"), 3);

    let partner = Client::keyed(&relay, "/quick~a?next=2", 5);
    assert_eq!(partner.welcome["peers"], json!([first.id]));
    assert_eq!(returned.ping(), 1);
    drop((first, partner, other_rules, other_queue, no_queue));
    wait_until(|| metric(&relay, "connections") == 2);
    assert_eq!(returned.ping(), 1);
    drop(returned);
    wait_until(|| metric(&relay, "waiting") == 0 && metric(&relay, "rooms") == 0);
}

#[test]
fn unknown_json_is_skipped_and_other_text_is_refused() {
    let relay = start();
    let mut client = Client::keyed(&relay, "/a", 1);
    for text in [r#"{"Witness":{"a":1}}"#, r#""Later""#, r#""KeepAlive""#] {
        client.say(text);
    }
    client.ping();
    client.say("{");
    assert_eq!(client.next(), "not a matchbox message");
}

#[test]
fn a_plain_newcomer_is_told_to_update_and_the_members_hear_of_it() {
    let relay = start();
    let mut member = Client::keyed(&relay, "/a", 1);
    let plain = Client::join(&relay, "/a");
    assert_eq!((plain.id, plain.close_code), (UPDATE.into(), Some(4001)));
    assert_eq!(member.next(), "OlderPeer");
    member.ping();
}

#[test]
fn a_keyed_newcomer_closes_a_lone_plain_member_but_never_a_pair() {
    let relay = start();
    let [mut alone, _first, mut second] =
        ["/a?next=2", "/b", "/b"].map(|path| Client::join(&relay, path));
    for room in ["/a?next=2", "/b"] {
        let keyed = Client::keyed(&relay, room, 1);
        assert_eq!((keyed.id, keyed.close_code), (OLDER.into(), Some(4001)));
    }
    assert_eq!(
        (alone.next(), alone.close_code),
        (UPDATE.into(), Some(4001))
    );
    assert_eq!(Client::keyed(&relay, "/a?next=2", 1).welcome["waiting"], 1);
    second.signal(&second.id.clone(), "still here");
    assert_eq!(second.next()["Signal"]["data"], "still here");
}

#[test]
fn with_carrying_off_both_kinds_mix_and_packets_are_dropped() {
    let relay = start_with(Options {
        carry: false,
        ..Options::default()
    });
    let mut plain = Client::join(&relay, "/a");
    let mut keyed = Client::keyed(&relay, "/a", 1);
    assert_eq!(keyed.welcome["carries"], false);
    assert_eq!(keyed.welcome["peers"], json!([plain.id]));
    assert_eq!(plain.next(), json!({"NewPeer": keyed.id}));
    keyed.packet(&keyed.id.clone(), "dropped");
    keyed.packet(&plain.id, "dropped");
    keyed.signal(&plain.id, "passed on");
    assert_eq!(plain.next()["Signal"]["data"], "passed on");
    keyed.ping();
    let dropped = r#"dropped_packets_total{reason="carrying_off"}"#;
    assert_eq!(metric(&relay, dropped), 2);
}
