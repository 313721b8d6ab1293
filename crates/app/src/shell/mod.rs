//! What surrounds the app: a window on the desktop, or a canvas in a browser.

mod easel;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
mod host;
mod menu_events;
mod pad;

pub use host::*;
