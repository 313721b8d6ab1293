//! The ways that a seated bot comes to a choice.

use twinwell_core::Mulberry32;

use crate::{
    Bot, Effort, Style,
    movegen::Choice,
    search::{Search, classic},
    tbp::{self, Allowance, Client, Fault, Timing},
    view::{PieceId, Question},
};

/// What a live CPU searches in one frame: about a millisecond's worth.
const LIVE_SLICE_NODES: u32 = 20_000;

/// How soon a choice is needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    None,
    /// The piece will soon lock by itself.
    AboutToLock,
    /// Gravity has already put one choice for this piece out of reach.
    ChoiceLost,
}

pub(super) enum Engine {
    Classic,
    Searching(Box<Searcher>),
    Outside(Box<Client>),
    Forfeited(Fault),
}

pub(super) struct Searcher {
    style: Style,
    slice_nodes: u32,
    unfinished: Option<Unfinished>,
    nodes: u64,
}

struct Unfinished {
    search: Search,
    piece_id: PieceId,
}

impl Engine {
    pub(super) fn of(bot: Bot, timing: Timing) -> Self {
        if let Bot::Outside(command) = &bot {
            return match Client::start(command, timing) {
                Ok(client) => Self::Outside(client.into()),
                Err(fault) => Self::Forfeited(fault),
            };
        }
        match bot.style() {
            Some(style) => Self::with_style(style, timing),
            None => Self::Classic,
        }
    }

    pub(super) fn with_style(style: Style, timing: Timing) -> Self {
        let slice_nodes = match timing {
            Timing::Live => LIVE_SLICE_NODES,
            Timing::GameWaits => u32::MAX,
        };
        Self::Searching(Box::new(Searcher {
            style,
            slice_nodes,
            unfinished: None,
            nodes: 0,
        }))
    }

    pub(super) fn allow(&mut self, allowance: Allowance) {
        if let Self::Outside(client) = self {
            client.allowance = allowance;
        }
    }

    pub(super) fn rest(&mut self) {
        if let Self::Outside(client) = self {
            client.rest();
        }
    }

    pub(super) fn effort(&self) -> Effort {
        match self {
            Self::Searching(searcher) => Effort {
                nodes: searcher.nodes,
                peak_memory_kb: tbp::peak_memory_kb(std::process::id()),
                ..Effort::default()
            },
            Self::Outside(client) => client.effort(),
            Self::Classic | Self::Forfeited(_) => Effort::default(),
        }
    }

    /// One frame's thinking. `None` if there is no choice yet.
    pub(super) fn think(
        &mut self,
        question: &Question,
        urgency: Urgency,
        rng: &mut Mulberry32,
    ) -> Option<Choice> {
        match self {
            Self::Classic => classic::choose(&question.view),
            Self::Searching(searcher) => searcher.think(question, urgency, rng),
            Self::Outside(client) if urgency == Urgency::ChoiceLost => {
                client.substitute(&question.view)
            }
            Self::Outside(client) => match client.choose(question) {
                Ok(choice) => choice,
                Err(fault) => {
                    *self = Self::Forfeited(fault);
                    None
                }
            },
            Self::Forfeited(_) => None,
        }
    }
}

impl Searcher {
    /// With any urgency, the best choice so far is taken.
    fn think(
        &mut self,
        question: &Question,
        urgency: Urgency,
        rng: &mut Mulberry32,
    ) -> Option<Choice> {
        let piece_id = question.piece_id;
        let mut search = match self.unfinished.take() {
            Some(unfinished) if unfinished.piece_id == piece_id => unfinished.search,
            _ => Search::new(question.view.clone(), self.style, rng.next_u32()),
        };
        if search.advance(self.slice_nodes) || urgency != Urgency::None {
            self.nodes += u64::from(search.spent_nodes());
            return search.best();
        }
        self.unfinished = Some(Unfinished { search, piece_id });
        None
    }
}
