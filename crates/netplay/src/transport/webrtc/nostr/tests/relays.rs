//! Signalling through mock relays on loopback, each with a fault. `tests/nostr.rs` has a real one.

use std::{
    net::TcpListener,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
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
use url::Url;

use super::{super::run, signals};
use crate::transport::webrtc::{
    platform::sleep,
    signal::{Event, Request},
};

/// A relay that sends every client whatever `answer` makes of any client's message.
fn mock(answer: impl Fn(&Value) -> Vec<Value> + Send + Sync + 'static) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap())
        .parse()
        .unwrap();
    let shared = Arc::new((answer, Mutex::new(Vec::new())));
    let serve = move |stream| {
        let (mut socket, (answer, clients)) = (tungstenite::accept(stream).ok()?, &*shared);
        let (sender, outbox) = mpsc::channel::<String>();
        clients.lock().unwrap().push(sender);
        std::net::TcpStream::set_read_timeout(socket.get_ref(), Some(Duration::from_millis(10)))
            .ok()?;
        loop {
            match socket.read() {
                Ok(message) => {
                    for reply in answer(&serde_json::from_slice(&message.into_data()).ok()?) {
                        clients
                            .lock()
                            .unwrap()
                            .retain(|it| it.send(reply.to_string()).is_ok());
                    }
                }
                Err(tungstenite::Error::Io(_)) => {}
                Err(_) => return None::<()>,
            }
            outbox
                .try_iter()
                .try_for_each(|reply| socket.send(reply.into()).ok())?;
        }
    };
    thread::spawn(move || {
        for (stream, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            thread::spawn(move || serve(stream));
        }
    });
    url
}

fn pass_on(message: &Value) -> Vec<Value> {
    (message[0] == "EVENT")
        .then(|| json!(["EVENT", "room", message[1]]))
        .into_iter()
        .collect()
}

fn refusing(reason: &'static str) -> Url {
    mock(move |message| vec![json!(["OK", message[1]["id"], false, reason])])
}

fn dead() -> Url {
    "ws://127.0.0.1:1".parse().unwrap()
}

/// Two peers must find each other, and the later must get the earlier's signals, once and in order.
fn meet(relays: &[Url]) {
    let peer = async || {
        let ((requests, requests_in), (events_out, mut events)) = (unbounded(), unbounded());
        let mut signalling = run(relays, "lunch", requests_in, events_out)
            .boxed_local()
            .fuse();
        let mut received = Vec::new();
        while received.len() < signals().len() {
            select! {
                error = signalling => panic!("{error}"),
                event = events.select_next_some() => match event {
                    Event::NewPeer(receiver) => signals().into_iter().for_each(|data| {
                        requests.unbounded_send(Request::Signal { receiver, data }).unwrap();
                    }),
                    Event::Signal { data, .. } => received.push(data),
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
    let stuck = format!("ws://{}", never_accepts.local_addr().unwrap())
        .parse()
        .unwrap();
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
    let count = Mutex::new(0);
    meet(&[mock(move |message| {
        let mut count = count.lock().unwrap();
        *count += u32::from(message[0] == "EVENT");
        let closed = (*count == 3).then(|| json!(["CLOSED", "room", "error: restarting"]));
        *count += u32::from(closed.is_some());
        pass_on(message).into_iter().chain(closed).collect()
    })]);
}

#[test]
fn when_no_relay_works_the_error_says_why_for_each() {
    let closing = mock(|_| vec![json!(["CLOSED", "room", "auth-required: \u{1b}[2J"])]);
    let relays = [dead(), refusing("pow: 28 bits needed"), closing];
    let ((_requests, requests), (events, _events)) = (unbounded(), unbounded());
    let error = block_on(run(&relays, "lunch", requests, events)).to_string();
    for part in [
        relays[0].authority(),
        "pow: 28 bits needed",
        "auth-required",
    ] {
        assert!(error.contains(part) && !error.contains('\u{1b}'), "{error}");
    }
}
