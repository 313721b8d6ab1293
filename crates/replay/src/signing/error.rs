//! Why a replay's signatures do not hold.

/// Why a replay's signatures do not hold. Seats count from 0 here, and from 1 in the messages.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SignatureError {
    /// The section that holds them cannot be read.
    #[error("its signatures cannot be read")]
    Malformed,
    /// This part of the header is not what the signatures were made for.
    #[error("its signatures are for a match with another {0}")]
    OtherHeader(&'static str),
    /// The signature of the player in this seat is not one of these inputs and this ending.
    #[error("player {}'s signature is not for this match as it stands", .0 + 1)]
    Player(usize),
    /// The secret of the player in this seat is missing, or is not the one that they committed to.
    #[error("player {}'s secret is not the one that they committed to", .0 + 1)]
    Secret(usize),
    /// The witness's signature is not one of this match.
    #[error("its witness's signature is not for this match as it stands")]
    Witness,
}
