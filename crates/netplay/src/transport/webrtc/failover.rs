//! Chooses between two connections to one peer, so that play resumes as soon as a cut ends.
//!
//! Data channels run on SCTP. During a cut, a busy connection fills SCTP's congestion window. It then
//! sends nothing until a timer fires: 1, 3, 7, 15 and 31 seconds in. The spare connection carries
//! only tiny probes, which never fill the window, so it works the moment that the network does.
//!
//! Each side sends numbered probes on both connections. A probe also answers the last one that came
//! the other way. Traffic moves to the connection whose answers are clearly fresher.
//!
//! | Channel    | Packet                                                                            |
//! |------------|-----------------------------------------------------------------------------------|
//! | reliable   | sequence number (`u16`), message                                                  |
//! | unreliable | `DATA`, message                                                                   |
//! | unreliable | `PROBE`, its number (`u8`), the number answered (`u8`), reliable received (`u16`) |
//!
//! Numbers are little-endian, and wrap. This file has no I/O or clock: it counts time in probes.

use std::{
    collections::VecDeque,
    ops::{Index, IndexMut},
};

use tracing::debug;

use crate::{Channel, PeerId};

/// The idle connection takes over when its answers are this many probes fresher. Loss alone seldom
/// makes them so.
const SWITCH_LEAD_PROBES: u32 = 4;
/// After this many probes with no answer, unreliable messages are dropped. They would only queue
/// up behind SCTP's timer.
const PAUSE_AFTER_PROBES: u32 = 15;

/// On a long and lossy path, SCTP's window shrinks below a round trip of inputs, and the rest queue
/// up. Each message repeats the inputs before it, so it is then better to send only one in so many.
const THROTTLE_ONE_IN: u32 = 3;
const THROTTLE_FOR_PROBES: u32 = 150;
/// Inputs are taken to be queueing when the idle connection's answers are this much fresher.
const THROTTLE_LEAD_PROBES: u32 = 2;
/// A path is long if an answer takes at least this many probes to come.
const LONG_PATH_PROBES: u32 = 2;

/// A peer that leaves this many reliable messages unacknowledged is not reading them.
const MAX_UNACKNOWLEDGED: usize = 2000;

const DATA: u8 = 0;
const PROBE: u8 = 1;

/// One of the two connections to a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConnectionId {
    Main,
    Spare,
}

/// A value for each of the two connections.
#[derive(Default)]
pub(super) struct PerConnection<T> {
    pub(super) main: T,
    pub(super) spare: T,
}

/// A packet to send.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Outgoing {
    pub(super) connection: ConnectionId,
    pub(super) channel: Channel,
    pub(super) bytes: Vec<u8>,
}

struct Probe {
    /// The low byte of the sender's count of probes.
    number: u8,
    /// The number of the last probe that the sender received on this connection.
    answers: u8,
    /// How many reliable messages the sender has received.
    reliable_received: u16,
}

pub(super) struct Failover {
    /// Only for the log.
    peer: PeerId,
    /// The connection that carries messages.
    active: ConnectionId,
    probes_sent: u32,
    /// The newest of our probes that the peer has answered.
    newest_answered: PerConnection<u32>,
    /// The number of the peer's last probe.
    last_heard: PerConnection<u8>,
    /// Unreliable messages are throttled until `probes_sent` reaches this.
    throttle_until: u32,
    /// Counts unreliable messages, whether or not they were sent.
    unreliable_count: u32,
    /// Reliable packets, oldest first, which a switch must send again on the other connection.
    unacknowledged: VecDeque<Vec<u8>>,
    reliable_sent: u16,
    reliable_received: u16,
}

impl Failover {
    pub(super) fn new(peer: PeerId) -> Self {
        Self {
            peer,
            active: ConnectionId::Main,
            probes_sent: 0,
            newest_answered: PerConnection::default(),
            last_heard: PerConnection::default(),
            throttle_until: 0,
            unreliable_count: 0,
            unacknowledged: VecDeque::new(),
            reliable_sent: 0,
            reliable_received: 0,
        }
    }

    pub(super) fn has_too_much_unacknowledged(&self) -> bool {
        self.unacknowledged.len() > MAX_UNACKNOWLEDGED
    }

    /// The packet for a message. `None` if the message is unreliable, and better dropped.
    pub(super) fn send(&mut self, channel: Channel, message: &[u8]) -> Option<Outgoing> {
        let bytes = match channel {
            Channel::Reliable => self.pack_reliable(message),
            Channel::Unreliable => self.pack_unreliable(message)?,
        };
        Some(Outgoing {
            connection: self.active,
            channel,
            bytes,
        })
    }

