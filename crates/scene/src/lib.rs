//! Decides what is shown of a game at one frame: wells, figures, banners and effects. Live play,
//! the viewer and exported images all go through it, and `twinwell-render` draws the result.
//!
//! Internal to Twinwell; it may change in any release.

mod banners;
mod figures;
mod images;
mod key_lights;
mod look;
mod playback;
mod round_start;
mod scene;

pub use images::ReplayImages;
pub use look::look;
pub use playback::Playback;
pub use round_start::RoundStart;
pub use scene::{Scene, play_title};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
