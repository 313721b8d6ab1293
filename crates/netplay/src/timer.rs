//! Every deadline in online play, by name.
//!
//! A running timer is a [`Deadline`]. It is stored in the state that waits for it, so it ends with
//! that state. Nothing here reads a clock: the caller says what time it is.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// The table is the same with any features.
#[cfg_attr(not(feature = "nostr"), allow(dead_code))]
pub(crate) enum Timer {
    // Connecting.
    /// A relay must accept our websocket, and then say something.
    RelayAnswer,
    /// A relay's next address is tried, while the last has not yet answered. RFC 8305 advises this.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    NextAddress,
    /// We see whether a matchbox relay is due a ping, or overdue with its answer.
    RelayCheck,
    /// We ping a matchbox relay that we have not heard or spoken to for this long.
    RelayPing,
    /// A Twinwell relay must answer a ping, or we connect to it again.
    RelayPong,
    /// We connect again to a matchbox relay that we have lost.
    RelayFirstRetry,
    /// The same, once it has been down for a while.
    RelayLaterRetry,
    /// A quick match's group must name its room, and then gather there.
    Pairing,
    /// We queue again on a relay that does not say whether our group is complete.
    BlindQueue,
    /// The longest pause before we queue again. Each failed pairing adds as much.
    Requeue,
    /// Failed pairings are forgotten.
    RequeueCalm,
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
    /// We test every path to a peer, to choose which carries the traffic.
    Probe,
    /// An offer must be answered, through a matchbox relay.
    Answer,
    /// The same, through Nostr.
    NostrAnswer,
    /// An answer that takes this long may be why its handshake failed.
    SlowAnswer,
    /// A WebRTC connection must open, once its offer has been answered.
    Handshake,
    /// After a handshake breaks, the relay may yet say that the peer has simply left.
    Departure,
    /// We try again for a direct connection. The pause doubles with each failure.
    FirstRest,
    /// The longest of those pauses.
    LongestRest,
    /// We enter a room afresh at most this often, and the earlier of two peers waits this long to.
    FreshEntry,
    /// Connections outlive their room by this much, so that its last messages get out.
    Flush,
    /// And then by this much, for the packets that say that we are leaving.
    LastBye,

    // Over datagrams.
    /// A hello is sent again.
    Hello,
    /// A peer whom we dial must let us in.
    Dial,
    /// We tell a peer that we are still there, and whether we hear it.
    LinkPing,
    /// We stop resending to a silent peer, until we hear it again.
    LinkStall,
    /// A silent peer may be gone. We stop telling newcomers of it, and see whether it has restarted.
    LinkSilence,
    /// The link to a silent peer ends, if the room has not ended it.
    LinkGiveUp,
    /// A link outlives its peer's bye, for the messages that the bye overtook.
    LinkLinger,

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
    /// A silent peer is dropped, unless a match is waiting for it.
    Silence,
    /// The same in a quick match, where someone else may be waiting to play.
    StrangerSilence,
    /// A silent peer whom the relay has lost too is dropped. It is almost surely gone.
    UnlistedSilence,
    /// A silent guest's seat is no longer defended, so that a guest who crashed can come back to it.
    SeatHold,
    /// The players must agree on the seed.
    Agreement,
    /// They get this much longer if any of them has a large setup.
    LargeSetup,
    /// A player who could start a match alone waits to hear of one that is running.
    Alone,
    /// A gap this long between two updates means that we were suspended, and could hear nobody.
    Suspension,
    /// The least that a room waits for anything, so that a healthy match is not taken for a lost one.
    ShortestWait,
    /// A spectator may be sent the next part of the replay.
    SpectatorPart,
    /// After a match, a player stops waiting for spectators to catch up.
    SpectatorGrace,

    // In a match.
    /// A match that confirms no frame is shown as paused.
    Pause,
    /// A match whose clock has not started is shown as paused.
    SlowStart,
    /// The players must start their clocks, however short their wait is.
    Start,
    /// Play goes on, after a player has rejoined.
    Countdown,
    /// We ask for our seat this much longer, while someone who may have it is there.
    SlowRejoin,
    /// The rest play on without a silent player, unless the room was given another time.
    Drop,
    /// The least that such a time can be.
    ShortestDrop,
    /// Each participant waits this much longer than the one before it. If only the link between two
    /// has failed, the earlier then drops the later, rather than each the other.
    DropStagger,
    /// A host may make another snapshot.
    NextSnapshot,
    /// An applicant who has the snapshot must reach every player, and be admitted.
    Application,
    /// From the frame at which a joiner is first sent ticks to the one at which it takes its seats.
    JoinLead,
    /// A joiner begins to play, even if it has yet to hear from everyone.
    FirstTicks,
    /// In a signed match, we sign the frames so far.
    Signature,
    /// We send our latest signature again, in case it was lost.
    SignatureRepeat,
    /// We take no more inputs from an opponent who has left this much play unsigned.
    SignatureLag,
    /// A player who has left their page forfeits.
    Away,
    /// A match that confirms no frame may be interrupted, and by default is. A cut of 15 seconds must
    /// survive this, with time for the connection to recover.
    GiveUp,
    /// The other players must answer each step of closing a match.
    ClosingAnswer,
    /// The same for a desync's first differing state, which may be large.
    StateTransfer,
}

