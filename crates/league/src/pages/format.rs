//! Numbers, dates and addresses as the pages write them.

use jiff::{Timestamp, tz::TimeZone};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use twinwell_analysis::clock_time;
use twinwell_core::Simulation;
use twinwell_league_api::http::{MatchPlayer, Run};
use twinwell_sim::{Game, TICKS_PER_FRAME};

/// All but RFC 3986's unreserved characters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Text as one segment or parameter of an address.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub(super) fn player_path(name: &str) -> String {
    format!("/players/{}", encoded(name))
}

/// As `1,234,567`.
pub(super) fn grouped(number: impl Into<u64>) -> String {
    let number = number.into();
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", grouped(number / 1000), number % 1000)
}

/// `None` with no matches.
pub(super) fn percent_won(wins: u32, losses: u32) -> Option<u64> {
    let [wins, losses] = [wins, losses].map(u64::from);
    (100 * wins).checked_div(wins + losses)
}

/// A length of play, as `2:05`.
pub(super) fn duration(frames: u32) -> String {
    let seconds = frames / Game::FRAMES_PER_SECOND;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A moment of a replay, as its viewer's clock shows it.
pub(super) fn moment(frame: u32) -> String {
    clock_time(frame * TICKS_PER_FRAME)
}

/// A sprint's time, or an ultra's score.
pub(super) fn run_result(run: &Run) -> String {
    match run.time_ms {
        Some(ms) => twinwell_analysis::format_ms(ms),
        None => grouped(run.score),
    }
}

/// What a match did to a rating, in whole points.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RatingChange {
    pub(super) after: i64,
    points: i64,
}

impl RatingChange {
    /// Both ends are rounded first, so that the figures on a page add up.
    pub(super) fn of(player: &MatchPlayer) -> Self {
        let after = whole(player.rating_after);
        Self {
            after,
            points: after - whole(player.rating_before),
        }
    }

    pub(super) fn text(&self) -> String {
        match self.points {
            0 => "±0".into(),
            1.. => format!("+{}", self.points),
            _ => format!("−{}", -self.points),
        }
    }

    /// Its class in the style sheet.
    pub(super) fn class(&self) -> &'static str {
        match self.points {
            0 => "muted",
            1.. => "gain",
            _ => "loss",
        }
    }
}

pub(super) fn whole(rating: f64) -> i64 {
    rating.round() as i64
}

/// A date from the API, as `31 Jan 2026`. With no script, a page cannot know the reader's time zone.
pub(super) fn day(date: &str) -> String {
    date.parse().map(day_of).unwrap_or_default()
}

pub(super) fn day_of(time: Timestamp) -> String {
    let date = TimeZone::UTC.to_datetime(time);
    date.strftime("%-d %b %Y").to_string()
}

/// A date from the API, as `5 min ago`, or as its day once it is a week old.
pub(super) fn ago(date: &str) -> String {
    let time = date.parse();
    time.map(|time| ago_at(time, Timestamp::now()))
        .unwrap_or_default()
}

fn ago_at(time: Timestamp, now: Timestamp) -> String {
    let minutes = (now.as_second() - time.as_second()) / 60;
    let hours = minutes / 60;
    match hours / 24 {
        7.. => day_of(time),
        1 => "1 day ago".into(),
        days @ 2.. => format!("{days} days ago"),
        _ if hours > 0 => format!("{hours} h ago"),
        _ if minutes > 0 => format!("{minutes} min ago"),
        _ => "just now".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        let texts = [0_u32, 999, 1000, 1_020_003].map(grouped);
        assert_eq!(texts, ["0", "999", "1,000", "1,020,003"]);
    }

    #[test]
    fn a_date_is_relative_for_a_week() {
        let now: Timestamp = "2026-01-31T12:00:00Z".parse().unwrap();
        for (date, text) in [
            ("2026-01-31T12:05:00Z", "just now"),
            ("2026-01-31T11:59:01Z", "just now"),
            ("2026-01-31T11:01:00Z", "59 min ago"),
            ("2026-01-30T12:00:01Z", "23 h ago"),
            ("2026-01-30T12:00:00Z", "1 day ago"),
            ("2026-01-24T12:00:01Z", "6 days ago"),
            ("2026-01-02T12:00:00Z", "2 Jan 2026"),
        ] {
            assert_eq!(ago_at(date.parse().unwrap(), now), text);
        }
    }

    #[test]
    fn a_change_is_the_difference_of_the_ratings_as_they_are_shown() {
        let change = RatingChange::of(&MatchPlayer {
            name: String::new(),
            rounds: 0,
            is_bot: false,
            is_deleted: false,
            rating_before: 1500.6,
            rating_after: 1490.4,
        });
        assert_eq!((change.after, change.text().as_str()), (1490, "−11"));
    }
}
