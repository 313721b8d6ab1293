//! The pieces that a setup deals before those of the seed, and their packed form.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::Piece;

const MAX_PIECES: usize = 4096;
/// Fills the last byte of an odd number of pieces.
const PADDING: u8 = 15;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Queue(pub(crate) heapless::Vec<Piece, MAX_PIECES>);

/// Two pieces a byte, the first in the low nibble.
type Packed = heapless::Vec<u8, { MAX_PIECES / 2 }>;

fn pack(pair: &[Piece]) -> u8 {
    let second = pair.get(1).map_or(PADDING, |&piece| piece as u8);
    pair[0] as u8 | second << 4
}

impl Serialize for Queue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let packed: Packed = self.0.chunks(2).map(pack).collect();
        packed.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Queue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut queue = Self::default();
        for byte in Packed::deserialize(deserializer)? {
            for code in [byte & 15, byte >> 4] {
                match Piece::ALL.get(usize::from(code)) {
                    Some(&piece) => queue.0.extend([piece]),
                    None if code == PADDING => {}
                    None => return Err(D::Error::custom("bad piece")),
                }
            }
        }
        Ok(queue)
    }
}
