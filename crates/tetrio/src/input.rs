//! A frame's actions as a replay stores them.
//!
//! Nearly every action is a key at an exact tenth of a frame, and takes one byte: the key and its
//! direction in the high nibble, which the replay's packing predicts well, and the tenth in the low
//! one. Any other action is [`SPELLED_OUT`] and then its bincode.
//!
//! After a stall, TETR.IO can put more into one frame than any input could hold. The setup keeps
//! such a *crowded frame*, and the input is [`CROWDED`] and then its index. So nothing is rounded or
//! moved, and a frame of the replay is still a frame of the game.

use std::{fmt, iter};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};

use crate::{Action, Key, Setup};

const SPELLED_OUT: u8 = 0xFF;
const CROWDED: u8 = 0xFE;
/// Under the platform's 64, since a replay keeps every input in memory at its full size.
const MAX_BYTES: usize = 31;

/// All that happens to one player in one frame. Any bytes are a valid input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    bytes: [u8; MAX_BYTES],
    length: u8,
}

impl Input {
    /// Stores a frame's actions. If they do not fit, they are added to the setup's crowded frames.
    pub fn new(actions: &[Action], setup: &mut Setup) -> Self {
        let mut bytes = Vec::new();
        for action in actions {
            match short_code(action) {
                Some(code) => bytes.push(code),
                None => append(SPELLED_OUT, action, &mut bytes),
            }
        }
        if bytes.len() > MAX_BYTES {
            bytes.clear();
            append(CROWDED, &setup.crowded_frames.len(), &mut bytes);
            setup.crowded_frames.push(actions.to_vec());
        }
        let mut input = Self::default();
        input.bytes[..bytes.len()].copy_from_slice(&bytes);
        input.length = bytes.len() as u8;
        input
    }

    /// The frame's actions, in order. They stop at the first byte that means nothing.
    pub fn actions<'a>(&'a self, setup: &'a Setup) -> impl Iterator<Item = Action> + 'a {
        let mut bytes = self.bytes();
        let crowded = match bytes {
            [CROWDED, index @ ..] => twinwell_codec::decode::<u32>(index)
                .and_then(|index| setup.crowded_frames.get(index as usize)),
            _ => None,
        };
        let own = iter::from_fn(move || {
            let code = *bytes.split_off_first()?;
            if code != SPELLED_OUT {
                return from_short_code(code);
            }
            let (action, used) = twinwell_codec::decode_prefix(bytes)?;
            bytes = &bytes[used..];
            Some(action)
        });
        crowded.into_iter().flatten().copied().chain(own)
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

fn append(code: u8, value: &impl Serialize, bytes: &mut Vec<u8>) {
    twinwell_codec::append(&(code, value), bytes).expect("plain data can be encoded");
}

fn short_code(action: &Action) -> Option<u8> {
    let (high, subframe) = match *action {
        Action::Press { key, subframe, .. } => (2 * key as u8, subframe),
        Action::Release { key, subframe } => (2 * key as u8 + 1, subframe),
        _ => return None,
    };
    let code = high << 4 | ((subframe * 10.0) as u8).min(9);
    (from_short_code(code) == Some(*action)).then_some(code)
}

fn from_short_code(code: u8) -> Option<Action> {
    let key = Key::ALL[usize::from(code >> 5)];
    let tenths = code & 15;
    let subframe = f64::from(tenths) / 10.0;
    if tenths > 9 {
        None
    } else if code & 16 == 0 {
        Some(Action::Press {
            key,
            subframe,
            is_hoisted: false,
        })
    } else {
        Some(Action::Release { key, subframe })
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.bytes())
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(InputVisitor)
    }
}

struct InputVisitor;

impl<'de> Visitor<'de> for InputVisitor {
    type Value = Input;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "at most {MAX_BYTES} bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Input, A::Error> {
        let mut input = Input::default();
        while let Some(byte) = bytes.next_element()? {
            let Some(place) = input.bytes.get_mut(usize::from(input.length)) else {
                return Err(A::Error::invalid_length(MAX_BYTES + 1, &self));
            };
            *place = byte;
            input.length += 1;
        }
        Ok(input)
    }
}
