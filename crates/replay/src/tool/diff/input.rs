//! Reads one side of a `diff`: a replay, a trace or a desync report, told apart by its contents.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    iter,
};

use encoding_rs_io::DecodeReaderBytes;
use twinwell_core::Simulation;
use twinwell_files::read_at_most;

use crate::{
    Error, Replay, Source,
    container::{FILE_LIMIT, MAX_FILE_BYTES},
    playhead::Cursor,
    trace::{DesyncReport, Kind, Moment, PeerView, TEXT_FORMAT_VERSION, Title},
};

/// For a line of a trace, or a whole report. The first release's reports hold every state, however large.
const MAX_JSON_BYTES: u64 = 64 << 20;

/// States in frame order. They come one at a time, since a trace can be larger than memory.
pub(super) type Moments<'a> = Box<dyn Iterator<Item = Result<Moment, String>> + 'a>;

pub(super) enum Input<G: Simulation> {
    Replay(Replay<G>),
    Trace(Moments<'static>),
    DesyncReport(Vec<PeerView>),
}

type ReadResult<T> = Result<T, Box<dyn std::error::Error>>;

impl<G: Simulation> Input<G> {
    pub(super) fn open(source: &Source) -> Result<Self, String> {
        Self::read(source).map_err(|problem| format!("{source}: {problem}"))
    }

    fn read(source: &Source) -> ReadResult<Self> {
        let stream: Box<dyn Read> = match source {
            Source::File(path) => Box::new(File::open(path)?),
            Source::Stdin => Box::new(io::stdin()),
            Source::Link(_) => return Ok(Self::Replay(source.open()?.replay)),
        };
        let mut stream = Rewindable {
            stream,
            seen: Vec::new(),
        };
        let title = read_title(&mut stream)?;
        let stream = stream.rewind();

        let Some(title) = title else {
            return read_replay(stream).map(Self::Replay);
        };
        if title.format > TEXT_FORMAT_VERSION {
            return Err(format!("made by a newer version (format {})", title.format).into());
        }
        if title.game != G::NAME {
            return Err(Error::other_game(&title.game).into());
        }

        let text = decode_text(stream);
        match title.kind {
            Kind::Trace => Ok(Self::Trace(trace_moments(text, source.to_string()))),
            Kind::Desync => {
                let report: DesyncReport = serde_json::from_reader(text.take(MAX_JSON_BYTES))?;
                Ok(Self::DesyncReport(report.peers))
            }
        }
    }

    /// A report gives those of the peer that wrote it.
    pub(super) fn moments(&mut self) -> Moments<'_> {
        match self {
            Self::Replay(replay) => replay_moments(replay, Cursor::new(replay)),
            Self::Trace(moments) => Box::new(moments),
            Self::DesyncReport(peers) => match peers.first() {
                Some(writer) => peer_moments(writer),
                None => Box::new(iter::empty()),
            },
        }
    }
}

/// The moment at the cursor, and all that follow.
pub(super) fn replay_moments<G: Simulation>(
    replay: &Replay<G>,
    mut cursor: Cursor<G>,
) -> Moments<'_> {
    let first = Moment::at(&cursor);
    let rest = iter::from_fn(move || {
        if !cursor.step(replay, &mut |_| {}) {
            return None;
        }
        Some(Moment::at(&cursor))
    });
    Box::new(iter::once(first).chain(rest).map(Ok))
}

/// A replay's moments, with their states only where a report has one to compare. The rest would take
/// long to make.
pub(super) fn moments_like<'a, G: Simulation>(
    peer: &'a PeerView,
    replay: &'a Replay<G>,
) -> Moments<'a> {
    let mut cursor = Cursor::new(replay);
    let mut is_first = true;
    Box::new(iter::from_fn(move || {
        if !std::mem::take(&mut is_first) && !cursor.step(replay, &mut |_| {}) {
            return None;
        }
        let mut moments = peer.moments.iter();
        if moments.any(|moment| moment.frame == cursor.frame && !moment.state.is_null()) {
            return Some(Ok(Moment::at(&cursor)));
        }
        Some(Ok(Moment::without_state(
            cursor.frame,
            &cursor.inputs,
            &cursor.state,
        )))
    }))
}

pub(super) fn peer_moments(peer: &PeerView) -> Moments<'_> {
    Box::new(peer.moments.iter().cloned().map(Ok))
}

fn trace_moments(mut text: impl BufRead + 'static, name: String) -> Moments<'static> {
    let mut line_number = 0;
    Box::new(iter::from_fn(move || {
        let moment = read_moment(&mut text, &mut line_number).map_err(|error| {
            format!("{name}, line {line_number}: not a frame of a trace: {error}")
        });
        moment.transpose()
    }))
}

/// Skips the title and blank lines. `None` at the end.
fn read_moment(text: &mut impl BufRead, line_number: &mut u64) -> io::Result<Option<Moment>> {
    loop {
        *line_number += 1;
        let mut line = String::new();
        if text.by_ref().take(MAX_JSON_BYTES).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        if *line_number > 1 && !line.trim().is_empty() {
            return Ok(Some(serde_json::from_str(&line)?));
        }
    }
}

/// `None` if this is neither a trace nor a report.
fn read_title(stream: &mut Rewindable) -> ReadResult<Option<Title>> {
    let text = decode_text(&mut *stream).take(MAX_JSON_BYTES);
    let first_value = serde_json::Deserializer::from_reader(text)
        .into_iter()
        .next();
    match first_value {
        Some(Ok(title)) => Ok(Some(title)),
        Some(Err(error)) if error.is_io() => Err(io::Error::from(error).into()),
        // A report holds a link, so half of one would otherwise pass for a replay.
        Some(Err(error)) if error.is_eof() && stream.seen.contains(&b'{') => {
            if stream.seen.len() as u64 >= MAX_JSON_BYTES {
                return Err(
                    "too large: the limit is 64 MiB for a desync report or a line of a trace"
                        .into(),
                );
            }
            Err("its JSON is cut short".into())
        }
        Some(Err(_)) | None => Ok(None),
    }
}

fn read_replay<G: Simulation>(stream: impl Read) -> ReadResult<Replay<G>> {
    let bytes = read_at_most(stream, MAX_FILE_BYTES)?.ok_or(FILE_LIMIT)?;
    match Replay::from_bytes(&bytes) {
        Err(Error::NotAReplay) => Err("not a replay, link, trace or desync report".into()),
        other => Ok(other?),
    }
}

/// Gives UTF-8, from UTF-8 or from UTF-16 with a byte order mark.
fn decode_text(stream: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytes::new(stream))
}

/// Keeps what is read, so that even a pipe can be read again from its start.
struct Rewindable {
    stream: Box<dyn Read>,
    seen: Vec<u8>,
}

impl Rewindable {
    fn rewind(self) -> impl Read {
        io::Cursor::new(self.seen).chain(self.stream)
    }
}

impl Read for Rewindable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.seen.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}
