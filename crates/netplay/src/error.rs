//! What can stop online play.

use crate::soak::Panicked;

/// Why online play cannot go on. Each message says what to try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A room code, an address or an ICE server is malformed, or cannot be used.
    #[error("{0}")]
    BadAddress(String),
    /// WebRTC needs a network interface with a route, even to reach this same machine.
    #[error(
        "WebRTC cannot start, because this machine has no network; connect to one and try again"
    )]
    NoNetwork,
    /// The browser has no WebRTC.
    #[error("this browser has WebRTC turned off; turn it on, or use another browser")]
    NoWebRtc,
    /// The relay did not answer.
    #[error(
        "cannot reach the relay at {relay} ({cause}); check the address, its port (usually 3536) and ws or wss, and that a relay is running there"
    )]
    #[non_exhaustive]
    RelayUnreachable {
        /// Its address.
        relay: String,
        /// What went wrong.
        cause: String,
    },
    /// Every Nostr relay is down or refuses us, for the reasons given.
    #[error(
        "no Nostr relay works; check the network and this machine's clock, or use other relays ({0})"
    )]
    NoNostrRelay(String),
    /// The relay closed the connection before the players met.
    #[error("the relay closed the connection ({0}); try again, or use another room or relay")]
    RelayClosed(String),
    /// Another socket has the UDP port that we were to listen on.
    #[error("UDP port {0} is in use; close the program that has it, or choose another port")]
    PortInUse(u16),
    /// The peer at this address did not answer, over UDP or other [`Datagrams`](crate::Datagrams).
    #[error(
        "nobody answers at {0}; check the address, that a player is there, and that no firewall or NAT is in the way"
    )]
    NoAnswer(String),
    /// The room has as many players and spectators as its transport can connect.
    #[error("the room has no place for another player or spectator; try again when one has left")]
    TooManyPeers,
    /// Every seat is taken.
    #[error("the room is full; pick another room, or join this one as a spectator")]
    RoomFull,
    /// The other side runs something incompatible.
    #[error(
        "the other side runs {0}; everyone needs the same game and version, so update and try again"
    )]
    Incompatible(String),
    /// The relay introduced a peer, but no route to it was found.
    #[error(
        "found the other player, but could not connect: a firewall or NAT is in the way; meet on a Twinwell relay with the route \"auto\", so that it carries the match, or add a STUN or TURN server to the ICE settings, or check the one there and its password; `twinwell doctor` tests these"
    )]
    NoRoute,
    /// [`Via::Relay`](crate::Via::Relay) was chosen, but the relay only introduces players.
    #[error(
        "this relay does not carry matches; use a Twinwell relay that does, or choose the route \"auto\""
    )]
    NotCarried,
    /// One player allows only the direct route, and the other only the relay.
    #[error(
        "one of you plays only directly, and the other only through the relay; one must choose the route \"auto\""
    )]
    RoutesDiffer,
    /// The setup was refused.
    #[error("the match cannot be played: {0}; check the settings on both sides")]
    BadSetup(String),
    /// One player plays only signed matches, and another has no key.
    #[error(
        "one side plays only signed matches, and the other has no key to sign with; update, or play someone else"
    )]
    Unsigned,
    /// A peer broke the protocol while the match was being agreed.
    #[error("the other side {0}; try again, or play someone else")]
    Protocol(String),
    /// The game gave an input that can be neither sent nor stored, so the match ended before it.
    #[error(
        "seat {seat}'s input for frame {frame} is past the limit of 64 bytes an input; make the game's input smaller"
    )]
    #[non_exhaustive]
    InputTooLarge {
        /// The frame that it was for, counting from 1.
        frame: u32,
        /// Whose it was.
        seat: usize,
    },
    /// The snapshot of a running match could not be made or used.
    #[error("a player cannot join in mid-match: {0}")]
    BadSnapshot(String),
    /// We had the snapshot of a running match for 30 seconds, and its players did not let us in.
    #[error(
        "the running match did not let us in; we may be unable to reach one of its players, so check the connection and try again"
    )]
    NotAdmitted,
    /// One of the game's own messages was refused. The room carries on.
    #[error("the message was not sent: {0}")]
    MessageNotSent(&'static str),
    /// The transport's own thread failed, which is a bug.
    #[error("the networking thread failed unexpectedly: {0}")]
    Internal(String),
    /// In a [`soak`](crate::soak) trial, the players never managed to start the match.
    #[error(
        "the simulated network is too slow or lossy for a match to start; lower its round trip or loss"
    )]
    SimulatedNetworkTooPoor,
    /// In a [`soak`](crate::soak) trial, the game or a source of inputs panicked.
    #[error("{0}")]
    Panicked(Box<Panicked>),
}

impl Error {
    /// The message, for the log. A relay's address may hold a login, so those that quote one are cut.
    pub(crate) fn for_log(&self) -> String {
        match self {
            Self::BadAddress(_) => "an address is malformed".into(),
            Self::RelayUnreachable { cause, .. } => format!("cannot reach the relay ({cause})"),
            Self::NoNostrRelay(_) => "no Nostr relay works".into(),
            Self::NoAnswer(_) => "a peer does not answer".into(),
            _ => self.to_string(),
        }
    }

    pub(crate) fn no_answer(address: &impl std::fmt::Debug) -> Self {
        Self::NoAnswer(twinwell_text::printable(&format!("{address:?}")))
    }

    pub(crate) fn bad_address(problem: impl AsRef<str>) -> Self {
        Self::BadAddress(twinwell_text::printable(problem.as_ref()))
    }
}
