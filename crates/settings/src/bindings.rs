//! What can be bound, and the controls that it can be bound to.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize, de::IntoDeserializer};
use twinwell_input::Key;
use winit::keyboard::KeyCode;

pub type Bindings = BTreeMap<Control, Vec<Button>>;

/// Something that can be bound: a key by its place on the keyboard, or a gamepad's button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Button {
    Key(KeyCode),
    Pad(PadButton),
}

/// The left stick counts as the d-pad. Face buttons go by position, since makers letter them differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum PadButton {
    Left,
    Right,
    Up,
    Down,
    South,
    East,
    West,
    North,
    ShoulderLeft,
    ShoulderRight,
    TriggerLeft,
    TriggerRight,
    Select,
    Start,
}

impl Button {
    /// While a menu is open these belong to it, whatever they are bound to.
    pub fn works_menus(self) -> bool {
        use KeyCode::*;
        use PadButton::*;
        matches!(
            self,
            Self::Key(Enter | NumpadEnter | Tab | ArrowUp | ArrowDown | ArrowLeft | ArrowRight)
                | Self::Pad(South | East | Up | Down | Left | Right)
        )
    }
}

impl From<Button> for String {
    fn from(button: Button) -> Self {
        match button {
            Button::Key(code) => format!("{code:?}"),
            Button::Pad(button) => format!("Pad{button:?}"),
        }
    }
}

impl TryFrom<String> for Button {
    type Error = String;

    /// Takes `z`, `up` and `shiftleft` as well as `KeyZ`, `ArrowUp` and `ShiftLeft`.
    fn try_from(written: String) -> Result<Self, String> {
        let name: String = written
            .to_lowercase()
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        let button = match name.strip_prefix("pad") {
            Some(button) => variant_named(button).map(Self::Pad),
            None => [
                ("", ""),
                ("key", ""),
                ("digit", ""),
                ("arrow", ""),
                ("", "left"),
            ]
            .into_iter()
            .find_map(|(before, after)| variant_named(&format!("{before}{name}{after}")))
            .filter(|_| !name.is_empty())
            .map(Self::Key),
        };
        button.ok_or(format!(
            "no key is named {written:?}; names are like KeyZ, ArrowUp, Space or PadSouth"
        ))
    }
}

/// The variant of a plain enum with this name, in any letter case.
fn variant_named<T: fmt::Debug + for<'de> Deserialize<'de>>(name: &str) -> Option<T> {
    let variant = |index: u32| {
        T::deserialize(index.into_deserializer()).map_err(|_: serde::de::value::Error| ())
    };
    (0..)
        .map_while(|index| variant(index).ok())
        .find(|it| format!("{it:?}").eq_ignore_ascii_case(name))
}

impl fmt::Display for Button {
    /// `ShiftLeft` as "Shift Left", and `KeyZ` as "Z".
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = String::from(*self);
        let name = ["Key", "Digit", "Arrow"]
            .iter()
            .find_map(|it| name.strip_prefix(it))
            .unwrap_or(&name);
        let name = name
            .replace("Control", "Ctrl")
            .replace("Shoulder", "Bumper");
        name.char_indices().try_for_each(|(index, letter)| {
            write!(
                out,
                "{}{letter}",
                if index > 0 && letter.is_uppercase() {
                    " "
                } else {
                    ""
                }
            )
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Control {
    Play(Key),
    Restart,
    Undo,
}

const CONTROL_NAMES: &str = "left, right, soft, hard, cw, ccw, flip, hold, restart and undo";

impl From<Control> for String {
    fn from(control: Control) -> Self {
        control
            .key()
            .map_or(format!("{control:?}"), |key| format!("{key:?}"))
            .to_lowercase()
    }
}

impl TryFrom<String> for Control {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut all = Key::ALL
            .map(Self::Play)
            .into_iter()
            .chain([Self::Restart, Self::Undo]);
        all.find(|&control| String::from(control) == name)
            .ok_or(format!(
                "no control is named {name:?}; they are {CONTROL_NAMES}"
            ))
    }
}

impl Control {
    pub fn key(self) -> Option<Key> {
        if let Self::Play(key) = self {
            Some(key)
        } else {
            None
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Play(Key::Left) => "Move left",
            Self::Play(Key::Right) => "Move right",
            Self::Play(Key::Soft) => "Soft drop",
            Self::Play(Key::Hard) => "Hard drop",
            Self::Play(Key::Cw) => "Turn right",
            Self::Play(Key::Ccw) => "Turn left",
            Self::Play(Key::Flip) => "Half turn",
            Self::Play(Key::Hold) => "Hold",
            Self::Restart => "Restart",
            Self::Undo => "Undo",
        }
    }
}
