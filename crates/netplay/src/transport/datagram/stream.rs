//! Whole messages, once and in order. The `kcp` library splits, acknowledges and resends them.
//!
//! KCP suits us because it does no I/O, is told the time, and keeps to the packet size that we set.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use kcp::{KCP_OVERHEAD, Kcp};

use super::packet::MAX_PAYLOAD_BYTES;
use crate::wire::MAX_PACKET_BYTES;

/// How many segments may be on their way. A burst of this many fits in a socket's usual buffer.
///
/// The window is fixed, since KCP's congestion control starts again from one segment at each loss.
const SEND_WINDOW: u16 = 64;
/// KCP's least. No message has this many segments.
const RECEIVE_WINDOW: u16 = 128;
const SEGMENT_DATA_BYTES: usize = MAX_PAYLOAD_BYTES - KCP_OVERHEAD;
/// A link puts one byte before each reliable message.
const MAX_STREAM_MESSAGE_BYTES: usize = MAX_PACKET_BYTES + 1;
/// The least that KCP adds to the round trip before it resends. A peer answers only once a frame.
const RESEND_MARGIN_MS: i32 = 20;
const MAX_ROUND_TRIP_MS: u32 = 60_000;
const KCP_ACK: u8 = 82;

pub(super) struct Stream {
    kcp: Kcp<Outbox>,
    outbox: Outbox,
    /// How long we have waited for acknowledgements in all. It is the time that KCP is told.
    clock: Duration,
    /// The most segments that may wait to be sent or acknowledged.
    max_backlog: usize,
}

pub(super) struct BacklogIsFull;

pub(super) struct MessageIsTooLong;

/// Collects what KCP writes, one payload at a time. It is shared, since KCP keeps its writer.
#[derive(Clone, Default)]
struct Outbox(Arc<Mutex<Vec<Vec<u8>>>>);

impl Stream {
    pub(super) fn new(max_backlog: usize) -> Self {
        let outbox = Outbox::default();
        let mut kcp = Kcp::new(0, outbox.clone());
        kcp.set_mtu(MAX_PAYLOAD_BYTES)
            .expect("a payload has room for a segment");
        kcp.set_wndsize(SEND_WINDOW, RECEIVE_WINDOW);
        // KCP's early resend would take each overtaken datagram for a lost one.
        let early_resend = 0;
        let has_fixed_window = true;
        kcp.set_nodelay(true, RESEND_MARGIN_MS, early_resend, has_fixed_window);
        Self {
            kcp,
            outbox,
            clock: Duration::ZERO,
            max_backlog,
        }
    }

    pub(super) fn send(&mut self, message: &[u8]) -> Result<(), BacklogIsFull> {
        let segments = message.len().div_ceil(SEGMENT_DATA_BYTES).max(1);
        if self.kcp.wait_snd() + segments > self.max_backlog {
            return Err(BacklogIsFull);
        }
        self.kcp
            .send(message)
            .expect("the longest message has fewer segments than KCP allows");
        Ok(())
    }

    pub(super) fn on_payload(&mut self, payload: &[u8]) {
        if !is_in_range(payload, self.clock_ms()) || self.kcp.input(payload).is_err() {
            tracing::trace!("ignoring malformed segments");
        }
    }

    pub(super) fn on_time_passed(&mut self, time: Duration) {
        if self.kcp.wait_snd() > 0 {
            self.clock = self.clock.saturating_add(time);
        }
    }

    pub(super) fn poll_message(&mut self) -> Result<Option<Vec<u8>>, MessageIsTooLong> {
        let Ok(length) = self.kcp.peeksize() else {
            return Ok(None);
        };
        if length > MAX_STREAM_MESSAGE_BYTES {
            return Err(MessageIsTooLong);
        }
        let mut message = vec![0; length];
        self.kcp
            .recv(&mut message)
            .expect("KCP has a message of this length");
        Ok(Some(message))
    }

    /// The segments that are due: acknowledgements, new data and data that is sent again.
    pub(super) fn take_payloads(&mut self) -> Vec<Vec<u8>> {
        // `update` alone would hold new data back until KCP's next interval.
        self.kcp
            .update(self.clock_ms())
            .and_then(|()| self.kcp.flush())
            .expect("the outbox takes everything");
        std::mem::take(&mut self.outbox.lock())
    }

    fn clock_ms(&self) -> u32 {
        self.clock.as_millis() as u32
    }
}

/// Whether each segment's numbers are ones that an honest peer could send. Others overflow the
/// library's arithmetic, which is a panic in a debug build.
fn is_in_range(mut segments: &[u8], clock_ms: u32) -> bool {
    while let Some((header, rest)) = segments.split_first_chunk::<KCP_OVERHEAD>() {
        let (words, _) = header.as_chunks::<4>();
        let [command, fragments_to_come, ..] = words[1];
        let [time, number, next_expected, length] =
            [2, 3, 4, 5].map(|index| u32::from_le_bytes(words[index]));

        let round_trip = clock_ms.checked_sub(time);
        if (command == KCP_ACK && round_trip.is_none_or(|time| time > MAX_ROUND_TRIP_MS))
            || u16::from(fragments_to_come) >= RECEIVE_WINDOW
            || i32::try_from(number.max(next_expected)).is_err()
        {
            return false;
        }
        match rest.get(length as usize..) {
            Some(next) => segments = next,
            None => return false,
        }
    }
    segments.is_empty()
}

impl Outbox {
    fn lock(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl io::Write for Outbox {
    fn write(&mut self, payload: &[u8]) -> io::Result<usize> {
        self.lock().push(payload.to_vec());
        Ok(payload.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn segment(command: u8, fragments_to_come: u8, numbers: [u32; 3], data: &[u8]) -> Vec<u8> {
        let mut bytes = vec![0, 0, 0, 0, command, fragments_to_come, 128, 0];
        for number in numbers.into_iter().chain([data.len() as u32]) {
            bytes.extend(number.to_le_bytes());
        }
        bytes.extend(data);
        bytes
    }

    #[test]
    fn a_message_over_the_limit_is_not_put_together() {
        let mut stream = Stream::new(1);
        for number in 0..60 {
            let data = [0; SEGMENT_DATA_BYTES];
            stream.on_payload(&segment(81, 59 - number, [0, number.into(), 0], &data));
        }
        assert!(stream.poll_message().is_err());
    }

    fn any_segment() -> impl Strategy<Value = Vec<u8>> {
        let number = || prop_oneof![0..4_u32, 0x7fff_fffe..0x8000_0003_u32, any::<u32>()];
        let fragments = prop_oneof![0..3_u8, Just(255), any::<u8>()];
        (80..86_u8, fragments, [number(), number(), number()])
            .prop_map(|(command, fragments, numbers)| segment(command, fragments, numbers, b"data"))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_segments_cause_a_panic(segments in vec(any_segment(), 1..30)) {
            let mut stream = Stream::new(100);
            for segment in segments {
                prop_assert!(stream.send(b"ours").is_ok());
                stream.on_time_passed(Duration::from_millis(10));
                stream.take_payloads();
                stream.on_payload(&segment);
                prop_assert!(stream.poll_message().is_ok());
            }
        }
    }
}
