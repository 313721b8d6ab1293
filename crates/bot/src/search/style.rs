//! What sets the searching bots apart.

use super::weights::Weights;

/// How a searching bot thinks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// How many placements in a row it plans, the piece in play included.
    pub depth_pieces: u32,
    /// About how many placements it scores for one piece.
    pub budget_nodes: u32,
    /// The most seeded noise that is added to a choice's score, so that two identical bots play
    /// different games.
    pub noise: u32,
    /// Whether it holds, and soft-drops to tuck and spin.
    pub holds_and_tucks: bool,
    pub weights: Weights,
}

impl Style {
    pub(crate) const EASY: Self = Self {
        depth_pieces: 1,
        budget_nodes: 100,
        noise: 200,
        holds_and_tucks: false,
        weights: Weights::GENTLE,
    };
    pub(crate) const MEDIUM: Self = Self {
        depth_pieces: 2,
        budget_nodes: 200,
        noise: 60,
        ..Self::EXPERT
    };
    pub(crate) const HARD: Self = Self {
        depth_pieces: 3,
        budget_nodes: 1_200,
        noise: 20,
        ..Self::EXPERT
    };
    pub(crate) const EXPERT: Self = Self {
        depth_pieces: 6,
        budget_nodes: 80_000,
        noise: 10,
        holds_and_tucks: true,
        weights: Weights::TUNED,
    };
}
