//! The challenges that a player signs to sign in.
//!
//! A challenge carries its own expiry and a MAC. So giving one out stores nothing, and any node can
//! check it. The store remembers those that have been answered.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::ids::random_bytes;

const LIFETIME_SECONDS: i64 = 120;

pub(crate) struct Challenges {
    secret: [u8; 32],
}

/// One that this league gave out, and that has not expired.
pub(crate) struct CheckedChallenge {
    pub(crate) nonce: [u8; 16],
    pub(crate) expires: i64,
}

impl Challenges {
    pub(crate) fn new(secret: [u8; 32]) -> Self {
        Self { secret }
    }

    /// The nonce, the expiry and their MAC, in hexadecimal.
    pub(crate) fn issue(&self, now: i64) -> String {
        let nonce: [u8; 16] = random_bytes();
        let expires = (now + LIFETIME_SECONDS).to_be_bytes();
        let tag = self.mac(&nonce, &expires).finalize().into_bytes();
        hex::encode([&nonce[..], &expires, &tag].concat())
    }

    pub(crate) fn check(&self, challenge: &str, now: i64) -> Option<CheckedChallenge> {
        let bytes = hex::decode(challenge).ok()?;
        let (nonce, rest) = bytes.split_first_chunk()?;
        let (expires, tag) = rest.split_first_chunk()?;
        self.mac(nonce, expires).verify_slice(tag).ok()?;
        let expires = i64::from_be_bytes(*expires);
        if expires < now {
            return None;
        }
        Some(CheckedChallenge {
            nonce: *nonce,
            expires,
        })
    }

    fn mac(&self, nonce: &[u8; 16], expires: &[u8; 8]) -> Hmac<Sha256> {
        let mut mac = Hmac::new_from_slice(&self.secret).expect("HMAC takes any key");
        Mac::update(&mut mac, nonce);
        Mac::update(&mut mac, expires);
        mac
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_challenge_holds_for_two_minutes_and_only_in_its_league() {
        let challenges = Challenges::new([1; 32]);
        let challenge = challenges.issue(1000);
        assert!(challenges.check(&challenge, 1120).is_some());
        assert!(challenges.check(&challenge, 1121).is_none());
        assert!(Challenges::new([2; 32]).check(&challenge, 1000).is_none());
    }

    #[test]
    fn a_changed_or_shortened_challenge_is_refused() {
        let challenges = Challenges::new([1; 32]);
        let bytes = hex::decode(challenges.issue(1000)).unwrap();
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            assert!(challenges.check(&hex::encode(changed), 0).is_none());
            assert!(challenges.check(&hex::encode(&bytes[..index]), 0).is_none());
        }
    }
}
