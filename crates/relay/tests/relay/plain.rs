//! Matchbox's protocol, and plain HTTP.

use std::io::Read;

use serde_json::json;
use tungstenite::Message;
use twinwell_relay::{Options, Relay};

use crate::client::{Client, connect, get, start};

#[test]
fn signals_stay_in_their_room_and_an_empty_room_is_freed() {
    let relay = start();
    let [mut first, mut second, mut stranger] =
        ["/a", "/a", "/b"].map(|path| Client::join(&relay, path));
    assert_eq!(first.next(), json!({"NewPeer": second.id}));
    stranger.signal(&first.id, "from outside");
    // Its echo shows that the relay has dealt with the signal before it.
    stranger.signal(&stranger.id.clone(), "echo");
    assert_eq!(stranger.next()["Signal"]["data"], "echo");
    second.signal(&first.id, "from inside");
    assert_eq!(
        first.next(),
        json!({"Signal": {"sender": second.id, "data": "from inside"}})
    );
    assert!(
        get(&relay, "/health").starts_with("HTTP/1.1 200")
            && get(&relay, "/health").contains("\"rooms\":2")
    );

    drop(second.socket);
    assert_eq!(first.next(), json!({"PeerLeft": second.id}));
    drop((first, stranger));
    assert!((0..2000).any(|_| get(&relay, "/health").contains("\"rooms\":0")));
}

#[test]
fn quick_match_pairs_arrivals_two_by_two() {
    let relay = start();
    let mut clients = [(); 4].map(|()| Client::join(&relay, "/quick?next=2"));
    let ids = clients.each_ref().map(|client| client.id.clone());
    assert_eq!(
        [clients[0].next(), clients[2].next()],
        [json!({"NewPeer": ids[1]}), json!({"NewPeer": ids[3]})]
    );
    clients[2].signal(&ids[1], "across");
    clients[0].signal(&ids[1], "within");
    assert_eq!(clients[1].next()["Signal"]["data"], "within");
}

#[test]
fn each_limit_closes_with_its_reason() {
    let relay = start();
    let crowd: Vec<_> = (0..33).map(|_| Client::join(&relay, "/crowd")).collect();
    assert_eq!(crowd[32].id, "the room is full");

    let [mut wordy, mut hasty, mut foreign] =
        ["/a", "/b", "/c"].map(|path| Client::join(&relay, path));
    wordy.signal(&crowd[0].id, &"x".repeat(17 << 10));
    assert_eq!(wordy.next(), "a message was malformed or over 16 KiB");
    for _ in 0..3000 {
        hasty.signal(&crowd[0].id, "");
    }
    assert_eq!(hasty.next(), "too many messages");
    foreign
        .socket
        .send(Message::text("[".repeat(5000)))
        .unwrap();
    assert_eq!(foreign.next(), "not a matchbox message");
    let mut pinger = Client::join(&relay, "/d");
    pinger.say(r#""Ping""#);
    assert_eq!(pinger.next(), "not a matchbox message");
    assert!(get(&relay, &format!("/{}", "a".repeat(2000))).starts_with("HTTP/1.1 414"));
}

#[test]
fn a_connection_past_the_limit_is_answered_with_503() {
    let options = Options {
        max_connections: 1,
        ..Options::default()
    };
    let small = Relay::start("127.0.0.1:0", options).unwrap();
    let _only = Client::join(&small, "/a");
    let mut refusal = String::new();
    connect(&small).read_to_string(&mut refusal).unwrap();
    assert!(refusal.starts_with("HTTP/1.1 503"));
}

#[test]
fn shutting_down_tells_every_client() {
    let relay = start();
    let mut client = Client::join(&relay, "/health");
    drop(relay);
    assert_eq!(client.next(), "the relay is shutting down");
}

#[test]
fn the_web_folder_is_served_and_nothing_above_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("web")).unwrap();
    std::fs::write(folder.path().join("web/index.html"), "the page").unwrap();
    std::fs::write(folder.path().join("secret"), "the secret").unwrap();
    let relay = Relay::start(
        "127.0.0.1:0",
        Options {
            web: Some(folder.path().join("web")),
            ..Options::default()
        },
    )
    .unwrap();
    assert!(get(&relay, "/").ends_with("the page"));
    for path in ["/../secret", "/%2e%2e/secret"] {
        assert!(get(&relay, path).starts_with("HTTP/1.1 404"), "{path}");
    }
}
