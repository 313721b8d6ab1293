//! Turns a `.ttr` or `.ttrm` file into a replay.

mod events;
mod json;
mod layout;
mod options;
mod recording;
mod results;

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Header, Replay};
use twinwell_text::printable_start;

use self::{
    layout::{Entry, File},
    recording::Recording,
};
use crate::{Action, Error, Game, Input, Record, Refused, Round, Setup, setup::MAX_FRAMES};

/// The largest file that [`import`] reads. A long match has about 2 MB.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Reads a TETR.IO replay, and plays it through to store its checksums.
///
/// Rounds that cannot be simulated are left out, and listed in the replay's [`Record`]. It is an
/// error only if that leaves none. [`check`](crate::check) says whether the rest play as recorded.
pub fn import(bytes: &[u8]) -> Result<Replay<Game>, Error> {
    let file = parse(bytes)?;
    let date = file.ts.text().and_then(seconds_since_1970);
    let mut builder = Builder {
        date,
        names: Vec::new(),
        setup: Setup::default(),
        actions: Vec::new(),
        record: Record {
            mode: file.mode().map(|mode| format!("{mode:.40}")),
            refused: Vec::new(),
            rounds: Vec::new(),
        },
    };
    for (round, entries) in (1..).zip(file.into_rounds()) {
        if let Err(reason) = builder.add_round(round, entries) {
            builder.record.refused.push(Refused { round, reason });
        }
    }
    builder.finish()
}

/// Whether this file is for [`import`], and not one of Twinwell's scripts, which are JSON too.
/// It goes by names near the start, so a file that is cut or damaged still gets our error.
pub fn is_tetrio_file(bytes: &[u8]) -> bool {
    const START_BYTES: usize = 64 << 10;
    const NAMES: [&str; 7] = [
        "gamemode",
        "gametype",
        "endcontext",
        "ismulti",
        "replay",
        "replays",
        "subframe",
    ];
    let start = twinwell_text::decode_lossy(&bytes[..bytes.len().min(START_BYTES)]);
    let has_field = |name: &&str| {
        let quoted = format!("\"{name}\"");
        let mut after_each = start.split(&quoted).skip(1);
        after_each.any(|rest| rest.trim_start().starts_with(':'))
    };
    start.trim_start().starts_with('{') && NAMES.iter().any(has_field)
}

fn parse(bytes: &[u8]) -> Result<File, Error> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge("64 MiB"));
    }
    match twinwell_text::decode(bytes) {
        Some(text) => json::parse(&text),
        // It may have been cut in the middle of a character.
        None if is_tetrio_file(bytes) => Err(Error::Damaged(
            "it is cut short, or some of it is not text".to_owned(),
        )),
        None => Err(Error::NotAReplay("it is not text".to_owned())),
    }
}

fn seconds_since_1970(date: &str) -> Option<u64> {
    let timestamp: jiff::Timestamp = date.parse().ok()?;
    timestamp.as_second().try_into().ok()
}

/// The rounds that have been read so far.
struct Builder {
    date: Option<u64>,
    /// In the order of the first round that has one or two players.
    names: Vec<Option<String>>,
    setup: Setup,
    /// For each of the setup's rounds, and each seat.
    actions: Vec<Vec<Vec<(u32, Action)>>>,
    record: Record,
}

impl Builder {
    /// The error is the reason why the round is refused.
    fn add_round(&mut self, number: u32, entries: Vec<Entry>) -> Result<(), String> {
        let players = entries.len();
        if !(1..=2).contains(&players) {
            return Err(format!("a round of {players} players is not simulated"));
        }
        let read = |entry| recording::read(entry, self.date);
        let (mut names, recordings): (Vec<_>, Vec<_>) = entries.into_iter().map(read).unzip();
        let is_swapped = names != self.names && names.iter().rev().eq(&self.names);
        if is_swapped {
            names.reverse();
        }
        // Until a round is accepted, other players may take the seats.
        if self.setup.rounds.is_empty() {
            self.names.clone_from(&names);
        }
        let mut recordings: Vec<Recording> = recordings.into_iter().collect::<Result<_, _>>()?;
        if names != self.names {
            return Err("its players are not those of the first round".to_owned());
        }
        if is_swapped {
            recordings.reverse();
        }

        let seats = recordings.iter().map(|each| each.seat).collect();
        self.setup.rounds.push(Round { number, seats });
        let parts = recordings.into_iter();
        let (actions, recorded) = parts.map(|each| (each.actions, each.recorded)).unzip();
        self.actions.push(actions);
        self.record.rounds.push(recorded);
        Ok(())
    }

    fn finish(mut self) -> Result<Replay<Game>, Error> {
        if self.setup.rounds.is_empty() {
            return Err(match self.record.refused.first() {
                Some(first) => Error::Refused(printable_start(&first.reason)),
                None => Error::NotAReplay("it has no games".to_owned()),
            });
        }
        if self.setup.frames() > MAX_FRAMES {
            return Err(Error::TooLarge("12 hours"));
        }
        let seats = 0..self.names.len();
        let inputs = seats.map(|seat| self.inputs(seat)).collect();

        let seed = self.setup.rounds[0].seats[0].seed;
        let mut header = Header::<Game>::new(self.setup, seed);
        header.date = self.date;
        for (place, name) in header.names.iter_mut().zip(self.names) {
            if let Some(name) = name.filter(|name| !name.is_empty()) {
                let end = name.floor_char_boundary(Header::<Game>::MAX_NAME_BYTES);
                *place = name[..end].to_owned();
            }
        }
        let mut replay = play(header, inputs)?;
        self.record.store_in(&mut replay)?;
        Ok(replay)
    }

    /// One seat's inputs that are not empty, each with its frame of the replay.
    fn inputs(&mut self, seat: usize) -> Vec<(u32, Input)> {
        let starts: Vec<u32> = self.setup.round_spans().map(|span| span.start).collect();
        let mut inputs = Vec::new();
        for (start, round) in starts.into_iter().zip(&self.actions) {
            for same_frame in round[seat].chunk_by(|first, second| first.0 == second.0) {
                let actions: Vec<Action> = same_frame.iter().map(|&(_, action)| action).collect();
                let input = Input::new(&actions, &mut self.setup);
                inputs.push((start + same_frame[0].0, input));
            }
        }
        inputs
    }
}

fn play(header: Header<Game>, inputs: Vec<Vec<(u32, Input)>>) -> Result<Replay<Game>, Error> {
    let mut replay = Replay::new(header)?;
    let mut game = replay.header().start();
    let mut seats: Vec<_> = inputs.iter().map(|seat| seat.iter().peekable()).collect();
    let mut frame_inputs = vec![Input::default(); seats.len()];
    while !game.is_over() {
        for (input, seat) in frame_inputs.iter_mut().zip(&mut seats) {
            let next = seat.next_if(|(frame, _)| *frame == game.frame());
            *input = next.map_or_else(Input::default, |&(_, input)| input);
        }
        game.step(&replay.header().setup, &frame_inputs, &mut |_| {});
        replay.push(&frame_inputs, &game);
    }
    replay.finish(Ending::Finished, &game);
    if replay.frames() < game.frame() {
        return Err(Error::TooLarge("900,000 frames with a key in them"));
    }
    Ok(replay)
}
