use std::{collections::BTreeMap, ops::Range, time::Duration};

use twinwell_core::Mulberry32;

use super::{Channel, Incoming, PeerId, Transport};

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

/// A transport whose outgoing packets suffer seeded [`Conditions`].
///
/// Reliable messages are only delayed: a lost one takes another round trip, and a cut holds it up.
pub struct Impaired<T: Transport> {
    inner: T,
    conditions: Conditions,
    seed: u32,
    rng: Mulberry32,
    now: Duration,
    last_reliable_due: Duration,
    sent: u64,
    waiting: BTreeMap<(Duration, u64), (PeerId, Channel, Vec<u8>)>,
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
            sent: 0,
            waiting: BTreeMap::new(),
        }
    }

    fn is_lost(&mut self) -> bool {
        let draw = match self
            .now
            .as_nanos()
            .checked_div(self.conditions.burst.as_nanos())
        {
            // One draw for each stretch of time, however many packets it holds.
            Some(stretch) => {
                let mut rng = Mulberry32::new(!self.seed);
                rng.jump(stretch as u64);
                rng.next_f64()
            }
            None => self.rng.next_f64(),
        };
        draw < self.conditions.loss
    }

    fn travel_time(&mut self) -> Duration {
        let Conditions { delay, jitter, .. } = self.conditions;
        (delay + jitter.mul_f64(2.0 * self.rng.next_f64())).saturating_sub(jitter)
    }

    fn hold(&mut self, due: Duration, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.sent += 1;
        self.waiting
            .insert((due, self.sent), (peer, channel, bytes));
    }

    fn release(&mut self, until: Duration) {
        while let Some(entry) = self
            .waiting
            .first_entry()
            .filter(|entry| entry.key().0 <= until)
        {
            let (peer, channel, bytes) = entry.remove();
            self.inner.send(peer, channel, bytes);
        }
    }
}

impl<T: Transport> Transport for Impaired<T> {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.now = now;
        self.release(now);
        self.inner.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let cut_end = self
            .conditions
            .cuts
            .iter()
            .find(|cut| cut.contains(&self.now))
            .map(|cut| cut.end);
        let (lost, travel) = (self.is_lost(), self.travel_time());
        if channel == Channel::Reliable {
            let due = cut_end
                .unwrap_or(self.now)
                .saturating_add(travel * if lost { 3 } else { 1 });
            self.last_reliable_due = self.last_reliable_due.max(due);
            self.hold(self.last_reliable_due, peer, channel, bytes);
        } else if !lost && cut_end.is_none() {
            if self.rng.next_f64() < self.conditions.duplication {
                let due = self.now + self.travel_time();
                self.hold(due, peer, channel, bytes.clone());
            }
            self.hold(self.now + travel, peer, channel, bytes);
        }
        self.release(self.now);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.inner.disconnect(peer);
    }
}

impl<T: Transport> Drop for Impaired<T> {
    /// What is on its way would arrive even though its sender has left.
    fn drop(&mut self) {
        self.release(self.now + 3 * (self.conditions.delay + self.conditions.jitter));
    }
}
