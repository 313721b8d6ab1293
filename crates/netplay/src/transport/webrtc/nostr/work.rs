//! Proof of work (NIP-13): trying nonces until an event's id starts with enough zero bits.
//!
//! The work shares a thread with a match's traffic, and in a browser with the page. So it is done
//! in short slices, and all relays take turns at them.

use std::time::Duration;

use futures::lock::Mutex;
use sha2::{Digest, Sha256};
use web_time::Instant;

use crate::{timer::Timer, transport::webrtc::platform::sleep};

/// Each try hashes the whole event, so an offer of 2 kB takes about 130 MB of hashing. With more
/// bits, a browser could not finish a handshake's events in time.
pub(super) const MAX_BITS: u32 = 16;
const SLICE: Duration = Duration::from_millis(2);

/// One for all of a room's relays.
#[derive(Default)]
pub(super) struct Miner {
    turn: Mutex<()>,
}

impl Miner {
    /// Finds a number that gives the hash of `before`, its digits and `after` that many zero bits.
    pub(super) async fn find_nonce(&self, before: &str, after: &str, bits: u32) -> u64 {
        let start = Sha256::new_with_prefix(before);
        let mut nonce = 0u64;
        loop {
            let _turn = self.turn.lock().await;
            let began = Instant::now();
            while began.elapsed() < SLICE {
                let hasher = start.clone().chain_update(nonce.to_string());
                let [a, b, c, d, ..] = hasher.chain_update(after).finalize().0;
                if u32::from_be_bytes([a, b, c, d]).leading_zeros() >= bits {
                    return nonce;
                }
                nonce += 1;
            }
            // Only a timer gives a page its thread back. Merely yielding would not.
            sleep(Timer::NostrWorkPause.duration()).await;
        }
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use futures::{FutureExt, executor::block_on};

    use super::*;

    #[test]
    fn the_nonce_gives_the_zero_bits() {
        let nonce = block_on(Miner::default().find_nonce("a", "b", 12));
        let hash = hex::encode(Sha256::digest(format!("a{nonce}b")));
        assert!(hash.starts_with("000"), "{hash}");
    }

    #[test]
    fn work_that_cannot_end_still_gives_the_thread_back() {
        let miner = Miner::default();
        assert_eq!(miner.find_nonce("a", "b", 33).now_or_never(), None);
    }
}
