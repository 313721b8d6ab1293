//! `twinwell export`: decides from the flags what to write and where. [`crate::export`] writes it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use twinwell_analysis::Analysis;
use twinwell_play::Replay;
use twinwell_replay::{Playhead, Source, holds_replay};
use twinwell_settings::Settings;
use twinwell_sim::Mode;

use crate::{
    export::{Format, Job, Sink},
    failure::{Result, bad_input, failed},
    paths::{is_same_file, user_storage},
    replays::{self, frame_or_last},
    values,
};

/// How long sound and video run on after a game ends, so that its ending is heard and seen.
const CLOSING_FRAMES: u32 = 120;
const DUEL_SIZE_PX: [u32; 2] = [1280, 720];
const DUEL_GIF_SIZE_PX: [u32; 2] = [768, 432];

/// Turn a replay into a link, a script, a picture, a video and more
#[derive(clap::Args)]
pub(crate) struct Export {
    /// A replay, a link, or - for standard input
    file: Source,
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    /// For png, the frame to draw [default: a link's own, or the last]; for link, the frame that
    /// it opens at; for fumen and trace, that frame alone
    #[arg(long, value_name = "N", conflicts_with = "frames")]
    frame: Option<u32>,
    /// For gif, mp4, wav, fumen and trace: from frame A up to frame B
    #[arg(long, value_name = "A..B", value_parser = values::frames)]
    frames: Option<Range<u32>>,
    /// Only this round of a duel, counting from 1; frames then count from its start
    #[arg(long, value_name = "N")]
    round: Option<usize>,
    /// For fumen, whose well: 0 or 1
    #[arg(long, value_name = "N", default_value_t = 0)]
    seat: usize,
    /// For png, gif and mp4 [default: 1280x720 for a duel, and 768x432 as a gif]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// For replay and link: store a checksum this often; 1 names the exact frame of a failure
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..))]
    checksum_every: Option<u32>,
    /// Where to write [default: standard output for text; otherwise a new file in this folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub(crate) fn run(self) -> Result {
        let opened = replays::open(&self.file)?;
        let replay = self.prepare(opened.replay)?;
        let frame = self.single_frame(&replay, opened.frame);
        let job = Job {
            replay: &replay,
            format: self.to,
            frames: self.frame_range(&replay, frame)?,
            link_frame: frame,
            seat: self.seat,
            size_px: self.size_px(&replay),
            settings: Settings::load(&user_storage()),
        };
        job.write_to(&self.sink()?)
    }

    /// Applies `--round` and `--checksum-every`, and checks `--seat`.
    fn prepare(&self, mut replay: Replay) -> Result<Replay> {
        if let Some(number) = self.round {
            replay = extract_round(&replay, number)?;
        }
        if self.seat >= replay.header().names.len() {
            let problem = format!("this replay has no seat {}; seats count from 0", self.seat);
            return Err(bad_input(problem));
        }
        if let Some(every_frames) = self.checksum_every {
            replay = with_checksums(&replay, every_frames)?;
        }
        Ok(replay)
    }

    /// `--frame`. A png or a link falls back on the frame that the source's link points at.
    fn single_frame(&self, replay: &Replay, source_frame: Option<u32>) -> Option<u32> {
        // In a round, frames count from its start, so the source's frame means nothing there.
        let inherits = matches!(self.to, Format::Png | Format::Link) && self.round.is_none();
        match (self.frame, source_frame) {
            (None, Some(frame)) if inherits => Some(frame.min(replay.frames())),
            (given, _) => given,
        }
    }

    /// The frames to export. For a single frame, the range starts and ends there.
    fn frame_range(&self, replay: &Replay, single_frame: Option<u32>) -> Result<Range<u32>> {
        let frame = frame_or_last(replay, single_frame)?;
        let has_frame = single_frame.is_some();
        let has_range = self.frames.is_some();
        let whole_game_only = "a link, script or replay holds a whole game, or one round with \
                               --round N";
        match self.to {
            Format::Png if has_range => {
                Err(bad_input("a png shows one frame; choose it with --frame N"))
            }
            Format::Png => Ok(frame..frame),

            Format::Link | Format::Script | Format::Replay if has_range => {
                Err(bad_input(whole_game_only))
            }
            Format::Script | Format::Replay if has_frame => Err(bad_input(whole_game_only)),
            Format::Link | Format::Script | Format::Replay => Ok(0..replay.frames()),

            Format::Fumen | Format::Trace if has_frame => Ok(frame..frame),
            Format::Gif | Format::Mp4 | Format::Wav if has_frame => {
                Err(bad_input("choose a stretch with --frames A..B"))
            }
            Format::Mp4 | Format::Wav if !has_range && replay.ending().is_some() => {
                Ok(0..replay.frames() + CLOSING_FRAMES)
            }
            Format::Fumen | Format::Trace | Format::Gif | Format::Mp4 | Format::Wav => {
                let asked = self.frames.clone().unwrap_or(0..u32::MAX);
                let start = frame_or_last(replay, Some(asked.start))?;
                Ok(start..asked.end.min(replay.frames()))
            }
        }
    }

    fn size_px(&self, replay: &Replay) -> [u32; 2] {
        let [width, height] = match self.to {
            Format::Gif => DUEL_GIF_SIZE_PX,
            _ => DUEL_SIZE_PX,
        };
        let default = match replay.header().setup.mode {
            Mode::Duel => [width, height],
            // One well fits a square.
            _ => [height, height],
        };
        self.size.unwrap_or(default)
    }

    fn sink(&self) -> Result<Sink> {
        let path = match (&self.out, self.to.extension()) {
            (Some(path), _) if path == Path::new("-") => return Ok(Sink::Stdout),
            (Some(path), _) => path.clone(),
            (None, Some(extension)) => self.unused_path(extension),
            (None, None) => return Ok(Sink::Stdout),
        };
        if self.would_lose_a_replay(&path) {
            return Err(bad_input(
                "--out would replace a replay; choose another file",
            ));
        }
        if let Some(extension) = path.extension().and_then(|extension| extension.to_str())
            && self.to.clashes_with(extension)
        {
            let problem = format!("--out ends in .{extension}, which is not the --to format");
            return Err(bad_input(problem));
        }
        Ok(Sink::File(path))
    }

    /// A replay may be replaced only by a replay, and the source only by the whole of itself.
    fn would_lose_a_replay(&self, out: &Path) -> bool {
        let writes_replay = self.to == Format::Replay;
        let is_source = self
            .source_file()
            .is_some_and(|source| is_same_file(out, source));
        if is_source {
            return !writes_replay || self.round.is_some();
        }
        !writes_replay && holds_replay(out)
    }

    /// A path in the current folder that is named after the source, and that no file has.
    fn unused_path(&self, extension: &str) -> PathBuf {
        let mut stem = match self.source_file().and_then(Path::file_stem) {
            Some(stem) => stem.to_string_lossy().into_owned(),
            None => "replay".into(),
        };
        if let Some(round) = self.round {
            stem += &format!("-round-{round}");
        }

        let mut path = PathBuf::from(format!("{stem}.{extension}"));
        let mut number = 1;
        while path.exists() {
            number += 1;
            path = format!("{stem}-{number}.{extension}").into();
        }
        path
    }

    fn source_file(&self) -> Option<&Path> {
        match &self.file {
            Source::File(path) if path.is_file() => Some(path),
            _ => None,
        }
    }
}

