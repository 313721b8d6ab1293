//! Where settings, records and replays are kept: files, or in a browser its local storage under
//! the same paths.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "disk.rs")]
mod backend;

use std::path::PathBuf;

pub(crate) use backend::spare_folder;
pub use backend::{Journal, config_folder, data_folder, list, open_replay, read, remove, write};

pub fn replay_folder() -> PathBuf {
    data_folder().join("replays")
}
