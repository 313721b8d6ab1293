//! Dates. The league keeps them as seconds since 1970.

use jiff::Timestamp;

pub const DAY: i64 = 24 * 60 * 60;

pub fn now() -> i64 {
    Timestamp::now().as_second()
}

/// Such as `2026-01-31T12:00:00Z`.
pub fn rfc_3339(date: i64) -> String {
    Timestamp::from_second(date).unwrap_or_default().to_string()
}
