//! A player's rating after each of their latest matches, as an SVG graph.
//!
//! Matches are evenly spaced, not placed by date, since people play in bursts.

use askama::Template;
use twinwell_league_api::http::{Page, RatingPoint};

use super::format::{day, whole};
use crate::ratings::Rating;

/// The grid has at most this many bands.
const MAX_BANDS: i64 = 5;
const SMALLEST_BAND: i64 = 25;

#[derive(Template)]
#[template(path = "rating_graph.html")]
pub(super) struct RatingGraph {
    pub(super) matches: usize,
    pub(super) peak: i64,
    first: i64,
    last: i64,
    first_day: String,
    last_day: String,
    lines: Vec<GridLine>,
    /// Pairs of percentages, from the left and from the top.
    points: String,
    last_percent: String,
}

struct GridLine {
    rating: i64,
    percent: String,
}

impl RatingGraph {
    /// `history` is newest first. With no matches there is no graph.
    pub(super) fn of(history: &Page<RatingPoint>) -> Option<Self> {
        let (first, last) = (history.items.last()?, history.items.first()?);
        let mut ratings = Vec::new();
        if history.next.is_none() {
            ratings.push(whole(Rating::new_player(0).rating));
        }
        ratings.extend(history.items.iter().rev().map(|it| whole(it.rating)));
        let peak = *ratings.iter().max()?;
        let scale = Scale::holding(*ratings.iter().min()?, peak);

        let mut points = Vec::new();
        for (index, &rating) in ratings.iter().enumerate() {
            let across = 100.0 * index as f64 / (ratings.len() - 1) as f64;
            points.push(format!("{across:.2},{}", scale.percent(rating)));
        }
        let mut lines = Vec::new();
        for rating in (scale.bottom..=scale.top).step_by(scale.band as usize) {
            let percent = scale.percent(rating);
            lines.push(GridLine { rating, percent });
        }
        Some(Self {
            matches: history.items.len(),
            peak,
            first: ratings[0],
            last: whole(last.rating),
            first_day: day(&first.date),
            last_day: day(&last.date),
            lines,
            points: points.join(" "),
            last_percent: scale.percent(whole(last.rating)),
        })
    }
}

/// The upright axis. Its ends are round numbers.
struct Scale {
    bottom: i64,
    top: i64,
    band: i64,
}

impl Scale {
    fn holding(lowest: i64, highest: i64) -> Self {
        let mut band = SMALLEST_BAND;
        loop {
            let bottom = lowest.div_euclid(band) * band;
            let top = (highest.div_euclid(band) + 1) * band;
            if top - bottom <= MAX_BANDS * band {
                return Self { bottom, top, band };
            }
            band *= 2;
        }
    }

    fn percent(&self, rating: i64) -> String {
        let share = (self.top - rating) as f64 / (self.top - self.bottom) as f64;
        format!("{:.1}", 100.0 * share)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_scale_holds_every_rating_in_a_few_bands(lowest in -500..4000_i64, spread in 0..4000_i64) {
            let scale = Scale::holding(lowest, lowest + spread);
            prop_assert!(scale.bottom <= lowest && lowest + spread < scale.top);
            prop_assert!((1..=MAX_BANDS).contains(&((scale.top - scale.bottom) / scale.band)));
        }
    }
}
