//! Every deadline in online play, by name.
//!
//! A running timer is a [`Deadline`]. It is stored in the state that waits for it, so it ends with
//! that state. Nothing here reads a clock: the caller says what time it is.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timer {
    // Connecting.
    /// A relay must accept our websocket, and then say something.
    RelayAnswer,
    /// A relay's next address is tried, while the last has not yet answered. RFC 8305 advises this.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    NextAddress,
    /// We tell a matchbox relay that we are still here.
    RelayKeepAlive,
    /// A Nostr relay must show that it works. We give it at least two events to answer in this time.
    NostrSilence,
    /// We announce ourselves on Nostr again. Later hellos, ever rarer, make up for losses.
    NostrFirstHello,
    /// The longest time between those hellos: a third of [`Timer::NostrSilence`].
    NostrLaterHello,
    /// We connect again to a Nostr relay that failed. The pause doubles with each failure.
    NostrFirstRetry,
    /// The longest of those pauses.
    NostrLaterRetry,
    /// We leave a Nostr relay alone that has told us to slow down. The pause doubles if it does again.
    NostrFirstBackOff,
    /// The longest of those pauses, well within [`Timer::NostrSilence`].
    NostrLaterBackOff,
    /// Proof of work leaves its thread to others, between two slices.
    NostrWorkPause,
    /// Relays ration events, so all that comes up in this time shares one note.
    NostrNote,
    /// An unacknowledged signal is sent again. Each further wait is this much longer.
    NostrResend,
    /// An acknowledgement stops waiting for a reply to travel with.
    NostrAck,
    /// We test both connections to a peer, to choose which carries the traffic.
    Probe,
    /// The WebRTC connection to a peer must open.
    Handshake,
    /// After a handshake fails, the relay may yet say that the peer has simply left.
    Departure,
    /// Connections outlive their room by this much, so that its last messages get out.
    Flush,

    // In a test of the connection.
    /// A relay or a TURN server must pass its whole test.
    RelayTest,
    /// A STUN server's name must be looked up.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    StunLookup,
    /// A STUN request is sent again.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    StunResend,
    /// A STUN request must be answered.
    StunAnswer,

    // In a room.
    /// A connected peer must say who it is.
    Greeting,
    /// A refused peer stays connected, so that it can read why it was refused.
    Refusal,
    /// We send something to each peer with whom we are not playing.
    Heartbeat,
    /// A silent peer is dropped. This is longer than [`Timer::GiveUp`], so a match decides first.
    Silence,
    /// A silent peer whom the relay has lost too is dropped. It is almost surely gone.
    UnlistedSilence,
    /// A silent guest's seat is no longer defended, so that a guest who crashed can come back to it.
    SeatHold,
    /// The players must agree on the seed.
    Agreement,
    /// A spectator may be sent the next part of the replay.
    SpectatorPart,
    /// After a match, a player stops waiting for spectators to catch up.
    SpectatorGrace,

    // In a match.
    /// A match that confirms no frame is shown as paused.
    Pause,
    /// A match that confirms no frame is interrupted. A cut of 15 seconds must survive this, with
    /// time for the connection to recover.
    GiveUp,
    /// The other players must answer each step of closing a match.
    ClosingAnswer,
}

impl Timer {
    pub(crate) const fn duration(self) -> Duration {
        let milliseconds = match self {
            Self::RelayAnswer => 10_000,
            Self::NextAddress => 250,
            Self::RelayKeepAlive => 10_000,
            Self::NostrSilence => 90_000,
            Self::NostrFirstHello => 1_000,
            Self::NostrLaterHello => 30_000,
            Self::NostrFirstRetry => 1_000,
            Self::NostrLaterRetry => 120_000,
            Self::NostrFirstBackOff => 2_000,
            Self::NostrLaterBackOff => 60_000,
            Self::NostrWorkPause => 1,
            Self::NostrNote => 150,
            Self::NostrResend => 1_000,
            Self::NostrAck => 400,
            Self::Probe => 200,
            Self::Handshake => 15_000,
            Self::Departure => 1_000,
            Self::Flush => 60,
            Self::RelayTest => 8_000,
            Self::StunLookup => 4_000,
            Self::StunResend => 1_000,
            Self::StunAnswer => 4_000,
            Self::Greeting => 10_000,
            Self::Refusal => 2_000,
            Self::Heartbeat => 250,
            Self::Silence => 22_000,
            Self::UnlistedSilence => 2_000,
            Self::SeatHold => 1_200,
            Self::Agreement => 15_000,
            Self::SpectatorPart => 100,
            Self::SpectatorGrace => 3_000,
            Self::Pause => 1_000,
            Self::GiveUp => 18_000,
            Self::ClosingAnswer => 3_000,
        };
        Duration::from_millis(milliseconds)
    }

    pub(crate) fn start(self, at: Duration) -> Deadline {
        Deadline(at.saturating_add(self.duration()))
    }
}

/// The moment at which a timer runs out. The default has always passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Deadline(Duration);

impl Deadline {
    pub(crate) fn has_passed(self, now: Duration) -> bool {
        now >= self.0
    }

    pub(crate) fn remaining(self, now: Duration) -> Duration {
        self.0.saturating_sub(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_is_decided_before_its_silent_player_is_dropped() {
        let decided = Timer::GiveUp.duration() + Timer::ClosingAnswer.duration();
        assert!(decided < Timer::Silence.duration());
    }

    #[test]
    fn a_few_lost_heartbeats_cost_nobody_a_seat() {
        assert!(4 * Timer::Heartbeat.duration() < Timer::SeatHold.duration());
    }
}
