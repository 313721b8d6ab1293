//! The layout of a datagram. `docs/transports.md` describes it byte by byte.
//!
//! A datagram is a [`Header`], a [`Body`], and for some bodies a payload, which runs to its end.

use serde::{Deserialize, Serialize};

use crate::wire::to_bytes;

/// It fits in the least packet that IPv6 must carry, with room to spare for a tunnel.
pub(super) const MAX_DATAGRAM_BYTES: usize = 1200;
/// What is left after the header, and the one byte of a body that has a payload.
pub(super) const MAX_PAYLOAD_BYTES: usize = MAX_DATAGRAM_BYTES - 13;
/// A hello is padded to be longer than any answer, so that forging its sender gains nothing.
pub(super) const HELLO_BYTES: usize = 64;
pub(super) const VERSION: u8 = 1;

const MAGIC: [u8; 3] = *b"TWD";
/// The first byte of [`Body::Hello`], in every version.
const HELLO_TAG: u8 = 0;

/// A peer's random name, which is the same for all the others. A process that restarts has a new one.
pub(super) type Name = [u8; 8];
/// Says which dial or link a datagram belongs to. Only its two ends know it.
pub(super) type Token = [u8; 8];
/// Sent to an address and then back, it shows that the dialler really is there.
pub(super) type Cookie = [u8; 8];

/// A peer's place in the order of arrival. It never changes once the peer has met another, so all
/// who compare two peers agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Arrival {
    /// One more than the highest that was known to the peer who let this one in.
    pub(super) rank: u32,
    /// Decides between two who were let in at once, by different peers.
    pub(super) name: Name,
}

/// The same in every version, so that two versions can tell that they differ.
#[derive(Serialize, Deserialize)]
struct Header {
    magic: [u8; 3],
    version: u8,
    token: Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Body {
    // The handshake. Its token is the dial's.
    Hello(Hello),
    Refusal(Refusal),
    Challenge {
        name: Name,
        cookie: Cookie,
    },
    Welcome(Welcome),

    // On a link. Its token is the one that the receiver chose.
    Ping {
        hears_you: bool,
    },
    Bye,
    /// The payload is one message.
    Unreliable,
    /// The payload is KCP segments of the reliable stream.
    Reliable,
    /// The payload is KCP segments of the stream for unreliable messages that fit in no datagram.
    LongUnreliable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) name: Name,
    pub(super) request: Request,
    /// `None` until the dialler has been challenged.
    pub(super) proof: Option<Proof>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Request {
    /// "Let me in, and give me a rank."
    Join,
    /// "Another member has told me of you."
    Meet { rank: u32 },
    /// "The member at your address has fallen silent. Have you restarted?"
    Check { rank: u32, highest_rank: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Proof {
    pub(super) cookie: Cookie,
    /// What the dialler wants on the link's datagrams.
    pub(super) link_token: Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) arrival: Arrival,
    /// What the sender wants on the link's datagrams.
    pub(super) link_token: Token,
    pub(super) your_rank: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Refusal {
    OtherVersion,
    Full,
    /// We have closed our link to you, or we are in another room.
    Unwanted,
}

pub(super) enum Parsed<'a> {
    Packet(Token, Body, &'a [u8]),
    HelloOfOtherVersion(Token),
    AnswerOfOtherVersion(Token, u8),
}

pub(super) fn encode(token: Token, body: Body, payload: &[u8]) -> Vec<u8> {
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        token,
    };
    let mut datagram = to_bytes(&(header, body));
    datagram.extend_from_slice(payload);
    if matches!(body, Body::Hello(_)) {
        datagram.resize(HELLO_BYTES, 0);
    }
    debug_assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
    datagram
}

/// `None` for a datagram that is not ours.
pub(super) fn parse(datagram: &[u8]) -> Option<Parsed<'_>> {
    let (header, header_length) = twinwell_codec::decode_prefix::<Header>(datagram)?;
    if header.magic != MAGIC || datagram.len() > MAX_DATAGRAM_BYTES {
        return None;
    }
    let rest = &datagram[header_length..];
    let is_hello = *rest.first()? == HELLO_TAG;
    if is_hello && datagram.len() < HELLO_BYTES {
        return None;
    }

    if header.version == VERSION {
        let (body, body_length) = twinwell_codec::decode_prefix(rest)?;
        Some(Parsed::Packet(header.token, body, &rest[body_length..]))
    } else if is_hello {
        Some(Parsed::HelloOfOtherVersion(header.token))
    } else {
        Some(Parsed::AnswerOfOtherVersion(header.token, header.version))
    }
}
