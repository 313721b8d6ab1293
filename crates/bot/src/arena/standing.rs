//! The results of a series, and how sure they are.

use std::fmt;

use serde::Serialize;
use twinwell_sim::Stats;

use crate::Effort;

/// 95% of a normal distribution lies within this many standard deviations.
const Z_95: f64 = 1.959_964;

/// The results so far. The win rate is the first bot's, and counts a draw as half.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    pub rounds: u32,
    pub draws: u32,
    pub win_rate: f64,
    /// Wilson's 95% interval.
    pub interval: [f64; 2],
    pub bots: [Tally; 2],
}

/// One bot's totals.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub name: String,
    pub wins: u32,
    pub forfeits: u32,
    pub pieces: u64,
    pub attack: u64,
    pub nodes: u64,
    pub missed_moves: u32,
    /// `None` where the system does not tell.
    pub cpu_ms: Option<f64>,
}

impl Tally {
    pub(super) fn add(&mut self, stats: Stats, effort: Effort) {
        self.pieces += u64::from(stats.pieces);
        self.attack += u64::from(stats.attack);
        self.nodes = self.nodes.saturating_add(effort.nodes);
        self.missed_moves += effort.misses;
        if let Some(time) = effort.process_time {
            *self.cpu_ms.get_or_insert(0.0) += time.as_secs_f64() * 1000.0;
        }
    }
}

impl Standing {
    pub(super) fn new(names: [String; 2]) -> Self {
        Self {
            rounds: 0,
            draws: 0,
            win_rate: 0.0,
            interval: [0.0, 1.0],
            bots: names.map(|name| Tally {
                name,
                ..Tally::default()
            }),
        }
    }

    pub(super) fn count_win(&mut self, side: usize) {
        self.bots[side].wins += 1;
        self.count_round();
    }

    pub(super) fn count_draw(&mut self) {
        self.draws += 1;
        self.count_round();
    }

    fn count_round(&mut self) {
        self.rounds += 1;
        let rounds = f64::from(self.rounds);
        self.win_rate = (f64::from(self.bots[0].wins) + f64::from(self.draws) / 2.0) / rounds;
        self.interval = wilson_interval(self.win_rate, rounds);
    }

    fn write_tally(
        &self,
        tally: &Tally,
        name_width: usize,
        out: &mut fmt::Formatter,
    ) -> fmt::Result {
        let pieces = tally.pieces.max(1) as f64;
        let attack = tally.attack as f64 / pieces;
        write!(
            out,
            "  {:name_width$}  wins {}, attack a piece {attack:.2}",
            tally.name, tally.wins
        )?;
        if let Some(milliseconds) = tally.cpu_ms {
            write!(out, ", CPU a move {:.2} ms", milliseconds / pieces)?;
        }
        let rare_events = [
            ("draws", self.draws),
            ("forfeits", tally.forfeits),
            ("missed moves", tally.missed_moves),
        ];
        for (what, count) in rare_events {
            if count > 0 {
                write!(out, ", {what} {count}")?;
            }
        }
        writeln!(out)
    }
}

fn wilson_interval(rate: f64, trials: f64) -> [f64; 2] {
    let z_squared = Z_95 * Z_95;
    let centre = rate * trials + z_squared / 2.0;
    let spread = (z_squared * (rate * (1.0 - rate) * trials + z_squared / 4.0)).sqrt();
    [centre - spread, centre + spread].map(|end| (end / (trials + z_squared)).clamp(0.0, 1.0))
}

impl fmt::Display for Standing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [first, second] = &self.bots;
        let rate = self.win_rate * 100.0;
        let [low, high] = self.interval.map(|end| end * 100.0);
        writeln!(
            out,
            "{} won {} of {} rounds against {}: {rate:.1}% (95% interval {low:.1}% to {high:.1}%)",
            first.name, first.wins, self.rounds, second.name
        )?;
        let name_width = first.name.chars().count().max(second.name.chars().count());
        self.write_tally(first, name_width, out)?;
        self.write_tally(second, name_width, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let rounded = |wins: f64, trials| {
            wilson_interval(wins / trials, trials).map(|end| (end * 1e4).round() / 1e4)
        };
        assert_eq!(rounded(81.0, 263.0), [0.2553, 0.3662]);
        assert_eq!(rounded(0.0, 20.0), [0.0, 0.1611]);
    }
}
