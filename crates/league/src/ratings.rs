//! Glicko-2 ratings, and the limits on what playing against oneself can earn.
//!
//! A rating changes after every match. Its *deviation* says how unsure it is: that falls with each
//! match, and grows with each idle day.

use skillratings::{
    Outcomes,
    glicko2::{Glicko2Config, Glicko2Rating, glicko2_rating_period},
};

use crate::clock::DAY;

/// A rating with a larger deviation is provisional. It takes about eight even matches to get here.
pub const MAX_SETTLED_DEVIATION: f64 = 150.0;
/// An *established* player has played this many matches, against this many different opponents.
pub const MATCHES_TO_BE_ESTABLISHED: u32 = 5;
pub const OPPONENTS_TO_BE_ESTABLISHED: u32 = 3;
/// The duel leaderboard needs this many established opponents. So four players can fill one.
pub const ESTABLISHED_OPPONENTS_NEEDED: u32 = 3;

const NEW_PLAYER: Glicko2Rating = Glicko2Rating::new();
/// Lichess's cap. Without one, losing on purpose and then winning makes a rating swing ever further.
const MAX_VOLATILITY: f64 = 0.1;
/// Glickman's factor between a rating's points and the units of volatility.
const SCALE: f64 = 173.7178;
/// Each recent match between the same two players multiplies the next one's stake by this.
const REPEAT_FACTOR: f64 = 0.8;
/// After this long, a match counts as half a recent one.
const REPEAT_HALF_LIFE: i64 = 3 * DAY;

/// A player's rating, as it was on some date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub rating: f64,
    pub deviation: f64,
    pub volatility: f64,
    pub date: i64,
}

impl Rating {
    pub fn new_player(date: i64) -> Self {
        Self {
            rating: NEW_PLAYER.rating,
            deviation: NEW_PLAYER.deviation,
            volatility: NEW_PLAYER.volatility,
            date,
        }
    }

    /// What it has become by a later date, with no match in between.
    pub fn at(self, date: i64) -> Self {
        let date = date.max(self.date);
        let days = (date - self.date) as f64 / DAY as f64;
        let variance = self.deviation.powi(2) + days * self.daily_variance();
        Self {
            deviation: variance.sqrt().min(NEW_PLAYER.deviation),
            date,
            ..self
        }
    }

    pub fn is_provisional(self) -> bool {
        self.deviation > MAX_SETTLED_DEVIATION
    }

    /// The date when idleness makes it provisional. `None` if it is so already.
    pub fn settled_until(self) -> Option<i64> {
        if self.is_provisional() {
            return None;
        }
        let room = MAX_SETTLED_DEVIATION.powi(2) - self.deviation.powi(2);
        let seconds = room / self.daily_variance() * DAY as f64;
        Some(self.date.saturating_add(seconds.ceil() as i64))
    }

    fn daily_variance(self) -> f64 {
        (self.volatility * SCALE).powi(2)
    }

    /// Plain Glicko-2, for one rating period with these results.
    fn after(self, results: &[(Self, Outcomes)]) -> Self {
        let results: Vec<_> = results
            .iter()
            .map(|&(opponent, outcome)| (opponent.glicko(), outcome))
            .collect();
        let new = glicko2_rating_period(&self.glicko(), &results, &Glicko2Config::new());
        Self {
            rating: new.rating,
            deviation: new.deviation.min(NEW_PLAYER.deviation),
            volatility: new.volatility.min(MAX_VOLATILITY),
            date: self.date,
        }
    }

    fn glicko(self) -> Glicko2Rating {
        (self.rating, self.deviation, self.volatility).into()
    }
}

/// How much two players have played each other lately, as it was on some date.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meetings {
    pub(crate) recent_matches: f64,
    pub(crate) date: i64,
}

impl Meetings {
    pub(crate) fn at(self, date: i64) -> Self {
        let date = date.max(self.date);
        let half_lives = (date - self.date) as f64 / REPEAT_HALF_LIFE as f64;
        Self {
            recent_matches: self.recent_matches * 0.5_f64.powf(half_lives),
            date,
        }
    }
}

/// Both seats' ratings after a match on this date.
///
/// A repeat counts for less whoever wins it. If only the usual winner gained less, an occasional
/// loss would cost them more than all their wins had earned.
pub(crate) fn rate(
    before: [Rating; 2],
    winner: usize,
    meetings: Meetings,
    date: i64,
) -> [Rating; 2] {
    let before = before.map(|rating| rating.at(date));
    let stake = REPEAT_FACTOR.powf(meetings.at(date).recent_matches);
    [0, 1].map(|seat| {
        let outcome = if seat == winner {
            Outcomes::WIN
        } else {
            Outcomes::LOSS
        };
        let own = before[seat];
        let full = own.after(&[(before[1 - seat], outcome)]);
        Rating {
            rating: own.rating + stake * (full.rating - own.rating),
            ..full
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rating(rating: f64, deviation: f64) -> Rating {
        Rating {
            rating,
            deviation,
            ..Rating::new_player(0)
        }
    }

    #[test]
    fn glickmans_worked_example() {
        let after = rating(1500.0, 200.0).after(&[
            (rating(1400.0, 30.0), Outcomes::WIN),
            (rating(1550.0, 100.0), Outcomes::LOSS),
            (rating(1700.0, 300.0), Outcomes::LOSS),
        ]);
        // The paper rounds at each step.
        assert!((after.rating - 1464.06).abs() < 0.02, "{after:?}");
        assert!((after.deviation - 151.52).abs() < 0.01, "{after:?}");
        assert!((after.volatility - 0.05999).abs() < 0.00001, "{after:?}");
    }

    #[test]
    fn idleness_makes_a_rating_provisional_on_the_date_foretold() {
        let settled = rating(1800.0, 60.0);
        let until = settled.settled_until().unwrap();
        assert_eq!(until / DAY, 173);
        assert!(!settled.at(until - 2).is_provisional());
        assert!(settled.at(until + 1).is_provisional());
        assert_eq!(settled.at(100 * 365 * DAY).deviation, 350.0);
        assert_eq!(settled.at(-DAY), settled);
    }

    #[test]
    fn a_repeat_has_a_smaller_stake_until_time_has_passed() {
        let gain = |recent_matches, date| {
            let players = [Rating::new_player(0); 2];
            let meetings = Meetings {
                recent_matches,
                date: 0,
            };
            rate(players, 0, meetings, date)[0].rating - 1500.0
        };
        assert_eq!(gain(0.0, 0).round(), 162.0);
        assert!((gain(2.0, 0) / gain(0.0, 0) - 0.64).abs() < 1e-9);
        assert!((gain(2.0, 3 * DAY) / gain(0.0, 0) - 0.8).abs() < 1e-9);
    }
}
