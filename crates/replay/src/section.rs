//! One extra section of a replay, and the tag that names it.

/// Names an extra section of a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionTag(pub(crate) u8);

impl SectionTag {
    /// Tags from 128 to 191 are the platform's own.
    #[cfg(feature = "signing")]
    pub(crate) const PREAMBLE: Self = Self(128);
    #[cfg(feature = "signing")]
    pub(crate) const SIGNATURES: Self = Self(129);
    const FIRST_OF_GAMES: u8 = 192;

    /// One of a game's own 64 sections. Keep a number's meaning once you have stored any.
    ///
    /// # Panics
    /// If the number is over 63. In a constant, that is an error at compile time.
    pub const fn game(number: u8) -> Self {
        assert!(number < 64, "a game's sections are numbered 0 to 63");
        Self(Self::FIRST_OF_GAMES + number)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Section {
    pub(crate) tag: SectionTag,
    pub(crate) payload: Vec<u8>,
}
