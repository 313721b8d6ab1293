//! Chooses among the paths to one peer, so that play goes on while any of them works.
//!
//! There are up to three: the relay, and two WebRTC connections. Those run on SCTP. During a cut, a
//! busy connection fills SCTP's congestion window. It then sends nothing until a timer fires: 1, 3, 7,
//! 15 and 31 seconds in. The spare carries only tiny probes, which never fill the window, so it works
//! the moment that the network does.
//!
//! Each side sends numbered probes on every path. A probe also answers the last one that came the
//! other way. Traffic moves to a path whose answers are clearly fresher, and it leaves the relay for a
//! connection whose answers are as fresh. Reliable messages are kept until a probe acknowledges them,
//! so none is lost in a move.
//!
//! On a long path, loss often shrinks that window to one packet. It then holds less than a round trip
//! of ticks, and the rest queue up. So there the two connections take turns, and each carries every
//! other unreliable message. If one is held up, the other's ticks repeat its inputs.
//!
//! This has no I/O or clock: it counts time in probes.

mod packet;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use tracing::debug;

use self::packet::Probe;
pub(crate) use self::packet::{Bye, Outgoing, Packet, Path};
use crate::{Channel, PeerId, Route};

/// An idle path takes over when its answers are this many probes fresher. Loss alone seldom makes
/// them so.
const SWITCH_LEAD_PROBES: u32 = 4;
/// Before that, a relay that leads by this much gets a copy of each unreliable message.
const COPY_LEAD_PROBES: u32 = 2;
/// A path is long if an answer comes this many probes after its probe.
const LONG_PATH_PROBES: u32 = 2;
/// The idle connection misses its turns when an answer is this many probes overdue, so that a cut finds the spare nearly idle.
const OVERDUE_PROBES: u32 = 3;
/// After this many probes with no answer, unreliable messages are dropped. They would only queue
/// up behind SCTP's or TCP's timer.
const PAUSE_AFTER_PROBES: u32 = 15;
/// A peer that leaves more than this unacknowledged is not reading.
const MAX_UNACKNOWLEDGED: usize = 2000;

pub(crate) struct Failover {
    /// Only for the log.
    peer: PeerId,
    /// In the order of [`Path::ALL`]. `None` for one that is closed.
    paths: [Option<OpenPath>; 3],
    /// The path that carries messages, or will once it opens.
    active: Path,
    probes_sent: u32,
    /// Oldest first.
    unacknowledged: VecDeque<Unacknowledged>,
    /// How many more probes to wait before a resend on the relay. It doubles until one succeeds, so
    /// that a peer who acknowledges nothing cannot use up our share of the relay.
    resend_pause: u32,
    /// It wraps, and counts those that were dropped too.
    unreliable_sent: u32,
    reliable_sent: u16,
    reliable_received: u16,
    outbox: VecDeque<Outgoing>,
}

#[derive(Clone, Copy)]
struct OpenPath {
    /// The newest of our probes that the peer has answered. At first, the last before it opened.
    newest_answered: u32,
    /// How many probes we had sent since, when that answer came.
    answer_age: u32,
    to_answer: Option<u8>,
}

struct Unacknowledged {
    sequence: u16,
    message: Vec<u8>,
    /// How many probes had gone before it was last sent.
    probes_before: u32,
}

/// What a packet held for the room.
#[derive(Debug, PartialEq)]
pub(crate) enum Received {
    Message(Channel, Vec<u8>),
    Bye(Bye),
}

impl Failover {
    /// Every path starts closed.
    pub(crate) fn new(peer: PeerId) -> Self {
        Self {
            peer,
            paths: [None; 3],
            active: Path::Main,
            probes_sent: 0,
            unacknowledged: VecDeque::new(),
            resend_pause: 0,
            unreliable_sent: 0,
            reliable_sent: 0,
            reliable_received: 0,
            outbox: VecDeque::new(),
        }
    }

    pub(crate) fn active(&self) -> Path {
        self.active
    }

