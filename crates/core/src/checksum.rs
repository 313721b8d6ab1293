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
        // A value that bincode refuses halfway hashes the same way everywhere, and
        // `verify --rollback` names the refusal.
        let _ = bincode::serde::encode_into_writer(
            value,
            Feed(&mut checksum),
            bincode::config::standard(),
        );
        checksum.finish()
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

struct Feed<'a>(&'a mut Checksum);

impl Writer for Feed<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.write(bytes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