impl Timer {
    pub(crate) const fn duration(self) -> Duration {
        let milliseconds = match self {
            Self::RelayAnswer => 10_000,
            Self::NextAddress => 250,
            Self::RelayCheck => 500,
            Self::RelayPing => 3_000,
            Self::RelayPong => 3_000,
            Self::RelayFirstRetry => 500,
            Self::RelayLaterRetry => 5_000,
            Self::Pairing => 4_000,
            Self::BlindQueue => 20_000,
            Self::Requeue => 500,
            Self::RequeueCalm => 15_000,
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
            Self::Answer => 6_000,
            Self::NostrAnswer => 25_000,
            Self::SlowAnswer => 2_000,
            Self::Handshake => 12_000,
            Self::Departure => 1_000,
            Self::FirstRest => 5_000,
            Self::LongestRest => 60_000,
            Self::FreshEntry => 4_000,
            Self::Flush => 60,
            Self::Hello => 250,
            Self::Dial => 10_000,
            Self::LinkPing => 250,
            Self::LinkStall => 600,
            Self::LinkSilence => 2_000,
            Self::LinkGiveUp => 60_000,
            Self::LinkLinger => 100,
            Self::RelayTest => 8_000,
            Self::StunLookup => 4_000,
            Self::StunResend => 1_000,
            Self::StunAnswer => 4_000,
            Self::LastBye => 20,
            Self::Greeting => 10_000,
            Self::Refusal => 2_000,
            Self::Heartbeat => 250,
            Self::Silence => 22_000,
            Self::StrangerSilence => 13_500,
            Self::UnlistedSilence => 2_000,
            Self::SeatHold => 1_200,
            Self::Agreement => 15_000,
            Self::LargeSetup => 120_000,
            Self::Alone => 3_000,
            Self::Suspension => 1_000,
            Self::ShortestWait => 2_000,
            Self::SpectatorPart => 100,
            Self::SpectatorGrace => 3_000,
            Self::Pause => 1_000,
            Self::SlowStart => 3_000,
            Self::Start => 18_000,
            Self::Countdown => 3_000,
            Self::SlowRejoin => 45_000,
            Self::Drop => 3_000,
            Self::ShortestDrop => 500,
            Self::DropStagger => 250,
            Self::NextSnapshot => 250,
            Self::Application => 30_000,
            Self::JoinLead => 500,
            Self::FirstTicks => 250,
            Self::Signature => 1_000,
            Self::SignatureRepeat => 500,
            Self::SignatureLag => 4_000,
            Self::Away => 15_000,
            Self::GiveUp => 18_000,
            Self::ClosingAnswer => 3_000,
            Self::StateTransfer => 30_000,
        };
        Duration::from_millis(milliseconds)
    }

    pub(crate) fn start(self, at: Duration) -> Deadline {
        Deadline::after(self.duration(), at)
    }
}

/// The waits whose length a game can choose.
#[derive(Clone, Copy)]
pub(crate) struct Waits {
    /// For a connection, an opponent or the relay to come back.
    pub(crate) give_up: Duration,
    /// For a silent player, where the rest can play on.
    pub(crate) drop: Duration,
}

impl Default for Waits {
    fn default() -> Self {
        Self {
            give_up: Timer::GiveUp.duration(),
            drop: Timer::Drop.duration(),
        }
    }
}

/// The moment at which a timer runs out. The default has always passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Deadline(Duration);

impl Deadline {
    /// For a wait whose length is not fixed.
    pub(crate) fn after(wait: Duration, start: Duration) -> Self {
        Self(start.saturating_add(wait))
    }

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
    fn a_lobby_outwaits_a_handshake_during_which_the_relay_may_not_be_used() {
        for timer in [Timer::StrangerSilence, Timer::Silence, Timer::Agreement] {
            assert!(Timer::Handshake.duration() < timer.duration());
        }
    }

    #[test]
    fn a_few_lost_heartbeats_cost_nobody_a_seat() {
        assert!(4 * Timer::Heartbeat.duration() < Timer::SeatHold.duration());
    }
}
