//! A bad network on demand, for tests, `soak` and the `--lag` option.
//!
//! All faults come from a seed, and all times from the caller, so a faulty run can be repeated.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use twinwell_core::Mulberry32;

use super::{Advice, Channel, Incoming, PeerId, Transport};

/// A lost reliable message takes its own trip, and a round trip to be sent again.
const TRIPS_AFTER_LOSS: u32 = 3;

/// What a bad network does to the packets that one peer sends.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The mean time on the way.
    pub delay: Duration,
    /// Each packet takes up to this much more or less, so packets overtake each other.
    pub jitter: Duration,
    /// The share that is lost, from 0 to 1.
    pub loss: f64,
    /// If not zero, the loss comes as outages of this length.
    pub burst: Duration,
    /// The share that arrives twice, from 0 to 1.
    pub duplication: f64,
    /// Times in which nothing gets through.
    pub cuts: Vec<Range<Duration>>,
}

impl Conditions {
    /// `burst_seed` decides when the bursts come.
    pub(crate) fn draw_loss(&self, rng: &mut Mulberry32, burst_seed: u32, now: Duration) -> bool {
        if self.burst.is_zero() {
            return rng.next_f64() < self.loss;
        }

        // Time is divided into slots of one burst, and all packets in a slot share one draw.
        let slot = now.as_nanos() / self.burst.as_nanos();
        let mut slot_rng = Mulberry32::new(!burst_seed);
        slot_rng.jump(slot as u64);
        slot_rng.next_f64() < self.loss
    }

    pub(crate) fn draw_travel_time(&self, rng: &mut Mulberry32) -> Duration {
        (self.delay + self.jitter.mul_f64(2.0 * rng.next_f64())).saturating_sub(self.jitter)
    }

    /// How long a message takes that is sent again when it is lost.
    pub(crate) fn reliable_time(travel_time: Duration, is_lost: bool) -> Duration {
        if is_lost {
            travel_time * TRIPS_AFTER_LOSS
        } else {
            travel_time
        }
    }
}

/// A transport whose outgoing packets suffer seeded [`Conditions`].
///
/// Reliable messages are only delayed: a lost one takes another round trip, and a cut holds it up.
pub struct Impaired<T: Transport> {
    inner: T,
    conditions: Conditions,
    seed: u32,
    rng: Mulberry32,
    now: Duration,
    /// No reliable message may be due before this, since they must stay in order.
    last_reliable_due: Duration,
    next_sequence: u64,
    in_flight: BTreeMap<Schedule, Packet>,
}

/// When a packet is passed on. Packets that are due together keep the order of their sending.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Schedule {
    due: Duration,
    sequence: u64,
}

#[derive(Clone)]
struct Packet {
    peer: PeerId,
    channel: Channel,
    bytes: Vec<u8>,
}

impl<T: Transport> Impaired<T> {
    /// The same seed and traffic give the same faults.
    pub fn new(inner: T, conditions: Conditions, seed: u32) -> Self {
        Self {
            inner,
            conditions,
            seed,
            rng: Mulberry32::new(seed),
            now: Duration::ZERO,
            last_reliable_due: Duration::ZERO,
            next_sequence: 0,
            in_flight: BTreeMap::new(),
        }
    }

    fn send_reliable(&mut self, packet: Packet) {
        let is_lost = self.draw_loss();
        let travel_time = Conditions::reliable_time(self.draw_travel_time(), is_lost);
        let departure = self.end_of_current_cut().unwrap_or(self.now);

        let due = departure.saturating_add(travel_time);
        self.last_reliable_due = self.last_reliable_due.max(due);
        self.hold_until(self.last_reliable_due, packet);
    }

    fn send_unreliable(&mut self, packet: Packet) {
        let is_lost = self.draw_loss();
        let travel_time = self.draw_travel_time();
        if is_lost || self.end_of_current_cut().is_some() {
            return;
        }

        if self.rng.next_f64() < self.conditions.duplication {
            let copy_travel_time = self.draw_travel_time();
            self.hold_until(self.now + copy_travel_time, packet.clone());
        }
        self.hold_until(self.now + travel_time, packet);
    }

    fn end_of_current_cut(&self) -> Option<Duration> {
        let cut = self
            .conditions
            .cuts
            .iter()
            .find(|cut| cut.contains(&self.now))?;
        Some(cut.end)
    }

    fn draw_loss(&mut self) -> bool {
        self.conditions
            .draw_loss(&mut self.rng, self.seed, self.now)
    }

    fn draw_travel_time(&mut self) -> Duration {
        self.conditions.draw_travel_time(&mut self.rng)
    }

    fn hold_until(&mut self, due: Duration, packet: Packet) {
        let sequence = self.next_sequence;
        self.next_sequence += 1;
        self.in_flight.insert(Schedule { due, sequence }, packet);
    }

    fn release_due_by(&mut self, time: Duration) {
        while let Some(entry) = self.in_flight.first_entry()
            && entry.key().due <= time
        {
            let packet = entry.remove();
            self.inner.send(packet.peer, packet.channel, packet.bytes);
        }
    }
}

impl<T: Transport> Transport for Impaired<T> {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.now = now;
        self.release_due_by(now);
        self.inner.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let packet = Packet {
            peer,
            channel,
            bytes,
        };
        match channel {
            Channel::Reliable => self.send_reliable(packet),
            Channel::Unreliable => self.send_unreliable(packet),
        }
        self.release_due_by(self.now);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.inner.disconnect(peer);
    }

    fn advise(&mut self, advice: Advice) {
        self.inner.advise(advice);
    }
}

impl<T: Transport> Drop for Impaired<T> {
    /// On a real network, what is on its way still arrives after its sender has left.
    fn drop(&mut self) {
        let longest_trip = self.conditions.delay + self.conditions.jitter;
        self.release_due_by(self.now + longest_trip * TRIPS_AFTER_LOSS);
    }
}
