use std::{
    cmp::Ordering,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use encoding_rs_io::DecodeReaderBytes;
use serde::Serialize;
use serde_json::json;
use twinwell_core::Simulation;

use super::{exit_code, print};
use crate::{
    Replay,
    encoding::encode,
    fields,
    playhead::Cursor,
    trace::{DesyncReport, Moment, PeerView, TEXT_FORMAT_VERSION, Title},
};

const MAX_LINE_BYTES: u64 = 32 << 20;

/// Name the first frame and fields in which two replays, traces or desync reports differ
#[derive(clap::Args)]
pub struct DiffCommand {
    /// A replay, link, trace or desync report
    a: PathBuf,
    /// Another. Leave it out to compare the peers in one desync report
    b: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    result: Relation,
    /// The first differing frame, or else the last in common.
    frame: u32,
    fields: Vec<String>,
    message: String,
}

#[derive(Serialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Relation {
    Identical,
    Prefix,
    Different,
}

type Moments<'a> = Box<dyn Iterator<Item = Result<Moment, String>> + 'a>;

enum Source<G: Simulation> {
    Replay(Replay<G>),
    Trace(Moments<'static>),
    Desync(Vec<PeerView>),
}

impl DiffCommand {
    /// Runs the command for a game.
    pub fn run<G: Simulation>(&self) -> ExitCode {
        exit_code(self.find::<G>().and_then(|finding| {
            if self.json {
                print(&json!(finding).to_string())?;
            } else {
                print(&finding.message)?;
                finding
                    .fields
                    .iter()
                    .try_for_each(|field| print(&format!("  {field}")))?;
            }
            Ok(u8::from(finding.result != Relation::Identical))
        }))
    }

    fn find<G: Simulation>(&self) -> Result<Finding, String> {
        let open = |path| {
            Source::<G>::open(path)
                .map_err(|why| format!("{}: {why}", crate::Source::of(path).to_string()))
        };
        let b = self.b.as_ref().unwrap_or(&self.a);
        let names = [
            crate::Source::of(&self.a).to_string(),
            crate::Source::of(b).to_string(),
        ];
        match open(&self.a)? {
            Source::Desync(peers) if *b == self.a => compare_peers(peers),
            _ if self.b.is_none() => Err("give two files to compare, or one desync report".into()),
            left => match (left, open(b)?) {
                (Source::Replay(left), Source::Replay(right)) => {
                    compare_replays(&left, &right, &names)
                }
                (mut left, mut right) => compare(left.moments(), right.moments(), &names),
            },
        }
    }
}

impl<G: Simulation> Source<G> {
    fn open(path: &Path) -> Result<Self, String> {
        let text = || File::open(path).map(|file| BufReader::new(DecodeReaderBytes::new(file)));
        let title = text().ok().filter(|_| path.is_file()).and_then(|text| {
            let values = serde_json::Deserializer::from_reader(text.take(MAX_LINE_BYTES));
            let title = values.into_iter::<Title>().next()?.ok();
            title.filter(|title| matches!(&*title.kind, "trace" | "desync"))
        });
        let Some(title) = title else {
            return Replay::open(path)
                .map(Self::Replay)
                .map_err(|error| match error {
                    crate::Error::NotAReplay => "not a replay, link, trace or desync report".into(),
                    other => other.to_string(),
                });
        };
        let mut text = text().map_err(|error| error.to_string())?;
        if title.format > TEXT_FORMAT_VERSION {
            return Err(format!("made by a newer version (format {})", title.format));
        } else if title.game != G::NAME {
            return Err(crate::Error::other_game(&title.game).to_string());
        } else if title.kind == "desync" {
            let report = serde_json::from_reader::<_, DesyncReport>(text.take(MAX_LINE_BYTES));
            return report
                .map(|report| Self::Desync(report.peers))
                .map_err(|it| it.to_string());
        }
        let name = crate::Source::of(path).to_string();
        let lines = std::iter::from_fn(move || {
            let mut line = String::new();
            let read = text.by_ref().take(MAX_LINE_BYTES).read_line(&mut line);
            read.map(|bytes| (bytes > 0).then_some(line)).transpose()
        });
        let numbered = lines.zip(1..).skip(1);
        let filled =
            numbered.filter(|(line, _)| !line.as_ref().is_ok_and(|it| it.trim().is_empty()));
        Ok(Self::Trace(Box::new(filled.map(move |(line, number)| {
            line.and_then(|line| Ok(serde_json::from_str(&line)?))
                .map_err(|error| format!("{name}, line {number}: not a frame of a trace: {error}"))
        }))))
    }

    fn moments(&mut self) -> Moments<'_> {
        match self {
            Self::Replay(replay) => play(replay, Cursor::new(replay)),
            Self::Trace(moments) => Box::new(moments),
            Self::Desync(peers) => {
                Box::new(peers.drain(..).take(1).flat_map(|it| it.moments).map(Ok))
            }
        }
    }
}

