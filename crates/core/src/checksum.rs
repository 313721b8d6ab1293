//! Checksums, by which replays and peers tell whether two states are the same.

use bincode::{enc::write::Writer, error::EncodeError};
use serde::Serialize;
use xxhash_rust::xxh64::Xxh64;

/// A running XXH64 hash with seed 0: the same on every platform, and not cryptographic.
#[derive(Clone, Default)]
pub struct Checksum(Xxh64);

impl Checksum {
    /// The checksum of a value's standard bincode encoding.
    pub fn of(value: &impl Serialize) -> u64 {
        let mut checksum = Self::default();
        let feed = Feed {
            checksum: &mut checksum,
            filled: 0,
            buffer: [0; BUFFER_BYTES],
        };
        // A value that bincode refuses halfway hashes the same way everywhere, and
        // `verify --rollback` names the refusal.
        let _ = bincode::serde::encode_into_writer(value, feed, bincode::config::standard());
        checksum.finish()
    }

    /// Adds bytes.
    pub fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// Keeps the hashing out of the loop that fills a [`Feed`].
    #[cold]
    #[inline(never)]
    fn write_seldom(&mut self, bytes: &[u8]) {
        self.write(bytes);
    }

    /// The checksum of all the bytes so far.
    pub fn finish(&self) -> u64 {
        self.0.digest()
    }
}

const BUFFER_BYTES: usize = 1024;

/// Gathers bincode's writes, which are a few bytes each, since XXH64 is fast only on long runs.
/// Dropping it hashes what is left.
///
/// With the buffer last, the compiler knows that writing a byte cannot change `filled`, and keeps
/// that in a register.
#[repr(C)]
struct Feed<'a> {
    checksum: &'a mut Checksum,
    filled: usize,
    buffer: [u8; BUFFER_BYTES],
}

impl Writer for Feed<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        let filled = self.filled;
        if bytes.len() <= BUFFER_BYTES && filled <= BUFFER_BYTES - bytes.len() {
            self.buffer[filled..filled + bytes.len()].copy_from_slice(bytes);
            self.filled = filled + bytes.len();
        } else if bytes.len() <= BUFFER_BYTES {
            self.checksum.write_seldom(&self.buffer[..filled]);
            self.buffer[..bytes.len()].copy_from_slice(bytes);
            self.filled = bytes.len();
        } else {
            self.checksum.write_seldom(&self.buffer[..filled]);
            self.checksum.write_seldom(bytes);
            self.filled = 0;
        }
        Ok(())
    }
}

impl Drop for Feed<'_> {
    #[inline]
    fn drop(&mut self) {
        self.checksum.write(&self.buffer[..self.filled]);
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
}