    /// A probe for each connection. Call it every `Timer::Probe`.
    pub(super) fn probe(&mut self) -> [Outgoing; 2] {
        self.probes_sent += 1;
        if self.unanswered_probes() == PAUSE_AFTER_PROBES {
            debug!(
                peer = self.peer.0,
                "probes go unanswered; pausing unreliable messages"
            );
        }

        [ConnectionId::Main, ConnectionId::Spare].map(|connection| {
            let probe = Probe {
                number: self.probes_sent as u8,
                answers: self.last_heard[connection],
                reliable_received: self.reliable_received,
            };
            Outgoing {
                connection,
                channel: Channel::Unreliable,
                bytes: probe.to_bytes(),
            }
        })
    }

    /// Returns the message in a packet, if it holds a new one. If the packet causes a switch, what
    /// must be sent again is added to `resend`.
    pub(super) fn receive(
        &mut self,
        connection: ConnectionId,
        channel: Channel,
        packet: &[u8],
        resend: &mut Vec<Outgoing>,
    ) -> Option<Vec<u8>> {
        if channel == Channel::Reliable {
            return self.unpack_reliable(packet);
        }
        if let [DATA, message @ ..] = packet {
            return Some(message.into());
        }
        if let Some(probe) = Probe::from_bytes(packet) {
            self.on_probe(connection, &probe, resend);
        }
        None
    }

    fn pack_reliable(&mut self, message: &[u8]) -> Vec<u8> {
        let packet = [&self.reliable_sent.to_le_bytes(), message].concat();
        self.reliable_sent = self.reliable_sent.wrapping_add(1);
        self.unacknowledged.push_back(packet.clone());
        packet
    }

    /// After a switch, a message may come on both connections. Only the next in sequence is taken.
    fn unpack_reliable(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        let (&sequence, message) = packet.split_first_chunk()?;
        if u16::from_le_bytes(sequence) != self.reliable_received {
            return None;
        }
        self.reliable_received = self.reliable_received.wrapping_add(1);
        Some(message.into())
    }

    fn pack_unreliable(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        self.unreliable_count = self.unreliable_count.wrapping_add(1);
        if self.unanswered_probes() >= PAUSE_AFTER_PROBES {
            return None;
        }
        if self.is_throttled() && !self.unreliable_count.is_multiple_of(THROTTLE_ONE_IN) {
            return None;
        }
        Some([&[DATA], message].concat())
    }

    fn on_probe(&mut self, connection: ConnectionId, probe: &Probe, resend: &mut Vec<Outgoing>) {
        self.last_heard[connection] = probe.number;
        self.forget_acknowledged(probe.reliable_received);

        let answer_age = u32::from((self.probes_sent as u8).wrapping_sub(probe.answers));
        let answered = self.probes_sent.saturating_sub(answer_age);
        self.newest_answered[connection] = self.newest_answered[connection].max(answered);

        let lead =
            self.newest_answered[connection].saturating_sub(self.newest_answered[self.active]);
        let is_long_path = (LONG_PATH_PROBES..PAUSE_AFTER_PROBES).contains(&answer_age);
        if is_long_path && lead >= THROTTLE_LEAD_PROBES {
            self.throttle();
        }
        if lead >= SWITCH_LEAD_PROBES {
            self.switch_to(connection, resend);
        }
    }

    fn forget_acknowledged(&mut self, received_by_peer: u16) {
        let outstanding = usize::from(self.reliable_sent.wrapping_sub(received_by_peer));
        let acknowledged = self.unacknowledged.len().saturating_sub(outstanding);
        self.unacknowledged.drain(..acknowledged);
    }

    fn throttle(&mut self) {
        if !self.is_throttled() {
            debug!(
                peer = self.peer.0,
                "inputs are queueing; sending one in {THROTTLE_ONE_IN}"
            );
        }
        self.throttle_until = self.probes_sent + THROTTLE_FOR_PROBES;
    }

    fn switch_to(&mut self, connection: ConnectionId, resend: &mut Vec<Outgoing>) {
        debug_assert_ne!(connection, self.active, "a connection cannot lead itself");
        debug!(
            peer = self.peer.0,
            ?connection,
            "switching to the fresher connection"
        );
        self.active = connection;
        for packet in &self.unacknowledged {
            resend.push(Outgoing {
                connection,
                channel: Channel::Reliable,
                bytes: packet.clone(),
            });
        }
    }

    fn is_throttled(&self) -> bool {
        self.probes_sent < self.throttle_until
    }

    /// How many probes we have sent since the newest that was answered on the active connection.
    fn unanswered_probes(&self) -> u32 {
        self.probes_sent - self.newest_answered[self.active]
    }
}

impl Probe {
    fn to_bytes(&self) -> Vec<u8> {
        let [low, high] = self.reliable_received.to_le_bytes();
        vec![PROBE, self.number, self.answers, low, high]
    }

    fn from_bytes(packet: &[u8]) -> Option<Self> {
        let &[PROBE, number, answers, low, high] = packet else {
            return None;
        };
        Some(Self {
            number,
            answers,
            reliable_received: u16::from_le_bytes([low, high]),
        })
    }
}

impl<T> Index<ConnectionId> for PerConnection<T> {
    type Output = T;

