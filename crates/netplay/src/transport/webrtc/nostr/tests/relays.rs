//! Signalling through mock relays on loopback, each with a fault. `tests/nostr.rs` has a real one.

use std::{
    net::{TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use async_tungstenite::tungstenite;
use futures::{
    FutureExt, StreamExt,
    channel::mpsc::unbounded,
    executor::block_on,
    future::{Either, select},
    select,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::{super::run, signals};
use crate::transport::webrtc::{
    clock::offset_to,
    platform::sleep,
    signal::{RelayEvent, RelayRequest},
};

/// A relay that sends every client whatever `answer` makes of any client's message.
fn mock(answer: impl Fn(&Value) -> Vec<Value> + Send + Sync + 'static) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = url_of(&listener);
    let relay = Arc::new(Mock {
        answer: Box::new(answer),
        clients: Mutex::default(),
    });
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let relay = relay.clone();
            thread::spawn(move || relay.serve(stream));
        }
    });
    url
}

type Answer = dyn Fn(&Value) -> Vec<Value> + Send + Sync;

struct Mock {
    answer: Box<Answer>,
    clients: Mutex<Vec<mpsc::Sender<String>>>,
}

impl Mock {
    /// Runs until the client leaves.
    fn serve(&self, stream: TcpStream) -> Option<()> {
        let mut socket = tungstenite::accept(stream).ok()?;
        let poll_interval = Duration::from_millis(10);
        socket
            .get_ref()
            .set_read_timeout(Some(poll_interval))
            .ok()?;
        let (sender, outbox) = mpsc::channel();
        self.clients.lock().unwrap().push(sender);
        loop {
            match socket.read() {
                Ok(message) => {
                    self.broadcast_answer(&serde_json::from_slice(&message.into_data()).ok()?)
                }
                Err(tungstenite::Error::Io(_)) => {}
                Err(_) => return None,
            }
            for reply in outbox.try_iter() {
                socket.send(reply.into()).ok()?;
            }
        }
    }

    fn broadcast_answer(&self, message: &Value) {
        for reply in (self.answer)(message) {
            let mut clients = self.clients.lock().unwrap();
            clients.retain(|client| client.send(reply.to_string()).is_ok());
        }
    }
}

fn url_of(listener: &TcpListener) -> Url {
    let address = listener.local_addr().unwrap();
    Url::parse(&format!("ws://{address}")).unwrap()
}

/// What a relay that works does.
fn pass_on(message: &Value) -> Vec<Value> {
    if message[0] == "EVENT" {
        vec![json!(["EVENT", "room", message[1]])]
    } else {
        Vec::new()
    }
}

fn refusing(reason: &'static str) -> Url {
    mock(move |message| vec![json!(["OK", message[1]["id"], false, reason])])
}

fn lunch() -> crate::Address {
    crate::Address::room(&["nostr+ws://127.0.0.1:1"], "lunch").unwrap()
}

fn dead() -> Url {
    "ws://127.0.0.1:1".parse().unwrap()
}

/// Two peers must find each other, and the later must get the earlier's signals, once and in order.
fn meet(relays: &[Url]) {
    let address = lunch();
    let peer = async || {
        let (requests, requests_in) = unbounded();
        let (events_out, mut events) = unbounded();
        let mut signalling = run(relays, &address, requests_in, events_out)
            .boxed_local()
            .fuse();
        let mut received = Vec::new();
        while received.len() < signals().len() {
            select! {
                error = signalling => panic!("{error}"),
                event = events.select_next_some() => match event {
                    RelayEvent::NewPeer(receiver) => {
                        for data in signals() {
                            requests.unbounded_send(RelayRequest::Signal { receiver, data }).unwrap();
                        }
                    }
                    RelayEvent::Signal { data, .. } => received.push(data),
                    RelayEvent::IdAssigned(_) => {}
                    other => panic!("{other:?}"),
                },
            }
        }
        received
    };
    let both = select(peer().boxed_local(), peer().boxed_local());
    match block_on(select(both, sleep(Duration::from_secs(120)))) {
        Either::Left((first, _)) => assert_eq!(first.factor_first().0, signals()),
        Either::Right(_) => panic!("the peers never met"),
    }
}

#[test]
fn one_working_relay_is_enough_among_dead_silent_and_refusing_ones() {
    let never_accepts = TcpListener::bind("127.0.0.1:0").unwrap();
    let stuck = url_of(&never_accepts);
    meet(&[
        dead(),
        stuck,
        mock(|_| Vec::new()),
        refusing("blocked: no"),
        mock(pass_on),
    ]);
}

#[test]
fn a_slow_relay_that_rations_events_is_enough() {
    let count = Mutex::new(0);
    meet(&[mock(move |message| {
        thread::sleep(Duration::from_millis(300));
        let mut count = count.lock().unwrap();
        *count += 1;
        let refusal = json!(["OK", message[1]["id"], false, "rate-limited: slow down"]);
        if *count % 3 == 0 {
            vec![refusal]
        } else {
            pass_on(message)
        }
    })]);
}

