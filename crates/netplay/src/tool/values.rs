//! Parsers for the values of flags. Each error says which values are accepted.

#![allow(missing_docs, reason = "hidden from the public API")]

use std::{ops::RangeInclusive, time::Duration};

pub fn number(text: &str, range: RangeInclusive<f64>, what: &str) -> Result<f64, String> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!(
            "expected {what} from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

pub fn seed(text: &str) -> Result<u32, &'static str> {
    text.trim()
        .parse()
        .map_err(|_| "a seed is a whole number from 0 to 4294967295")
}

pub fn milliseconds(text: &str) -> Result<Duration, String> {
    let milliseconds = number(text.trim_end_matches("ms"), 0.0..=10_000.0, "milliseconds")?;
    Ok(Duration::from_secs_f64(milliseconds / 1000.0))
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = number(text.trim_end_matches('s'), 0.0..=3600.0, "seconds")?;
    Ok(Duration::from_secs_f64(seconds))
}

/// A percentage, as a share from 0 to 1.
pub fn percent(text: &str) -> Result<f64, String> {
    let percent = number(text.trim_end_matches('%'), 0.0..=100.0, "a percentage")?;
    Ok(percent / 100.0)
}
