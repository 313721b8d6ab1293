//! `twinwell watch`.

use twinwell_replay::Source;

use crate::{failure::Result, replays, window};

/// Open a replay in the viewer
#[derive(clap::Args)]
pub(crate) struct Watch {
    /// A replay, a link in quotes, or - for standard input
    file: Source,
    /// Open paused at this frame [default: the link's, if it names one]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

impl Watch {
    pub(crate) fn run(self) -> Result {
        let opened = replays::open(&self.file)?;
        window::watch(opened.replay, self.frame.or(opened.frame))
    }
}
