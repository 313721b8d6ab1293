//! Writes a replay as a script, a key at a time. The fields are those of `schema.rs`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_input::Key;
use twinwell_replay::{Ending, Replay};
use twinwell_sim::{Edge, Game, Handling, HeldKeys, Kicks, Rules, Setup, TICKS_PER_FRAME};

use super::values::{Direction, SoftDrop, Tenths};

/// Writes a script that plays the same game. Fields that have their default are mostly left out.
pub fn write(replay: &Replay<Game>, out: impl Write) -> io::Result<()> {
    let setup = &replay.header().setup;
    let mut json = JsonWriter::new(BufWriter::new(out));
    json.open('{')?;
    json.field("version", Game::VERSION)?;
    json.field("mode", setup.mode)?;
    json.field("seed", replay.header().seed)?;
    json.field("frames", replay.frames())?;
    if let Some(Ending::Forfeit(seat)) = replay.ending() {
        json.field("forfeit", seat)?;
    }
    write_setup(setup, &mut json)?;

    json.name("players")?;
    json.open('[')?;
    for seat in 0..setup.mode.players() {
        json.next_line()?;
        write_player(replay, seat, &mut json)?;
    }
    json.close(']')?;

    json.close('}')?;
    json.finish()
}

fn write_setup(setup: &Setup, json: &mut JsonWriter<impl Write>) -> io::Result<()> {
    if setup.kicks != Kicks::default() {
        json.field("kicks", setup.kicks)?;
    }
    if setup.countdown_frames != 0 {
        json.field("countdown", setup.countdown_frames)?;
    }
    if setup.first_to != 1 {
        json.field("first_to", setup.first_to)?;
    }
    if setup.rules != Rules::default() {
        json.field("rules", setup.rules)?;
    }
    if !setup.queue().is_empty() {
        let letters: String = setup.queue().iter().map(|piece| piece.letter()).collect();
        json.field("queue", letters)?;
    }
    json.list_unless_empty("board", setup.board.to_string().lines())
}

fn write_player(
    replay: &Replay<Game>,
    seat: usize,
    json: &mut JsonWriter<impl Write>,
) -> io::Result<()> {
    let setup = &replay.header().setup;
    let since_spawn = |frame: u32| {
        frame.min(Replay::<Game>::MAX_FRAMES) as i32 - i32::from(setup.countdown_frames)
    };
    let inputs = (0..replay.frames()).map(|frame| (since_spawn(frame), replay.input(seat, frame)));

    json.open('{')?;
    json.field("name", &replay.header().names[seat])?;
    json.field("handling", WrittenHandling::from(setup.handling[seat]))?;
    json.list_unless_empty("held", held_entries(setup.held[seat]))?;

    json.name("keys")?;
    json.open('[')?;
    for (frame, input) in inputs.clone() {
        for entry in input
            .edges()
            .iter()
            .filter_map(|&edge| key_entry(frame, edge))
        {
            json.item(entry)?;
        }
    }
    json.close(']')?;

    let holes = inputs.clone().map(|(frame, input)| (frame, input.hole()));
    json.list_unless_empty("holes", holes.filter(|&(_, column)| column != 0))?;

    if let Some(recorded) = setup.recorded
        && usize::from(recorded.seat) == seat
    {
        json.field("recorded_from", since_spawn(recorded.from_frame))?;
    }
    let receives = inputs.filter_map(|(frame, input)| {
        let (lines, hole) = input.received()?;
        Some((frame, lines, hole))
    });
    json.list_unless_empty("receives", receives)?;
    json.close('}')
}

fn key_entry(frame: i32, edge: Edge) -> Option<(Tenths, Key, Direction)> {
    let time = Tenths(frame * TICKS_PER_FRAME as i32 + edge.tick() as i32);
    let direction = if edge.action().is_press() {
        Direction::Down
    } else {
        Direction::Up
    };
    Some((time, Key::of(edge.action())?, direction))
}

/// Each key that is down, with its charge. Of the two sides, the one pressed last is listed last.
fn held_entries(held: HeldKeys) -> Vec<(Key, Tenths)> {
    let left = held.left.map(|charge| (Key::Left, tenths(charge)));
    let right = held.right.map(|charge| (Key::Right, tenths(charge)));
    let sides = if held.right_active {
        [left, right]
    } else {
        [right, left]
    };

    let mut entries: Vec<_> = sides.into_iter().flatten().collect();
    if held.soft {
        entries.push((Key::Soft, Tenths(0)));
    }
    entries
}

fn tenths(value: u16) -> Tenths {
    Tenths(value.into())
}

#[derive(Serialize)]
struct WrittenHandling {
    das: Tenths,
    arr: Tenths,
    dcd: Tenths,
    sdf: SoftDrop,
    guard: Tenths,
}

impl From<Handling> for WrittenHandling {
    fn from(handling: Handling) -> Self {
        Self {
            das: tenths(handling.das_ticks),
            arr: tenths(handling.arr_ticks),
            dcd: tenths(handling.dcd_ticks),
            sdf: match handling.sdf_tenths {
                Some(factor) => SoftDrop::Factor(tenths(factor)),
                None => SoftDrop::Instant,
            },
            guard: tenths(handling.guard_ticks),
        }
    }
}

/// Lays JSON out with each field or item whole on one line. Serde's pretty printer would spread
/// every key press over five.
struct JsonWriter<W> {
    out: W,
    /// How many brackets are open, and so how far a line is indented.
    depth: usize,
    /// Whether nothing has been written since the last opening bracket.
    is_empty: bool,
}

impl<W: Write> JsonWriter<W> {
    fn new(out: W) -> Self {
        Self {
            out,
            depth: 0,
            is_empty: true,
        }
    }

    fn open(&mut self, bracket: char) -> io::Result<()> {
        self.depth += 1;
        self.is_empty = true;
        write!(self.out, "{bracket}")
    }

    fn close(&mut self, bracket: char) -> io::Result<()> {
        self.depth -= 1;
        if !self.is_empty {
            write!(self.out, "\n{:indent$}", "", indent = self.depth)?;
        }
        self.is_empty = false;
        write!(self.out, "{bracket}")
    }

    fn next_line(&mut self) -> io::Result<()> {
        let comma = if self.is_empty { "" } else { "," };
        self.is_empty = false;
        write!(self.out, "{comma}\n{:indent$}", "", indent = self.depth)
    }

    /// Starts a field, whose value must follow.
    fn name(&mut self, name: &str) -> io::Result<()> {
        self.next_line()?;
        write!(self.out, "\"{name}\": ")
    }

    fn field(&mut self, name: &str, value: impl Serialize) -> io::Result<()> {
        self.name(name)?;
        Ok(serde_json::to_writer(&mut self.out, &value)?)
    }

    fn item(&mut self, value: impl Serialize) -> io::Result<()> {
        self.next_line()?;
        Ok(serde_json::to_writer(&mut self.out, &value)?)
    }

    fn list_unless_empty(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item: Serialize>,
    ) -> io::Result<()> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Ok(());
        }
        self.name(name)?;
        self.open('[')?;
        for item in items {
            self.item(item)?;
        }
        self.close(']')
    }

    fn finish(mut self) -> io::Result<()> {
        writeln!(self.out)?;
        self.out.flush()
    }
}
