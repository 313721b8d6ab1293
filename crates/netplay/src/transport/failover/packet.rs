//! The packets that travel on each path. Numbers are little-endian, and wrap.
//!
//! | First byte | Then |
//! |---|---|
//! | `DATA` | an unreliable message |
//! | `PROBE` | its number (`u8`), reliable messages received (`u16`), and maybe the number answered (`u8`) |
//! | `DROPPED` or `LEAVING` | nothing |
//! | `RELIABLE` | a sequence number (`u16`) and a reliable message |
//!
//! WebRTC has a channel of its own for the last kind, on which the first byte is left out.

use crate::Channel;

const DATA: u8 = 0;
const PROBE: u8 = 1;
const DROPPED: u8 = 2;
const LEAVING: u8 = 3;
const RELIABLE: u8 = 4;

/// A way to a peer. The first two are WebRTC connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Path {
    Main,
    Spare,
    Relay,
}

impl Path {
    pub(crate) const ALL: [Self; 3] = [Self::Main, Self::Spare, Self::Relay];
}

#[derive(Debug, PartialEq)]
pub(crate) enum Packet<'a> {
    Unreliable(&'a [u8]),
    Reliable { sequence: u16, message: &'a [u8] },
    Probe(Probe),
    Bye(Bye),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Probe {
    /// The low byte of the sender's count of probes.
    pub(super) number: u8,
    pub(super) reliable_received: u16,
    /// The number of a probe that came on this path since the sender's last.
    pub(super) answers: Option<u8>,
}

/// Why the sender will read no more from us.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bye {
    /// It stays in the room.
    Dropped,
    Leaving,
}

/// A packet to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outgoing {
    pub(crate) path: Path,
    pub(crate) channel: Channel,
    pub(crate) bytes: Vec<u8>,
}

impl<'a> Packet<'a> {
    pub(crate) fn on(&self, path: Path) -> Outgoing {
        let mut channel = Channel::Unreliable;
        let bytes = match self {
            Self::Unreliable(message) => [&[DATA], *message].concat(),
            Self::Reliable { sequence, message } if path == Path::Relay => {
                [&[RELIABLE][..], &sequence.to_le_bytes(), message].concat()
            }
            Self::Reliable { sequence, message } => {
                channel = Channel::Reliable;
                [&sequence.to_le_bytes(), *message].concat()
            }
            Self::Probe(probe) => {
                let [low, high] = probe.reliable_received.to_le_bytes();
                [&[PROBE, probe.number, low, high], probe.answers.as_slice()].concat()
            }
            Self::Bye(Bye::Dropped) => vec![DROPPED],
            Self::Bye(Bye::Leaving) => vec![LEAVING],
        };
        Outgoing {
            path,
            channel,
            bytes,
        }
    }

    /// All that comes through a relay counts as on the unreliable channel. `None` for an unknown kind.
    pub(crate) fn read(channel: Channel, bytes: &'a [u8]) -> Option<Self> {
        match (channel, bytes) {
            (Channel::Reliable, rest) | (Channel::Unreliable, [RELIABLE, rest @ ..]) => {
                let (&sequence, message) = rest.split_first_chunk()?;
                let sequence = u16::from_le_bytes(sequence);
                Some(Self::Reliable { sequence, message })
            }
            (_, [DATA, message @ ..]) => Some(Self::Unreliable(message)),
            (_, &[PROBE, number, low, high, ref rest @ ..]) => Some(Self::Probe(Probe {
                number,
                reliable_received: u16::from_le_bytes([low, high]),
                answers: rest.first().copied(),
            })),
            (_, [DROPPED, ..]) => Some(Self::Bye(Bye::Dropped)),
            (_, [LEAVING, ..]) => Some(Self::Bye(Bye::Leaving)),
            _ => None,
        }
    }
}
