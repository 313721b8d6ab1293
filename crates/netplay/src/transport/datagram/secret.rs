//! Cookies and link tokens. We can work each out again, so we store nothing for a stranger's hello.

use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use sha2::Sha256;

use super::packet::{Cookie, Name, Token};
use crate::{random::random_bytes, wire::to_bytes};

pub(super) struct Secret([u8; 32]);

impl Secret {
    pub(super) fn new() -> Self {
        Self(random_bytes())
    }

    pub(super) fn cookie(&self, dialler: Name, address: &impl Serialize) -> Cookie {
        self.derive(&("cookie", dialler, address))
    }

    /// It depends only on the peer, so two who dial each other at once end up with one link.
    pub(super) fn link_token(&self, peer: Name) -> Token {
        self.derive(&("link", peer))
    }

    fn derive(&self, input: &impl Serialize) -> [u8; 8] {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes any key");
        mac.update(&to_bytes(input));
        let code = mac.finalize().into_bytes();
        *code.first_chunk().expect("SHA-256 gives 32 bytes")
    }
}
