//! Where a replay comes from: a file, a link or standard input.

use std::{
    ffi::{OsStr, OsString},
    fmt, io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use twinwell_core::Simulation;
use twinwell_files::{read_at_most, read_file_at_most};
use twinwell_text::{printable_path, printable_start};

use crate::{
    Error, Replay,
    container::{FILE_LIMIT, MAX_FILE_BYTES},
    file::saved_link,
    link::{is_link, link_frame},
};

/// Fetches the replay file that a web address stands for. `None` if it is no address of that kind.
#[doc(hidden)]
pub type Downloader = fn(address: &str) -> Option<io::Result<Download>>;

/// What a [`Downloader`] has fetched.
#[doc(hidden)]
pub struct Download {
    pub bytes: Vec<u8>,
    /// The frame that the address points at.
    pub frame: Option<u32>,
}

/// This crate contacts no server by itself. A program that can may say how.
static DOWNLOADER: OnceLock<Downloader> = OnceLock::new();

/// Where a replay comes from. It displays as messages should name it, safely for a terminal.
///
/// ```
/// use twinwell_replay::Source;
///
/// assert_eq!(Source::of("-"), Source::Stdin);
/// assert_eq!(Source::of("duel.twr"), Source::File("duel.twr".into()));
/// assert_eq!(Source::of("https://example.org/#r=iVRXUgEB").to_string(), "the link");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A `.twr` file, or a text file that holds a link.
    File(PathBuf),
    /// Text that holds a link.
    Link(String),
    /// Standard input, which holds what a file may.
    Stdin,
}

/// A replay, and the frame that its source points at.
#[non_exhaustive]
pub struct Opened<G: Simulation> {
    /// The replay.
    pub replay: Replay<G>,
    /// The frame that the link names, if there was a link. It may lie past the replay's end.
    pub frame: Option<u32>,
}

impl Source {
    /// What a command-line argument names. `-` is standard input.
    pub fn of(argument: impl AsRef<OsStr>) -> Self {
        let argument = argument.as_ref();
        match argument.to_str() {
            Some("-") => Self::Stdin,
            Some(text) if is_web_address(text) => Self::Link(text.into()),
            Some(text) if is_link(text) && !Path::new(text).exists() => Self::Link(text.into()),
            _ => Self::File(argument.into()),
        }
    }

    /// Reads the replay. Standard input can be read only once.
    pub fn open<G: Simulation>(&self) -> Result<Opened<G>, Error> {
        match self {
            Self::Link(text) if !is_link(text) => download(text),
            Self::Link(text) => Opened::from_link(text),
            Self::File(_) | Self::Stdin => Opened::from_bytes(&self.contents()?),
        }
    }

    /// What the file or standard input holds, or the link's own text. It need not be a replay.
    #[doc(hidden)]
    pub fn contents(&self) -> Result<Vec<u8>, Error> {
        let bytes = match self {
            Self::Link(text) => Some(text.clone().into_bytes()),
            Self::File(path) => read_file_at_most(path, MAX_FILE_BYTES)?,
            Self::Stdin => read_at_most(io::stdin(), MAX_FILE_BYTES)?,
        };
        bytes.ok_or(FILE_LIMIT)
    }

    /// Lets every command open short links, which only name a replay. The first call holds.
    #[doc(hidden)]
    pub fn download_with(downloader: Downloader) {
        DOWNLOADER.get_or_init(|| downloader);
    }
}

fn download<G: Simulation>(address: &str) -> Result<Opened<G>, Error> {
    let download = DOWNLOADER.get().and_then(|download| download(address));
    // Any other address is most likely a link that has lost its fragment.
    let Download { bytes, frame } = download.ok_or(Error::BadLink)??;
    Ok(Opened {
        replay: Replay::from_bytes(&bytes)?,
        frame,
    })
}

fn is_web_address(text: &str) -> bool {
    text.starts_with("http") && text.contains("://")
}

/// A second reading would find nothing, and call it a replay that is cut short.
#[cfg(feature = "tool")]
pub(crate) fn check_stdin_is_named_once<'a>(
    sources: impl IntoIterator<Item = &'a Source>,
) -> Result<(), &'static str> {
    let from_stdin = sources
        .into_iter()
        .filter(|source| **source == Source::Stdin);
    if from_stdin.count() > 1 {
        return Err("standard input can be read only once; give - once at most");
    }
    Ok(())
}

/// Lets clap parse an argument into a `Source`.
impl From<OsString> for Source {
    fn from(argument: OsString) -> Self {
        Self::of(argument)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => out.write_str(&printable_path(path)),
            // A whole link is too long to show.
            Self::Link(text) if is_link(text) => out.write_str("the link"),
            Self::Link(address) => out.write_str(&printable_start(address)),
            Self::Stdin => out.write_str("standard input"),
        }
    }
}

impl<G: Simulation> Opened<G> {
    /// Reads the contents of a `.twr` file, or of a text file that holds a link.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if let Some(text) = saved_link(bytes) {
            return Self::from_link(&text);
        }
        Ok(Self {
            replay: Replay::from_bytes(bytes)?,
            frame: None,
        })
    }

    fn from_link(text: &str) -> Result<Self, Error> {
        Ok(Self {
            replay: Replay::from_link(text)?,
            frame: link_frame(text),
        })
    }
}

impl<G: Simulation> Replay<G> {
    /// Opens a `.twr` file, a text file that holds a link, or a link itself. `-` is standard input.
    pub fn open(path_or_link: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Source::of(path_or_link.as_ref()).open()?.replay)
    }
}
