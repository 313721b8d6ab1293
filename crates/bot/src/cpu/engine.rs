//! The ways that a seated bot comes to a choice.

use std::time::Duration;

use twinwell_core::Mulberry32;

use crate::{
    Bot, Style, classic,
    landing::Choice,
    search::Search,
    tbp::{self, Allowance, Fault, Outsider, Question},
};

/// What a live CPU searches in one frame: about a millisecond's worth.
const LIVE_SLICE_NODES: u32 = 20_000;

/// What a bot has spent on its choices so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Placements scored. An outside bot counts its own.
    pub nodes: u64,
    /// An outside bot's moves that keys could not make, so that `classic` chose instead.
    pub misses: u32,
    /// An outside bot's processor time since it was ready, where the system tells.
    pub process_time: Option<Duration>,
    /// Of the whole process that it thinks in.
    pub peak_memory_kb: Option<u64>,
}

pub(crate) enum Mind {
    Classic,
    Searching(Box<Searcher>),
    Outside(Box<Outsider>),
    Forfeited(Fault),
}

pub(crate) struct Searcher {
    style: Style,
    slice_nodes: u32,
    /// With the turn that it is for.
    unfinished: Option<(Search, (u32, u32))>,
    nodes: u64,
}

impl Mind {
    pub(crate) fn of(bot: Bot, is_live: bool) -> Self {
        match (&bot, bot.style()) {
            (Bot::Outside(command), _) => Outsider::start(command, is_live)
                .map_or_else(Self::Forfeited, |it| Self::Outside(it.into())),
            (_, Some(style)) => Self::with_style(style, is_live),
            (_, None) => Self::Classic,
        }
    }

    pub(crate) fn with_style(style: Style, is_live: bool) -> Self {
        let slice_nodes = if is_live { LIVE_SLICE_NODES } else { u32::MAX };
        Self::Searching(Box::new(Searcher {
            style,
            slice_nodes,
            unfinished: None,
            nodes: 0,
        }))
    }

    pub(crate) fn allow(&mut self, allowance: Allowance) {
        if let Self::Outside(outsider) = self {
            outsider.allowance = allowance;
        }
    }

    pub(crate) fn rest(&mut self) {
        if let Self::Outside(outsider) = self {
            outsider.rest();
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        match self {
            Self::Searching(searcher) => Effort {
                nodes: searcher.nodes,
                peak_memory_kb: tbp::peak_memory_kb(std::process::id()),
                ..Effort::default()
            },
            Self::Outside(outsider) => outsider.effort(),
            _ => Effort::default(),
        }
    }

    /// One frame's thinking. In a `hurry`, or once gravity has put a choice for this piece out of
    /// reach, the best choice so far is taken.
    pub(crate) fn think(
        &mut self,
        question: &Question,
        hurry: bool,
        was_thwarted: bool,
        rng: &mut Mulberry32,
    ) -> Option<Choice> {
        match self {
            Self::Classic => classic::choose(question.view),
            Self::Searching(searcher) => searcher.think(question, hurry || was_thwarted, rng),
            Self::Outside(outsider) if was_thwarted => outsider.substitute(question.view),
            Self::Outside(outsider) => outsider.choose(question).unwrap_or_else(|fault| {
                *self = Self::Forfeited(fault);
                None
            }),
            Self::Forfeited(_) => None,
        }
    }
}

impl Searcher {
    fn think(
        &mut self,
        question: &Question,
        is_urgent: bool,
        rng: &mut Mulberry32,
    ) -> Option<Choice> {
        let mut search = match self.unfinished.take() {
            Some((search, turn)) if turn == question.turn => search,
            _ => Search::new(question.view.clone(), self.style, rng.next_u32()),
        };
        if search.advance(self.slice_nodes) || is_urgent {
            self.nodes += u64::from(search.spent_nodes());
            return search.best();
        }
        self.unfinished = Some((search, question.turn));
        None
    }
}
