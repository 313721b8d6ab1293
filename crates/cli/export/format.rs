//! The formats that `--to` names.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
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

impl Format {
    /// `None` for text, which goes to standard output unless a file is named.
    pub(crate) fn extension(self) -> Option<&'static str> {
        match self {
            Self::Link | Self::Script | Self::Fumen | Self::Trace => None,
            Self::Replay => Some("twr"),
            Self::Png => Some("png"),
            Self::Gif => Some("gif"),
            Self::Mp4 => Some("mp4"),
            Self::Wav => Some("wav"),
        }
    }

    /// Whether a file with this extension would be taken for another format.
    pub(crate) fn clashes_with(self, extension: &str) -> bool {
        let extension = extension.to_lowercase();
        match Self::from_str(&extension, false) {
            Ok(named) => named != self && named.extension().is_some(),
            Err(_) => extension == "jpg" || extension == "jpeg",
        }
    }
}
