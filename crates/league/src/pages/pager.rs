//! The links between the pages of a long list.

use serde::Deserialize;
use twinwell_league_api::http::Page;

use crate::store::Paging;

/// A list's query. See [`Paging::after`].
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Position {
    pub(super) after: Option<u32>,
}

/// The paths of other pages, where there are any.
pub(super) struct Pager {
    pub(super) first: Option<String>,
    pub(super) previous: Option<String>,
    pub(super) next: Option<String>,
}

impl Position {
    pub(super) fn paging(self, limit: u32) -> Paging {
        let after = self.after.map(i64::from);
        Paging { after, limit }
    }
}

impl Pager {
    pub(super) fn new<T>(path: &str, position: Position, page: &Page<T>) -> Self {
        let next = page.next.as_ref();
        Self {
            first: position.after.filter(|&it| it > 0).map(|_| path.into()),
            previous: None,
            next: next.map(|after| format!("{path}?after={after}")),
        }
    }
}
