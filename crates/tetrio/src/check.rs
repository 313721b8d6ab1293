//! Compares what the simulation gives with what TETR.IO recorded.

use std::fmt::{self, Display};

use twinwell_core::Simulation;
use twinwell_replay::Replay;
use twinwell_sim::Piece;
use twinwell_text::printable_start;

use crate::{
    Action, Error, Event, Game, Happening, Input, Player, Reason, Record, Seat,
    falling::Position,
    record::{FinalState, Recorded, STATISTICS},
};

/// A figure that the simulation and the file disagree about. Its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The round's place in the file, from 1.
    pub round: u32,
    pub seat: usize,
    pub player: String,
    /// Such as `lines`, `ending` or `board row 3`.
    pub figure: String,
    pub simulated: String,
    pub recorded: String,
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "round {}, {}: {} is {} when simulated, but the file recorded {}",
            self.round, self.player, self.figure, self.simulated, self.recorded
        )
    }
}

/// Plays an imported replay, and lists every figure that differs from what its file recorded.
/// Refused rounds are not played: [`Record::refused`] lists them.
pub fn check(replay: &Replay<Game>) -> Result<Vec<Difference>, Error> {
    let record = Record::of(replay)?;
    let header = replay.header();
    let mut game = header.start();
    let mut differences = Vec::new();
    for (span, recorded) in header.setup.round_spans().zip(&record.rounds) {
        let traffic = play_until(span.end, &mut game, replay);
        let round = game.round(&header.setup);
        for (seat, player) in game.players().iter().enumerate() {
            let mut comparison = Comparison {
                round: round.number,
                seat,
                name: &header.names[seat],
                differences: &mut differences,
            };
            comparison.results(player, &round.seats[seat], &recorded[seat]);
            if round.seats.len() == 2 {
                comparison.attacks(&traffic[seat].sent, &traffic[1 - seat].arrived);
            }
        }
    }
    Ok(differences)
}

/// The rows of each attack that left one player, and of each that reached them.
#[derive(Default)]
struct Traffic {
    sent: Vec<u32>,
    arrived: Vec<u32>,
}

fn play_until(end_frame: u32, game: &mut Game, replay: &Replay<Game>) -> [Traffic; 2] {
    let setup = &replay.header().setup;
    let mut traffic = <[Traffic; 2]>::default();
    for frame in game.frame()..end_frame {
        let inputs: [Input; 2] = [replay.input(0, frame), replay.input(1, frame)];
        for (input, traffic) in inputs.iter().zip(&mut traffic) {
            for action in input.actions(setup) {
                if let Action::Garbage(incoming) = action {
                    traffic.arrived.push(incoming.rows);
                }
            }
        }
        game.step(setup, &inputs, &mut |event| {
            if let Event::Well(seat, Happening::Sent(rows)) = event {
                traffic[seat].sent.push(rows);
            }
        });
    }
    traffic
}

/// Collects the differences of one player in one round.
struct Comparison<'a> {
    round: u32,
    seat: usize,
    name: &'a str,
    differences: &'a mut Vec<Difference>,
}

impl Comparison<'_> {
    /// Compares two values as text. A float prints as the shortest text that reads back as itself,
    /// so this holds floats to their last bit.
    fn compare(&mut self, figure: &str, simulated: impl Display, recorded: impl Display) {
        let (simulated, recorded) = (simulated.to_string(), recorded.to_string());
        if simulated != recorded {
            self.differences.push(Difference {
                round: self.round,
                seat: self.seat,
                player: printable_start(self.name),
                figure: figure.to_owned(),
                simulated,
                recorded: printable_start(&recorded),
            });
        }
    }

    fn results(&mut self, player: &Player, seat: &Seat, recorded: &Recorded) {
        self.statistics(player, recorded);
        self.ending(player, seat, recorded.reason.as_deref());
        if let Some(state) = &recorded.final_state {
            self.final_state(player, state);
        }
    }

    fn statistics(&mut self, player: &Player, recorded: &Recorded) {
        let mut stats = player.stats();
        // A file with a final state took its statistics before a fatal hold was counted.
        if recorded.final_state.is_some() && player.is_lost_by_hold {
            stats.holds -= 1;
        }
        for (statistic, recorded) in STATISTICS.iter().zip(recorded.statistics) {
            let simulated = (statistic.simulated)(&stats);
            self.compare(statistic.name, simulated, or_nothing(recorded));
        }
    }

    fn ending(&mut self, player: &Player, seat: &Seat, recorded: Option<&str>) {
        let recorded = recorded.unwrap_or("nothing");
        let simulated = match player.ended() {
            // These two come from the file. All that can be checked is that the player got so far.
            Some(Reason::Won | Reason::Left) => return,
            // A custom game can count a top-out as a finish.
            Some(reason) if reason.is_knockout() && recorded == "topout_clear" => recorded,
            Some(Reason::ToppedOut) => "topout",
            Some(Reason::Smashed) => "garbagesmash",
            Some(Reason::Finished) => "clear",
            Some(Reason::Unexplained) | None => {
                return self.compare("ending", "still playing", recorded);
            }
        };
        self.compare("ending", simulated, recorded);
        self.compare("last frame", player.frame(), seat.last_frame);
    }

    fn final_state(&mut self, player: &Player, state: &FinalState) {
        let (simulated, recorded) = (player.grid(), &state.grid);
        let mut rows = 0..simulated.height().max(recorded.height());
        if let Some(y) = rows.find(|&y| simulated.row_text(y) != recorded.row_text(y)) {
            let figure = format!("board row {}", y + 1);
            self.compare(&figure, simulated.row_text(y), recorded.row_text(y));
        }
        let letter = |piece: Option<Piece>| or_nothing(piece.map(Piece::letter));
        let mut hold = player.hold();
        // The state was taken before a fatal hold's swap. Unless that was the game's first hold,
        // the piece that had no room was still in hold.
        if player.is_lost_by_hold {
            hold = (player.stats.holds > 1).then_some(player.falling.at.piece);
        }
        self.compare("hold", letter(hold), letter(state.hold));
        if let Some(gravity) = state.gravity {
            self.compare("gravity", player.gravity(), gravity);
        }
        if let Some(falling) = state.falling
            && player.ended() == Some(Reason::Won)
        {
            self.compare(
                "falling piece",
                describe(player.falling.at),
                describe(falling),
            );
        }
    }

    /// The last few attacks may not have arrived before the opponent's recording stopped.
    fn attacks(&mut self, sent: &[u32], arrived: &[u32]) {
        let mut indices = 0..arrived.len();
        if let Some(index) = indices.find(|&index| sent.get(index) != arrived.get(index)) {
            let figure = format!("sent attack {}", index + 1);
            self.compare(&figure, or_nothing(sent.get(index)), arrived[index]);
        }
    }
}

fn or_nothing(value: Option<impl Display>) -> String {
    value.map_or_else(|| "nothing".to_owned(), |value| value.to_string())
}

fn describe(position: Position) -> String {
    let Position {
        piece,
        rotation,
        x,
        y,
    } = position;
    format!("{} at x {x}, y {y}, rotation {rotation}", piece.letter())
}
