//! Notes as NIP-01 events, which show a relay only a topic, a throwaway key and their length.

use std::time::Duration;

use argon2::{Algorithm, Argon2, Params, Version};
use base64::{Engine, prelude::BASE64_STANDARD};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, aead::Aead};
use k256::schnorr::SigningKey;
use serde_json::json;
use sha2::{Digest, Sha256};
use twinwell_codec::{decode, encode};

use super::roster::Note;

/// Kinds from 20000 to 29999 are ephemeral: relays pass them on, and need not store them.
const KIND: u16 = 25_361;
/// A change to `Note` needs a new number here, which gives its peers other topics.
const SALT: &[u8] = b"twinwell nostr room 1";
/// A relay can try codes against a topic, so each try costs what OWASP advises for a password.
const STRETCH_KIB: u32 = 19 << 10;
const STRETCH_PASSES: u32 = 2;
const NONCE_BYTES: usize = 24;

pub(super) struct Envelopes {
    topic: String,
    cipher: XChaCha20Poly1305,
    author: SigningKey,
}

impl Envelopes {
    pub(super) fn new(room: &str) -> Self {
        let mut derived = [[0; 32]; 2];
        Params::new(STRETCH_KIB, STRETCH_PASSES, 1, None)
            .map(|params| Argon2::new(Algorithm::Argon2id, Version::V0x13, params))
            .and_then(|it| it.hash_password_into(room.as_bytes(), SALT, derived.as_flattened_mut()))
            .expect("these lengths and costs are within Argon2's limits");
        let [topic, key] = derived;
        let author = loop {
            if let Ok(author) = SigningKey::from_slice(&crate::secret::<32>()) {
                break author;
            }
        };
        Self {
            topic: hex::encode(topic),
            cipher: XChaCha20Poly1305::new(&key.into()),
            author,
        }
    }

    /// The message that asks a relay for the room's events from now on. It names no time, since
    /// other peers' clocks may be behind ours.
    pub(super) fn subscription(&self) -> String {
        json!(["REQ", "room", {"kinds": [KIND], "#x": [self.topic], "limit": 0}]).to_string()
    }

    /// The message that publishes a note.
    pub(super) fn seal(&self, note: &Note, date: Duration) -> String {
        let (nonce, plain) = (
            crate::secret::<NONCE_BYTES>(),
            encode(note).unwrap_or_default(),
        );
        let sealed = self
            .cipher
            .encrypt(&nonce.into(), &plain[..])
            .unwrap_or_default();
        let content = BASE64_STANDARD.encode([&nonce[..], &sealed].concat());
        let (author, tags) = (
            hex::encode(self.author.verifying_key().to_bytes()),
            [["x", &self.topic]],
        );
        let id =
            Sha256::digest(json!([0, author, date.as_secs(), KIND, tags, content]).to_string());
        let signature = self
            .author
            .sign_raw(&id, &crate::secret())
            .map(|it| hex::encode(it.to_bytes()));
        let event = json!({
            "id": hex::encode(id),
            "pubkey": author,
            "created_at": date.as_secs(),
            "kind": KIND,
            "tags": tags,
            "content": content,
            "sig": signature.unwrap_or_default(),
        });
        json!(["EVENT", event]).to_string()
    }

    /// Reads an event's content. The cipher proves that its writer had the code, which is more than
    /// a signature by a throwaway key could, so no other field is checked or used.
    pub(super) fn open(&self, content: &str) -> Option<Note> {
        let bytes = BASE64_STANDARD.decode(content).ok()?;
        let (&nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        decode(&self.cipher.decrypt(&nonce.into(), sealed).ok()?)
    }
}
