//! What other threads send to the event loop.

use std::time::Instant;

use crate::shell::pad::PadChange;

pub(super) enum Wake {
    /// The render thread has a texture to draw on.
    PictureWanted,
    GraphicsLost,
    Pad {
        pad: usize,
        change: PadChange,
        time: Instant,
    },
}