    pub(crate) fn route(&self) -> Route {
        match self.active {
            Path::Main | Path::Spare => Route::Direct,
            Path::Relay => Route::Relay,
        }
    }

    /// How many probes we have sent since the newest that was answered. `None` if the path is closed.
    pub(crate) fn unanswered_probes(&self, path: Path) -> Option<u32> {
        Some(self.probes_sent - self.newest_answered(path)?)
    }

    pub(crate) fn has_too_much_unacknowledged(&self) -> bool {
        self.unacknowledged.len() > MAX_UNACKNOWLEDGED
    }

    pub(crate) fn poll_outgoing(&mut self) -> Option<Outgoing> {
        self.outbox.pop_front()
    }

    pub(crate) fn on_opened(&mut self, path: Path) {
        let takes_over = path == self.active || !self.is_open(self.active);
        self.paths[path as usize] = Some(OpenPath {
            newest_answered: self.probes_sent,
            answer_age: 0,
            to_answer: None,
        });
        if takes_over {
            self.switch_to(path);
        }
    }

    pub(crate) fn on_closed(&mut self, path: Path) {
        self.paths[path as usize] = None;
        if path == self.active {
            let freshest = Path::ALL
                .into_iter()
                .max_by_key(|&path| self.newest_answered(path));
            self.switch_to(
                freshest
                    .filter(|&path| self.is_open(path))
                    .unwrap_or(Path::Main),
            );
        }
    }

    pub(crate) fn send(&mut self, channel: Channel, message: Vec<u8>) {
        match channel {
            Channel::Reliable => self.send_reliable(message),
            Channel::Unreliable => self.send_unreliable(&message),
        }
    }

    /// Sends a probe on each path. Call it every `Timer::Probe`.
    pub(crate) fn probe(&mut self) {
        self.probes_sent += 1;
        if self.unanswered_probes(self.active) == Some(PAUSE_AFTER_PROBES) {
            debug!(
                peer = self.peer.0,
                "probes go unanswered; pausing unreliable messages"
            );
        }
        for path in Path::ALL {
            if let Some(open) = &mut self.paths[path as usize] {
                let probe = Probe {
                    number: self.probes_sent as u8,
                    reliable_received: self.reliable_received,
                    answers: open.to_answer.take(),
                };
                self.outbox.push_back(Packet::Probe(probe).on(path));
            }
        }
    }

    /// Gives our last messages their best chance, since we will not stay to send them again.
    pub(crate) fn resend_on_idle_paths(&mut self) {
        for path in Path::ALL {
            if path != self.active {
                self.resend(path);
            }
        }
    }

    pub(crate) fn say_bye(&mut self, bye: Bye) {
        for path in Path::ALL {
            self.transmit(&Packet::Bye(bye), path);
        }
    }

    pub(crate) fn receive(
        &mut self,
        path: Path,
        channel: Channel,
        bytes: &[u8],
    ) -> Option<Received> {
        match Packet::read(channel, bytes)? {
            Packet::Unreliable(message) => {
                Some(Received::Message(Channel::Unreliable, message.into()))
            }
            // After a switch, a message may come on two paths. Only the next in sequence is taken.
            Packet::Reliable { sequence, .. } if sequence != self.reliable_received => None,
            Packet::Reliable { message, .. } => {
                self.reliable_received = self.reliable_received.wrapping_add(1);
                Some(Received::Message(Channel::Reliable, message.into()))
            }
            Packet::Probe(probe) => {
                self.on_probe(path, &probe);
                None
            }
            Packet::Bye(bye) => Some(Received::Bye(bye)),
        }
    }

    fn send_reliable(&mut self, message: Vec<u8>) {
        let sequence = self.reliable_sent;
        self.reliable_sent = sequence.wrapping_add(1);
        self.transmit(
            &Packet::Reliable {
                sequence,
                message: &message,
            },
            self.active,
        );
        self.unacknowledged.push_back(Unacknowledged {
            sequence,
            message,
            probes_before: self.probes_sent,
        });
    }

