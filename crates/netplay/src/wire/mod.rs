//! What peers send each other. None of it is trusted. `docs/protocol.md` is the whole description.
//!
//! The reliable channel carries one [`Greeting`] and then [`Message`]s. The unreliable channel
//! carries [`Tick`]s and [`Datagram`]s. A peer skips the messages and options that it does not know.

mod datagram;
mod encoding;
mod greeting;
mod ids;
mod membership;
mod message;
#[cfg(test)]
mod tests;
mod tick;
mod witness;

#[cfg(feature = "webrtc")]
pub(crate) use self::greeting::PROTOCOL_VERSION;
pub(crate) use self::{
    datagram::{Datagram, Signed, Stamps, Timing, Waiting},
    encoding::{read, to_bytes},
    greeting::{Greeting, Token, another_version},
    ids::{MatchId, SetupHash},
    membership::{Admission, Joiner, Leaver, Motion, Participant, Rank, Snapshot, ViewChange},
    message::{
        Activity, Checkpoint, Claim, Close, Commit, End, Entry, FRAGMENT_BYTES, Fragment, Handover,
        MAX_MESSAGE_BYTES, MAX_PACKET_BYTES, MAX_SEATS, MAX_STATE_BYTES, Message, Part, Reason,
        Reveal, Start, Status, Stretch,
    },
    tick::{FrameChecksum, MAX_TICK_FRAMES, Tick, is_tick},
    witness::{WITNESSED_MATCH, WitnessHandover},
};
