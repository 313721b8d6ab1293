//! Puts each finding into words.

use std::time::Duration;

use super::{
    findings::{Findings, Tested},
    report::{Check, Status},
};
use crate::transport::webrtc::probe::{
    ClockReading, IceFailure, IceResult, Nat, RelayKind, WorkingRelay,
};

/// Relays take an event that is up to a minute old, and some of that minute goes in sending it.
pub(super) const CLOCK_TOLERANCE_SECONDS: i64 = 45;

pub(super) fn list(findings: &Findings) -> Vec<Check> {
    let mut checks = Vec::new();
    if let Some(error) = &findings.no_webrtc {
        checks.push(check("WebRTC", Status::Failed, "unavailable", error));
    }
    checks.extend(findings.relays.iter().map(relay));
    checks.push(clock(findings));
    for server in &findings.stun {
        checks.push(ice_server("STUN", server, "answers"));
    }
    checks.push(nat(findings));

    for server in &findings.turn {
        checks.push(ice_server("TURN", server, "can carry a match"));
    }
    for address in &findings.skipped {
        let detail = "only a browser can use TURN over TCP or TLS";
        checks.push(check("TURN", Status::Skipped, "unsupported", detail).of(address));
    }
    if findings.turn.is_empty() && findings.skipped.is_empty() {
        checks.push(check(
            "TURN",
            Status::Skipped,
            "no_server",
            "no server is set",
        ));
    }
    checks
}

fn relay(relay: &Tested<Result<WorkingRelay, String>>) -> Check {
    let check = match &relay.result {
        None => running("Relay"),
        Some(Err(cause)) => check("Relay", Status::Failed, "failed", cause),
        Some(Ok(working)) => {
            let (result, detail) = describe_relay(working.kind);
            check("Relay", Status::Ok, result, detail).taking(working.time)
        }
    };
    check.of(&relay.address)
}

fn describe_relay(kind: RelayKind) -> (&'static str, String) {
    let (result, detail) = match kind {
        RelayKind::Nostr { work_bits: 0 } => ("nostr", "passes messages on"),
        RelayKind::Nostr { work_bits } => {
            return (
                "nostr",
                format!("passes messages on, for {work_bits} bits of work"),
            );
        }
        RelayKind::Twinwell { carries: true } => (
            "twinwell_carrying",
            "a Twinwell relay that can carry a match",
        ),
        RelayKind::Twinwell { carries: false } => {
            ("twinwell", "a Twinwell relay that only introduces players")
        }
        RelayKind::Matchbox => (
            "matchbox",
            "a matchbox server, which only introduces players",
        ),
    };
    (result, detail.into())
}

fn clock(findings: &Findings) -> Check {
    if !findings.are_relays_tested() {
        return running("Clock");
    }
    let (status, result, detail) = match findings.clock() {
        ClockReading::None => (Status::Skipped, "unknown", "no relay tells the time".into()),
        ClockReading::Accepted(0) => (Status::Ok, "right", "close enough for the relays".into()),
        ClockReading::Accepted(offset) => {
            let way = slow_or_fast(offset);
            (
                Status::Warning,
                way,
                format!("too {way} for a relay, which the game allows for"),
            )
        }
        ClockReading::Stated(offset) if offset.abs() <= CLOCK_TOLERANCE_SECONDS => {
            (Status::Ok, "right", "agrees with the relays".into())
        }
        ClockReading::Stated(offset) => {
            let (amount, way) = (rough_time(offset.abs()), slow_or_fast(offset));
            (
                Status::Warning,
                way,
                format!("about {amount} {way}, which the game allows for"),
            )
        }
    };
    check("Clock", status, result, detail)
}

fn slow_or_fast(offset: i64) -> &'static str {
    if offset > 0 { "slow" } else { "fast" }
}

fn rough_time(seconds: i64) -> String {
    match seconds {
        ..120 => format!("{seconds} seconds"),
        120..7200 => format!("{} minutes", (seconds + 30) / 60),
        _ => format!("{} hours", (seconds + 1800) / 3600),
    }
}

fn ice_server(name: &'static str, server: &Tested<IceResult>, success: &str) -> Check {
    let failed = |result, detail: &str| check(name, Status::Failed, result, detail);
    let check = match &server.result {
        None => running(name),
        Some(Ok(time)) => check(name, Status::Ok, "works", success).taking(*time),
        Some(Err(IceFailure::NoAnswer)) => failed("no_answer", "no answer"),
        Some(Err(IceFailure::WrongPassword)) => {
            failed("wrong_password", "the user or password is wrong")
        }
        Some(Err(IceFailure::Refused(cause))) => failed("refused", &format!("refused: {cause}")),
        Some(Err(IceFailure::NotAsked(cause))) => failed("unreachable", cause),
    };
    check.of(&server.address)
}

fn nat(findings: &Findings) -> Check {
    let Some(nat) = findings.nat() else {
        return running("NAT");
    };
    let (status, result, detail) = match nat {
        Nat::None => (
            Status::Ok,
            "none",
            "none: servers see this machine's own address",
        ),
        Nat::SamePort => (
            Status::Ok,
            "same_port",
            "keeps one port for all destinations",
        ),
        Nat::PortPerDestination => (
            Status::Warning,
            "port_per_destination",
            "takes a new port for each destination",
        ),
        Nat::UdpBlocked => (
            Status::Failed,
            "udp_blocked",
            "UDP seems blocked, since no server answers",
        ),
        Nat::Unknown if findings.stun.is_empty() => (
            Status::Skipped,
            "unknown",
            "cannot tell, with no STUN server set",
        ),
        Nat::Unknown => (
            Status::Skipped,
            "unknown",
            "cannot tell, unless two STUN servers answer",
        ),
    };
    check("NAT", status, result, detail)
}

fn running(name: &'static str) -> Check {
    check(name, Status::Running, "running", "testing")
}

fn check(name: &'static str, status: Status, result: &'static str, detail: impl ToString) -> Check {
    Check {
        name,
        address: None,
        status,
        result,
        milliseconds: None,
        detail: detail.to_string(),
    }
}

impl Check {
    fn of(mut self, address: &str) -> Self {
        self.address = Some(address.into());
        self
    }

    fn taking(mut self, time: Duration) -> Self {
        self.milliseconds = Some(time.as_millis() as u64);
        self
    }
}
