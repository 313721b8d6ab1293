//! `twinwell info`.

use twinwell_analysis::Summary;
use twinwell_replay::Source;

use crate::{failure::Result, output::OutputFormat, replays};

/// Show a replay's result, or its state at a frame
#[derive(clap::Args)]
pub(crate) struct Info {
    /// A replay, a link, or - for standard input
    file: Source,
    /// Show the state after this many frames
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Info {
    pub(crate) fn run(self) -> Result {
        let replay = replays::open(&self.file)?.replay;
        let frame = replays::frame_or_last(&replay, self.frame)?;
        self.format.print(&Summary::at(&replay, frame))
    }
}
