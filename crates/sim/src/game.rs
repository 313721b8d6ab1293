//! A whole match: countdowns, the exchange of garbage, and the ends of rounds.

use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Prediction, Simulation};

use crate::{
    Board, Event, Garbage, Happening, Input, Mode, Player, Rules, Setup, TICKS_PER_FRAME,
    canonical, invariant::require, player::Frame, scoring,
};

/// The whole state of a match. A snapshot is a copy of it.
///
/// Its serde form is for traces and desync reports, and may gain fields. Store a replay instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    frame: u32,
    round: u32,
    round_seed: u32,
    round_frames: u32,
    countdown_frames: u16,
    is_duel: bool,
    knockout: Option<Knockout>,
    last_round: Option<Outcome>,
    outcome: Option<Outcome>,
    players: [Player; 2],
}

/// How a round or a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// This seat won.
    Won(u8),
    /// Both topped out in one frame. The round counts for nobody, and the duel goes on.
    Drawn,
    /// A sprint reached its lines, or an ultra its time.
    Finished,
    /// A solo player topped out.
    ToppedOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Knockout {
    outcome: Outcome,
    last_frame: u32,
}

// Garbage takes at least a rollback window to ripen. So an attack is confirmed before it can rise,
// and a rollback never changes a player's own well.
const _: () = assert!(Game::WINDOW_FRAMES <= Rules::STANDARD.garbage_delay_frames as u32);
const _: () = assert!(size_of::<Game>() <= 1000);

impl Game {
    /// Frames played, countdowns included.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The current round, from 1.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The seed that deals the current round.
    pub fn round_seed(&self) -> u32 {
        self.round_seed
    }

    /// Frames since this round's first spawn.
    pub fn round_frames(&self) -> u32 {
        self.round_frames
    }

    /// Frames until this round's first spawn.
    pub fn countdown_frames(&self) -> u16 {
        self.countdown_frames
    }

    /// The one or two players.
    pub fn players(&self) -> &[Player] {
        &self.players[..1 + usize::from(self.is_duel)]
    }

    /// The player in a seat.
    ///
    /// # Panics
    /// If the mode has no such seat.
    pub fn player(&self, seat: usize) -> &Player {
        &self.players()[seat]
    }

    /// How the current round will end, while its survivor plays on.
    pub fn knockout(&self) -> Option<Outcome> {
        self.knockout.map(|knockout| knockout.outcome)
    }

    /// How the last completed round ended.
    pub fn last_round(&self) -> Option<Outcome> {
        self.last_round
    }

    /// How the match ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Only in marathon does it depend on a player, and there is just one.
    #[inline(always)]
    fn gravity(&self, setup: &Setup) -> u32 {
        let round_seconds = self.round_frames / Self::FRAMES_PER_SECOND;
        scoring::gravity(setup, self.players[0].stats.lines, round_seconds)
    }

