//! How a held direction or mouse button repeats in menus. The system repeats keys by itself.

use std::time::Duration;

/// How long it is held before it first repeats.
pub(super) const DELAY: Duration = Duration::from_millis(350);
/// The time between steps of a value.
pub(super) const VALUE_INTERVAL: Duration = Duration::from_millis(35);
/// The time between moves of a selection, which the eye has to follow.
pub(super) const SELECTION_INTERVAL: Duration = Duration::from_millis(105);
