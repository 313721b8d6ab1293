use std::{
    fs,
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use tempfile::{NamedTempFile, TempPath};
use twinwell_analysis::Analysis;
use twinwell_formats::{fumen, script};
use twinwell_launch::CODE_BASE;
use twinwell_play::Replay;
use twinwell_replay::{Playhead, Source, holds_replay};
use twinwell_scene::ReplayImages;
use twinwell_settings::Settings;
use twinwell_sim::Mode;
use twinwell_text::printable_path;

use crate::{
    offline::frame_within,
    output::{Outcome, bad_input, cannot_write, failed, open_replay, progress_bar, to_stdout},
    values, video,
};

/// How long sound and video run on after a game ends, so that its ending is heard and seen.
const CLOSING_FRAMES: u32 = 120;

/// Turn a replay into a link, a script, a picture, a video and more
#[derive(clap::Args)]
pub(crate) struct Export {
    /// A replay or a link
    file: Source,
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Target,
    /// For png, the frame to draw [default: a link's own, or the last]; for link, the frame that it opens at; for fumen and trace, that frame alone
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    Link,
    Script,
    Fumen,
    Trace,
    #[value(alias = "twr")]
    Replay,
    Png,
    Gif,
    Mp4,
    Wav,
}

impl Target {
    fn clashes_with(self, extension: &str) -> bool {
        let named = Self::from_str(extension, true)
            .ok()
            .filter(|it| it.extension().is_some());
        named.is_some_and(|it| it != self) || matches!(&*extension.to_lowercase(), "jpg" | "jpeg")
    }

    /// `None` for text, which goes to standard output.
    fn extension(self) -> Option<&'static str> {
        Some(match self {
            Self::Replay => "twr",
            Self::Png => "png",
            Self::Gif => "gif",
            Self::Mp4 => "mp4",
            Self::Wav => "wav",
            _ => return None,
        })
    }
}

impl Export {
    pub(crate) fn run(mut self) -> Outcome {
        let opened = open_replay(&self.file)?;
        let replay = self.select(opened.replay)?;
        if matches!(self.to, Target::Png | Target::Link) && self.round.is_none() {
            self.frame = self
                .frame
                .or_else(|| Some(opened.frame?.min(replay.frames())));
        }
        let frames = self.frame_range(&replay)?;
        let out = self
            .out
            .clone()
            .or_else(|| self.new_file())
            .filter(|path| path != Path::new("-"));
        let is_whole_replay = self.to == Target::Replay && self.round.is_none();
        let would_lose = |out: &PathBuf| {
            self.to != Target::Replay && holds_replay(out)
                || !is_whole_replay
                    && self
                        .source_file()
                        .is_some_and(|source| is_same_file(out, source))
        };
        if out.as_ref().is_some_and(would_lose) {
            return Err(bad_input(
                "--out would replace a replay; choose another file",
            ));
        }
        let extension = out.as_ref().and_then(|path| path.extension()?.to_str());
        if let Some(extension) = extension.filter(|it| self.to.clashes_with(it)) {
            return Err(bad_input(format!(
                "--out ends in .{extension}, which is not the --to format"
            )));
        }
        // Everything goes to a draft first, so that a failure leaves no half of a file.
        let folder = out
            .as_ref()
            .filter(|path| !path.exists() || path.is_file())
            .and_then(|path| path.parent());
        let draft = match folder {
            Some(folder) => tempfile::Builder::new()
                .make_in(Path::new(".").join(folder), |it| fs::File::create_new(it)),
            None => NamedTempFile::new(),
        };
        let draft = draft.map_err(|error| {
            cannot_write(out.as_deref().unwrap_or(&std::env::temp_dir()), error)
        })?;
        let draft_path = draft.path().to_owned();
        let _ = ctrlc::set_handler(move || {
            let _ = [&draft_path, &sound_beside(&draft_path)].map(fs::remove_file);
            std::process::exit(130);
        });
        self.write(&replay, frames, draft.path())?;

        let copy = |to: &mut dyn Write| io::copy(&mut fs::File::open(draft.path())?, to).map(drop);
        let Some(path) = &out else {
            return to_stdout(copy);
        };
        let written = match folder.is_some() && !path.is_symlink() {
            true => draft
                .persist(path)
                .map(drop)
                .map_err(|failure| failure.error),
            false => fs::File::create(path).and_then(|mut file| copy(&mut file)),
        };
        written
            .map(|()| tracing::info!("Wrote {}", printable_path(path)))
            .map_err(|error| cannot_write(path, error))
    }

    fn source_file(&self) -> Option<&Path> {
        match &self.file {
            Source::File(path) if path.is_file() => Some(path),
            _ => None,
        }
    }

    fn select(&self, mut replay: Replay) -> Outcome<Replay> {
        if let Some(number) = self.round {
            let rounds = Analysis::of(&replay).rounds;
            let missing = || {
                bad_input(format!(
                    "there is no round {number}: the replay has rounds 1 to {}",
                    rounds.len()
                ))
            };
            replay = rounds
                .get(number.wrapping_sub(1))
                .ok_or_else(missing)?
                .extract(&replay)?;
        }
        if self.seat >= replay.header().names.len() {
            return Err(bad_input(format!(
                "this replay has no seat {}; seats count from 0",
                self.seat
            )));
        }
        match self.checksum_every {
            Some(every) => with_checksums(&replay, every),
            None => Ok(replay),
        }
    }

