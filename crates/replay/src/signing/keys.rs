//! Ed25519 keys and signatures, and their forms as text.

use std::{fmt, str::FromStr};

use bech32::{Bech32m, Hrp, primitives::decode::CheckedHrpstring};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A recovery code starts with this and a `1`, so that people and scanners know it for a secret.
const RECOVERY_PREFIX: Hrp = Hrp::parse_unchecked("twinwell-secret-key-");
/// Making a key with a given fingerprint takes about 2^64 tries.
const FINGERPRINT_BYTES: usize = 8;

/// Why some text is not a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// It is not 64 hexadecimal digits.
    #[error("a public key is 64 hexadecimal digits")]
    NotAPublicKey,
    /// It does not start as a recovery code does.
    #[error("that is not a recovery code; one starts with TWINWELL-SECRET-KEY-1")]
    NotARecoveryCode,
    /// Its checksum or length is wrong.
    #[error("the recovery code is cut short or mistyped")]
    Mistyped,
}

/// What a player signs with. Whoever has it can play as them.
#[derive(Clone)]
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// The key made of these random bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&bytes))
    }

    /// Reads a [recovery code](Self::recovery_code), whatever its letter case and white space.
    pub fn from_recovery_code(code: &str) -> Result<Self, KeyError> {
        let code = code.split_whitespace().collect::<String>().to_lowercase();
        if !code.starts_with(RECOVERY_PREFIX.as_str()) {
            return Err(KeyError::NotARecoveryCode);
        }
        let checked = CheckedHrpstring::new::<Bech32m>(&code).map_err(|_| KeyError::Mistyped)?;
        let bytes: Vec<u8> = checked.byte_iter().collect();
        match bytes.try_into() {
            Ok(bytes) if checked.hrp() == RECOVERY_PREFIX => Ok(Self::from_bytes(bytes)),
            _ => Err(KeyError::Mistyped),
        }
    }

    /// The key as text with a checksum, for storing it or moving it to another machine.
    pub fn recovery_code(&self) -> String {
        bech32::encode_upper::<Bech32m>(RECOVERY_PREFIX, self.0.as_bytes())
            .expect("32 bytes are within Bech32's limit")
    }

    /// What others know this key by.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    /// Signs a message. The signature holds only for this purpose, so give each use its own.
    pub fn sign(&self, purpose: &str, message: &[u8]) -> Signature {
        let signature = self.0.sign(&with_purpose(purpose, message));
        Signature([*signature.r_bytes(), *signature.s_bytes()])
    }
}

/// Shows only the public key, so that a secret key cannot end up in a log.
impl fmt::Debug for SecretKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "SecretKey(for {})", self.public())
    }
}

/// Who a player or a witness is. As text, and in JSON, it is 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// The key with this Ed25519 encoding. Bytes that encode no key have signed nothing.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Its Ed25519 encoding.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// Its first 16 digits, as in `3f9a-12bc-77de-0a41`, for people to compare.
    pub fn fingerprint(&self) -> String {
        let groups: Vec<_> = self.0[..FINGERPRINT_BYTES]
            .chunks(2)
            .map(hex::encode)
            .collect();
        groups.join("-")
    }

    /// Whether this key's owner [signed](SecretKey::sign) the message for this purpose.
    #[must_use]
    pub fn has_signed(&self, purpose: &str, message: &[u8], signature: &Signature) -> bool {
        let Ok(key) = VerifyingKey::from_bytes(&self.0) else {
            return false;
        };
        let signature = ed25519_dalek::Signature::from_components(signature.0[0], signature.0[1]);
        // The strict check refuses the weak keys, for which one signature fits many messages.
        key.verify_strict(&with_purpose(purpose, message), &signature)
            .is_ok()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "PublicKey({self})")
    }
}

impl FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let bytes = hex::FromHex::from_hex(text.trim());
        bytes.map(Self).map_err(|_| KeyError::NotAPublicKey)
    }
}

impl Serialize for PublicKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for PublicKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let text = String::deserialize(deserializer)?;
            text.parse().map_err(D::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(Self)
        }
    }
}

/// An Ed25519 signature. In JSON it is 128 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature([[u8; 32]; 2]);

impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&hex::encode(self.0.as_flattened()))
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Signature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer).map(Self);
        }
        let mut halves = [[0; 32]; 2];
        hex::decode_to_slice(
            String::deserialize(deserializer)?,
            halves.as_flattened_mut(),
        )
        .map_err(|_| D::Error::custom("a signature is 128 hexadecimal digits"))?;
        Ok(Self(halves))
    }
}

/// The purpose goes first, with its length, so that no two pairs give the same bytes.
fn with_purpose(purpose: &str, message: &[u8]) -> Vec<u8> {
    let length = (purpose.len() as u32).to_le_bytes();
    [&length, purpose.as_bytes(), message].concat()
}
