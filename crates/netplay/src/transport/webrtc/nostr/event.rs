//! Notes as Nostr events (NIP-01). A relay sees only a topic, a throwaway key and their length.

use argon2::{Algorithm, Argon2, Params, Version};
use base64::{Engine, prelude::BASE64_STANDARD};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, aead::Aead};
use k256::schnorr::SigningKey;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use twinwell_codec::decode;

use super::{roster::Note, work::Miner};
use crate::{random::random_bytes, wire::to_bytes};

/// Kinds from 20000 to 29999 are ephemeral: relays pass them on, and need not store them.
const KIND: u16 = 25_361;
/// A change to `Note` needs a new number here, which gives its peers other topics.
const SALT: &[u8] = b"twinwell nostr room 1";
/// A relay can try codes against a topic, so each try costs what OWASP advises for a password.
const ARGON2_KIB: u32 = 19 << 10;
const ARGON2_PASSES: u32 = 2;
const NONCE_BYTES: usize = 24;
/// Keeps the place of the proof of work's nonce. Nothing else in an event has this character.
const NONCE_MARK: &str = "?";

pub(super) struct RoomKeys {
    /// This and the cipher's key come from the room's code.
    topic: String,
    cipher: XChaCha20Poly1305,
    /// Relays take only signed events. The key is new for each room, and means nothing to peers.
    author: SigningKey,
}

pub(super) struct Event {
    pub(super) id: String,
    /// The message that publishes it.
    pub(super) message: String,
}

impl RoomKeys {
    pub(super) fn new(room: &str) -> Self {
        let [topic, key] =
            derive_topic_and_key(room).expect("these costs are within Argon2's limits");
        Self::with(topic, key)
    }

    /// The keys of a room that nobody else can be in.
    pub(super) fn random() -> Self {
        Self::with(random_bytes(), random_bytes())
    }

    fn with(topic: [u8; 32], key: [u8; 32]) -> Self {
        // Nearly every 32 bytes are a valid key.
        let author = loop {
            if let Ok(author) = SigningKey::from_slice(&random_bytes::<32>()) {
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

    /// `date` is in seconds since 1970. With no `work_bits`, the event is ready at once.
    pub(super) async fn seal(
        &self,
        note: &Note,
        date: u64,
        work_bits: u32,
        miner: &Miner,
    ) -> Event {
        let nonce = random_bytes::<NONCE_BYTES>();
        let sealed = self.cipher.encrypt(&nonce.into(), &to_bytes(note)[..]);
        let sealed = sealed.expect("a note is far below the cipher's limit");
        let content = BASE64_STANDARD.encode([&nonce[..], &sealed].concat());

        let author = hex::encode(self.author.verifying_key().to_bytes());
        let to_hash = |tags: &[Value]| json!([0, author, date, KIND, tags, content]).to_string();
        let mut tags = vec![json!(["x", self.topic])];
        if work_bits > 0 {
            tags.push(json!(["nonce", NONCE_MARK, work_bits.to_string()]));
            let marked = to_hash(&tags);
            let (before, after) = marked.split_once(NONCE_MARK).expect("it was just added");
            let nonce = miner.find_nonce(before, after, work_bits).await;
            tags[1][1] = nonce.to_string().into();
        }

        let id = Sha256::digest(to_hash(&tags));
        let signature = self.author.sign_raw(&id, &random_bytes());
        let signature = signature.expect("signing fails only if a hash comes out as zero");
        let event = json!({
            "id": hex::encode(id),
            "pubkey": author,
            "created_at": date,
            "kind": KIND,
            "tags": tags,
            "content": content,
            "sig": hex::encode(signature.to_bytes()),
        });
        Event {
            id: hex::encode(id),
            message: json!(["EVENT", event]).to_string(),
        }
    }

    /// Reads an event's content. `None` unless its writer had the room's code. That is more than a
    /// signature by a throwaway key could prove, so no other field of the event is checked or used.
    pub(super) fn open(&self, content: &str) -> Option<Note> {
        let bytes = BASE64_STANDARD.decode(content).ok()?;
        let (&nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        decode(&self.cipher.decrypt(&nonce.into(), sealed).ok()?)
    }
}

fn derive_topic_and_key(room: &str) -> Result<[[u8; 32]; 2], argon2::Error> {
    let params = Params::new(ARGON2_KIB, ARGON2_PASSES, 1, None)?;
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
    let mut derived = [[0; 32]; 2];
    argon2.hash_password_into(room.as_bytes(), SALT, derived.as_flattened_mut())?;
    Ok(derived)
}
