//! When each input of a witnessed match is due, and who pays when one is late.
//!
//! One player's stall soon stops both, since neither may run more than a window past the other. So
//! looking for a silent player would find two. Instead each seat has a schedule, by which its inputs
//! are due one frame apart. An input may be a window late, and is never due before its player could
//! have answered the opponent's input that it waited for. Past that, the time is taken from the grace
//! of the seat that is furthest behind, and its schedule moves on by as much.
//!
//! So playing in slow motion costs grace, as stopping does. But over TCP each lost packet is a short
//! stall too, and those add up on an honest player's bad link. They are paid from a small *allowance*
//! first, which each input earns back a little of.

use std::{collections::VecDeque, time::Duration};

use twinwell_core::Simulation;

/// A longer gap between two updates is the server's own stall, and costs nobody anything.
const SUSPENSION: Duration = Duration::from_millis(500);
/// Two players who agree could otherwise play matches at full speed.
const LONGEST_LEAD: Duration = Duration::from_secs(2);
/// The least that a player gets to answer in, on top of its round trip. Its game looks once a frame.
const REACTION: Duration = Duration::from_millis(50);
/// Enough for a packet that is lost twice.
const MAX_ALLOWANCE: Duration = Duration::from_millis(600);
/// An input earns a tenth of a frame. A link that loses 4% at a round trip of 130 ms needs about that.
const INPUTS_PER_FRAME_OF_ALLOWANCE: u32 = 10;
/// More than two windows.
const KEPT_ARRIVALS: usize = 100;

/// The match is waiting for a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hold {
    pub seat: usize,
    /// They forfeit when this runs out.
    pub grace_left: Duration,
}

pub(super) struct MatchClock {
    seats: [Schedule; 2],
    frame_time: Duration,
    /// How late an input may be.
    slack: Duration,
    /// How many inputs a player can give beyond those that it has from its opponent.
    max_lead: u32,
    /// The seat that the last update charged.
    debtor: Option<usize>,
    updated_at: Duration,
}

struct Schedule {
    /// When its first frame began, plus all the time that it has lost since.
    origin: Duration,
    /// How many inputs it has given.
    frames: u32,
    /// When the latest of them came.
    arrivals: VecDeque<Duration>,
    time_to_answer: Duration,
    allowance: Duration,
    grace_left: Duration,
}

impl MatchClock {
    pub(super) fn new<G: Simulation>(
        now: Duration,
        start: Duration,
        grace: Duration,
        round_trips: [Duration; 2],
    ) -> Self {
        let frame_time = Duration::from_secs(1) / G::FRAMES_PER_SECOND;
        let max_lead = G::WINDOW_FRAMES + G::INPUT_DELAY_FRAMES;
        // An answer and the answer to it take the match two leads further. If they were given longer
        // than that lasts, a player could slow the match down for free. The two share what is spare.
        let spare = (frame_time * 2 * max_lead).saturating_sub(round_trips.iter().sum());
        Self {
            seats: round_trips.map(|round_trip| Schedule {
                origin: start,
                frames: 0,
                arrivals: VecDeque::new(),
                time_to_answer: round_trip + REACTION.max(spare / 2),
                allowance: MAX_ALLOWANCE,
                grace_left: grace,
            }),
            frame_time,
            slack: frame_time * G::WINDOW_FRAMES,
            max_lead,
            debtor: None,
            updated_at: now,
        }
    }

    pub(super) fn hold(&self) -> Option<Hold> {
        let seat = self.debtor?;
        Some(Hold {
            seat,
            grace_left: self.grace_left(seat),
        })
    }

    pub(super) fn grace_left(&self, seat: usize) -> Duration {
        self.seats[seat].grace_left
    }

    /// How many frames a player who keeps time has played by then.
    pub(super) fn frames_at(&self, time: Duration) -> f64 {
        (time.as_secs_f64() - self.start_of(0).as_secs_f64()) / self.frame_time.as_secs_f64()
    }

    /// Until this frame begins. It is negative if that has passed.
    pub(super) fn ms_until_frame(&self, frame: u32, now: Duration) -> i64 {
        self.start_of(frame).as_millis() as i64 - now.as_millis() as i64
    }

    /// Whether nobody who keeps time could have played so many frames by now.
    pub(super) fn is_too_early(&self, frames: u32, now: Duration) -> bool {
        self.start_of(frames) > now + self.slack + LONGEST_LEAD
    }

    pub(super) fn on_input(&mut self, seat: usize, now: Duration) {
        let schedule = &mut self.seats[seat];
        schedule.frames += 1;
        let earned = self.frame_time / INPUTS_PER_FRAME_OF_ALLOWANCE;
        schedule.allowance = (schedule.allowance + earned).min(MAX_ALLOWANCE);
        if schedule.arrivals.len() == KEPT_ARRIVALS {
            schedule.arrivals.pop_front();
        }
        schedule.arrivals.push_back(now);
    }

    pub(super) fn advance(&mut self, now: Duration) {
        if now <= self.updated_at {
            return;
        }
        let was_suspended = now > self.updated_at + SUSPENSION;
        let lateness = self.advance_for_free(now);

        // Of two who owe the same frame, the one who stopped first pays.
        let order = |schedule: &Schedule| (schedule.frames, schedule.arrivals.back().copied());
        let debtor = usize::from(order(&self.seats[1]) < order(&self.seats[0]));
        if was_suspended {
            return;
        }
        let schedule = &mut self.seats[debtor];
        let charge = lateness[debtor].saturating_sub(schedule.allowance);
        schedule.allowance = schedule.allowance.saturating_sub(lateness[debtor]);
        if !charge.is_zero() {
            schedule.grace_left = schedule.grace_left.saturating_sub(charge);
            self.debtor = Some(debtor);
        }
    }

    /// Returns how much later each seat has become since the last update.
    pub(super) fn advance_for_free(&mut self, now: Duration) -> [Duration; 2] {
        self.updated_at = now;
        self.debtor = None;
        [0, 1].map(|seat| {
            let can_answer_by = self.can_answer_by(seat).unwrap_or_default();
            let schedule = &mut self.seats[seat];
            let scheduled = schedule.origin + self.frame_time * (schedule.frames + 1) + self.slack;
            let deadline = scheduled.max(can_answer_by);
            schedule.origin += deadline.max(now) - scheduled;
            now.saturating_sub(deadline)
        })
    }

    /// When a seat's next input can be here, given when the opponent's input that it needs came.
    fn can_answer_by(&self, seat: usize) -> Option<Duration> {
        let (own, opponent) = (&self.seats[seat], &self.seats[1 - seat]);
        let needed_frame = own.frames.checked_sub(self.max_lead)?;
        let first_kept_frame = opponent.frames - opponent.arrivals.len() as u32;
        let index = needed_frame.checked_sub(first_kept_frame)?;
        Some(*opponent.arrivals.get(index as usize)? + own.time_to_answer)
    }

    /// Both players are asked to keep to the earlier schedule, which makes them level.
    fn start_of(&self, frame: u32) -> Duration {
        self.seats[0].origin.min(self.seats[1].origin) + self.frame_time * frame
    }
}
