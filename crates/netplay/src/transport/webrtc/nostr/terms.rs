//! What one relay demands of our events, as its refusals have taught us. It has no I/O or clock.

use std::time::Duration;

use super::{
    dating::{Dating, WrongDate},
    work,
};
use crate::timer::Timer;

/// For a relay that asks for work, and does not say how much.
const WORK_STEP_BITS: u32 = 4;

/// It outlasts a connection, since the relay's demands do.
#[derive(Default)]
pub(super) struct Terms {
    pub(super) dating: Dating,
    /// The proof of work that each event needs.
    work_bits: u32,
    /// The least time between events. It doubles with each refusal, and halves with each success.
    spacing: Duration,
    /// When we last sent an event, or were told to slow down.
    spaced_from: Duration,
}

impl Terms {
    pub(super) fn work_bits(&self) -> u32 {
        self.work_bits
    }

    /// How long the next event must wait.
    pub(super) fn wait(&self, now: Duration) -> Duration {
        (self.spaced_from + self.spacing).saturating_sub(now)
    }

    pub(super) fn on_sent(&mut self, now: Duration) {
        self.spaced_from = now;
    }

    pub(super) fn on_accepted(&mut self) {
        self.dating.on_accepted();
        self.spacing /= 2;
        if self.spacing < Timer::NostrNote.duration() {
            self.spacing = Duration::ZERO;
        }
    }

    /// Changes the terms so that the next event may pass. `false` if no change would help.
    pub(super) fn on_refused(&mut self, reason: &str, now: Duration) -> bool {
        if is_rate_limit(reason) {
            self.slow_down(now);
            true
        } else if let Some(demand) = reason.strip_prefix("pow:") {
            self.work_harder(demand)
        } else if let Some(wrong) = WrongDate::from_refusal(reason) {
            self.dating.on_refused(wrong)
        } else {
            false
        }
    }

    pub(super) fn slow_down(&mut self, now: Duration) {
        self.spaced_from = now;
        self.spacing = (2 * self.spacing).clamp(
            Timer::NostrFirstBackOff.duration(),
            Timer::NostrLaterBackOff.duration(),
        );
    }

    /// Relays word it in many ways, such as "28 bits needed. (2)" and "difficulty 2<28". The demand
    /// is the largest number, since any other is what our event had.
    fn work_harder(&mut self, demand: &str) -> bool {
        let demand = demand.to_ascii_uppercase().replace("NIP-13", "");
        let numbers = demand.split(|character: char| !character.is_ascii_digit());
        let stated = numbers.filter_map(|number| number.parse().ok()).max();
        let bits = match stated {
            Some(bits) if bits > self.work_bits => bits,
            _ => self.work_bits + WORK_STEP_BITS,
        };
        let is_affordable = bits <= work::MAX_BITS;
        if is_affordable {
            self.work_bits = bits;
        }
        is_affordable
    }
}

pub(super) fn is_rate_limit(reason: &str) -> bool {
    reason.starts_with("rate-limited:")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    #[test]
    fn the_work_is_what_the_relay_names_up_to_the_cap() {
        for (reason, bits) in [
            ("pow: 12 bits needed. (2)", Some(12)),
            ("pow: difficulty 3<16", Some(16)),
            ("pow: required a difficulty >= 8", Some(8)),
            ("pow: see NIP-13, 10 bits", Some(10)),
            ("pow: 28 bits needed. (12)", None),
            ("pow: difficulty 0 is less than 17", None),
        ] {
            let mut terms = Terms::default();
            assert_eq!(terms.on_refused(reason, seconds(0)), bits.is_some());
            assert_eq!(terms.work_bits(), bits.unwrap_or(0), "{reason}");
        }
    }

    #[test]
    fn unnamed_work_grows_in_steps_and_then_is_given_up() {
        let mut terms = Terms::default();
        let mut tried = Vec::new();
        while terms.on_refused("pow: too low", seconds(0)) {
            tried.push(terms.work_bits());
        }
        assert_eq!(tried, [4, 8, 12, 16]);
    }

    #[test]
    fn each_rate_limit_doubles_the_wait_and_successes_end_it() {
        let mut terms = Terms::default();
        let now = seconds(100);
        let mut waits = Vec::new();
        for _ in 0..7 {
            assert!(terms.on_refused("rate-limited: slow down", now));
            waits.push(terms.wait(now).as_secs());
        }
        assert_eq!(waits, [2, 4, 8, 16, 32, 60, 60]);

        terms.on_accepted();
        terms.on_sent(seconds(200));
        assert_eq!(terms.wait(seconds(210)), seconds(20));
        for _ in 0..8 {
            terms.on_accepted();
        }
        assert_eq!(terms.wait(seconds(200)), Duration::ZERO);
    }
}
