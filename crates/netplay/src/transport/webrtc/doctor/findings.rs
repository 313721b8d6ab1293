//! The results of the doctor's tests, as far as they have come in.

use url::Url;

use crate::{
    Address, Error, Via,
    transport::{
        relays::{self, Relays},
        webrtc::probe::{
            ClockReading, IceFailure, IceResult, Nat, RelayKind, StunFindings, WorkingRelay,
        },
    },
};

/// The result of one test. An index says which server it is of.
pub(super) enum Finding {
    Relay(usize, Result<WorkingRelay, String>),
    Stun(StunFindings),
    Turn(usize, IceResult),
}

pub(super) struct Findings {
    /// Why WebRTC cannot start, if it cannot.
    pub(super) no_webrtc: Option<Error>,
    pub(super) are_relays_private: bool,
    pub(super) via: Via,
    pub(super) relays: Vec<Tested<Result<WorkingRelay, String>>>,
    pub(super) stun: Vec<Tested<IceResult>>,
    pub(super) turn: Vec<Tested<IceResult>>,
    /// The TURN servers that this platform cannot use.
    pub(super) skipped: Vec<String>,
    nat: Option<Nat>,
}

pub(super) struct Tested<T> {
    /// It holds no password.
    pub(super) address: String,
    /// `None` while the test runs.
    pub(super) result: Option<T>,
}

impl Findings {
    pub(super) fn new(address: &Address, no_webrtc: Option<Error>) -> Self {
        let relays = match &address.relays {
            Relays::Matchbox(url) => vec![shown_name("", url)],
            Relays::Nostr(urls) => urls.iter().map(|url| shown_name("nostr+", url)).collect(),
        };
        Self {
            no_webrtc,
            are_relays_private: address.relays.are_private(),
            via: address.via,
            relays: untested(relays),
            stun: untested(address.ice.stun_urls()),
            turn: untested(address.ice.turn_urls()),
            skipped: address.ice.skipped.clone(),
            nat: None,
        }
    }

    pub(super) fn add(&mut self, finding: Finding) {
        match finding {
            Finding::Relay(index, result) => self.relays[index].result = Some(result),
            Finding::Turn(index, result) => self.turn[index].result = Some(result),
            Finding::Stun(StunFindings { servers, nat }) => {
                self.nat = Some(nat);
                for (server, result) in self.stun.iter_mut().zip(servers) {
                    server.result = Some(result);
                }
            }
        }
    }

    pub(super) fn are_complete(&self) -> bool {
        self.are_relays_tested() && self.nat().is_some()
    }

    pub(super) fn are_relays_tested(&self) -> bool {
        self.relays.iter().all(|relay| relay.result.is_some())
    }

    pub(super) fn working_relays(&self) -> impl Iterator<Item = &WorkingRelay> {
        self.relays
            .iter()
            .flat_map(|relay| relay.result.iter().flatten())
    }

    pub(super) fn can_relay_carry(&self) -> bool {
        let carrier = RelayKind::Twinwell { carries: true };
        self.working_relays().any(|relay| relay.kind == carrier)
    }

    /// `None` until the STUN and TURN servers are tested.
    pub(super) fn nat(&self) -> Option<Nat> {
        let mut has_udp_answer = false;
        for server in &self.turn {
            let result = server.result.as_ref()?;
            let is_silent = matches!(result, Err(IceFailure::NoAnswer | IceFailure::NotAsked(_)));
            let is_over_udp = server.address.starts_with("turn:") && !server.address.contains('?');
            has_udp_answer |= is_over_udp && !is_silent;
        }
        Some(match self.nat? {
            Nat::UdpBlocked if has_udp_answer => Nat::Unknown,
            nat => nat,
        })
    }

    /// The middle one of the best kind of reading, since a relay's clock may be wrong too.
    pub(super) fn clock(&self) -> ClockReading {
        let (mut stated, mut accepted) = (Vec::new(), Vec::new());
        for relay in self.working_relays() {
            match relay.clock {
                ClockReading::Stated(offset) => stated.push(offset),
                ClockReading::Accepted(offset) => accepted.push(offset),
                ClockReading::None => {}
            }
        }
        if let Some(offset) = median(stated) {
            return ClockReading::Stated(offset);
        }
        // A relay that takes any date says nothing against those that refused ours.
        if accepted.iter().any(|&offset| offset != 0) {
            accepted.retain(|&offset| offset != 0);
        }
        median(accepted).map_or(ClockReading::None, ClockReading::Accepted)
    }
}

fn untested<T>(addresses: Vec<String>) -> Vec<Tested<T>> {
    let untested = |address| Tested {
        address,
        result: None,
    };
    addresses.into_iter().map(untested).collect()
}

/// With no login or query, since people paste reports in public.
fn shown_name(prefix: &str, url: &Url) -> String {
    let path = url.path().trim_end_matches('/');
    format!("{prefix}{}{path}", relays::log_name(url))
}

fn median(mut values: Vec<i64>) -> Option<i64> {
    values.sort();
    values.get(values.len() / 2).copied()
}
