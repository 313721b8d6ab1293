//! `twinwell info`.

use twinwell_analysis::Summary;
use twinwell_replay::Source;

use crate::{
    failure::{Result, bad_input},
    fumen_pages,
    output::OutputFormat,
    replays::{self, Given},
};

/// Show a replay's result, its state at a frame, or a fumen's pages
#[derive(clap::Args)]
pub(crate) struct Info {
    /// A replay, a link, a fumen, or - for standard input
    file: Source,
    /// Show the state after this many frames
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Info {
    pub(crate) fn run(self) -> Result {
        let replay = match replays::open_replay_or_fumen(&self.file)? {
            Given::Replay(opened) => opened.replay,
            Given::Fumen(_) if self.frame.is_some() => {
                return Err(bad_input(
                    "a fumen has pages, not frames; leave out --frame",
                ));
            }
            Given::Fumen(text) => return fumen_pages::print(&text, self.format),
        };
        let frame = replays::frame_or_last(&replay, self.frame)?;
        self.format.print(&Summary::at(&replay, frame))
    }
}
