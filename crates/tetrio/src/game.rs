//! A whole match as a [`Simulation`]: its rounds, one after another.
//!
//! The two wells never touch. Each player's garbage arrives as an input, at the frame when their
//! own client heard of it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use twinwell_core::{Checksum, Prediction, Simulation};
use twinwell_sim::Outcome;

use crate::{Event, Input, Player, Reason, Round, Setup, player::Context};

/// The state of a TETR.IO match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    frame: u32,
    round_index: u32,
    round_frames: u32,
    phase: Phase,
    players: Vec<Player>,
    wins: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    Playing,
    Pause { outcome: Outcome, frames_left: u32 },
    Over(Outcome),
}

impl Game {
    /// Frames since the match began.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The current round's place in [`Setup::rounds`].
    pub fn round_index(&self) -> usize {
        self.round_index as usize
    }

    /// The current round's number, rules and handling.
    pub fn round<'a>(&self, setup: &'a Setup) -> &'a Round {
        &setup.rounds[self.round_index()]
    }

    /// Frames since the current round began. It stops when the round ends.
    pub fn round_frames(&self) -> u32 {
        self.round_frames
    }

    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// Panics if there is no such seat.
    pub fn player(&self, seat: usize) -> &Player {
        &self.players[seat]
    }

    /// How many of the simulated rounds this seat has won so far.
    pub fn wins(&self, seat: usize) -> u32 {
        self.wins[seat]
    }

    /// How the current round ended, once it has.
    pub fn round_outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Playing => None,
            Phase::Pause { outcome, .. } | Phase::Over(outcome) => Some(outcome),
        }
    }

    /// How the match ended, once it has. A duel goes to whoever won more rounds.
    pub fn outcome(&self) -> Option<Outcome> {
        let Phase::Over(last_round) = self.phase else {
            return None;
        };
        let [first, second] = self.wins;
        if self.players.len() == 1 {
            Some(last_round)
        } else {
            Some(duel_outcome(first.cmp(&second)))
        }
    }

    fn start_round(&mut self, round: &Round) {
        self.round_frames = 0;
        self.phase = Phase::Playing;
        self.players.clear();
        for seat in &round.seats {
            let mut player = Player::new(seat);
            player.drop_if_gravity_is_instant(&Context {
                rules: &seat.rules,
                handling: &seat.handling,
                report: &mut |_| {},
            });
            self.players.push(player);
        }
    }

    fn play(&mut self, setup: &Setup, inputs: &[Input], events: &mut dyn FnMut(Event)) {
        let round = self.round(setup);
        for (index, (player, seat)) in self.players.iter_mut().zip(&round.seats).enumerate() {
            let input = inputs.get(index).copied().unwrap_or_default();
            let context = &mut Context {
                rules: &seat.rules,
                handling: &seat.handling,
                report: &mut |what| events(Event::Well(index, what)),
            };
            if self.round_frames < seat.last_frame {
                player.play_frame(input.actions(setup), context);
            } else if self.round_frames == seat.last_frame {
                player.play_last_frame(input.actions(setup), seat, context);
            }
        }
        self.round_frames += 1;
        if self.round_frames == round.frames() {
            self.end_round(setup, events);
        }
    }

    fn end_round(&mut self, setup: &Setup, events: &mut dyn FnMut(Event)) {
        let outcome = match &self.players[..] {
            [first, second] => duel_outcome(standing(first).cmp(&standing(second))),
            solo if solo[0].ended().is_some_and(Reason::is_knockout) => Outcome::ToppedOut,
            _ => Outcome::Finished,
        };
        if let Outcome::Won(seat) = outcome {
            self.wins[usize::from(seat)] += 1;
        }
        self.phase = if self.round_index() + 1 < setup.rounds.len() {
            Phase::Pause {
                outcome,
                frames_left: Setup::PAUSE_FRAMES,
            }
        } else {
            Phase::Over(outcome)
        };
        events(Event::RoundEnded(outcome));
    }
}

/// The higher wins a round. If both players topped out, it is the one who lasted longer.
fn standing(player: &Player) -> u32 {
    match player.ended() {
        Some(Reason::Won | Reason::Finished) => u32::MAX,
        _ => player.frame(),
    }
}

fn duel_outcome(first_against_second: Ordering) -> Outcome {
    match first_against_second {
        Ordering::Greater => Outcome::Won(0),
        Ordering::Less => Outcome::Won(1),
        Ordering::Equal => Outcome::Drawn,
    }
}

impl Simulation for Game {
    type Setup = Setup;
    type Input = Input;
    type Event = Event;

    const NAME: &'static str = "tetrio";
    const PREDICTION: Prediction = Prediction::Nothing;

    fn players(setup: &Setup) -> usize {
        setup.players()
    }

    /// Each round has its own seeds, in the setup.
    fn start(setup: &Setup, _seed: u32) -> Self {
        let mut game = Self {
            frame: 0,
            round_index: 0,
            round_frames: 0,
            phase: Phase::Playing,
            players: Vec::new(),
            wins: [0; 2],
        };
        game.start_round(game.round(setup));
        game
    }

    fn step(&mut self, setup: &Setup, inputs: &[Input], events: &mut dyn FnMut(Event)) {
        match &mut self.phase {
            Phase::Over(_) => return,
            Phase::Playing => self.play(setup, inputs, events),
            Phase::Pause { frames_left: 1, .. } => {
                self.round_index += 1;
                self.start_round(self.round(setup));
                events(Event::RoundStarted);
            }
            Phase::Pause { frames_left, .. } => *frames_left -= 1,
        }
        self.frame += 1;
    }

    fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    fn invariant(&self, _setup: &Setup) -> Result<(), &'static str> {
        self.players.iter().try_for_each(Player::invariant)
    }

    fn check(setup: &Setup) -> Result<(), &'static str> {
        setup.check()
    }

    /// Timers and flags are left out, so that reshaping the state breaks no stored replay.
    fn checksum(&self) -> u64 {
        let mut wells = Vec::new();
        for player in &self.players {
            let stats = player.stats;
            wells.push((
                (&player.grid, player.falling.at, player.hold, player.streaks),
                (stats.pieces, stats.lines, stats.score, stats.attack),
                (stats.sent, player.garbage.waiting_rows(), player.ended),
            ));
        }
        Checksum::of(&(self.frame, self.round_index, self.wins, wells))
    }
}
