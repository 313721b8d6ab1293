//! A game's result, as JSON and as text.

use std::fmt;

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Origin};
use twinwell_sim::{Game, Mode, Outcome, TICKS_PER_FRAME};
use twinwell_text::printable;

use crate::{Analysis, Rates, Replay};

#[derive(Serialize)]
pub struct Summary {
    pub mode: Mode,
    pub seed: u32,
    pub frames: u32,
    pub winner: Option<usize>,
    pub checksum: String,
    pub players: Vec<PlayerSummary>,
    pub rounds: Vec<RoundSummary>,
    /// One word for why it stops, or `playing` for a frame before the end.
    pub ended: &'static str,
    /// A finished sprint's time.
    pub time_ms: Option<u64>,
    pub origin: Origin,
    pub seed_chosen: bool,
    pub date: Option<String>,
}

#[derive(Serialize)]
pub struct PlayerSummary {
    pub name: String,
    pub rounds: u8,
    pub pieces: u32,
    pub lines: u32,
    pub attack: u32,
    pub score: u64,
    #[serde(flatten)]
    pub rates: Rates,
    pub board: Vec<String>,
}

#[derive(Serialize)]
pub struct RoundSummary {
    pub round: u32,
    pub first_frame: u32,
    pub frames: u32,
    pub result: &'static str,
    pub winner: Option<usize>,
    pub players: Vec<Rates>,
}

impl Summary {
    pub fn of(replay: &Replay) -> Self {
        let (analysis, playhead) = Analysis::with_playhead(replay);
        let (header, game) = (replay.header(), playhead.state());
        let seats = 0..game.players().len();
        let players = seats.clone().map(|seat| {
            let (player, stats) = (game.player(seat), game.player(seat).stats());
            PlayerSummary {
                name: header.names[seat].clone(),
                rounds: player.rounds(),
                pieces: stats.pieces,
                lines: stats.lines,
                attack: stats.attack,
                score: stats.score,
                rates: analysis.rates(seat),
                board: player
                    .board()
                    .to_string()
                    .lines()
                    .map(String::from)
                    .collect(),
            }
        });
        let rounds = analysis.rounds.iter().map(|round| RoundSummary {
            round: round.number,
            first_frame: round.frames.start,
            frames: round.frames.len() as u32,
            result: round.outcome.map_or("unfinished", outcome_word),
            winner: round.outcome.and_then(winning_seat),
            players: seats.clone().map(|seat| round.rates(seat)).collect(),
        });
        Self {
            mode: header.setup.mode,
            seed: header.seed,
            frames: replay.frames(),
            winner: Self::winner(replay, game),
            checksum: format!("{:016x}", game.checksum()),
            players: players.collect(),
            rounds: rounds.collect(),
            ended: game
                .outcome()
                .map_or(ending_word(replay.ending()), outcome_word),
            time_ms: game.player(0).finish_tick().map(ticks_to_ms),
            origin: header.origin,
            seed_chosen: header.seed_chosen,
            date: header.date.and_then(rfc_3339),
        }
    }

    /// The state after so many frames.
    pub fn at(replay: &Replay, frames: u32) -> Self {
        if frames >= replay.frames() {
            return Self::of(replay);
        }
        Self {
            ended: "playing",
            ..Self::of(&replay.branch(frames, replay.header().origin))
        }
    }

    /// A finished sprint's time, as `1:02.345`.
    pub fn time(&self) -> Option<String> {
        self.time_ms.map(format_ms)
    }

    /// By the rules, or by the other's forfeit.
    pub fn winner(replay: &Replay, last: &Game) -> Option<usize> {
        match replay.ending() {
            Some(Ending::Forfeit(seat)) if last.players().len() == 2 => Some(1 - usize::from(seat)),
            _ => last.outcome().and_then(winning_seat),
        }
    }
}

fn winning_seat(outcome: Outcome) -> Option<usize> {
    if let Outcome::Won(seat) = outcome {
        Some(seat.into())
    } else {
        None
    }
}

fn outcome_word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Won(_) => "knockout",
        Outcome::Drawn => "draw",
        Outcome::ToppedOut => "top-out",
        _ => "finished",
    }
}

fn ending_word(ending: Option<Ending>) -> &'static str {
    match ending {
        None => "unfinished",
        Some(Ending::Forfeit(_)) => "forfeit",
        Some(Ending::FrameLimit) => "frame-limit",
        Some(Ending::Desync) => "desync",
        Some(_) => "interrupted",
    }
}

fn ticks_to_ms(ticks: u32) -> u64 {
    u64::from(ticks) * 1000 / u64::from(TICKS_PER_FRAME * Game::FRAMES_PER_SECOND)
}

/// Ticks as `1:02.345`.
pub fn clock_time(ticks: u32) -> String {
    format_ms(ticks_to_ms(ticks))
}

fn format_ms(ms: u64) -> String {
    format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000)
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |seat: usize| printable(&self.players[seat].name);
        let origin = format!("{:?}", self.origin)
            .to_lowercase()
            .replace("cpu", "CPU");
        let chosen = if self.seed_chosen { " (chosen)" } else { "" };
        write!(
            out,
            "{}, seed {}{chosen}, origin {origin}",
            self.mode.name(),
            self.seed
        )?;
        self.date
            .iter()
            .try_for_each(|date| write!(out, ", {date}"))?;
        let length = clock_time(self.frames * TICKS_PER_FRAME);
        write!(
            out,
            "\n{} frames ({length}), checksum {}\nresult: ",
            self.frames, self.checksum
        )?;
        match (self.winner, self.time_ms) {
            (Some(seat), _) => writeln!(out, "{} wins by {}", name(seat), self.ended)?,
            (None, Some(ms)) => writeln!(out, "finished in {}", format_ms(ms))?,
            _ if self.mode == Mode::Duel => writeln!(out, "{}, no winner", self.ended)?,
            _ => writeln!(out, "{}", self.ended)?,
        }
        for round in self.rounds.iter().filter(|_| self.mode == Mode::Duel) {
            let result = round
                .winner
                .map_or(round.result.into(), |seat| format!("won by {}", name(seat)));
            writeln!(
                out,
                "  round {}: {result}, {}, frames {}..{}",
                round.round,
                clock_time(round.frames * TICKS_PER_FRAME),
                round.first_frame,
                round.first_frame + round.frames
            )?;
        }
        for (seat, player) in self.players.iter().enumerate() {
            let PlayerSummary {
                pieces,
                lines,
                attack,
                score,
                rates,
                ..
            } = player;
            let Rates { pps, apm, vs, kpp } = rates;
            write!(
                out,
                "\n{}: {pieces} pieces, {lines} lines, {attack} attack, {score} points",
                name(seat)
            )?;
            writeln!(
                out,
                "; {pps:.2} PPS, {apm:.1} APM, {vs:.1} VS, {kpp:.2} KPP"
            )?;
            player
                .board
                .iter()
                .try_for_each(|row| writeln!(out, "  {row}"))?;
        }
        Ok(())
    }
}

/// Seconds since 1970, as a date such as `2026-01-31T12:00:00Z`.
fn rfc_3339(date: u64) -> Option<String> {
    let timestamp = jiff::Timestamp::from_second(date.try_into().ok()?).ok()?;
    Some(timestamp.to_string())
}
