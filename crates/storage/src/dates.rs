//! Dates, as seconds since 1970, and as people read them.

use jiff::{Timestamp, tz::TimeZone};

/// `None` if this machine's clock is set before 1970.
pub fn now_date() -> Option<u64> {
    u64::try_from(Timestamp::now().as_second()).ok()
}

/// In this machine's time zone.
pub fn local_date(date: u64) -> Option<String> {
    format_date(date, "%Y-%m-%d %H:%M")
}

pub(crate) fn format_date(date: u64, pattern: &str) -> Option<String> {
    let moment = Timestamp::from_second(date.try_into().ok()?).ok()?;
    let local = moment.to_zoned_datetime(local_zone(moment));
    Some(local.strftime(pattern).to_string())
}

#[cfg(not(target_family = "wasm"))]
fn local_zone(_: Timestamp) -> TimeZone {
    TimeZone::system()
}

/// Asking the browser spares the page a database of time zones.
#[cfg(target_family = "wasm")]
fn local_zone(moment: Timestamp) -> TimeZone {
    let date = web_sys::js_sys::Date::new(&(moment.as_millisecond() as f64).into());
    let minutes_behind_utc = date.get_timezone_offset() as i32;
    let offset = jiff::tz::Offset::from_seconds(-60 * minutes_behind_utc);
    offset.map_or(TimeZone::UTC, TimeZone::fixed)
}
