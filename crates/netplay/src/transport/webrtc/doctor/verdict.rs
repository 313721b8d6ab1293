//! What the findings mean together: whom the player can play, and what they can do about the rest.

use super::{
    checks::CLOCK_TOLERANCE_SECONDS,
    findings::Findings,
    report::{Status, Verdict},
};
use crate::{
    Via,
    transport::webrtc::probe::{ClockReading, IceFailure, Nat},
};

const GET_A_CARRIER: &str = "To play anyone, use a Twinwell relay that carries matches \
    (`twinwell relay` on a server), or add a TURN server to the ICE setting.";

const ALLOW_THE_RELAY: &str =
    "Choose the route \"auto\". With \"direct\", no relay may carry a match.";

/// Whom the player can connect to with no server between them.
#[derive(Clone, Copy, PartialEq)]
enum Direct {
    MostPlayers,
    /// A STUN server answers, but the kind of NAT is not known.
    ProbablyMost,
    FewPlayers,
    /// No STUN server is set, or none could be asked.
    OwnNetwork,
    Blocked,
}

pub(super) fn judge(findings: &Findings) -> Verdict {
    let mut verdict = if findings.working_relays().next().is_none() {
        cannot_play(
            "No relay works, so you cannot meet another player.",
            "Check this machine's connection and the relays' addresses, or choose other relays.",
        )
    } else if findings.via == Via::Relay {
        only_through_relay(findings)
    } else if findings.no_webrtc.is_some() && will_relay_carry(findings) {
        with_carrier(Direct::Blocked, "the relay")
    } else if findings.no_webrtc.is_some() {
        cannot_play(
            "WebRTC, which connects the players, cannot start.",
            "Connect to a network. In a browser, turn WebRTC on.",
        )
    } else if let Some(carrier) = carrier(findings) {
        with_carrier(direct(findings), carrier)
    } else {
        without_carrier(direct(findings), findings.are_relays_private)
    };
    if findings.via == Via::Direct && findings.can_relay_carry() && !verdict.advice.is_empty() {
        // The player has the relay that the other advice would send them to get.
        verdict.advice = vec![ALLOW_THE_RELAY];
    } else if findings.via == Via::Direct && verdict.status != Status::Ok {
        verdict.advice.push(ALLOW_THE_RELAY);
    }
    verdict.advice.extend(repairs(findings));
    verdict
}

fn only_through_relay(findings: &Findings) -> Verdict {
    if !findings.can_relay_carry() {
        return cannot_play(
            "You have chosen the route \"relay\", but this relay does not carry matches.",
            "Use a Twinwell relay that carries matches, or choose the route \"auto\", which shows your address to your opponent.",
        );
    }
    let explanation = "Matches go through the relay, so no other player sees your address.";
    verdict(Status::Ok, "Online play will work", explanation, &[])
}

fn will_relay_carry(findings: &Findings) -> bool {
    findings.via != Via::Direct && findings.can_relay_carry()
}

/// What carries a match for which no direct path is found.
fn carrier(findings: &Findings) -> Option<&'static str> {
    let mut turn = findings.turn.iter();
    if turn.any(|server| matches!(server.result, Some(Ok(_)))) {
        Some("the TURN server")
    } else {
        will_relay_carry(findings).then_some("the relay")
    }
}

fn direct(findings: &Findings) -> Direct {
    let mut stun = findings.stun.iter();
    match findings.nat() {
        Some(Nat::None | Nat::SamePort) => Direct::MostPlayers,
        Some(Nat::PortPerDestination) => Direct::FewPlayers,
        Some(Nat::UdpBlocked) => Direct::Blocked,
        _ if stun.any(|server| matches!(server.result, Some(Ok(_)))) => Direct::ProbablyMost,
        _ => Direct::OwnNetwork,
    }
}

fn with_carrier(direct: Direct, carrier: &str) -> Verdict {
    let explanation = match direct {
        Direct::MostPlayers | Direct::ProbablyMost => {
            format!(
                "Matches go straight to your opponent where they can, and else through {carrier}."
            )
        }
        Direct::FewPlayers => format!(
            "Your router allows few direct connections, so most matches will go through {carrier}."
        ),
        Direct::OwnNetwork => {
            format!("Matches on your own network are direct, and others will go through {carrier}.")
        }
        Direct::Blocked => {
            format!("This network seems to block UDP, so matches will go through {carrier}.")
        }
    };
    verdict(Status::Ok, "Online play will work", &explanation, &[])
}

fn without_carrier(direct: Direct, are_relays_private: bool) -> Verdict {
    match direct {
        Direct::OwnNetwork | Direct::Blocked if are_relays_private => verdict(
            Status::Ok,
            "Play on this network will work",
            "Your relay is on a private network, whose players connect to each other directly.",
            &[],
        ),
        Direct::MostPlayers => verdict(
            Status::Ok,
            "Online play will work",
            "You can connect directly to most players, though not to some on office or mobile networks.",
            &[GET_A_CARRIER],
        ),
        Direct::ProbablyMost => verdict(
            Status::Warning,
            "Online play will probably work",
            "UDP gets through, but the test cannot tell whether your router allows direct connections.",
            &[GET_A_CARRIER],
        ),
        Direct::FewPlayers => verdict(
            Status::Warning,
            "Many matches will not connect",
            "Your router takes a new port for each destination, so most other routers shut you out.",
            &[GET_A_CARRIER],
        ),
        Direct::OwnNetwork => verdict(
            Status::Warning,
            "Only nearby players can connect",
            "With no STUN server that works, players outside your own network cannot find your address.",
            &[
                "Add a STUN server to the ICE setting, or empty it to use the public ones.",
                GET_A_CARRIER,
            ],
        ),
        Direct::Blocked => cannot_play(
            "You can meet players, but not connect to them. This network blocks UDP, or the STUN servers are down.",
            "Use a Twinwell relay that carries matches (`twinwell relay` on a server), or another network.",
        ),
    }
}

/// Advice on what is broken, whether or not it stops play.
fn repairs(findings: &Findings) -> Vec<&'static str> {
    let mut advice = Vec::new();
    let turn = findings
        .turn
        .iter()
        .filter_map(|server| server.result.as_ref());
    if turn
        .clone()
        .any(|result| *result == Err(IceFailure::WrongPassword))
    {
        advice.push("Correct the TURN server's user and password in the ICE setting.");
    } else if turn.clone().any(Result::is_err) {
        advice.push("Check the TURN server's address, and that its port is open.");
    }
    if findings.turn.is_empty() && !findings.skipped.is_empty() {
        advice.push("Add the TURN server's UDP address too: turn:USER:PASSWORD@HOST:3478.");
    }

    let is_clock_wrong = match findings.clock() {
        ClockReading::Stated(offset) => offset.abs() > CLOCK_TOLERANCE_SECONDS,
        ClockReading::Accepted(offset) => offset != 0,
        ClockReading::None => false,
    };
    if is_clock_wrong {
        advice.push("Check this machine's clock and time zone.");
    }
    advice
}

fn cannot_play(explanation: &str, advice: &'static str) -> Verdict {
    verdict(
        Status::Failed,
        "Online play cannot work",
        explanation,
        &[advice],
    )
}

fn verdict(
    status: Status,
    headline: &'static str,
    explanation: &str,
    advice: &[&'static str],
) -> Verdict {
    Verdict {
        can_play: status != Status::Failed,
        status,
        headline,
        explanation: explanation.into(),
        advice: advice.into(),
    }
}
