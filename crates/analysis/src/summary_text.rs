//! A game's result as people read it in a terminal.

use std::fmt::{self, Formatter};

use twinwell_replay::Origin;
use twinwell_sim::{Mode, TICKS_PER_FRAME};
use twinwell_text::printable;

use crate::clock::clock_time;
use crate::hole_check::HoleCheck;
use crate::rates::Rates;
use crate::summary::{PlayerSummary, RoundSummary, Summary};

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write_heading(out, self)?;
        writeln!(out, "result: {}", result(self))?;
        if self.mode == Mode::Duel {
            for round in &self.rounds {
                write_round(out, self, round)?;
            }
        }
        write_signatures(out, self)?;
        for player in &self.players {
            writeln!(out)?;
            write_player(out, player)?;
        }
        Ok(())
    }
}

fn write_heading(out: &mut Formatter, summary: &Summary) -> fmt::Result {
    write!(out, "{}, seed {}", summary.mode.name(), summary.seed)?;
    if summary.seed_chosen {
        write!(out, " (chosen)")?;
    }
    write!(out, ", origin {}", origin_word(summary.origin))?;
    if let Some(date) = &summary.date {
        write!(out, ", {date}")?;
    }
    writeln!(out)?;

    let frames = summary.frames;
    let length = clock_time(frames * TICKS_PER_FRAME);
    writeln!(
        out,
        "{frames} frames ({length}), checksum {}",
        summary.checksum
    )
}

fn origin_word(origin: Origin) -> String {
    match origin {
        Origin::Cpu => "CPU".into(),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn result(summary: &Summary) -> String {
    if let Some(seat) = summary.winner {
        format!("{} wins by {}", name(summary, seat), summary.ended)
    } else if let Some(time) = summary.time() {
        format!("finished in {time}")
    } else if summary.mode == Mode::Duel {
        format!("{}, no winner", summary.ended)
    } else {
        summary.ended.to_string()
    }
}

fn write_round(out: &mut Formatter, summary: &Summary, round: &RoundSummary) -> fmt::Result {
    let result = match round.winner {
        Some(seat) => format!("won by {}", name(summary, seat)),
        None => round.result.to_string(),
    };
    let length = clock_time(round.frames * TICKS_PER_FRAME);
    let start = round.first_frame;
    let end = start + round.frames;
    writeln!(
        out,
        "  round {}: {result}, {length}, frames {start}..{end}",
        round.round
    )
}

fn write_signatures(out: &mut Formatter, summary: &Summary) -> fmt::Result {
    let provenance = &summary.provenance;
    if let Some(error) = &provenance.signature_error {
        return writeln!(out, "signatures: broken; {error}");
    }
    if provenance.proof.is_unsigned() {
        return writeln!(out, "signatures: none; it is unsigned");
    }
    writeln!(out, "signatures:")?;
    let names: Vec<&str> = summary.players.iter().map(|it| it.name.as_str()).collect();
    for line in provenance.proof.lines(&names, summary.replay_frames) {
        writeln!(out, "  {line}")?;
    }
    if provenance.holes != HoleCheck::NoHoles {
        writeln!(out, "  {}", provenance.holes)?;
    }
    Ok(())
}

fn write_player(out: &mut Formatter, player: &PlayerSummary) -> fmt::Result {
    let bot = if player.proof.bot { " (bot)" } else { "" };
    write!(out, "{}{bot}: ", printable(&player.name))?;
    write!(out, "{} pieces, {} lines, ", player.pieces, player.lines)?;
    write!(out, "{} attack, {} points; ", player.attack, player.score)?;
    let Rates { pps, apm, vs, kpp } = player.rates;
    writeln!(out, "{pps:.2} PPS, {apm:.1} APM, {vs:.1} VS, {kpp:.2} KPP")?;
    for row in &player.board {
        writeln!(out, "  {row}")?;
    }
    Ok(())
}

fn name(summary: &Summary, seat: usize) -> String {
    printable(&summary.players[seat].name)
}
