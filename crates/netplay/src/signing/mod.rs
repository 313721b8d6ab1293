//! The keys, secrets and signatures of a match between peers.
//!
//! This is the only part of the crate that uses `twinwell_replay::signing`. The rest passes its
//! messages along as bytes, and `session/signatures.rs` says when. Without the `signing` feature,
//! `disabled` stands in for it, and no match is signed.

#[cfg(not(feature = "signing"))]
mod disabled;
#[cfg(feature = "signing")]
mod player;
#[cfg(feature = "signing")]
mod pledge;
#[cfg(feature = "signing")]
mod watcher;

#[cfg(not(feature = "signing"))]
pub(crate) use self::disabled::{Key, Pledge, Signing, Watcher};
#[cfg(feature = "signing")]
pub(crate) use self::{
    player::Signing,
    pledge::{Key, Pledge},
    watcher::Watcher,
};
