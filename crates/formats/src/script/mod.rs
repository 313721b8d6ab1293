//! Scripts: the readable form of a replay, as `docs/replays.md` describes it.

mod run;
mod values;
mod write;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use twinwell_files::{read_at_most, read_file_at_most};
use twinwell_input::Key;
use twinwell_sim::{Kicks, Mode, Rules};
use twinwell_text::{printable, quote_advice};

use self::values::{Column, Direction, Row, Sdf, Tenths, Word};
pub use self::write::from_replay;
use crate::Replay;

const MAX_SCRIPT_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "too large: the limit is 16 MiB a script";

#[derive(Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a script: an object with mode, seed, frames and players"
)]
struct Script {
    version: Option<u32>,
    mode: Mode,
    #[serde(default)]
    seed: u32,
    /// By default, up to and including the last key's.
    frames: Option<u32>,
    /// The seat that gives up once those frames are played.
    #[serde(skip_serializing_if = "is_default")]
    forfeit: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    kicks: Kicks,
    #[serde(default, skip_serializing_if = "is_default")]
    countdown: u16,
    #[serde(skip_serializing_if = "is_default")]
    first_to: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    rules: Rules,
    #[serde(default, skip_serializing_if = "is_default")]
    queue: Word,
    /// From the top row down.
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "values::at_most::<_, _, 40>"
    )]
    board: Vec<Row>,
    #[serde(deserialize_with = "values::at_most::<_, _, 2>")]
    players: Vec<ScriptPlayer>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a player: an object with keys")]
struct ScriptPlayer {
    name: Option<String>,
    #[serde(default)]
    handling: ScriptHandling,
    /// Keys that are down at the start, in the order pressed, each with its charge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    held: Vec<(Key, Tenths)>,
    #[serde(default)]
    keys: Vec<(Tenths, Key, Direction)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    holes: Vec<(i32, Column)>,
    /// From this frame the player's garbage is what `receives` lists: frame, lines and hole.
    #[serde(skip_serializing_if = "is_default")]
    recorded_from: Option<i32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    receives: Vec<(i32, u8, Column)>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ScriptHandling {
    das: Option<Tenths>,
    arr: Option<Tenths>,
    dcd: Option<Tenths>,
    sdf: Option<Sdf>,
    guard: Option<Tenths>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Plays the script in a file, or on standard input for `-`.
pub fn run_file(path: &Path) -> Result<Replay> {
    let bytes = if path == Path::new("-") {
        read_at_most(std::io::stdin(), MAX_SCRIPT_BYTES)?
    } else {
        read_file_at_most(path, MAX_SCRIPT_BYTES)?
    };
    run(&bytes.context(TOO_LARGE)?)
}

/// Plays a script, however an editor saved it.
pub fn run(bytes: &[u8]) -> Result<Replay> {
    if bytes.len() > MAX_SCRIPT_BYTES {
        bail!(TOO_LARGE);
    } else if bytes.starts_with(b"\x89TWR") {
        bail!("this is a replay, not a script; `twinwell export FILE --to script` makes one of it");
    }
    let text =
        twinwell_text::decode(bytes).context("not a script: expected JSON in UTF-8 or UTF-16")?;
    let text = fold_case(text.into_owned());
    let script: Script = serde_json::from_str(&text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&message[..], |(cause, _)| cause);
        let cause: String = printable(cause).chars().take(300).collect();
        let advice = if error.is_syntax() {
            quote_advice(&text, error.line())
        } else {
            ""
        };
        anyhow!(
            "line {}, column {}: {cause}{advice}",
            error.line(),
            error.column()
        )
    })?;
    script.play()
}

/// Lowers every JSON string but the players' names, and moves nothing, so errors keep their place.
fn fold_case(text: String) -> String {
    let mut bytes = text.into_bytes();
    let (mut opened, mut is_name, mut index) = (None, false, 0);
    while index < bytes.len() {
        match (bytes[index], opened) {
            (b'"', None) => opened = Some(index + 1),
            (b'"', Some(start)) => {
                if !is_name {
                    bytes[start..index].make_ascii_lowercase();
                }
                (is_name, opened) = (!is_name && bytes[start..index] == *b"name", None);
            }
            (b'\\', Some(_)) => index += 1,
            (b',' | b'}', None) => is_name = false,
            _ => {}
        }
        index += 1;
    }
    String::from_utf8(bytes).unwrap_or_default()
}
