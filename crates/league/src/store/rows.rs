//! Reads the columns of a row. The database has only `i64`, for flags and counts alike.

use sqlx::{Row, any::AnyRow};

pub(super) trait Columns {
    fn flag(&self, column: &str) -> sqlx::Result<bool>;
    fn number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<T>;
    fn optional_number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<Option<T>>;
}

impl Columns for AnyRow {
    fn flag(&self, column: &str) -> sqlx::Result<bool> {
        Ok(self.try_get::<i64, _>(column)? != 0)
    }

    fn number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<T> {
        self.optional_number(column)?.ok_or_else(|| corrupt(column))
    }

    fn optional_number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<Option<T>> {
        match self.try_get::<Option<i64>, _>(column)? {
            Some(number) => Ok(Some(number.try_into().map_err(|_| corrupt(column))?)),
            None => Ok(None),
        }
    }
}

pub(super) fn corrupt(column: &str) -> sqlx::Error {
    sqlx::Error::Decode(format!("the column {column} has a value that it cannot have").into())
}
