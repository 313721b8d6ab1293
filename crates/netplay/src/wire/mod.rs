//! What peers send each other. None of it is trusted. `docs/protocol.md` is the whole description.
//!
//! The reliable channel carries one [`Greeting`] and then [`Message`]s. The unreliable channel
//! carries [`Tick`]s and [`Datagram`]s. A peer skips the messages and options that it does not know.

mod datagram;
mod encoding;
mod greeting;
mod message;
#[cfg(test)]
mod tests;
mod tick;

#[cfg(feature = "webrtc")]
pub(crate) use self::greeting::PROTOCOL_VERSION;
pub(crate) use self::{
    datagram::{Datagram, Timing, Waiting},
    encoding::{read, to_bytes},
    greeting::{Greeting, Token, another_version},
    message::{
        Checkpoint, Claim, Close, End, Entry, Handover, MAX_MESSAGE_BYTES, MAX_SEATS,
        MAX_SETUP_BYTES, MatchId, Message, Part, Reason, Reveal, Start, Status,
    },
    tick::{FrameChecksum, MAX_TICK_FRAMES, Tick, is_tick},
};
