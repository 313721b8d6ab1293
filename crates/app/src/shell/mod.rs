//! What surrounds the app: a window on the desktop, or a canvas in a browser.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod menu_events;
mod pad;
mod surface;

#[cfg(target_family = "wasm")]
pub use browser::run_in_page;
#[cfg(not(target_family = "wasm"))]
pub use desktop::{NoWindow, run};
