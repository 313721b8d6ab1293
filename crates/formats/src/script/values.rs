//! A script's values. Each checks itself as it is read, so that an error names its line.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};
use twinwell_sim::{Board, Cell, Piece};

/// A number with one decimal: a time in frames and ticks, or a factor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tenths(pub(super) i32);

impl Tenths {
    fn new<E: Error>(number: f64) -> Result<Self, E> {
        let tenths = (number * 10.0).round();
        if tenths.abs() > 1e9 {
            Err(E::custom(format!("{number:e} is out of range")))
        } else if (number * 10.0 - tenths).abs() > 1e-4 {
            Err(E::custom(format!(
                "{number} has more than one decimal; a frame has ten ticks"
            )))
        } else {
            Ok(Self(tenths as i32))
        }
    }
}

impl<'de> Deserialize<'de> for Tenths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(Number { or_instant: false })
            .map(|it| it.unwrap_or(Self(0)))
    }
}

impl Serialize for Tenths {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(f64::from(self.0) / 10.0)
    }
}

/// A soft-drop factor; `None` is `"instant"`.
pub(super) struct Sdf(pub(super) Option<Tenths>);

impl<'de> Deserialize<'de> for Sdf {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(Number { or_instant: true })
            .map(Self)
    }
}

impl Serialize for Sdf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(factor) => factor.serialize(serializer),
            None => serializer.serialize_str("instant"),
        }
    }
}

struct Number {
    or_instant: bool,
}

impl Visitor<'_> for Number {
    type Value = Option<Tenths>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.or_instant {
            "a number or \"instant\""
        } else {
            "a number of frames"
        })
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        Tenths::new(number).map(Some)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        if self.or_instant && text == "instant" {
            return Ok(None);
        }
        Err(E::invalid_value(serde::de::Unexpected::Str(text), &self))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Down,
    Up,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "i64")]
pub(super) struct Column(pub(super) u8);

impl TryFrom<i64> for Column {
    type Error = String;

    fn try_from(column: i64) -> Result<Self, String> {
        let in_well = u8::try_from(column)
            .ok()
            .filter(|&it| usize::from(it) < Board::WIDTH);
        in_well
            .map(Self)
            .ok_or_else(|| format!("column {column} is not from 0 to 9"))
    }
}

/// Pieces, by letter.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Word(pub(super) Vec<Piece>);

impl TryFrom<String> for Word {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let piece =
            |letter| Piece::from_letter(letter).ok_or(format!("{letter:?} is not one of IOTSZJL"));
        text.chars()
            .filter(|letter| !letter.is_whitespace())
            .map(piece)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.0.into_iter().map(Piece::letter).collect()
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Row(pub(super) [Option<Cell>; Board::WIDTH]);

impl TryFrom<String> for Row {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let cell = |letter| match letter {
            '.' => Ok(None),
            _ => Cell::from_letter(letter)
                .map(Some)
                .ok_or(format!("{letter:?} is not one of .GIOTSZJL")),
        };
        let cells: Vec<_> = text.chars().map(cell).collect::<Result<_, _>>()?;
        let count = cells.len();
        cells
            .try_into()
            .map(Self)
            .map_err(|_| format!("a board row has 10 cells, not {count}"))
    }
}

impl From<Row> for String {
    fn from(row: Row) -> Self {
        row.0
            .into_iter()
            .map(|cell| cell.map_or('.', Cell::letter))
            .collect()
    }
}

/// Refuses a list as soon as it is too long, before it can use much memory.
pub(super) fn at_most<'de, D: Deserializer<'de>, T: Deserialize<'de>, const MOST: usize>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            write!(out, "a list of at most {}", self.0)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                items.push(item);
                if items.len() > self.0 {
                    return Err(A::Error::custom(format!(
                        "this list holds at most {}",
                        self.0
                    )));
                }
            }
            Ok(items)
        }
    }

    deserializer.deserialize_seq(List(MOST, PhantomData))
}
