//! Signed replays: who played a match, in a form that anybody can check.
//!
//! Each player has a [`SecretKey`], and enters a match as a [`Signer`]. The match's [`Signatures`] start
//! from its header and its signers, and each player signs the frames as they are confirmed. A server
//! that saw the match can countersign it as its *witness*.
//!
//! Anyone can make a key. So a signature means only as much as its key does: show whose it is.
//!
//! ```
//! # use twinwell_core::Simulation;
//! # use twinwell_replay::Replay;
//! use twinwell_replay::signing::{SignatureError, Signatures};
//!
//! fn print_signers<G: Simulation>(replay: &Replay<G>) -> Result<(), SignatureError> {
//!     let Some(signatures) = Signatures::read(replay)? else {
//!         println!("unsigned");
//!         return Ok(());
//!     };
//!     for (seat, signer) in signatures.signers().iter().enumerate() {
//!         if let Some(frames) = signatures.signed_frames(seat) {
//!             println!("{} signed {frames} frames", signer.key.fingerprint());
//!         }
//!     }
//!     Ok(())
//! }
//! ```
//!
//! Nothing here draws random numbers. Give keys and secrets bytes from the operating system.

mod chain;
mod error;
mod keys;
mod preamble;
mod proof;
mod signatures;
mod signer;

pub use self::{
    error::SignatureError,
    keys::{KeyError, PublicKey, SecretKey, Signature},
    signatures::{Endorsement, Signatures},
    signer::{Secret, Signer},
};
// Not public API. Twinwell's commands, screens and league describe a replay as `verify` does.
#[doc(hidden)]
pub use self::proof::{PlayerProof, Proof, explain_error};
