//! Why a file cannot be imported, or a replay cannot be checked.

/// Every message is safe to print.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the TETR.IO replay is over the limit of {0}")]
    TooLarge(&'static str),
    #[error("this is not a TETR.IO replay: {0}")]
    NotAReplay(String),
    #[error("the TETR.IO replay is cut short")]
    Cut,
    #[error("the TETR.IO replay is damaged: {0}")]
    Damaged(String),
    /// Every round is refused. This is the reason for the first.
    #[error("the TETR.IO replay cannot be played: {0}")]
    Refused(String),
    #[error("the replay has lost the figures that TETR.IO recorded")]
    NoRecord,
    #[error(transparent)]
    Replay(#[from] twinwell_replay::Error),
}
