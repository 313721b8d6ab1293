//! Rounds between CPUs with no clock or screen, for tuning and for measuring strength.

#![allow(clippy::float_arithmetic, reason = "statistics choose no placement")]

use std::{fmt, time::Duration};

use serde::Serialize;
use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Board, Game, Input, Kicks, Mode, Outcome, Setup};

use crate::{
    Bot, Cpu,
    tbp::{self, Allowance, Fault},
};

/// Plays a standard round, to its end or for `most_frames`. The seed deals pieces and holes.
pub fn play_round(mut cpus: [Cpu; 2], seed: u32, most_frames: u32) -> Game {
    play(Kicks::default(), seed, most_frames, |setup, game, seat| {
        Some(cpus[seat].input(setup, game, seat))
    })
}

/// Stops early if a seat gives no input.
fn play(
    kicks: Kicks,
    seed: u32,
    most_frames: u32,
    mut input_of: impl FnMut(&Setup, &Game, usize) -> Option<Input>,
) -> Game {
    let mut setup = Setup::new(Mode::Duel);
    (setup.kicks, setup.handling) = (kicks, [Cpu::handling(); 2]);
    let (mut game, mut holes) = (Game::start(&setup, seed), Mulberry32::new(!seed));
    while game.last_round().is_none() && game.frame() < most_frames {
        let mut inputs = [Input::default(); 2];
        for (seat, input) in inputs.iter_mut().enumerate() {
            let Some(keys) = input_of(&setup, &game, seat) else {
                return game;
            };
            *input = keys;
            input.set_hole(holes.below(Board::WIDTH as u32) as u8);
        }
        game.step(&setup, &inputs, &mut |_| {});
    }
    game
}

/// Rounds at equal pace, each on the next seed, with the seats swapped each time.
pub struct Series {
    bots: [Bot; 2],
    pub pieces_per_second: f64,
    pub kicks: Kicks,
    pub allowance: Allowance,
    pub next_seed: u32,
    standing: Standing,
}

/// The results so far. The win rate is the first bot's, and counts a draw as half.
#[derive(Clone, Debug, Default, Serialize)]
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

impl Series {
    pub fn new(bots: [Bot; 2]) -> Self {
        let tallies = bots.clone().map(|bot| Tally {
            name: bot.to_string(),
            ..Tally::default()
        });
        Self {
            bots: bots.clone(),
            pieces_per_second: Cpu::DEFAULT_PPS,
            kicks: Bot::kicks_for(&bots),
            allowance: Allowance::default(),
            next_seed: 0,
            standing: Standing {
                interval: [0.0, 1.0],
                bots: tallies,
                ..Standing::default()
            },
        }
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// Returns the bot that forfeited the round, if one did, and why.
    pub fn play_round(&mut self) -> Option<(Bot, Fault)> {
        let (seed, swap) = (self.next_seed, self.standing.rounds as usize % 2);
        let mut cpus = self
            .bots
            .clone()
            .map(|bot| Cpu::new(bot, self.pieces_per_second, seed).allowed(self.allowance));
        let mut own_times = [tbp::thread_time().map(|_| Duration::ZERO); 2];
        let game = play(self.kicks, seed, u32::MAX, |setup, game, seat| {
            let (side, before) = (seat ^ swap, tbp::thread_time());
            let input = cpus[side].input(setup, game, seat);
            own_times[side] = (|| Some(own_times[side]? + (tbp::thread_time()? - before?)))();
            cpus[side].fault().is_none().then_some(input)
        });

        // Once a player is out, the round is decided whatever happens to the survivor.
        let outcome = game.last_round().or(game.knockout());
        let forfeit = (0..2).find_map(|side| Some((side, cpus[side].fault()?.clone())));
        let forfeit = forfeit.filter(|_| outcome.is_none());
        let winner = match (outcome, &forfeit) {
            (Some(Outcome::Won(seat)), _) => Some(usize::from(seat) ^ swap),
            (_, forfeit) => forfeit.as_ref().map(|(side, _)| 1 - side),
        };
        for (side, tally) in self.standing.bots.iter_mut().enumerate() {
            let (stats, effort) = (game.player(side ^ swap).stats(), cpus[side].effort());
            tally.wins += u32::from(winner == Some(side));
            tally.forfeits += u32::from(forfeit.as_ref().is_some_and(|it| it.0 == side));
            tally.pieces += u64::from(stats.pieces);
            tally.attack += u64::from(stats.attack);
            tally.nodes = tally.nodes.saturating_add(effort.nodes);
            tally.missed_moves += effort.misses;
            let is_outside = matches!(self.bots[side], Bot::Outside(_));
            if let Some(time) = if is_outside {
                effort.process_time
            } else {
                own_times[side]
            } {
                *tally.cpu_ms.get_or_insert(0.0) += time.as_secs_f64() * 1000.0;
            }
        }
        self.standing.count_round(winner.is_none());
        self.next_seed = seed.wrapping_add(1);
        forfeit.map(|(side, fault)| (self.bots[side].clone(), fault))
    }
}

impl Standing {
    fn count_round(&mut self, is_draw: bool) {
        self.rounds += 1;
        self.draws += u32::from(is_draw);
        let rounds = f64::from(self.rounds);
        self.win_rate = (f64::from(self.bots[0].wins) + f64::from(self.draws) / 2.0) / rounds;
        self.interval = wilson_interval(self.win_rate, rounds);
    }
}

fn wilson_interval(rate: f64, trials: f64) -> [f64; 2] {
    let z_squared = 1.959_964_f64.powi(2);
    let centre = rate * trials + z_squared / 2.0;
    let spread = (z_squared * (rate * (1.0 - rate) * trials + z_squared / 4.0)).sqrt();
    [centre - spread, centre + spread].map(|it| (it / (trials + z_squared)).clamp(0.0, 1.0))
}

impl fmt::Display for Standing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [first, second] = &self.bots;
        let [rate, low, high] =
            [self.win_rate, self.interval[0], self.interval[1]].map(|it| it * 100.0);
        writeln!(
            out,
            "{} won {} of {} rounds against {}: {rate:.1}% (95% interval {low:.1}% to {high:.1}%)",
            first.name, first.wins, self.rounds, second.name
        )?;
        let width = first.name.chars().count().max(second.name.chars().count());
        for tally in &self.bots {
            let pieces = tally.pieces.max(1) as f64;
            let attack = tally.attack as f64 / pieces;
            write!(
                out,
                "  {:width$}  wins {}, attack a piece {attack:.2}",
                tally.name, tally.wins
            )?;
            if let Some(milliseconds) = tally.cpu_ms {
                write!(out, ", CPU a move {:.2} ms", milliseconds / pieces)?;
            }
            let rare = [
                ("draws", self.draws),
                ("forfeits", tally.forfeits),
                ("missed moves", tally.missed_moves),
            ];
            for (what, count) in rare.into_iter().filter(|it| it.1 > 0) {
                write!(out, ", {what} {count}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

#[test]
fn the_interval_is_wilsons() {
    for (wins, trials, expected) in [(81.0, 263.0, [0.2553, 0.3662]), (0.0, 20.0, [0.0, 0.1611])] {
        let interval = wilson_interval(wins / trials, trials);
        assert_eq!(interval.map(|it| (it * 1e4).round() / 1e4), expected);
    }
}
