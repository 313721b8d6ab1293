//! Playing the rounds.

use std::time::Duration;

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Board, Game, Input, Kicks, Mode, Outcome, Setup};

use super::standing::Standing;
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
    setup.kicks = kicks;
    setup.handling = [Cpu::handling(); 2];
    let mut game = Game::start(&setup, seed);
    let mut holes = Mulberry32::new(!seed);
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

/// A bot has lost a round by its own fault.
#[derive(Debug, PartialEq)]
pub struct Forfeit {
    pub bot: Bot,
    pub fault: Fault,
}

/// One bot, for one round.
struct Contestant {
    bot: Bot,
    cpu: Cpu,
    /// What this thread has spent on its inputs. `None` where the system does not tell.
    thread_time: Option<Duration>,
}

impl Contestant {
    /// `None` once it has forfeited.
    fn input(&mut self, setup: &Setup, game: &Game, seat: usize) -> Option<Input> {
        let before = tbp::thread_time();
        let input = self.cpu.input(setup, game, seat);
        if let (Some(before), Some(after)) = (before, tbp::thread_time()) {
            *self.thread_time.get_or_insert_default() += after - before;
        }
        self.cpu.fault().is_none().then_some(input)
    }

    fn forfeit(&self) -> Option<Forfeit> {
        let fault = self.cpu.fault()?.clone();
        Some(Forfeit {
            bot: self.bot.clone(),
            fault,
        })
    }
}

impl Series {
    pub fn new(bots: [Bot; 2]) -> Self {
        Self {
            pieces_per_second: Cpu::DEFAULT_PPS,
            kicks: Bot::kicks_for(&bots),
            allowance: Allowance::default(),
            next_seed: 0,
            standing: Standing::new(bots.each_ref().map(Bot::to_string)),
            bots,
        }
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn play_round(&mut self) -> Option<Forfeit> {
        let seed = self.next_seed;
        self.next_seed = seed.wrapping_add(1);
        let mut contestants = self.bots.clone().map(|bot| Contestant {
            cpu: Cpu::new(bot.clone(), self.pieces_per_second, seed).allowed(self.allowance),
            bot,
            thread_time: None,
        });

        // A bot's side is its place in `bots`. In every other round, side and seat are opposite.
        let swap = self.standing.rounds as usize % 2;
        let game = play(self.kicks, seed, u32::MAX, |setup, game, seat| {
            contestants[seat ^ swap].input(setup, game, seat)
        });
        for (side, contestant) in contestants.iter().enumerate() {
            let mut effort = contestant.cpu.effort();
            if !matches!(contestant.bot, Bot::Outside(_)) {
                effort.process_time = contestant.thread_time;
            }
            self.standing.bots[side].add(game.player(side ^ swap).stats(), effort);
        }

        // Once a player is out, the round is decided whatever happens to the survivor.
        match game.last_round().or(game.knockout()) {
            Some(Outcome::Won(seat)) => self.standing.count_win(usize::from(seat) ^ swap),
            Some(_) => self.standing.count_draw(),
            None => {
                let side = contestants
                    .iter()
                    .position(|side| side.cpu.fault().is_some());
                let side = side.expect("only a forfeit stops a round early");
                self.standing.bots[side].forfeits += 1;
                self.standing.count_win(1 - side);
                return contestants[side].forfeit();
            }
        }
        None
    }
}
