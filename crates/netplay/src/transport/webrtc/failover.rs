//! Chooses between two connections to one peer, so that play resumes as soon as a cut ends.
//!
//! During a cut, a busy connection fills SCTP's congestion window, and then sends nothing until a
//! timer fires: 1, 3, 7, 15 and 31 seconds in. The spare carries only tiny probes, which never fill
//! the window, so it works the moment that the network does. Traffic follows the answered probes.

use std::{collections::VecDeque, time::Duration};

use crate::Channel;

pub(super) const PROBE_INTERVAL: Duration = Duration::from_millis(200);
/// The other lane's answers must be this many probes fresher, which loss alone seldom makes them.
const SWITCH_AFTER_PROBES: u32 = 4;
/// With no answer for so long, inputs would only queue up behind the timer.
const HOLD_AFTER_PROBES: u32 = 15;
/// On a long and lossy path SCTP's window shrinks below a round trip of inputs, and the rest queue
/// up. Each message repeats the last, so for a while it is better to send only every third.
const THIN_FOR_PROBES: u32 = 150;
const THIN_TO_ONE_IN: u32 = 3;
/// A peer that leaves this many reliable messages unconfirmed is not reading them.
const MAX_UNCONFIRMED: usize = 2000;
const DATA: u8 = 0;
const PROBE: u8 = 1;

/// A packet to send, and the lane to send it on.
pub(super) type Outgoing = (usize, Channel, Vec<u8>);

#[derive(Default)]
pub(super) struct Failover {
    active: usize,
    probes: u32,
    /// For each lane: the newest of our probes that was answered, and the peer's last.
    answered: [u32; 2],
    heard: [u8; 2],
    thin_until_probe: u32,
    offered: u32,
    /// Reliable messages are numbered, since a change of lane sends the unconfirmed ones again.
    unconfirmed: VecDeque<Vec<u8>>,
    sent: u16,
    received: u16,
}

impl Failover {
    pub(super) fn is_overwhelmed(&self) -> bool {
        self.unconfirmed.len() > MAX_UNCONFIRMED
    }

    pub(super) fn send(&mut self, channel: Channel, bytes: &[u8]) -> Option<Outgoing> {
        if channel == Channel::Unreliable {
            let is_open = self.probes < self.answered[self.active] + HOLD_AFTER_PROBES;
            self.offered = self.offered.wrapping_add(1);
            let is_due =
                self.probes >= self.thin_until_probe || self.offered.is_multiple_of(THIN_TO_ONE_IN);
            return (is_open && is_due).then(|| (self.active, channel, [&[DATA], bytes].concat()));
        }
        let numbered = [&self.sent.to_le_bytes(), bytes].concat();
        self.sent = self.sent.wrapping_add(1);
        self.unconfirmed.push_back(numbered.clone());
        Some((self.active, channel, numbered))
    }

    /// Call every `PROBE_INTERVAL`.
    pub(super) fn probe(&mut self) -> [Outgoing; 2] {
        self.probes += 1;
        let [low, high] = self.received.to_le_bytes();
        [0, 1].map(|lane| {
            (
                lane,
                Channel::Unreliable,
                vec![PROBE, self.probes as u8, self.heard[lane], low, high],
            )
        })
    }

    /// Returns the message in a packet, if it holds a new one, and adds what must be sent again.
    pub(super) fn receive(
        &mut self,
        lane: usize,
        channel: Channel,
        packet: &[u8],
        resend: &mut Vec<Outgoing>,
    ) -> Option<Vec<u8>> {
        match (channel, packet) {
            (Channel::Unreliable, [DATA, message @ ..]) => Some(message.into()),
            (Channel::Unreliable, &[PROBE, theirs, ours, low, high]) => {
                self.heard[lane] = theirs;
                self.on_answer(lane, ours, u16::from_le_bytes([low, high]), resend);
                None
            }
            (Channel::Reliable, [low, high, message @ ..])
                if [*low, *high] == self.received.to_le_bytes() =>
            {
                self.received = self.received.wrapping_add(1);
                Some(message.into())
            }
            _ => None,
        }
    }