/// Rounds count from 1.
fn extract_round(replay: &Replay, number: usize) -> Result<Replay> {
    let rounds = Analysis::of(replay).rounds;
    let count = rounds.len();
    if !(1..=count).contains(&number) {
        let problem = format!("there is no round {number}: the replay has rounds 1 to {count}");
        return Err(bad_input(problem));
    }
    Ok(rounds[number - 1].extract(replay)?)
}

/// Records the same game again, with a checksum every so many frames.
fn with_checksums(replay: &Replay, every_frames: u32) -> Result<Replay> {
    // New checksums would otherwise vouch for a replay that does not play as it was recorded.
    if let Err(failure) = replay.verify() {
        return Err(failed(format!("the replay does not verify: {failure}")));
    }

    let mut playhead = Playhead::new(replay);
    let mut copy = Replay::with_checkpoints(replay.header().clone(), every_frames)?;
    while let Some(inputs) = playhead.step(replay, &mut |_| {}) {
        let inputs = inputs.to_vec();
        copy.push(&inputs, playhead.state());
    }
    // A replay that reaches its size limit ends itself.
    if copy.frames() < replay.frames() {
        return Err(failed(format!(
            "only {} of the {} frames fit a replay with so many checksums; raise --checksum-every",
            copy.frames(),
            replay.frames()
        )));
    }
    if let Some(ending) = replay.ending() {
        copy.finish(ending, playhead.state());
    }
    // Signatures cover the inputs, so they hold whatever the checksums.
    copy.copy_sections_from(replay);
    Ok(copy)
}
