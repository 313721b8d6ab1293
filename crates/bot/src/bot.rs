//! The bots by name, and what sets them apart.

use std::{fmt, str::FromStr};

use crate::Weights;

/// A way of choosing placements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bot {
    /// Keeps the stack low, and hardly attacks.
    Classic,
    /// Clears lines as they come, and makes mistakes.
    Easy,
    /// Attacks, looking one piece ahead.
    Medium,
    /// Looks two pieces ahead.
    Hard,
    /// Searches all the previews.
    Expert,
}

/// How a searching bot thinks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// How many placements in a row it plans, the piece in play included.
    pub depth_pieces: u32,
    /// How many placements it scores for one piece. The last position that it opens may run over.
    pub budget_nodes: u32,
    /// The most that chance adds to a choice's score.
    pub whim: u32,
    /// Whether it holds, and soft-drops to tuck and spin.
    pub is_deft: bool,
    pub weights: Weights,
}

impl Bot {
    pub const ALL: [Self; 5] = [Self::Classic, Self::Easy, Self::Medium, Self::Hard, Self::Expert];
    /// The levels, weakest first.
    pub const LADDER: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    /// The pieces a second at which a menu should seat it.
    pub fn usual_pps(self) -> f64 {
        match self {
            Self::Easy => 0.7,
            Self::Medium => 1.1,
            Self::Classic => 1.5,
            Self::Hard => 1.7,
            Self::Expert => 2.8,
        }
    }

    /// `None` for `classic`, which has a search of its own.
    pub fn style(self) -> Option<Style> {
        let deft = |depth_pieces, budget_nodes, whim| Style {
            depth_pieces,
            budget_nodes,
            whim,
            is_deft: true,
            weights: Weights::TUNED,
        };
        match self {
            Self::Classic => None,
            Self::Easy => {
                Some(Style { is_deft: false, weights: Weights::GENTLE, ..deft(1, 100, 200) })
            }
            Self::Medium => Some(deft(2, 200, 60)),
            Self::Hard => Some(deft(3, 1_200, 20)),
            Self::Expert => Some(deft(6, 25_000, 10)),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Expert => "expert",
        }
    }
}

impl FromStr for Bot {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::ALL.into_iter().find(|bot| bot.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| format!("the bots are: {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
