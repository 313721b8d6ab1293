//! The doctor against mock servers on loopback, and its verdicts on findings that are made up.

use std::{
    net::{SocketAddr, TcpListener, UdpSocket},
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

use async_tungstenite::tungstenite::{
    accept_hdr,
    handshake::server::{Request, Response},
};
use rtc_stun::{
    attributes::{ATTR_NONCE, ATTR_REALM},
    error_code::CODE_UNAUTHORIZED,
    integrity::MessageIntegrity,
    message::{
        CLASS_ERROR_RESPONSE, CLASS_SUCCESS_RESPONSE, METHOD_BINDING, METHOD_REFRESH, Message,
        MessageClass, MessageType, Setter,
    },
    textattrs::TextAttribute,
    xoraddr::XorMappedAddress,
};
use rtc_turn::proto::relayaddr::RelayedAddress;

use super::{
    Doctor, Report, Status, Verdict,
    findings::{Finding, Findings},
    verdict::judge,
};
use crate::{
    Address, Via,
    transport::webrtc::probe::{
        ClockReading, IceFailure, IceResult, Nat, RelayKind, StunFindings, WorkingRelay,
    },
};

const DEAD_RELAY: &str = "ws://127.0.0.1:1";

fn examine(relay: &str, ice: &[String]) -> Report {
    let address = Address::room(&[relay], "a").unwrap().with_ice(ice).unwrap();
    let mut doctor = Doctor::start(&address).unwrap();
    loop {
        let report = doctor.poll().unwrap();
        if report.verdict.is_some() {
            return report;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

fn results(report: &Report, name: &str) -> Vec<&'static str> {
    let named = report.checks.iter().filter(|check| check.name == name);
    named.map(|check| check.result).collect()
}

/// A websocket server that says one thing to one client. Its clock is ahead of ours by `lead`.
fn greeting(message: &'static str, lead: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://ann:secret@{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let add_date = |request: &Request, mut response: Response| {
            assert_eq!(request.uri().query().unwrap().len(), "key=".len() + 32);
            let date = httpdate::fmt_http_date(SystemTime::now() + lead);
            response.headers_mut().insert("date", date.parse().unwrap());
            Ok(response)
        };
        let mut socket = accept_hdr(listener.accept().unwrap().0, add_date).unwrap();
        socket.send(message.into()).unwrap();
        while socket.read().is_ok() {}
    });
    url
}

/// Answers each STUN request with the bytes that `answer` makes of it and its sender.
fn udp_server(
    mut answer: impl FnMut(Message, SocketAddr) -> Vec<u8> + Send + 'static,
) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    thread::spawn(move || {
        let mut datagram = [0; 1500];
        while let Ok((length, sender)) = socket.recv_from(&mut datagram) {
            let mut request = Message::new();
            request.unmarshal_binary(&datagram[..length]).unwrap();
            socket.send_to(&answer(request, sender), sender).unwrap();
        }
    });
    address
}

fn response(request: &Message, class: MessageClass, attributes: &[&dyn Setter]) -> Vec<u8> {
    let mut response = Message::new();
    response.typ = MessageType::new(request.typ.method, class);
    response.transaction_id = request.transaction_id;
    response.write_header();
    for attribute in attributes {
        attribute.add_to(&mut response).unwrap();
    }
    response.raw
}

fn seen_at(request: &Message, address: SocketAddr) -> Vec<u8> {
    let (ip, port) = (address.ip(), address.port());
    response(
        request,
        CLASS_SUCCESS_RESPONSE,
        &[&XorMappedAddress { ip, port }],
    )
}

/// Its login is `ann:sesame`. It sends on the queue when an allocation is given back.
fn turn_server(released: mpsc::Sender<()>) -> SocketAddr {
    udp_server(move |mut request, sender| {
        if request.typ.method == METHOD_BINDING {
            return seen_at(&request, sender);
        }
        let provider = rtc_stun::crypto::default_provider().unwrap();
        let [user, realm, password] = ["ann", "lab", "sesame"].map(String::from);
        let key =
            MessageIntegrity::long_term_integrity_key(user, realm, password, provider.crypto());
        if MessageIntegrity::check(&mut request, &key.unwrap(), provider.crypto()).is_err() {
            let realm = TextAttribute::new(ATTR_REALM, "lab".into());
            let nonce = TextAttribute::new(ATTR_NONCE, "once".into());
            return response(
                &request,
                CLASS_ERROR_RESPONSE,
                &[&CODE_UNAUTHORIZED, &realm, &nonce],
            );
        }
        if request.typ.method == METHOD_REFRESH {
            released.send(()).unwrap();
        }
        let relayed = RelayedAddress {
            ip: sender.ip(),
            port: 50_000,
        };
        response(&request, CLASS_SUCCESS_RESPONSE, &[&relayed])
    })
}

