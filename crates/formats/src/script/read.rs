//! Parses a script as it streams in, and words its errors for the person who wrote it.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use anyhow::{Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use twinwell_replay::Replay;
use twinwell_sim::Game;
use twinwell_text::{decode, decode_lossy, printable, quote_advice};

use super::{
    any_case::AnyCase,
    limits::{LimitedText, MAX_SCRIPT_BYTES, SCRIPT_TOO_LARGE},
    play::play,
    schema::Script,
};

/// This much of a script's start is kept, to explain errors. It holds any that was typed by hand.
const HEAD_BYTES: usize = 1 << 20;
const REPLAY_MAGIC: &[u8] = b"\x89TWR";
/// An error may quote the script, so it is cut after this many characters.
const MAX_CAUSE_CHARACTERS: usize = 300;

/// Plays the script in a file, or on standard input for `-`.
pub fn run_file(path: &Path) -> Result<Replay<Game>> {
    if path == Path::new("-") {
        return play(parse(io::stdin().lock())?);
    }
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MAX_SCRIPT_BYTES, SCRIPT_TOO_LARGE);
    play(parse(file)?)
}

/// Plays a script in UTF-8, or in UTF-16 with a byte order mark.
pub fn run(bytes: &[u8]) -> Result<Replay<Game>> {
    play(parse(bytes)?)
}

fn parse(mut stream: impl Read) -> Result<Script> {
    let mut head = Vec::new();
    stream
        .by_ref()
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut head)?;
    ensure!(
        !head.starts_with(REPLAY_MAGIC),
        "this is a replay, not a script; `twinwell export FILE --to script` makes one of it"
    );

    if head.len() < HEAD_BYTES {
        ensure!(
            decode(&head).is_some(),
            "not a script: expected JSON in UTF-8 or UTF-16"
        );
        // A terminal would wait for more if it were read again after its end.
        return parse_json(&mut head.as_slice(), &head);
    }
    parse_json(&mut head.as_slice().chain(stream), &head)
}

fn parse_json(stream: &mut dyn Read, head: &[u8]) -> Result<Script> {
    let utf8 = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream);
    match serde_json::from_reader(BufReader::new(LimitedText::new(utf8))) {
        Ok(AnyCase(script)) => Ok(script),
        Err(error) => Err(explain(error, head)),
    }
}

fn explain(error: serde_json::Error, head: &[u8]) -> anyhow::Error {
    if error.is_io() {
        return io::Error::from(error).into();
    }
    let line = error.line();
    let column = error.column();

    // The place moves to the front, where cutting a long cause cannot lose it.
    let message = error.to_string();
    let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let cause: String = cause.chars().take(MAX_CAUSE_CHARACTERS).collect();

    let advice = if error.is_syntax() {
        quote_advice(&decode_lossy(head), line)
    } else {
        ""
    };
    anyhow!(
        "line {line}, column {column}: {}{advice}",
        printable(&cause)
    )
}
