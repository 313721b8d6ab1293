//! When the end that makes the offers tries for a connection, and when it gives one up.
//!
//! The wait for an answer and the wait for a route are timed apart, since a slow relay says nothing
//! about the route. This has no I/O or clock.

use std::time::Duration;

use crate::timer::{Deadline, Timer};

pub(super) struct Attempts {
    /// How long an answer may take.
    answer_timer: Timer,
    phase: Phase,
    /// Since a connection last opened.
    failures: u32,
}

#[derive(Clone, Copy)]
enum Phase {
    Resting(Deadline),
    AwaitingAnswer {
        since: Duration,
    },
    Connecting {
        deadline: Deadline,
        was_answer_slow: bool,
    },
}

impl Attempts {
    pub(super) fn new(answer_timer: Timer) -> Self {
        Self {
            answer_timer,
            phase: Phase::Resting(Deadline::default()),
            failures: 0,
        }
    }

    pub(super) fn may_offer(&self, now: Duration) -> bool {
        matches!(self.phase, Phase::Resting(until) if until.has_passed(now))
    }

    pub(super) fn has_timed_out(&self, now: Duration) -> bool {
        match self.phase {
            Phase::Resting(_) => false,
            Phase::AwaitingAnswer { since } => self.answer_timer.start(since).has_passed(now),
            Phase::Connecting { deadline, .. } => deadline.has_passed(now),
        }
    }

    pub(super) fn on_offer(&mut self, now: Duration) {
        self.phase = Phase::AwaitingAnswer { since: now };
    }

    pub(super) fn on_answer(&mut self, now: Duration) {
        if let Phase::AwaitingAnswer { since } = self.phase {
            self.phase = Phase::Connecting {
                deadline: Timer::Handshake.start(now),
                was_answer_slow: Timer::SlowAnswer.start(since).has_passed(now),
            };
        }
    }

    /// A peer who leaves breaks the handshake, and the relay may be slower to say so. That is no fault
    /// of the network, so the attempt fails only a little later.
    pub(super) fn on_broken(&mut self, now: Duration) {
        self.on_answer(now);
        if let Phase::Connecting { deadline, .. } = &mut self.phase {
            *deadline = Timer::Departure.start(now).min(*deadline);
        }
    }

    pub(super) fn on_opened(&mut self) {
        self.failures = 0;
        self.phase = Phase::Resting(Deadline::default());
    }

    /// Returns whether slow signalling may be to blame for a first failure. The next try is then at once.
    pub(super) fn on_failed(&mut self, now: Duration) -> bool {
        let was_signalling_slow = match self.phase {
            Phase::Resting(_) => false,
            Phase::AwaitingAnswer { .. } => true,
            Phase::Connecting {
                was_answer_slow, ..
            } => was_answer_slow,
        };
        let deserves_another = was_signalling_slow && self.failures == 0;
        let rest = Timer::FirstRest
            .duration()
            .saturating_mul(1 << self.failures.min(16));
        let rest = if deserves_another {
            Duration::ZERO
        } else {
            rest.min(Timer::LongestRest.duration())
        };
        self.failures += 1;
        self.phase = Phase::Resting(Deadline::after(rest, now));
        deserves_another
    }

    /// One of us is back on the relay, perhaps on a network that has a route.
    pub(super) fn on_network_change(&mut self) {
        if let Phase::Resting(_) = self.phase {
            self.on_opened();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    fn answered_after(answer: Duration) -> Attempts {
        let mut attempts = Attempts::new(Timer::NostrAnswer);
        attempts.on_offer(Duration::ZERO);
        assert!(!attempts.has_timed_out(answer));
        attempts.on_answer(answer);
        attempts
    }

    #[test]
    fn slow_signalling_takes_nothing_from_the_handshake_and_earns_a_second_try() {
        let mut attempts = answered_after(seconds(14));
        assert!(!attempts.has_timed_out(seconds(25)));
        assert!(attempts.has_timed_out(seconds(26)));
        assert!(attempts.on_failed(seconds(26)) && attempts.may_offer(seconds(26)));

        attempts.on_offer(seconds(26));
        assert!(attempts.has_timed_out(seconds(60)));
        assert!(!attempts.on_failed(seconds(60)));
    }

    #[test]
    fn a_route_that_failed_by_itself_is_tried_ever_more_seldom() {
        let mut attempts = answered_after(Duration::ZERO);
        let mut rests = Vec::new();
        for _ in 0..6 {
            assert!(!attempts.on_failed(Duration::ZERO));
            rests.extend((0..999).find(|&rest| attempts.may_offer(seconds(rest))));
        }
        assert_eq!(rests, [5, 10, 20, 40, 60, 60]);
        attempts.on_network_change();
        assert!(attempts.may_offer(Duration::ZERO));
    }
}
