//! How fast one client may send.

use std::time::Instant;

use crate::{options::DEFAULT_MAX_BYTES_PER_SECOND, protocol::MAX_PACKET_BYTES, refusal::Refusal};

/// Joining a full room takes some 20 signals for each peer, all at once.
const BURST_MESSAGES: f64 = 1000.0;
const MESSAGES_PER_SECOND: f64 = 50.0;
/// At the default rate. A late spectator is sent the whole match so far.
const BURST_BYTES: f64 = (4 << 20) as f64;
/// A tiny packet costs the relay as much work as one of this size.
const MIN_PACKET_COST: usize = 128;

/// What a packet counts as, in bytes.
pub(crate) fn packet_cost(length: usize) -> usize {
    length.max(MIN_PACKET_COST)
}

pub(crate) struct Limits {
    messages: TokenBucket,
    bytes: TokenBucket,
}

impl Limits {
    pub(crate) fn new(bytes_per_second: u32) -> Self {
        let rate = f64::from(bytes_per_second);
        let burst = BURST_BYTES * rate / f64::from(DEFAULT_MAX_BYTES_PER_SECOND);
        Self {
            messages: TokenBucket::new(MESSAGES_PER_SECOND, BURST_MESSAGES),
            bytes: TokenBucket::new(rate, burst.max(MAX_PACKET_BYTES as f64)),
        }
    }

    /// For every message but a packet.
    pub(crate) fn on_message(&mut self, length: usize, now: Instant) -> Result<(), Refusal> {
        if !self.messages.take(1, now) {
            return Err(Refusal::TooManyMessages);
        }
        self.take_bytes(length, now)
    }

    pub(crate) fn on_packet(&mut self, length: usize, now: Instant) -> Result<(), Refusal> {
        self.take_bytes(packet_cost(length), now)
    }

    fn take_bytes(&mut self, count: usize, now: Instant) -> Result<(), Refusal> {
        if self.bytes.take(count, now) {
            Ok(())
        } else {
            Err(Refusal::TooManyBytes)
        }
    }
}

/// Sending takes tokens, and time puts them back.
struct TokenBucket {
    per_second: f64,
    capacity: f64,
    tokens: f64,
    filled_at: Instant,
}

impl TokenBucket {
    fn new(per_second: f64, capacity: f64) -> Self {
        Self {
            per_second,
            capacity,
            tokens: capacity,
            filled_at: Instant::now(),
        }
    }

    fn take(&mut self, count: usize, now: Instant) -> bool {
        let earned = (now - self.filled_at).as_secs_f64() * self.per_second;
        self.tokens = (self.tokens + earned).min(self.capacity) - count as f64;
        self.filled_at = now;
        self.tokens >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn tiny_packets_count_as_128_bytes_and_time_earns_more() {
        let mut limits = Limits::new(DEFAULT_MAX_BYTES_PER_SECOND);
        let start = Instant::now();
        for _ in 0..(4 << 20) / 128 {
            assert_eq!(limits.on_packet(17, start), Ok(()));
        }
        let later = start + Duration::from_secs(1);
        for _ in 0..256_000 / 128 {
            assert_eq!(limits.on_packet(17, later), Ok(()));
        }
        assert_eq!(limits.on_packet(17, later), Err(Refusal::TooManyBytes));
    }
}
