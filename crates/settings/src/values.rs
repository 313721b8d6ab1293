//! Setting values that check themselves as they are read.

use serde::{Deserialize, Serialize};
use twinwell_sim::Handling;

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number or a string")]
enum Written {
    Number(f64),
    Text(String),
}

/// `None` if the number is below `least` or above what handling allows.
fn to_tenths(number: f64, least: f64) -> Option<u16> {
    let tenths = (number * 10.0).round();
    let allowed = least * 10.0..=Handling::MAX.into();
    allowed.contains(&tenths).then_some(tenths as u16)
}

fn parse_frames(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    match text.strip_suffix("ms") {
        Some(number) => {
            let milliseconds: f64 = number.trim().parse().ok()?;
            Some(milliseconds * 60.0 / 1000.0)
        }
        None => text.parse().ok(),
    }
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
        const EXPECTED: &str = "expected 0 to 600 frames, or milliseconds like \"117ms\"";
        let frames = match written {
            Written::Number(frames) => frames,
            Written::Text(text) => parse_frames(&text).ok_or(EXPECTED)?,
        };
        let ticks = to_tenths(frames, 0.0).ok_or(EXPECTED)?;
        Ok(Self { ticks })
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
    /// `None` is instant.
    pub tenths: Option<u16>,
}

impl TryFrom<Written> for SoftDrop {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        const EXPECTED: &str = "expected a factor from 1 to 600, or \"instant\"";
        let tenths = match written {
            Written::Text(text) if text.trim().eq_ignore_ascii_case("instant") => None,
            Written::Text(_) => return Err(EXPECTED),
            Written::Number(f64::INFINITY) => None,
            Written::Number(factor) => Some(to_tenths(factor, 1.0).ok_or(EXPECTED)?),
        };
        Ok(Self { tenths })
    }
}

impl From<SoftDrop> for Written {
    fn from(drop: SoftDrop) -> Self {
        match drop.tenths {
            Some(tenths) => Self::Number(f64::from(tenths) / 10.0),
            None => Self::Text("instant".into()),
        }
    }
}

/// A whole number from `LEAST` to `MOST`.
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
        match u8::try_from(number) {
            Ok(number) if (LEAST..=MOST).contains(&number) => Ok(Self(number)),
            _ => Err(format!("expected a whole number from {LEAST} to {MOST}")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl Name {
    /// So that it fits a replay's 128 bytes in any alphabet.
    pub const MAX_CHARACTERS: usize = 32;
    /// As in `default.toml`.
    pub const DEFAULT: &str = "Player";

    /// Whether nothing of this name would show.
    pub fn is_blank(name: &str) -> bool {
        let is_zero_width =
            |letter| matches!(letter, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
        name.chars()
            .all(|letter| letter.is_whitespace() || letter.is_control() || is_zero_width(letter))
    }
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
        let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
        let addresses = words.filter(|word| !word.is_empty());
        Self(addresses.map(String::from).collect())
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