    #[inline]
    fn frame_for<'a>(
        &self,
        seat: usize,
        setup: &'a Setup,
        events: &'a mut dyn FnMut(Event),
    ) -> Frame<'a> {
        Frame {
            setup,
            seat,
            queue: if self.round == 1 { setup.queue() } else { &[] },
            number: self.frame,
            round_seconds: self.round_frames / Self::FRAMES_PER_SECOND,
            gravity: self.gravity(setup),
            tick: self.round_frames * TICKS_PER_FRAME,
            outgoing_lines: 0,
            events,
        }
    }

    /// Plays a seat's frame. Returns the lines that it sends.
    #[inline(never)]
    fn play(
        &mut self,
        seat: usize,
        input: &Input,
        setup: &Setup,
        events: &mut dyn FnMut(Event),
    ) -> u8 {
        let mut frame = self.frame_for(seat, setup, events);
        self.players[seat].play(input, &mut frame);
        frame.outgoing_lines
    }

    #[cold]
    fn count_down(&mut self, setup: &Setup, events: &mut dyn FnMut(Event)) {
        let fps = Self::FRAMES_PER_SECOND as u16;
        if self.countdown_frames.is_multiple_of(fps) {
            events(Event {
                seat: 0,
                what: Happening::Countdown(self.countdown_frames / fps),
            });
        }
        self.countdown_frames -= 1;
        if self.countdown_frames == 0 {
            events(Event {
                seat: 0,
                what: Happening::Countdown(0),
            });
            self.spawn_first_pieces(setup, events);
        }
    }

    fn spawn_first_pieces(&mut self, setup: &Setup, events: &mut dyn FnMut(Event)) {
        for seat in 0..setup.mode.players() {
            let mut frame = self.frame_for(seat, setup, events);
            self.players[seat].spawn_next(0, &mut frame);
        }
    }

    #[cold]
    fn exchange_garbage(
        &mut self,
        sent: [u8; 2],
        inputs: [&Input; 2],
        setup: &Setup,
        events: &mut dyn FnMut(Event),
    ) {
        for seat in 0..2 {
            let repeats_recording = setup.recorded.is_some_and(|recorded| {
                usize::from(recorded.seat) == seat && self.frame >= recorded.from_frame
            });
            let (lines, hole) = if repeats_recording {
                inputs[seat].received().unwrap_or_default()
            } else {
                // Two attacks in one frame cancel each other.
                let opponent = 1 - seat;
                (
                    sent[opponent].saturating_sub(sent[seat]),
                    inputs[opponent].hole(),
                )
            };
            if lines > 0 {
                let ripe_frame = self.frame + u32::from(setup.rules.garbage_delay_frames);
                self.players[seat]
                    .garbage
                    .push(Garbage::new(ripe_frame, lines, hole));
                events(Event {
                    seat,
                    what: Happening::Attacked { lines, hole },
                });
            }
        }
    }

    #[inline]
    fn judge_duel(&mut self, setup: &Setup, events: &mut dyn FnMut(Event)) {
        if let Some(knockout) = self.knockout {
            if self.frame >= knockout.last_frame {
                self.end_round(knockout.outcome, setup, events);
            }
            return;
        }
        let outcome = match (self.players[0].out, self.players[1].out) {
            (false, false) => return,
            (false, true) => Outcome::Won(0),
            (true, false) => Outcome::Won(1),
            (true, true) => Outcome::Drawn,
        };
        // The survivor plays on for a rollback window, so that no rollback takes back their moves.
        let last_frame = self.frame + u32::from(setup.rules.garbage_delay_frames);
        self.knockout = Some(Knockout {
            outcome,
            last_frame,
        });
    }

    #[cold]
    fn end_round(&mut self, outcome: Outcome, setup: &Setup, events: &mut dyn FnMut(Event)) {
        self.knockout = None;
        self.last_round = Some(outcome);
        if let Outcome::Won(seat) = outcome {
            let winner = &mut self.players[usize::from(seat & 1)];
            winner.rounds += 1;
            if winner.rounds >= setup.first_to {
                self.outcome = Some(outcome);
                return;
            }
        }
        self.round += 1;
        self.round_seed = Mulberry32::new(self.round_seed).next_u32();
        self.round_frames = 0;
        self.countdown_frames = setup.countdown_frames;
        for player in &mut self.players {
            let fresh = Player::new(Board::default(), &[], self.round_seed, player.keys);
            *player = Player {
                rounds: player.rounds,
                stats: player.stats,
                ..fresh
            };
        }
        if self.countdown_frames == 0 {
            self.spawn_first_pieces(setup, events);
        }
    }

    fn judge_solo(&mut self, setup: &Setup) {
        let ultra_frames = u32::from(setup.rules.ultra_seconds) * Self::FRAMES_PER_SECOND;
        if self.players[0].out {
            self.outcome = Some(Outcome::ToppedOut);
        } else if self.players[0].finish_tick.is_some()
            || setup.mode == Mode::Ultra && self.round_frames >= ultra_frames
        {
            self.outcome = Some(Outcome::Finished);
        }
        self.last_round = self.outcome;
    }
}

impl Simulation for Game {
    type Setup = Setup;
    type Input = Input;
    type Event = Event;

