//! Which part of a list to read.

use sqlx::any::AnyRow;
use twinwell_league_api::http::Page;

use super::{error::Result, rows::Columns};

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// The `next` of the page before. In a list of matches or ratings it is a match's number, so new
    /// matches do not shift the pages. In other lists it is how many rows to skip.
    pub after: Option<i64>,
    pub limit: u32,
}

impl Paging {
    pub fn first(limit: u32) -> Self {
        Self { after: None, limit }
    }

    /// One more than the page holds, to learn whether it is the last.
    pub(super) fn rows_to_read(self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub(super) fn offset(self) -> i64 {
        self.after.unwrap_or(0).clamp(0, i32::MAX.into())
    }

    /// The page holds the matches with numbers below this.
    pub(super) fn before_number(self) -> i64 {
        self.after.unwrap_or(i64::MAX)
    }

    pub(super) fn page_by_offset<T>(
        self,
        rows: &[AnyRow],
        read: impl FnMut(&AnyRow) -> sqlx::Result<T>,
    ) -> Result<Page<T>> {
        let next = self.offset() + i64::from(self.limit);
        self.page(rows, read, |_| Ok(next))
    }

    /// For rows that have a `number` column, from the highest down.
    pub(super) fn page_by_number<T>(
        self,
        rows: &[AnyRow],
        read: impl FnMut(&AnyRow) -> sqlx::Result<T>,
    ) -> Result<Page<T>> {
        self.page(rows, read, |last| last.number("number"))
    }

    fn page<T>(
        self,
        rows: &[AnyRow],
        read: impl FnMut(&AnyRow) -> sqlx::Result<T>,
        next_after: impl FnOnce(&AnyRow) -> sqlx::Result<i64>,
    ) -> Result<Page<T>> {
        let shown = &rows[..rows.len().min(self.limit as usize)];
        let next = match shown.last() {
            Some(last) if rows.len() > shown.len() => Some(next_after(last)?.to_string()),
            _ => None,
        };
        let items = shown.iter().map(read).collect::<sqlx::Result<_>>()?;
        Ok(Page { items, next })
    }
}