    fn index(&self, connection: ConnectionId) -> &T {
        match connection {
            ConnectionId::Main => &self.main,
            ConnectionId::Spare => &self.spare,
        }
    }
}

impl<T> IndexMut<ConnectionId> for PerConnection<T> {
    fn index_mut(&mut self, connection: ConnectionId) -> &mut T {
        match connection {
            ConnectionId::Main => &mut self.main,
            ConnectionId::Spare => &mut self.spare,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{
        ConnectionId::{Main, Spare},
        *,
    };

    /// Two peers, of which `a` sends messages to `b`.
    struct Pair {
        a: Failover,
        b: Failover,
    }

    impl Pair {
        fn new() -> Self {
            Self {
                a: Failover::new(PeerId(2)),
                b: Failover::new(PeerId(1)),
            }
        }

        /// Exchanges probes over the connections that work in each direction. Returns the messages
        /// that `b` received.
        fn run(
            &mut self,
            probes: u32,
            to_a: &[ConnectionId],
            to_b: &[ConnectionId],
        ) -> Vec<Vec<u8>> {
            let mut received = Vec::new();
            for _ in 0..probes {
                let mut from_a = Vec::from(self.a.probe());
                for packet in self.b.probe() {
                    if to_a.contains(&packet.connection) {
                        self.a.receive(
                            packet.connection,
                            packet.channel,
                            &packet.bytes,
                            &mut from_a,
                        );
                    }
                }
                for packet in from_a {
                    if to_b.contains(&packet.connection) {
                        received.extend(self.deliver_to_b(&packet));
                    }
                }
            }
            received
        }

        fn deliver_to_b(&mut self, packet: &Outgoing) -> Option<Vec<u8>> {
            self.b.receive(
                packet.connection,
                packet.channel,
                &packet.bytes,
                &mut Vec::new(),
            )
        }
    }

    #[test]
    fn packets_have_the_documented_layout() {
        let mut pair = Pair::new();
        let first = pair.a.send(Channel::Reliable, b"x").unwrap();
        assert_eq!(first.bytes, [0, 0, b'x']);
        assert_eq!(
            pair.a.send(Channel::Reliable, b"y").unwrap().bytes,
            [1, 0, b'y']
        );
        assert_eq!(
            pair.a.send(Channel::Unreliable, b"z").unwrap().bytes,
            [0, b'z']
        );

        pair.deliver_to_b(&first);
        pair.run(2, &[], &[Main]);
        let [main, spare] = pair.b.probe();
        assert_eq!(main.bytes, [1, 3, 2, 1, 0]);
        assert_eq!(spare.bytes, [1, 3, 0, 1, 0]);
    }

    #[test]
    fn after_a_cut_the_spare_takes_over_and_each_reliable_message_arrives_once() {
        let mut pair = Pair::new();
        pair.run(300, &[Main, Spare], &[Main, Spare]);
        let held_up = pair.a.send(Channel::Reliable, b"late").unwrap();

        // Hearing the peer is no proof that it hears us, so the spare stays quiet in a one-way cut.
        assert!(pair.run(75, &[Spare], &[]).is_empty());
        assert_eq!(pair.a.send(Channel::Unreliable, b"input"), None);

        assert_eq!(pair.run(2, &[Spare], &[Spare]), [b"late"]);
        assert_eq!(
            pair.a
                .send(Channel::Unreliable, b"input")
                .unwrap()
                .connection,
            Spare
        );
        assert_eq!(pair.deliver_to_b(&held_up), None);
    }

    /// How many of nine inputs are sent, when answers take so many probes on each connection.
    fn inputs_sent_of_nine(main_age: u8, spare_age: u8) -> usize {
        let mut failover = Failover::new(PeerId(1));
        for number in 1..=20_u8 {
            failover.probe();
            for (connection, age) in [(Main, main_age), (Spare, spare_age)] {
                let answer = Probe {
                    number: 0,
                    answers: number.saturating_sub(age),
                    reliable_received: 0,
                };
                failover.receive(
                    connection,
                    Channel::Unreliable,
                    &answer.to_bytes(),
                    &mut Vec::new(),
                );
            }
        }
        (0..9)
            .filter_map(|_| failover.send(Channel::Unreliable, b"input"))
            .count()
    }

    #[test]
    fn inputs_are_throttled_only_while_they_queue_on_a_long_path() {
        assert_eq!(inputs_sent_of_nine(3, 3), 9, "a long path with no queue");
        assert_eq!(inputs_sent_of_nine(2, 0), 9, "a short path with a queue");
        assert_eq!(inputs_sent_of_nine(5, 3), 3, "a long path with a queue");
    }

    #[test]
    fn the_probes_of_the_longest_cut_fit_the_smallest_congestion_window() {
        let probes = std::time::Duration::from_secs(30)
            .div_duration_f32(crate::timer::Timer::Probe.duration()) as usize;
        let [_, probe] = Failover::new(PeerId(1)).probe();
        assert!(probes * probe.bytes.len() < 1100);
    }
}