    const NAME: &'static str = "twinwell";
    const PREDICTION: Prediction = Prediction::Nothing;
    const WINDOW_FRAMES: u32 = 20;
    const IS_IDENTICAL: Option<fn(&Self, &Self) -> bool> = Some(Self::eq);
    // A wider window could let a rollback rewrite a player's own well, and any delay is input lag.
    const WINDOW_LIMITS: RangeInclusive<u32> = Self::WINDOW_FRAMES..=Self::WINDOW_FRAMES;
    const INPUT_DELAY_LIMITS: RangeInclusive<u32> = 0..=0;

    fn players(setup: &Setup) -> usize {
        setup.mode.players()
    }

    fn start(setup: &Setup, seed: u32) -> Self {
        let mut game = Self {
            frame: 0,
            round: 1,
            round_seed: seed,
            round_frames: 0,
            countdown_frames: setup.countdown_frames,
            is_duel: setup.mode == Mode::Duel,
            knockout: None,
            last_round: None,
            outcome: None,
            players: setup
                .held
                .map(|keys| Player::new(setup.board, setup.queue(), seed, keys)),
        };
        if game.countdown_frames == 0 {
            game.spawn_first_pieces(setup, &mut |_| {});
        }
        game
    }

    fn step(&mut self, setup: &Setup, inputs: &[Input], events: &mut dyn FnMut(Event)) {
        if self.outcome.is_some() {
            return;
        }
        let inputs = [0, 1].map(|seat| inputs.get(seat).unwrap_or(&Input::IDLE));
        let tick = self.round_frames * TICKS_PER_FRAME;
        let gravity = self.gravity(setup);
        let mut sent = [0; 2];
        for seat in 0..2 {
            if seat == 1 && !self.is_duel {
                break;
            }
            let ticks = tick..tick + TICKS_PER_FRAME;
            let has_coasted = inputs[seat].has_no_edges()
                && self.players[seat].coast(ticks, gravity, setup, seat);
            if !has_coasted {
                sent[seat] = self.play(seat, inputs[seat], setup, events);
            }
        }
        if self.countdown_frames > 0 {
            self.count_down(setup, events);
        } else if self.is_duel {
            self.round_frames += 1;
            if sent != [0; 2] || setup.recorded.is_some() {
                self.exchange_garbage(sent, inputs, setup, events);
            }
            self.judge_duel(setup, events);
        } else {
            self.round_frames += 1;
            self.judge_solo(setup);
        }
        self.frame += 1;
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    fn invariant(&self, setup: &Setup) -> Result<(), &'static str> {
        for (seat, player) in self.players().iter().enumerate() {
            player.invariant(setup, self.countdown_frames == 0)?;
            let has_won = self.outcome == Some(Outcome::Won(seat as u8));
            require(
                (player.rounds >= setup.first_to) == has_won,
                "a duel ends when a player has won enough rounds",
            )?;
        }
        let is_anyone_out = self.players().iter().any(|player| player.out);
        require(
            !is_anyone_out || self.knockout.is_some() || self.outcome.is_some(),
            "topping out ends the round",
        )
    }

    fn check(setup: &Setup) -> Result<(), &'static str> {
        setup.check()
    }

    fn agree(proposals: &[Setup]) -> Result<Setup, &'static str> {
        Setup::agree(proposals)
    }

    fn shared_rules(proposal: &Setup) -> Setup {
        let mut rules = proposal.clone();
        rules.handling = Default::default();
        rules
    }

    fn checksum(&self) -> u64 {
        let outcome = match self.outcome {
            None => canonical::NONE,
            Some(Outcome::Won(seat)) => seat,
            Some(Outcome::Drawn) => 2,
            Some(Outcome::Finished) => 3,
            Some(Outcome::ToppedOut) => 4,
        };
        canonical::game(self.frame, self.round, outcome, self.players())
    }

    fn own_checksum(&self, seat: usize) -> u64 {
        self.players().get(seat).map_or(0, canonical::well)
    }
}
