//! What a player says of themselves before a match, and the secret that they commit to then.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::keys::PublicKey;

/// A player, as a match's signatures know them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signer {
    /// Their key. It is only a claim until they have signed.
    pub key: PublicKey,
    /// Whether they say that a program plays for them.
    pub is_bot: bool,
    /// Binds them to their [`Secret`]. It is new for each match, so no signature fits two matches.
    pub commitment: [u8; 32],
}

impl Signer {
    /// A player who has made this secret for the match.
    pub fn new(key: PublicKey, is_bot: bool, secret: &Secret) -> Self {
        Self::with_commitment(key, is_bot, secret.commitment())
    }

    /// Another player, of whose secret we know only the [commitment](Secret::commitment).
    pub fn with_commitment(key: PublicKey, is_bot: bool, commitment: [u8; 32]) -> Self {
        Self {
            key,
            is_bot,
            commitment,
        }
    }
}

/// A player's own source of chance in one match, such as for a critical hit or a garbage hole.
///
/// The player commits to it before the seed is known, and reveals it at the end. So opponents
/// cannot foresee what it [draws](Self::draw), and its owner cannot choose that.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret([u8; 32]);

impl Secret {
    /// The secret made of these random bytes. Use it for one match only.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Its random number with this index, in a match with this seed.
    pub fn draw(&self, seed: u32, index: u32) -> u64 {
        let hash = self.keyed_hash(&[b"draw", &seed.to_le_bytes(), &index.to_le_bytes()]);
        u64::from_le_bytes(*hash.first_chunk().expect("a hash has 32 bytes"))
    }

    /// A hash that gives nothing away, and that no other secret has.
    pub fn commitment(&self) -> [u8; 32] {
        self.keyed_hash(&[b"commitment"])
    }

    fn keyed_hash(&self, parts: &[&[u8]]) -> [u8; 32] {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes any key");
        for part in parts {
            mac.update(part);
        }
        mac.finalize().into_bytes().into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Secret(..)")
    }
}
