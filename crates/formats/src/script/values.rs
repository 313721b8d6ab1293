//! A script's single values. Each checks itself as it is read, so that an error names its line.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, Unexpected, Visitor},
};
use twinwell_sim::{Board, Cell, Piece};

/// A number with one decimal: a time in frames and ticks, or a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tenths(pub(super) i32);

impl Tenths {
    /// Well past the longest replay, and within an `i32`.
    const MAX: f64 = 1e9;
    /// Allows for a decimal that has no exact binary form.
    const ROUNDING_ERROR: f64 = 1e-4;

    fn new<E: Error>(number: f64) -> Result<Self, E> {
        let tenths = (number * 10.0).round();
        if tenths.abs() > Self::MAX {
            return Err(E::custom(format!("{number:e} is out of range")));
        }
        if (number * 10.0 - tenths).abs() > Self::ROUNDING_ERROR {
            return Err(E::custom(format!(
                "{number} has more than one decimal; a frame has ten ticks"
            )));
        }
        Ok(Self(tenths as i32))
    }
}

impl<'de> Deserialize<'de> for Tenths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FramesVisitor)
    }
}

impl Serialize for Tenths {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(f64::from(self.0) / 10.0)
    }
}

struct FramesVisitor;

impl Visitor<'_> for FramesVisitor {
    type Value = Tenths;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number of frames")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Tenths, E> {
        Tenths::new(number)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Tenths, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Tenths, E> {
        self.visit_f64(number as f64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SoftDrop {
    Factor(Tenths),
    Instant,
}

impl<'de> Deserialize<'de> for SoftDrop {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SoftDropVisitor)
    }
}

impl Serialize for SoftDrop {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Factor(factor) => factor.serialize(serializer),
            Self::Instant => serializer.serialize_str("instant"),
        }
    }
}

struct SoftDropVisitor;

impl Visitor<'_> for SoftDropVisitor {
    type Value = SoftDrop;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number or \"instant\"")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<SoftDrop, E> {
        Tenths::new(number).map(SoftDrop::Factor)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<SoftDrop, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<SoftDrop, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<SoftDrop, E> {
        if text.eq_ignore_ascii_case("instant") {
            Ok(SoftDrop::Instant)
        } else {
            Err(E::invalid_value(Unexpected::Str(text), &self))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase", expecting = "\"down\" or \"up\"")]
pub(super) enum Direction {
    Down,
    Up,
}

#[derive(Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Column(pub(super) u8);

impl TryFrom<i64> for Column {
    type Error = String;

    fn try_from(column: i64) -> Result<Self, String> {
        if (0..Board::WIDTH as i64).contains(&column) {
            Ok(Self(column as u8))
        } else {
            Err(format!("column {column} is not from 0 to 9"))
        }
    }
}

/// Pieces, written as their letters.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Queue(pub(super) Vec<Piece>);

impl TryFrom<String> for Queue {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut pieces = Vec::new();
        for letter in text.chars().filter(|letter| !letter.is_whitespace()) {
            match Piece::from_letter(letter) {
                Some(piece) => pieces.push(piece),
                None => return Err(format!("{letter:?} is not one of IOTSZJL")),
            }
        }
        Ok(Self(pieces))
    }
}

/// A board's row, written with a letter for each filled cell and a dot for each empty one.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Row(pub(super) [Option<Cell>; Board::WIDTH]);

impl TryFrom<String> for Row {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut cells = Vec::new();
        for letter in text.chars() {
            let cell = Cell::from_letter(letter);
            if cell.is_none() && letter != '.' {
                return Err(format!("{letter:?} is not one of .GIOTSZJL"));
            }
            cells.push(cell);
        }
        match cells[..].try_into() {
            Ok(row) => Ok(Self(row)),
            Err(_) => Err(format!("a board row has 10 cells, not {}", cells.len())),
        }
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;

    use super::*;

    #[test]
    fn every_time_in_the_longest_replay_comes_back_exactly() {
        let mut rng = Mulberry32::new(1);
        let anywhere = (0..2000).map(|_| rng.below(80_000_000) as i32);
        for tick in anywhere.chain([-36_000, -1, 0, 79_999_999]) {
            let written = serde_json::to_string(&Tenths(tick)).unwrap();
            assert_eq!(
                serde_json::from_str::<Tenths>(&written).unwrap(),
                Tenths(tick)
            );
        }
    }
}
