//! Whole files, from their bytes to their verdict. The tests of single rules are in `src/tests`.
//!
//! Both samples hold the same round, in a well four rows high, with figures worked out from the
//! rules. `first` clears two lines with J, L, S, T, Z and O. `second` takes the row that this
//! sends, and tops out by dropping J, L and S in the middle.

mod bad;
mod checking;
mod importing;
mod random;
mod real;

use serde_json::Value;
use twinwell_replay::Replay;
use twinwell_tetrio::{Game, check, import};

const NEW: &str = include_str!("../samples/new.ttrm");
const OLD: &str = include_str!("../samples/old.ttrm");

fn parsed(sample: &str) -> Value {
    serde_json::from_str(sample).unwrap()
}

/// The new sample, with its round so many times.
fn with_rounds(count: usize) -> Value {
    let mut file = parsed(NEW);
    file["replay"]["rounds"] = vec![file["replay"]["rounds"][0].clone(); count].into();
    file
}

/// One player's game in a file of the new layout. Rounds count from 0.
fn game(file: &mut Value, round: usize, player: usize) -> &mut Value {
    &mut file["replay"]["rounds"][round][player]["replay"]
}

fn events(game: &mut Value) -> &mut Vec<Value> {
    game["events"].as_array_mut().unwrap()
}

/// Imports a file, and takes it through its compact form.
fn open(file: &Value) -> Replay<Game> {
    let imported = import(file.to_string().as_bytes()).unwrap();
    Replay::from_link(&imported.to_link("").unwrap()).unwrap()
}

fn differences(file: &Value) -> Vec<String> {
    let differences = check(&open(file)).unwrap();
    differences.iter().map(ToString::to_string).collect()
}

fn error(bytes: impl AsRef<[u8]>) -> String {
    import(bytes.as_ref()).unwrap_err().to_string()
}
