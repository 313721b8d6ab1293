//! Where settings, records, the player's key and replays are kept.
//!
//! [`Storage`] is the interface. The desktop uses `Disk`, the browser `LocalStorage`, and tests
//! [`Memory`]. [`Saver`] keeps a game in any of them while it is played.
//!
//! Internal to Twinwell; it may change in any release.

#[cfg(target_family = "wasm")]
mod browser;
mod dates;
mod destination;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod held_file;
mod memory;
mod player_key;
mod rewriting_journal;
mod saver;
mod storage;

#[cfg(target_family = "wasm")]
pub use browser::LocalStorage;
pub use dates::{local_date, now_date};
pub use destination::{Destination, file_stem};
#[cfg(not(target_family = "wasm"))]
pub use disk::Disk;
pub use held_file::HeldFile;
pub use memory::Memory;
pub use player_key::{PlayerKey, PlayerKeyError};
pub use saver::Saver;
pub use storage::{Journal, SharedStorage, Storage};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
