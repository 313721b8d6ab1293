//! Tests STUN and TURN servers in a browser. A page cannot send them anything itself, so it starts a
//! connection to nobody, and reads the candidates and errors that the browser reports.

use std::{
    collections::BTreeSet,
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::unbounded,
    future::{join, join_all},
    select,
};
use js_sys::Reflect;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, RtcPeerConnection, RtcPeerConnectionIceEvent};
use web_time::Instant;

use super::{connection::configuration, listener::listen, runner::sleep};
use crate::{
    timer::Timer,
    transport::{
        ice::{IceServers, Login},
        webrtc::{
            probe::{IceFailure, IceResult, Nat, StunFindings},
            websocket::excerpt,
        },
    },
};

const UNAUTHORIZED: u16 = 401;

enum Gathered {
    /// `candidate:FOUNDATION COMPONENT PROTOCOL PRIORITY ADDRESS PORT typ KIND ...`
    Candidate(String),
    Error(IceFailure),
    Done,
}

/// What one connection gathered of one kind of candidate.
struct Gathering {
    first_after: Option<Duration>,
    addresses: BTreeSet<(IpAddr, u16)>,
    failure: IceFailure,
}

/// Closes when it is dropped.
struct Unconnected(RtcPeerConnection);

pub(in crate::transport::webrtc) async fn probe_stun(urls: &[String]) -> StunFindings {
    // Only a connection of its own shows whether one server answers. Only one that asks them all
    // does so from a single port.
    let gather_from = |urls| gather(urls, None, "srflx", Timer::StunAnswer);
    let (each, all) = join(join_all(urls.chunks(1).map(gather_from)), gather_from(urls)).await;
    let servers: Vec<_> = each.into_iter().map(Gathering::into_result).collect();

    let working = urls
        .iter()
        .zip(&servers)
        .filter(|(_, result)| result.is_ok());
    let hosts: BTreeSet<_> = working
        .filter_map(|(url, _)| url.split(':').nth(1))
        .collect();
    let nat = match ports_of_one_address(&all.addresses) {
        0 => Nat::from_failures(&servers),
        1 if hosts.len() > 1 => Nat::SamePort,
        1 => Nat::Unknown,
        _ => Nat::PortPerDestination,
    };
    StunFindings { servers, nat }
}

pub(in crate::transport::webrtc) async fn probe_turn(url: &str, login: &Login) -> IceResult {
    let urls = [url.into()];
    let gathering = gather(&urls, Some(login), "relay", Timer::RelayTest);
    gathering.await.into_result()
}

/// How many ports our first address has. IPv4 sorts first, and decides wherever it works.
fn ports_of_one_address(addresses: &BTreeSet<(IpAddr, u16)>) -> usize {
    let first = addresses.first().map(|&(address, _)| address);
    let is_first = |&&(address, _): &&_| Some(address) == first;
    addresses.iter().filter(is_first).count()
}

async fn gather(urls: &[String], login: Option<&Login>, kind: &str, limit: Timer) -> Gathering {
    let servers = IceServers {
        urls: urls.into(),
        login: login.cloned(),
        ..IceServers::default()
    };
    let mut gathering = Gathering {
        first_after: None,
        addresses: BTreeSet::new(),
        failure: IceFailure::NoAnswer,
    };
    let result = select! {
        result = gathering.run(&servers, kind).fuse() => result,
        () = sleep(limit.duration()) => Ok(()),
    };
    if let Err(error) = result {
        tracing::debug!(?error, "the browser refused to test a server");
        gathering.failure = IceFailure::NotAsked("the browser refuses to use it".into());
    }
    gathering
}

impl Gathering {
    async fn run(&mut self, servers: &IceServers, kind: &str) -> Result<(), JsValue> {
        let connection = RtcPeerConnection::new_with_configuration(&configuration(servers))?;
        let Unconnected(connection) = &Unconnected(connection);
        let (queue, mut events) = unbounded();
        let _listeners = [
            listen(connection, "icecandidate", &queue, on_candidate),
            listen(connection, "icecandidateerror", &queue, on_error),
        ];
        // With no channel, there would be nothing to gather for.
        connection.create_data_channel("");
        let offer = JsFuture::from(connection.create_offer()).await?;
        let began = Instant::now();
        JsFuture::from(connection.set_local_description(offer.unchecked_ref())).await?;

        loop {
            match events.select_next_some().await {
                Gathered::Candidate(candidate) => {
                    if let Some(address) = address_of(&candidate, kind) {
                        self.first_after.get_or_insert(began.elapsed());
                        self.addresses.insert(address);
                    }
                }
                Gathered::Error(failure) => self.failure = failure,
                Gathered::Done => return Ok(()),
            }
        }
    }

    fn into_result(self) -> IceResult {
        self.first_after.ok_or(self.failure)
    }
}

impl Drop for Unconnected {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// `None` unless the candidate is of this kind. An address that the browser hides reads as 0.0.0.0.
fn address_of(candidate: &str, kind: &str) -> Option<(IpAddr, u16)> {
    let fields: Vec<_> = candidate.split(' ').collect();
    let [_, _, protocol, _, address, port, "typ", its_kind, ..] = fields[..] else {
        return None;
    };
    if its_kind != kind || !protocol.eq_ignore_ascii_case("udp") {
        return None;
    }
    let address = address.parse().unwrap_or(Ipv4Addr::UNSPECIFIED.into());
    Some((address, port.parse().ok()?))
}

fn on_candidate(event: &RtcPeerConnectionIceEvent) -> Option<Gathered> {
    Some(match event.candidate() {
        Some(candidate) => Gathered::Candidate(candidate.candidate()),
        None => Gathered::Done,
    })
}

/// A browser that lacks this event shows a wrong password as no answer.
fn on_error(event: &Event) -> Option<Gathered> {
    let field = |name: &str| Reflect::get(event, &name.into()).ok();
    let failure = match field("errorCode")?.as_f64()? as u16 {
        UNAUTHORIZED => IceFailure::WrongPassword,
        code @ 300..600 => {
            let text = field("errorText")?.as_string()?;
            IceFailure::Refused(excerpt(&format!("{code}: {text}")))
        }
        // Higher codes are the browser's own, for a server that it could not reach.
        _ => return None,
    };
    Some(Gathered::Error(failure))
}
