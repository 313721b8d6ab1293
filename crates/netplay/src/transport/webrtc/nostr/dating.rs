//! Finds a date that a relay accepts, though this machine's clock is wrong. It has no I/O or clock.
//!
//! strfry, the commonest relay, takes an ephemeral event from 60 seconds old to 15 minutes ahead.
//! It does not tell its own time. On the desktop the websocket's `Date` header often does. Otherwise
//! each refusal says which way we are wrong, so we step that way ever further, and then bisect.

/// The first step. It doubles with each refusal.
const FIRST_STEP_SECONDS: i64 = 120;
/// Enough to step a day away, as a wrong time zone or date needs, and then to bisect.
const MAX_GUESSES: usize = 20;
/// For a relay that does not say which way: minutes from where the search began.
const BLIND_GUESSES: [i64; 10] = [5, -5, 15, -15, 30, -30, 60, -60, 120, -120];

/// What a refusal says of an event's date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WrongDate {
    TooEarly,
    TooLate,
    Unspecified,
}

#[derive(Default)]
pub(super) struct Dating {
    /// Seconds to add to our clock.
    offset: i64,
    /// The offset that the relay's `Date` header implies. It is tried only after a refusal, so a
    /// wrong header cannot spoil a right clock.
    stated_offset: Option<i64>,
    search: Option<Search>,
}

/// The refusals since the relay last took an event.
struct Search {
    first_offset: i64,
    guesses: usize,
    too_early: Option<i64>,
    too_late: Option<i64>,
}

impl WrongDate {
    /// `None` if the refusal is about something else. NIP-01 fixes only the prefix. strfry goes on
    /// with "ephemeral event expired", "created_at too early" or "created_at too late".
    pub(super) fn from_refusal(reason: &str) -> Option<Self> {
        let reason = reason.to_ascii_lowercase();
        let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| reason.contains(phrase));
        if has_any(&["event expired", "too early", "too old", "in the past"]) {
            Some(Self::TooEarly)
        } else if has_any(&["too late", "too new", "in the future"]) {
            Some(Self::TooLate)
        } else {
            has_any(&["created_at", "creation date", "timestamp"]).then_some(Self::Unspecified)
        }
    }
}

impl Dating {
    pub(super) fn offset(&self) -> i64 {
        self.offset
    }

    pub(super) fn on_connected(&mut self, stated_offset: Option<i64>) {
        self.stated_offset = stated_offset;
    }

    pub(super) fn on_accepted(&mut self) {
        self.search = None;
    }

    /// Moves the offset to the next guess. `false` if there is none, and then the search starts over.
    pub(super) fn on_refused(&mut self, wrong: WrongDate) -> bool {
        if let Some(stated) = self.stated_offset.take() {
            self.offset = stated;
            self.search = None;
            return true;
        }

        let search = self.search.get_or_insert(Search {
            first_offset: self.offset,
            guesses: 0,
            too_early: None,
            too_late: None,
        });
        let guess = search.next_guess(self.offset, wrong);
        match guess {
            Some(guess) => self.offset = guess,
            None => *self = Self::default(),
        }
        guess.is_some()
    }
}

impl Search {
    fn next_guess(&mut self, refused: i64, wrong: WrongDate) -> Option<i64> {
        let number = self.guesses;
        self.guesses += 1;
        match wrong {
            _ if number == MAX_GUESSES => return None,
            WrongDate::TooEarly => self.too_early = Some(refused),
            WrongDate::TooLate => self.too_late = Some(refused),
            WrongDate::Unspecified => {
                return Some(self.first_offset + 60 * BLIND_GUESSES.get(number)?);
            }
        }

        let step = FIRST_STEP_SECONDS << number;
        Some(match (self.too_early, self.too_late) {
            (Some(early), Some(late)) => early.midpoint(late),
            (Some(_), None) => refused + step,
            (None, _) => refused - step,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3600;

    /// How many events are refused before one is taken, by a relay with this rule for the seconds
    /// that an event is ahead. `None` if we give up.
    fn refusals(
        slow_by: i64,
        stated_offset: Option<i64>,
        rule: fn(i64) -> Option<&'static str>,
    ) -> Option<usize> {
        let mut dating = Dating::default();
        dating.on_connected(stated_offset);
        let mut count = 0;
        while let Some(reason) = rule(dating.offset() - slow_by) {
            count += 1;
            if !dating.on_refused(WrongDate::from_refusal(reason).unwrap()) {
                assert_eq!(dating.offset(), 0);
                return None;
            }
        }
        Some(count)
    }

    fn strfry(ahead: i64) -> Option<&'static str> {
        match ahead {
            ..-60 => Some("invalid: ephemeral event expired"),
            901.. => Some("invalid: created_at too late"),
            _ => None,
        }
    }

    fn vague(ahead: i64) -> Option<&'static str> {
        (ahead.abs() > 600).then_some("invalid: event creation date is too far off")
    }

    #[test]
    fn strfry_is_satisfied_with_a_clock_that_is_up_to_a_day_wrong() {
        for slow_by in (-25 * HOUR..=25 * HOUR).step_by(61) {
            assert!(refusals(slow_by, None, strfry).is_some(), "{slow_by}");
        }
        assert_eq!(refusals(0, None, strfry), Some(0));
        assert_eq!(refusals(300, None, strfry), Some(2));
    }

    #[test]
    fn a_date_header_is_the_first_guess_and_a_wrong_one_does_no_harm() {
        assert_eq!(refusals(900 * HOUR, Some(900 * HOUR), strfry), Some(1));
        assert_eq!(refusals(0, Some(HOUR), strfry), Some(0));
        assert!(refusals(300, Some(-HOUR), strfry).is_some());
    }

    #[test]
    fn a_relay_that_does_not_say_which_way_is_tried_both_ways() {
        for slow_by in [700, -700, 1500, HOUR, -2 * HOUR] {
            assert!(refusals(slow_by, None, vague).is_some(), "{slow_by}");
        }
    }

    #[test]
    fn a_relay_that_refuses_every_date_is_given_up() {
        assert_eq!(refusals(0, Some(5), |_| Some("invalid: too old")), None);
        assert_eq!(refusals(0, None, |_| Some("invalid: created_at")), None);
    }

    #[test]
    fn other_refusals_are_not_about_the_date() {
        for reason in ["blocked: no", "restricted: your subscription expired", ""] {
            assert_eq!(WrongDate::from_refusal(reason), None, "{reason}");
        }
    }
}
