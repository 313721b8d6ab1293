//! What Twinwell's other crates share with this one. It is not public API and may change in any
//! release, which is why they depend on this crate's exact version.

mod encoding;
mod files;
mod text;

pub(crate) use encoding::{NOT_FOR_BINCODE, decode_old_setup, decode_prefix};
pub use encoding::{decode, encode, encode_setup};
pub use files::{holds_replay, read_at_most, write_atomically};
pub use text::{decode_text, label, printable, quote_advice};

#[cfg(feature = "tool")]
pub use crate::tool::{diff::DiffCommand, verify::VerifyCommand};
pub use crate::{
    file::linked_frame,
    trace::{DesyncReport, Moment, PeerView},
};
