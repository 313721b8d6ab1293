//! This machine's date, which may be wrong.

use std::time::Duration;

use web_time::SystemTime;

/// The time since 1970. A clock that is set before that reads zero.
pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The seconds to add to our clock, for it to read `date` now.
pub(super) fn offset_to(date: Duration) -> i64 {
    date.as_secs() as i64 - wall_clock().as_secs() as i64
}
