//! What a peer brings to a signed match: its key, and a fresh secret for each of its players.

use twinwell_replay::signing::{Secret, SecretKey};

use crate::random::random_bytes;

/// One key signs for every player on a machine.
#[derive(Clone)]
pub(crate) struct Key(pub(crate) SecretKey);

impl Key {
    pub(crate) fn public(&self) -> [u8; 32] {
        self.0.public().to_bytes()
    }
}

#[derive(Clone)]
pub(crate) struct Pledge {
    pub(super) key: Key,
    /// In seat order. Were one shared, a player's draws would give their companion's away.
    pub(super) secrets: Vec<Secret>,
}

impl Pledge {
    pub(crate) fn new(key: &Key, players: usize) -> Self {
        let new_secret = |_| Secret::from_bytes(random_bytes());
        Self {
            key: key.clone(),
            secrets: (0..players).map(new_secret).collect(),
        }
    }

    pub(crate) fn commitments(&self) -> Vec<[u8; 32]> {
        self.secrets.iter().map(Secret::commitment).collect()
    }
}
