//! Setting values that check themselves as they are read.

use serde::{Deserialize, Serialize};
use twinwell_sim::Handling;

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number or a string")]
enum Written {
    Number(f64),
    Text(String),
}

fn tenths(number: f64, least: f64) -> Option<u16> {
    Some((number * 10.0).round())
        .filter(|it| (least * 10.0..=Handling::MAX.into()).contains(it))
        .map(|it| it as u16)
}

/// A time, written in frames or as `"117ms"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "f64")]
pub struct Frames {
    pub ticks: u16,
}

impl TryFrom<Written> for Frames {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let frames = match written {
            Written::Number(frames) => Some(frames),
            Written::Text(text) => match text.trim().to_lowercase().strip_suffix("ms") {
                Some(ms) => ms.trim().parse::<f64>().ok().map(|ms| ms * 60.0 / 1000.0),
                None => text.trim().parse().ok(),
            },
        };
        let ticks = frames.and_then(|frames| tenths(frames, 0.0));
        ticks
            .map(|ticks| Self { ticks })
            .ok_or("expected 0 to 600 frames, or milliseconds like \"117ms\"")
    }
}

impl From<Frames> for f64 {
    fn from(frames: Frames) -> Self {
        f64::from(frames.ticks) / 10.0
    }
}

/// A factor, or `"instant"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct SoftDrop {
    pub tenths: Option<u16>,
}

impl TryFrom<Written> for SoftDrop {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let tenths = match written {
            Written::Text(text) => text.trim().eq_ignore_ascii_case("instant").then_some(None),
            Written::Number(f64::INFINITY) => Some(None),
            Written::Number(factor) => tenths(factor, 1.0).map(Some),
        };
        tenths
            .map(|tenths| Self { tenths })
            .ok_or("expected a factor from 1 to 600, or \"instant\"")
    }
}

impl From<SoftDrop> for Written {
    fn from(drop: SoftDrop) -> Self {
        drop.tenths.map_or(Self::Text("instant".into()), |it| {
            Self::Number(f64::from(it) / 10.0)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Within<const LEAST: u8, const MOST: u8>(pub u8);

impl<const LEAST: u8, const MOST: u8> Within<LEAST, MOST> {
    pub fn step(&mut self, by: i8) {
        self.0 = self.0.saturating_add_signed(by).clamp(LEAST, MOST);
    }
}

impl<const LEAST: u8, const MOST: u8> TryFrom<i64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let fitting = u8::try_from(number)
            .ok()
            .filter(|it| (LEAST..=MOST).contains(it));
        fitting
            .map(Self)
            .ok_or(format!("expected a whole number from {LEAST} to {MOST}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl Name {
    /// So that it fits a replay's 128 bytes in any script.
    pub const MAX_CHARACTERS: usize = 32;
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let fits = name.chars().count() <= Self::MAX_CHARACTERS;
        if fits {
            Ok(Self(name))
        } else {
            Err("a name has at most 32 characters")
        }
    }
}

/// Addresses, written as a list or as one string with spaces or commas between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenServers")]
pub struct Servers(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of addresses in quotes")]
enum WrittenServers {
    List(Vec<String>),
    Text(String),
}

impl Servers {
    pub fn typed(text: &str) -> Self {
        let addresses = text.split(|it: char| it == ',' || it.is_whitespace());
        Self(
            addresses
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect(),
        )
    }
}

impl From<WrittenServers> for Servers {
    fn from(written: WrittenServers) -> Self {
        match written {
            WrittenServers::List(list) => Self(list),
            WrittenServers::Text(text) => Self::typed(&text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn servers_are_a_list_or_one_string() {
        for written in [r#"["a:1", "b"]"#, r#"" a:1, b ""#] {
            assert_eq!(
                serde_json::from_str::<Servers>(written).unwrap().0,
                ["a:1", "b"]
            );
        }
    }
}
