//! What a screen has asked a league for: one answer, or a list that comes a page at a time.

use twinwell_league_api::http::Page;
use twinwell_league_client::{Error, Paging, Pending};
use twinwell_text::capitalized;

use crate::ui::Rows;

const PAGE_LENGTH: usize = 50;

pub(super) enum Remote<T> {
    Loading(Pending<T>),
    Ready(T),
    Failed(Error),
}

impl<T> Remote<T> {
    /// Returns the answer in the update in which it comes.
    pub(super) fn update(&mut self) -> Option<&T> {
        let Self::Loading(pending) = self else {
            return None;
        };
        *self = match pending.take()? {
            Ok(answer) => Self::Ready(answer),
            Err(error) => Self::Failed(error),
        };
        self.ready()
    }

    pub(super) fn ready(&self) -> Option<&T> {
        match self {
            Self::Ready(answer) => Some(answer),
            Self::Loading(_) | Self::Failed(_) => None,
        }
    }

    pub(super) fn error(&self) -> Option<&Error> {
        match self {
            Self::Failed(error) => Some(error),
            Self::Loading(_) | Self::Ready(_) => None,
        }
    }
}

/// An error as a sentence.
pub(super) fn sentence(error: &impl std::fmt::Display) -> String {
    format!("{}.", capitalized(error.to_string().trim_end_matches('.')))
}

type AskForPage<T> = Box<dyn Fn(&Paging) -> Pending<Page<T>>>;

pub(super) struct List<T> {
    pub(super) items: Vec<T>,
    ask: AskForPage<T>,
    /// The page that is loading, has failed, or comes next.
    paging: Paging,
    state: State<T>,
}

enum State<T> {
    Loading(Pending<Page<T>>),
    Failed(Error),
    HasMore,
    Whole,
}

impl<T> List<T> {
    pub(super) fn new(ask: impl Fn(&Paging) -> Pending<Page<T>> + 'static) -> Self {
        let paging = Paging::first(PAGE_LENGTH);
        Self {
            items: Vec::new(),
            state: State::Loading(ask(&paging)),
            ask: Box::new(ask),
            paging,
        }
    }

    /// Asks for the first page again. The old items show until it comes.
    pub(super) fn reload(&mut self) {
        self.paging.after = None;
        self.state = State::Loading((self.ask)(&self.paging));
    }

    /// Whether reloading would take away nothing that the player has asked to see.
    pub(super) fn has_one_page_at_most(&self) -> bool {
        self.items.len() <= PAGE_LENGTH
    }

    pub(super) fn update(&mut self) {
        let State::Loading(pending) = &mut self.state else {
            return;
        };
        self.state = match pending.take() {
            None => return,
            Some(Err(error)) => State::Failed(error),
            Some(Ok(page)) => {
                if self.paging.after.is_none() {
                    self.items.clear();
                }
                self.items.extend(page.items);
                self.paging.after = page.next;
                match self.paging.after {
                    Some(_) => State::HasMore,
                    None => State::Whole,
                }
            }
        };
    }

    /// What the list shows, for a screen reader.
    pub(super) fn description(&self, if_empty: &str) -> String {
        match &self.state {
            State::Loading(_) => "Loading".into(),
            State::Failed(error) => capitalized(&error.to_string()),
            _ if self.items.is_empty() => if_empty.into(),
            _ => format!("{} listed", self.items.len()),
        }
    }

    /// The row after the items. Those that it loads start in its place, under the selection.
    pub(super) fn last_row(&mut self, rows: &mut Rows, if_empty: &str) {
        let is_asked = match &self.state {
            State::Whole if !self.items.is_empty() => false,
            State::Whole => rows.button_if(false, if_empty, ""),
            State::Loading(_) if self.paging.after.is_none() && !self.items.is_empty() => false,
            State::Loading(_) => rows.button_if(false, "Loading…", ""),
            State::Failed(error) => rows.button_with_note("Try again", &sentence(error)),
            State::HasMore => rows.button("Show more"),
        };
        if is_asked {
            self.state = State::Loading((self.ask)(&self.paging));
        }
    }
}
