//! Bindings: the buttons that a player presses, and the controls that those work.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Serialize,
    de::{
        DeserializeOwned,
        value::{self, U32Deserializer},
    },
};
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

/// The left stick counts as the d-pad. Face buttons go by position, since makers letter them
/// differently.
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
            None => key_named(&name).map(Self::Key),
        };
        button.ok_or(format!(
            "no key is named {written:?}; names are like KeyZ, ArrowUp, Space or PadSouth"
        ))
    }
}

/// A key by its name, or by the short form of it. A bare `shift` is the left one.
fn key_named(name: &str) -> Option<KeyCode> {
    if name.is_empty() {
        return None;
    }
    let full_names = [
        name.to_owned(),
        format!("key{name}"),
        format!("digit{name}"),
        format!("arrow{name}"),
        format!("{name}left"),
    ];
    full_names.iter().find_map(|name| variant_named(name))
}

/// The variant of a plain enum with this name, in any letter case.
///
/// Winit does not list its keys, but serde can make each variant from its index.
fn variant_named<T: fmt::Debug + DeserializeOwned>(name: &str) -> Option<T> {
    let variant_at = |index| T::deserialize(U32Deserializer::<value::Error>::new(index)).ok();
    let mut variants = (0..).map_while(variant_at);
    variants.find(|variant| format!("{variant:?}").eq_ignore_ascii_case(name))
}

impl fmt::Display for Button {
    /// `ShiftLeft` as "Shift Left", and `KeyZ` as "Z".
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = String::from(*self);
        let name = ["Key", "Digit", "Arrow"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(&name);
        let name = name
            .replace("Control", "Ctrl")
            .replace("Shoulder", "Bumper");
        for (index, letter) in name.char_indices() {
            if index > 0 && letter.is_uppercase() {
                write!(out, " ")?;
            }
            write!(out, "{letter}")?;
        }
        Ok(())
    }
}

/// What a button does.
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
        match control {
            Control::Play(key) => format!("{key:?}").to_lowercase(),
            Control::Restart => "restart".into(),
            Control::Undo => "undo".into(),
        }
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