#[test]
fn a_relay_is_known_by_its_first_message() {
    for (message, result) in [
        (
            r#"{"Welcome":{"id":"","carries":true,"peers":[]}}"#,
            "twinwell_carrying",
        ),
        (
            r#"{"Welcome":{"id":"","carries":false,"peers":[]}}"#,
            "twinwell",
        ),
        (
            r#"{"IdAssigned":"00000000-0000-0000-0000-000000000000"}"#,
            "matchbox",
        ),
        (r#"["AUTH","challenge"]"#, "failed"),
    ] {
        let report = examine(&greeting(message, Duration::ZERO), &[]);
        assert_eq!(results(&report, "Relay"), [result]);
        assert!(!report.to_string().contains("secret"), "{report}");
    }
}

#[test]
fn the_clock_is_compared_with_the_relays() {
    let report = |lead| {
        examine(
            &greeting(r#"{"IdAssigned":0}"#, Duration::from_secs(lead)),
            &[],
        )
    };
    assert_eq!(results(&report(0), "Clock"), ["right"]);
    let slow = report(600).to_string();
    assert!(
        slow.contains("about 10 minutes slow") && slow.contains("time zone"),
        "{slow}"
    );
}

#[test]
fn a_lost_stun_request_is_sent_again() {
    let mut is_first = true;
    let server = udp_server(move |request, sender| match std::mem::take(&mut is_first) {
        true => b"not STUN".into(),
        false => seen_at(&request, sender),
    });
    let report = examine(DEAD_RELAY, &[format!("stun:{server}")]);
    assert_eq!(results(&report, "STUN"), ["works"]);
    assert_eq!(results(&report, "NAT"), ["none"]);
}

#[test]
fn servers_that_see_different_ports_show_a_strict_nat() {
    let ice = [7, 8].map(|port| {
        let seen = SocketAddr::from(([198, 18, 0, 1], port));
        format!(
            "stun:{}",
            udp_server(move |request, _| seen_at(&request, seen))
        )
    });
    let report = examine(DEAD_RELAY, &ice);
    assert_eq!(results(&report, "NAT"), ["port_per_destination"]);
    assert!(!report.to_string().contains("198.18"), "{report}");
}

#[test]
fn silent_servers_mean_that_udp_is_blocked() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let server = format!("turn:ann:sesame@{}", silent.local_addr().unwrap());
    let report = examine(DEAD_RELAY, &[server]);
    assert_eq!(results(&report, "STUN"), ["no_answer"]);
    assert_eq!(results(&report, "TURN"), ["no_answer"]);
    assert_eq!(results(&report, "NAT"), ["udp_blocked"]);
}

#[test]
fn turn_tells_a_wrong_password_from_a_right_one_and_gives_its_allocation_back() {
    let (release_sender, releases) = mpsc::channel();
    let server = turn_server(release_sender);
    let wrong = examine(DEAD_RELAY, &[format!("turn:ann:barley@{server}")]);
    assert_eq!(results(&wrong, "TURN"), ["wrong_password"]);
    assert!(!wrong.to_string().contains("barley"), "{wrong}");

    let ice = ["turn", "turns"].map(|scheme| format!("{scheme}:ann:sesame@{server}"));
    assert_eq!(
        results(&examine(DEAD_RELAY, &ice), "TURN"),
        ["works", "unsupported"]
    );
    releases.recv_timeout(Duration::from_secs(60)).unwrap();
}

fn status(kind: Option<RelayKind>, nat: Nat, turn: IceResult) -> Status {
    verdict(Via::Auto, kind, nat, turn).status
}

/// Nothing is contacted: these addresses only name the findings.
fn verdict(via: Via, kind: Option<RelayKind>, nat: Nat, turn: IceResult) -> Verdict {
    let address = Address::room(&["wss://example.org"], "a").unwrap();
    let address = address.with_via(via).unwrap();
    let mut findings = Findings::new(&address.with_ice(&["turn:a:b@c"]).unwrap(), None);
    let (time, clock) = (Duration::ZERO, ClockReading::None);
    let relay = kind.map(|kind| WorkingRelay { kind, time, clock });
    findings.add(Finding::Relay(0, relay.ok_or(String::new())));
    let servers = match nat {
        Nat::UdpBlocked => vec![Err(IceFailure::NoAnswer)],
        _ => vec![Ok(time)],
    };
    findings.add(Finding::Stun(StunFindings { servers, nat }));
    findings.add(Finding::Turn(0, turn));

    let verdict = judge(&findings);
    assert!(verdict.status == Status::Ok || !verdict.advice.is_empty());
    verdict
}

#[test]
fn the_verdict_needs_a_relay_and_then_a_path_or_a_carrier() {
    let nostr = Some(RelayKind::Nostr { work_bits: 0 });
    let carrying = Some(RelayKind::Twinwell { carries: true });
    let (works, silent) = (Ok(Duration::ZERO), Err(IceFailure::NoAnswer));

    assert_eq!(status(None, Nat::None, works.clone()), Status::Failed);
    for (nat, alone) in [
        (Nat::None, Status::Ok),
        (Nat::SamePort, Status::Ok),
        (Nat::Unknown, Status::Warning),
        (Nat::PortPerDestination, Status::Warning),
        (Nat::UdpBlocked, Status::Failed),
    ] {
        assert_eq!(status(nostr, nat, silent.clone()), alone, "{nat:?}");
        assert_eq!(status(nostr, nat, works.clone()), Status::Ok, "{nat:?}");
        assert_eq!(status(carrying, nat, silent.clone()), Status::Ok, "{nat:?}");
    }
}

#[test]
fn the_verdict_keeps_to_the_chosen_route() {
    let [carrying, introducing] =
        [true, false].map(|carries| Some(RelayKind::Twinwell { carries }));
    let (works, silent) = (Ok(Duration::ZERO), Err(IceFailure::NoAnswer));

    assert!(!verdict(Via::Relay, introducing, Nat::None, works.clone()).can_play);
    let hidden = verdict(Via::Relay, carrying, Nat::None, works.clone());
    assert!(hidden.can_play && hidden.explanation.contains("go through the relay"));

    let blocked = verdict(Via::Direct, carrying, Nat::UdpBlocked, silent);
    assert!(!blocked.can_play && blocked.advice[0].contains("\"auto\""));
    assert!(verdict(Via::Direct, carrying, Nat::UdpBlocked, works).can_play);
}