#[test]
fn a_relay_that_asks_for_work_gets_it() {
    meet(&[mock(|message| {
        let event = &message[1];
        let Some(id) = event["id"].as_str() else {
            return Vec::new();
        };
        let hashed = ["pubkey", "created_at", "kind", "tags", "content"].map(|name| &event[name]);
        let [author, date, kind, tags, content] = hashed;
        let hash = Sha256::digest(json!([0, author, date, kind, tags, content]).to_string());
        assert_eq!(hex::encode(hash), id);

        let is_committed = tags[1][0] == "nonce" && tags[1][2] == "8";
        if is_committed && id.starts_with("00") {
            pass_on(message)
        } else {
            vec![json!(["OK", id, false, "pow: 8 bits needed. (0)"])]
        }
    })]);
}

/// A relay with strfry's limits on dates, whose clock is this many seconds ahead of ours.
fn strfry(ahead: i64) -> Url {
    mock(move |message| {
        let Some(date) = message[1]["created_at"].as_u64() else {
            return Vec::new();
        };
        let reason = match offset_to(Duration::from_secs(date)) - ahead {
            ..-60 => "invalid: ephemeral event expired",
            901.. => "invalid: created_at too late",
            _ => return pass_on(message),
        };
        vec![json!(["OK", message[1]["id"], false, reason])]
    })
}

#[test]
fn peers_meet_though_their_clocks_are_minutes_slow() {
    meet(&[strfry(7 * 60)]);
}

#[test]
fn peers_meet_though_their_clocks_are_an_hour_fast() {
    meet(&[strfry(-60 * 60)]);
}

#[test]
fn a_relay_that_says_to_slow_down_is_left_alone_ever_longer() {
    let (sender, mut arrivals) = unbounded();
    let is_first = AtomicBool::new(true);
    let relay = mock(move |message| {
        if message[0] != "EVENT" {
            return Vec::new();
        }
        let is_accepted = is_first.swap(false, Ordering::Relaxed);
        sender.unbounded_send(Instant::now()).unwrap();
        vec![json!([
            "OK",
            message[1]["id"],
            is_accepted,
            "rate-limited: slow down"
        ])]
    });

    let (_requests, requests) = unbounded();
    let (events, _events) = unbounded();
    let (relays, address) = ([relay], lunch());
    let signalling = run(&relays, &address, requests, events).boxed_local();
    let first_few = arrivals.by_ref().take(4).collect::<Vec<_>>();
    let Either::Right((times, _)) = block_on(select(signalling, first_few)) else {
        panic!("the relay was given up");
    };
    // Left to themselves, these hellos would be 1 and 2 seconds apart.
    assert!(
        times[3] - times[1] >= Duration::from_secs(2 + 4),
        "{times:?}"
    );
}

#[test]
fn repeated_forged_and_malformed_messages_are_dropped() {
    let history = Mutex::new(Vec::new());
    let noisy = mock(move |message| {
        let content = message[1]["content"].as_str().unwrap_or_default();
        let forged = [
            "",
            "AAAA",
            "é",
            &content.replacen(char::is_lowercase, "A", 3),
        ];
        let forged = forged.map(|content| json!(["EVENT", "room", {"content": content}]));
        let malformed = [
            json!(7),
            json!([]),
            json!(["EVENT"]),
            json!(["AUTH", 1]),
            json!({}),
        ];
        let mut history = history.lock().unwrap();
        history.extend(pass_on(message));
        forged
            .into_iter()
            .chain(malformed)
            .chain(history.iter().rev().cloned())
            .collect()
    });
    meet(&[noisy]);
}

#[test]
fn a_relay_that_ends_the_subscription_is_tried_again() {
    let events = Mutex::new(0);
    meet(&[mock(move |message| {
        let mut replies = pass_on(message);
        if message[0] == "EVENT" {
            let mut events = events.lock().unwrap();
            *events += 1;
            if *events == 3 {
                replies.push(json!(["CLOSED", "room", "error: restarting"]));
            }
        }
        replies
    })]);
}

#[test]
fn when_no_relay_works_the_error_says_why_for_each() {
    let closing = mock(|_| vec![json!(["CLOSED", "room", "auth-required: \u{1b}[2J"])]);
    let relays = [dead(), refusing("pow: 28 bits needed"), closing];
    let (_requests, requests) = unbounded();
    let (events, _events) = unbounded();
    let error = block_on(run(&relays, &lunch(), requests, events)).to_string();
    for part in [
        relays[0].authority(),
        "pow: 28 bits needed",
        "auth-required",
    ] {
        assert!(error.contains(part) && !error.contains('\u{1b}'), "{error}");
    }
}