    fn frame_range(&self, replay: &Replay) -> Outcome<Range<u32>> {
        let frame = frame_within(replay, self.frame)?;
        match (self.to, &self.frames, self.frame) {
            (Target::Png, None, _) => Ok(frame..frame),
            (Target::Fumen | Target::Trace, None, Some(_)) => Ok(frame..frame),
            (Target::Png, Some(_), _) => {
                Err(bad_input("a png shows one frame; choose it with --frame N"))
            }
            (Target::Link, None, _) | (Target::Script | Target::Replay, None, None) => Ok(0..frame),
            (Target::Link | Target::Script | Target::Replay, ..) => Err(bad_input(
                "a link, script or replay holds a whole game, or one round with --round N",
            )),
            (_, _, Some(_)) => Err(bad_input("choose a stretch with --frames A..B")),
            (_, Some(asked), _) => {
                Ok(frame_within(replay, Some(asked.start))?..asked.end.min(frame))
            }
            (_, None, _) => Ok(0..frame),
        }
    }

    /// A name that is not taken, for the formats that are not text.
    fn new_file(&self) -> Option<PathBuf> {
        let extension = self.to.extension()?;
        let stem = self
            .source_file()
            .and_then(Path::file_stem)
            .map_or("replay".into(), |it| it.to_string_lossy());
        let stem = self
            .round
            .map_or(stem.to_string(), |round| format!("{stem}-round-{round}"));
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let names = std::iter::once(stem.clone()).chain(numbered);
        names
            .map(|stem| PathBuf::from(format!("{stem}.{extension}")))
            .find(|path| !path.exists())
    }

    fn write(&self, replay: &Replay, frames: Range<u32>, path: &Path) -> Outcome {
        let settings = Settings::load(&crate::storage());
        let [width, height] = if self.to == Target::Gif {
            [768, 432]
        } else {
            [1280, 720]
        };
        let size = self.size.unwrap_or([
            if replay.header().setup.mode == Mode::Duel {
                width
            } else {
                height
            },
            height,
        ]);
        let images = |size| ReplayImages::new(replay, size, twinwell_scene::look(&settings));
        // A stretch that was asked for by number gets exactly that length.
        let closing = if self.frames.is_none() && replay.ending().is_some() {
            CLOSING_FRAMES
        } else {
            0
        };
        let with_closing = frames.start..frames.end + closing;

        let mut out = io::BufWriter::new(fs::File::create(path)?);
        match self.to {
            Target::Link => writeln!(out, "{}", link(replay, self.frame, &settings)?)?,
            Target::Script => writeln!(out, "{}", script::from_replay(replay))?,
            Target::Fumen => writeln!(out, "{}", fumen::from_replay(replay, self.seat, frames))?,
            Target::Trace => replay.write_trace(frames.start..=frames.end, &mut out)?,
            Target::Replay => out.write_all(&replay.to_bytes()?)?,
            Target::Png => out.write_all(&images(size)?.image(frames.end)?.to_png()?)?,
            Target::Gif => video::write_gif(&mut images(size)?, frames, &mut out)?,
            Target::Wav => write_wav(replay, with_closing, &mut out)?,
            Target::Mp4 => {
                video::require_ffmpeg()?;
                let mut images = images(size.map(|side| side.next_multiple_of(2)))?;
                let mut sound = NamedTempFile::from_parts(
                    fs::File::create_new(sound_beside(path))?,
                    TempPath::try_from_path(sound_beside(path))?,
                );
                write_wav(replay, with_closing.clone(), io::BufWriter::new(&mut sound))?;
                video::write_mp4(&mut images, with_closing, sound.path(), path)?;
            }
        }
        Ok(out.flush()?)
    }
}

/// A known place, so that Ctrl-C can remove it.
fn sound_beside(draft: &Path) -> PathBuf {
    draft.with_added_extension("wav")
}

fn write_wav(replay: &Replay, frames: Range<u32>, out: impl Write) -> io::Result<()> {
    let bar = progress_bar(frames.len() as u64, "Sound");
    twinwell_audio::write_wav(replay, frames, out, &mut |done| {
        bar.set_position(done.into())
    })
}

fn link(replay: &Replay, frame: Option<u32>, settings: &Settings) -> Outcome<String> {
    let base = settings.link_base(None).unwrap_or_else(|| {
        tracing::info!(
            "This is a code, which the game and every command accept. For a link that opens in a \
             browser, set link_base in settings.toml to where the browser version is hosted."
        );
        CODE_BASE
    });
    Ok(frame.map_or_else(
        || replay.to_link(base),
        |frame| replay.to_link_at(base, frame),
    )?)
}

fn with_checksums(replay: &Replay, every_frames: u32) -> Outcome<Replay> {
    // New checksums would otherwise vouch for a replay that no longer plays as it did.
    replay
        .verify()
        .map_err(|failure| failed(format!("the replay does not verify: {failure}")))?;
    let (mut playhead, mut copy) = (
        Playhead::new(replay),
        Replay::with_checkpoints(replay.header().clone(), every_frames)?,
    );
    while let Some(inputs) = playhead.step(replay, &mut |_| {}).map(<[_]>::to_vec) {
        copy.push(&inputs, playhead.state());
    }
    replay
        .ending()
        .into_iter()
        .for_each(|ending| copy.finish(ending, playhead.state()));
    Ok(copy)
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
