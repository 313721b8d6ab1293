//! Draws the faults of a chaotic match from its seed.

use std::{fmt, ops::AddAssign, time::Duration};

use twinwell_core::Mulberry32;

use super::internet::Access;
use crate::Conditions;

/// The mean time from one incident to the next.
const MEAN_CALM_MS: u32 = 5_000;
const MAX_CUT_MS: u32 = 15_000;
/// Long enough for the players to drop the spectator.
const MAX_SPECTATOR_CUT_MS: u32 = 35_000;
const MAX_OUTAGE_MS: u32 = 20_000;
const MAX_DOWNTIME_MS: u32 = 10_000;
const MAX_SKEW: f64 = 0.01;

/// How many of each kind of fault there were.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[allow(missing_docs, reason = "hidden from the public API")]
pub struct Incidents {
    pub cuts: u32,
    pub route_changes: u32,
    pub rejoins: u32,
    pub spectators: u32,
}

impl AddAssign for Incidents {
    fn add_assign(&mut self, other: Self) {
        self.cuts += other.cuts;
        self.route_changes += other.route_changes;
        self.rejoins += other.rejoins;
        self.spectators += other.spectators;
    }
}

impl fmt::Display for Incidents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} cuts, {} route changes, {} crashes with rejoin, {} spectators",
            self.cuts, self.route_changes, self.rejoins, self.spectators
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Incident {
    NewConditions,
    Cut,
    NoUdp,
    NoRelay,
    Crash,
}

pub(super) struct FaultSchedule {
    rng: Mulberry32,
    next_incident: Duration,
}

impl FaultSchedule {
    pub(super) fn new(seed: u32) -> Self {
        Self {
            rng: Mulberry32::new(seed),
            next_incident: Duration::ZERO,
        }
    }

    /// An incident and its machine, if one is due.
    pub(super) fn poll(&mut self, machines: usize, now: Duration) -> Option<(Incident, usize)> {
        use Incident::*;
        if now < self.next_incident {
            return None;
        }
        // One in four follows the last closely, since faults that overlap are the hard ones.
        let calm_ms = if self.rng.below(4) == 0 {
            1_000
        } else {
            2 * MEAN_CALM_MS
        };
        self.next_incident = now + self.time_up_to(calm_ms) / machines as u32;
        let incident = [NewConditions, Cut, NoUdp, NoRelay, Crash][self.rng.below(5) as usize];
        Some((incident, self.rng.below(machines as u32) as usize))
    }

    pub(super) fn conditions(&mut self) -> Conditions {
        Conditions {
            delay: self.time_up_to(250),
            jitter: self.time_up_to(40),
            loss: 0.15 * self.rng.next_f64(),
            burst: self.time_up_to(300) * self.rng.below(2),
            duplication: 0.05 * self.rng.next_f64(),
            cuts: Vec::new(),
        }
    }

    pub(super) fn cut(&mut self, access: &mut Access, is_spectator: bool, now: Duration) {
        let end = now
            + self.time_up_to(if is_spectator {
                MAX_SPECTATOR_CUT_MS
            } else {
                MAX_CUT_MS
            });
        let directions = self.rng.below(3);
        if directions != 0 {
            access.cannot_send_until = end;
        }
        if directions != 1 {
            access.cannot_receive_until = end;
        }
    }

    pub(super) fn outage(&mut self) -> Duration {
        self.time_up_to(MAX_OUTAGE_MS)
    }

    pub(super) fn downtime(&mut self) -> Duration {
        self.time_up_to(MAX_DOWNTIME_MS)
    }

    /// How fast a clock runs, 1 being true time.
    pub(super) fn clock_rate(&mut self) -> f64 {
        1.0 + MAX_SKEW * (2.0 * self.rng.next_f64() - 1.0)
    }

    pub(super) fn below(&mut self, limit: u32) -> u32 {
        self.rng.below(limit)
    }

    fn time_up_to(&mut self, milliseconds: u32) -> Duration {
        Duration::from_millis(self.rng.below(milliseconds).into())
    }
}