    fn on_answer(&mut self, lane: usize, probe: u8, received: u16, resend: &mut Vec<Outgoing>) {
        let age = u32::from((self.probes as u8).wrapping_sub(probe));
        self.answered[lane] = self.answered[lane].max(self.probes.saturating_sub(age));
        let missing = usize::from(self.sent.wrapping_sub(received));
        self.unconfirmed
            .drain(..self.unconfirmed.len().saturating_sub(missing));
        let is_far = (2..HOLD_AFTER_PROBES).contains(&age);
        if is_far && self.answered[lane] >= self.answered[self.active] + 2 {
            self.thin_until_probe = self.probes + THIN_FOR_PROBES;
        }
        if self.answered[lane] >= self.answered[self.active] + SWITCH_AFTER_PROBES {
            self.active = lane;
            resend.extend(
                self.unconfirmed
                    .iter()
                    .map(|message| (lane, Channel::Reliable, message.clone())),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Probes for a while over the lanes that are `open` from each side. Returns what `b` was given.
    fn exchange(
        a: &mut Failover,
        b: &mut Failover,
        probes: u32,
        open: [[bool; 2]; 2],
    ) -> Vec<Vec<u8>> {
        let mut delivered = Vec::new();
        for _ in 0..probes {
            let mut from_a = a.probe().to_vec();
            for (lane, channel, packet) in b.probe().into_iter().filter(|it| open[1][it.0]) {
                a.receive(lane, channel, &packet, &mut from_a);
            }
            for (lane, channel, packet) in from_a.into_iter().filter(|it| open[0][it.0]) {
                delivered.extend(b.receive(lane, channel, &packet, &mut Vec::new()));
            }
        }
        delivered
    }

    #[test]
    fn after_a_cut_the_spare_takes_over_and_each_reliable_message_arrives_once() {
        let (mut a, mut b, spare_only) = (Failover::default(), Failover::default(), [false, true]);
        exchange(&mut a, &mut b, 300, [[true; 2]; 2]);
        let (_, _, held_up) = a.send(Channel::Reliable, b"late").unwrap();
        // Hearing the peer is no proof that it hears us, so the spare stays quiet in a one-way cut.
        assert!(exchange(&mut a, &mut b, 75, [[false; 2], spare_only]).is_empty());
        assert_eq!(a.send(Channel::Unreliable, b"input"), None);

        assert_eq!(exchange(&mut a, &mut b, 2, [spare_only; 2]), [b"late"]);
        assert_eq!(a.send(Channel::Unreliable, b"input").unwrap().0, 1);
        assert_eq!(
            b.receive(0, Channel::Reliable, &held_up, &mut Vec::new()),
            None
        );
    }

    #[test]
    fn inputs_are_thinned_only_while_a_distant_lane_is_backed_up() {
        let sent_of_nine = |main_age: u8, spare_age: u8| {
            let mut failover = Failover::default();
            for _ in 0..20 {
                let probe = failover.probe()[0].2[1];
                for (lane, age) in [main_age, spare_age].into_iter().enumerate() {
                    let answer = [PROBE, 0, probe.saturating_sub(age), 0, 0];
                    failover.receive(lane, Channel::Unreliable, &answer, &mut Vec::new());
                }
            }
            (0..9)
                .filter_map(|_| failover.send(Channel::Unreliable, b"input"))
                .count()
        };
        assert_eq!(
            [sent_of_nine(3, 3), sent_of_nine(2, 0), sent_of_nine(5, 3)],
            [9, 9, 3]
        );
    }

    #[test]
    fn the_probes_of_the_longest_cut_fit_the_smallest_congestion_window() {
        let probes = Duration::from_secs(30).div_duration_f32(PROBE_INTERVAL) as usize;
        assert!(probes * Failover::default().probe()[1].2.len() < 1100);
    }
}
