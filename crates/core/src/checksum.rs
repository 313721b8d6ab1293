//! Checksums, by which replays and peers tell whether two states are the same.

use bincode::{enc::write::Writer, error::EncodeError};
use serde::Serialize;
use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::encoder::{self, Refused, Sink};

/// A running XXH64 hash with seed 0: the same on every platform, and not cryptographic.
#[derive(Clone, Default)]
pub struct Checksum(Xxh64);

impl Checksum {
    /// The checksum of a value's standard bincode encoding.
    pub fn of(value: &impl Serialize) -> u64 {
        let mut batch = Batch {
            checksum: Self::default(),
            bytes: [0; BUFFER_BYTES],
        };
        let feed = Feed {
            batch: &mut batch,
            filled: 0,
        };
        if let Ok(Feed { filled, .. }) = encoder::encode(value, feed) {
            batch.hash(filled);
            return batch.checksum.finish();
        }

        // A value that bincode refuses halfway hashes the same way everywhere, and
        // `verify --rollback` names the refusal.
        let mut checksum = Self::default();
        let writer = Unbuffered(&mut checksum);
        let _ = bincode::serde::encode_into_writer(value, writer, bincode::config::standard());
        checksum.finish()
    }

    /// Not public API. The same as one `write` and a `finish`, but quicker.
    #[doc(hidden)]
    #[inline]
    pub fn of_bytes(bytes: &[u8]) -> u64 {
        xxh64(bytes, 0)
    }

    /// Adds bytes.
    pub fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The checksum of all the bytes so far.
    pub fn finish(&self) -> u64 {
        self.0.digest()
    }
}

const BUFFER_BYTES: usize = 1024;

/// Gathers writes of a few bytes each, since XXH64 is fast only on long runs.
struct Batch {
    checksum: Checksum,
    bytes: [u8; BUFFER_BYTES],
}

impl Batch {
    #[cold]
    #[inline(never)]
    fn hash(&mut self, filled: usize) {
        self.checksum.write(&self.bytes[..filled]);
    }
}

struct Feed<'a> {
    batch: &'a mut Batch,
    filled: usize,
}

impl Sink for Feed<'_> {
    #[inline(always)]
    fn put(self, bytes: &[u8]) -> Result<Self, Refused> {
        let Self { batch, mut filled } = self;
        if bytes.len() > BUFFER_BYTES {
            batch.hash(filled);
            batch.checksum.write(bytes);
            return Ok(Self { batch, filled: 0 });
        }
        if filled > BUFFER_BYTES - bytes.len() {
            batch.hash(filled);
            filled = 0;
        }
        batch.bytes[filled..filled + bytes.len()].copy_from_slice(bytes);
        filled += bytes.len();
        Ok(Self { batch, filled })
    }
}

struct Unbuffered<'a>(&'a mut Checksum);

impl Writer for Unbuffered<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.write(bytes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::{vec, vec::Vec};

    use super::*;
    use crate::Mulberry32;

    #[test]
    fn empty_input_gives_the_published_xxh64_value() {
        assert_eq!(Checksum::default().finish(), 0xEF46_DB37_51D8_E999);
    }

    #[test]
    fn a_value_hashes_as_its_bincode_bytes() {
        let mut bytes = Checksum::default();
        bytes.write(&[7, 251, 44, 1]);
        assert_eq!(Checksum::of(&(7u8, 300usize)), bytes.finish());
    }

    #[test]
    fn writes_of_any_length_hash_the_same_wherever_the_buffer_ends() {
        let mut rng = Mulberry32::new(1);
        let mut encoded = vec![0; 16 * BUFFER_BYTES];
        for _ in 0..500 {
            let mut length = || rng.below(2 * BUFFER_BYTES as u32 + 9) as usize;
            let bytes = vec![7_u8; length()];
            let text = "t".repeat(length());
            let numbers: Vec<(f32, u32)> = (0..length() as u32 / 4)
                .map(|index| (index as f32, index << (index % 32)))
                .collect();
            let value = (&bytes[..], text.as_str(), &numbers[..]);

            let config = bincode::config::standard();
            let used = bincode::serde::encode_into_slice(value, &mut encoded, config).unwrap();
            let expected = xxhash_rust::xxh64::xxh64(&encoded[..used], 0);
            assert_eq!(Checksum::of(&value), expected);
        }
    }

    #[test]
    fn what_the_encoder_refuses_hashes_as_bincode_writes_it() {
        let mut encoded = [0; 32];
        let value = (7_u8, u128::MAX);
        let config = bincode::config::standard();
        let used = bincode::serde::encode_into_slice(value, &mut encoded, config).unwrap();
        assert_eq!(Checksum::of(&value), Checksum::of_bytes(&encoded[..used]));
    }
}