fn play<G: Simulation>(replay: &Replay<G>, mut cursor: Cursor<G>) -> Moments<'_> {
    let first = Moment::at(&cursor);
    let rest = std::iter::from_fn(move || {
        cursor
            .step(replay, &mut |_| {})
            .then(|| Moment::at(&cursor))
    });
    Box::new(std::iter::once(first).chain(rest).map(Ok))
}

fn compare_peers(mut peers: Vec<PeerView>) -> Result<Finding, String> {
    let view = |peer: &PeerView| Box::new(peer.moments.clone().into_iter().map(Ok)) as Moments;
    let mut finding =
        Err("the report holds one peer's states only; give the other's report too".into());
    let own = peers.drain(..peers.len().min(1)).next();
    for (own, other) in own.iter().cycle().zip(&peers) {
        let names = [own, other].map(|peer| format!("seat {}", peer.seat));
        finding = compare(view(own), view(other), &names);
        if finding
            .as_ref()
            .is_ok_and(|finding| finding.result == Relation::Different)
        {
            break;
        }
    }
    finding
}

fn compare_replays<G: Simulation>(
    left: &Replay<G>,
    right: &Replay<G>,
    names: &[String; 2],
) -> Result<Finding, String> {
    // Field trees are slow to build, so skip the frames whose causes are the same.
    let (mut a, mut b) = (Cursor::new(left), Cursor::new(right));
    let setup = |replay: &Replay<G>| (replay.header.seed, encode(&replay.header.setup).ok());
    let same_inputs = |frame| {
        (0..left.changes.len()).all(|seat| left.input(seat, frame) == right.input(seat, frame))
    };
    if setup(left) == setup(right) {
        while a.frame < left.frames.min(right.frames) && same_inputs(a.frame) {
            a.step(left, &mut |_| {});
            b.step(right, &mut |_| {});
        }
    }
    let finding = compare(play(left, a), play(right, b), names)?;
    let facts = |replay: &Replay<G>| {
        let (setup, ending) = (fields::of(&replay.header.setup), replay.ending());
        let checksum = replay.end.map(|(_, checksum)| format!("{checksum:016x}"));
        json!({ "setup": setup, "ending": ending, "stored_checksum": checksum })
    };
    let fields = fields::differences(&facts(left), &facts(right));
    if finding.result != Relation::Identical || fields.is_empty() {
        return Ok(finding);
    }
    let message = format!("all {} frames agree, but the files differ:", finding.frame);
    Ok(Finding {
        result: Relation::Different,
        fields,
        message,
        ..finding
    })
}

/// Compares the frames that both sides hold, which need not start together.
fn compare(mut left: Moments, mut right: Moments, names: &[String; 2]) -> Result<Finding, String> {
    let (mut a, mut b) = (left.next().transpose()?, right.next().transpose()?);
    let starts = [&a, &b].map(|first| first.as_ref().map_or(0, |moment| moment.frame));
    let mut last_common = None;
    while let (Some(x), Some(y)) = (&a, &b) {
        let order = x.frame.cmp(&y.frame);
        if order == Ordering::Equal {
            let fields = differences(x, y);
            if !fields.is_empty() {
                let message = format!(
                    "{} and {} first differ at frame {}:",
                    names[0], names[1], x.frame
                );
                return Ok(Finding {
                    result: Relation::Different,
                    frame: x.frame,
                    fields,
                    message,
                });
            }
            last_common = Some(x.frame);
        }
        if order.is_le() {
            a = left.next().transpose()?;
        }
        if order.is_ge() {
            b = right.next().transpose()?;
        }
    }
    let frame = last_common.ok_or("they have no frame in common")?;
    let (result, message) = if starts[0] != starts[1] {
        let first = starts[0].max(starts[1]);
        (
            Relation::Prefix,
            format!("they share only frames {first} to {frame}, and agree on those"),
        )
    } else if a.is_none() && b.is_none() {
        (
            Relation::Identical,
            format!("identical, up to frame {frame}"),
        )
    } else {
        let [shorter, longer] = if a.is_none() { [0, 1] } else { [1, 0] }.map(|side| &names[side]);
        (
            Relation::Prefix,
            format!("{shorter} is a prefix of {longer}: they agree up to frame {frame}"),
        )
    };
    Ok(Finding {
        result,
        frame,
        fields: Vec::new(),
        message,
    })
}

fn differences(left: &Moment, right: &Moment) -> Vec<String> {
    let mut found = if left.checksum == right.checksum && left.state != right.state {
        // Another build's state may have gained or lost a field that no checksum covers.
        let shared = |own: &Moment, other: &Moment| fields::shared(&own.state, &other.state);
        fields::differences(&shared(left, right), &shared(right, left))
    } else {
        fields::differences(&left.state, &right.state)
    };
    let inputs = |moment: &Moment| json!({ "inputs": moment.inputs });
    found.extend(fields::differences(&inputs(left), &inputs(right)));
    if found.is_empty() && left.checksum != right.checksum {
        found.push(fields::reordered(&left.state, &right.state));
    }
    found
}