    fn send_unreliable(&mut self, message: &[u8]) {
        let packet = Packet::Unreliable(message);
        self.unreliable_sent = self.unreliable_sent.wrapping_add(1);
        if let Some(idle) = self.idle_connection_whose_turn_it_is() {
            self.transmit(&packet, idle);
        } else if self.unanswered_probes(self.active) < Some(PAUSE_AFTER_PROBES) {
            self.transmit(&packet, self.active);
        }
        if self.lead(Path::Relay) >= COPY_LEAD_PROBES {
            self.transmit(&packet, Path::Relay);
        }
    }

    fn idle_connection_whose_turn_it_is(&self) -> Option<Path> {
        let idle = match self.active {
            Path::Main => Path::Spare,
            Path::Spare => Path::Main,
            Path::Relay => return None,
        };
        let has_turn = self.is_long(self.active) && self.unreliable_sent.is_multiple_of(2);
        (has_turn && self.is_answering(idle)).then_some(idle)
    }

    fn is_long(&self, path: Path) -> bool {
        self.paths[path as usize].is_some_and(|open| open.answer_age >= LONG_PATH_PROBES)
    }

    fn is_answering(&self, path: Path) -> bool {
        self.paths[path as usize].is_some_and(|open| {
            let allowed = (open.answer_age + OVERDUE_PROBES).min(PAUSE_AFTER_PROBES);
            self.probes_sent - open.newest_answered <= allowed
        })
    }

    fn on_probe(&mut self, path: Path, probe: &Probe) {
        let outstanding = usize::from(self.reliable_sent.wrapping_sub(probe.reliable_received));
        let acknowledged = self.unacknowledged.len().saturating_sub(outstanding);
        self.unacknowledged.drain(..acknowledged);
        if acknowledged > 0 {
            self.resend_pause = 0;
        }

        let Some(open) = &mut self.paths[path as usize] else {
            return;
        };
        open.to_answer = Some(probe.number);
        let Some(number) = probe.answers else {
            return;
        };
        let age = (self.probes_sent as u8).wrapping_sub(number);
        let answered = self.probes_sent.saturating_sub(age.into());
        if answered > open.newest_answered {
            open.newest_answered = answered;
            open.answer_age = age.into();
        }

        if path == self.active {
            // The relay keeps packets in order, but loses those that it had when a websocket broke.
            let is_lost =
                |oldest: &Unacknowledged| oldest.probes_before + self.resend_pause < answered;
            if path == Path::Relay && self.unacknowledged.front().is_some_and(is_lost) {
                self.resend_pause = 2 * self.resend_pause + 1;
                self.resend(path);
            }
        } else if self.lead(path) >= SWITCH_LEAD_PROBES
            || (self.active == Path::Relay && Some(answered) >= self.newest_answered(Path::Relay))
        {
            self.switch_to(path);
        }
    }

    fn switch_to(&mut self, path: Path) {
        debug!(peer = self.peer.0, ?path, "traffic takes another path");
        self.active = path;
        self.resend(path);
    }

    fn resend(&mut self, path: Path) {
        if !self.is_open(path) {
            return;
        }
        for kept in &mut self.unacknowledged {
            kept.probes_before = self.probes_sent;
            let packet = Packet::Reliable {
                sequence: kept.sequence,
                message: &kept.message,
            };
            self.outbox.push_back(packet.on(path));
        }
    }

    fn transmit(&mut self, packet: &Packet, path: Path) {
        if self.is_open(path) {
            self.outbox.push_back(packet.on(path));
        }
    }

    /// By how many probes a path's answers are fresher than the active path's.
    fn lead(&self, path: Path) -> u32 {
        let newest = |path| self.newest_answered(path).unwrap_or(0);
        newest(path).saturating_sub(newest(self.active))
    }

    fn newest_answered(&self, path: Path) -> Option<u32> {
        Some(self.paths[path as usize]?.newest_answered)
    }

    fn is_open(&self, path: Path) -> bool {
        self.paths[path as usize].is_some()
    }
}
