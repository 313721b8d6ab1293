//! Decides what is shown of a game at one frame: wells, figures, banners and effects. Live play,
//! the viewer and exported images all go through it, and `twinwell-render` draws the result.
//!
//! Internal to Twinwell; it may change in any release.

mod images;
mod look;
mod playback;
mod scene;

pub use images::ReplayImages;
pub use look::look;
pub use playback::Playback;
pub use scene::{RoundStart, Scene, play_title};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
