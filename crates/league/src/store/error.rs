//! Why the store did not do what it was asked.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the name is taken, or looks too much like one that is")]
    NameTaken,
    #[error("this key is banned from the league")]
    Banned,
    #[error("that challenge has been used")]
    ChallengeUsed,
    #[error("you can change your name once a day")]
    RenamedRecently,
    #[error("you can block at most {0} players; unblock one first")]
    TooManyBlocks(u32),
    #[error("you can share at most {count} replays, of {mebibytes} MiB in all; delete some first")]
    QuotaFull { count: u32, mebibytes: u64 },
    /// The caller asked for something that makes no sense.
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    // Not a `source`, since sqlx's message repeats its own.
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}
