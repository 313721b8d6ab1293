//! What testing a relay, a STUN server or a TURN server finds, in the same form on both platforms.

use std::time::Duration;

/// A relay that works. The error that goes with it is the cause, as a message shows it.
#[derive(Clone, Debug)]
pub(super) struct WorkingRelay {
    pub(super) kind: RelayKind,
    /// For Nostr, from publishing an event to receiving it. Otherwise, until the relay let us in.
    pub(super) time: Duration,
    pub(super) clock: ClockReading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RelayKind {
    #[cfg_attr(not(feature = "nostr"), allow(dead_code))]
    Nostr { work_bits: u32 },
    /// `carries` is whether it can carry a match, for players who cannot connect directly.
    Twinwell { carries: bool },
    /// A stock `matchbox_server`, or the relay of release 0.1.0.
    Matchbox,
}

/// What a relay shows of our clock. An offset is the seconds that it is behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClockReading {
    /// From its `Date` header.
    Stated(i64),
    /// It took an event whose date we had moved by this much.
    Accepted(i64),
    None,
}

/// The time that a server took to answer.
pub(super) type IceResult = Result<Duration, IceFailure>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum IceFailure {
    NoAnswer,
    WrongPassword,
    /// It answered with this error.
    Refused(String),
    /// Nothing could be sent to it, for this cause.
    NotAsked(String),
}

pub(super) struct StunFindings {
    /// One for each URL, in their order.
    pub(super) servers: Vec<IceResult>,
    pub(super) nat: Nat,
}

/// How the router gives out ports (RFC 4787), which decides whether peers can connect directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nat {
    /// Servers see this machine's own address. A page cannot find that out.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    None,
    SamePort,
    PortPerDestination,
    /// Servers were asked, and none answered.
    UdpBlocked,
    Unknown,
}

impl Nat {
    /// For when no server has told us our address.
    pub(super) fn from_failures(servers: &[IceResult]) -> Self {
        let has_answered = |result: &IceResult| {
            !matches!(result, Err(IceFailure::NoAnswer | IceFailure::NotAsked(_)))
        };
        if servers.contains(&Err(IceFailure::NoAnswer)) && !servers.iter().any(has_answered) {
            Self::UdpBlocked
        } else {
            Self::Unknown
        }
    }
}
