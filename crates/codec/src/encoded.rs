//! Encodes one value after another into the same memory, and decodes them again.

use serde::{Serialize, de::DeserializeOwned};
use twinwell_core::encoder;

use crate::{EncodeError, MAX_DECODED_BYTES, decoder};

/// The bytes of the value that was last encoded. It gives what [`encode`](crate::encode) and
/// [`decode`](crate::decode) do, only faster.
#[derive(Default)]
pub struct Encoded {
    memory: Vec<u8>,
    length: usize,
}

impl Encoded {
    /// Encodes a value in place of the last.
    pub fn set(&mut self, value: &impl Serialize) -> Result<(), EncodeError> {
        let capacity = self.memory.len();
        if let Ok(rest) = encoder::encode(value, &mut self.memory[..]) {
            self.length = capacity - rest.len();
            return Ok(());
        }
        self.memory = crate::encode(value)?;
        self.length = self.memory.len();
        // The next value may well be a little larger.
        self.memory.resize(self.length + self.length / 4, 0);
        Ok(())
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.memory[..self.length]
    }

    /// Replaces a value, which saves moving a large one. `false` if the bytes do not read back.
    #[must_use]
    pub fn decode_into<T: DeserializeOwned>(&self, place: &mut T) -> bool {
        // bincode counts a byte as eight at most, so these cannot pass its limit.
        if self.length < MAX_DECODED_BYTES / 8 && decoder::decode_into(self.bytes(), place) {
            return true;
        }
        crate::decode(self.bytes())
            .map(|value| *place = value)
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, ffi::CString};

    use proptest::{collection, option, prelude::*};
    use serde::Deserialize;

    use super::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Newtype(bool);

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Pair(f32, f64);

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Named {
        text: String,
        bytes: CString,
    }

    /// Every shape that serde has.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Value {
        Nothing,
        Unsigned(u8, u16, u32, u64),
        Signed(i8, i16, i32, i64),
        Structs {
            unit: (Unit, ()),
            newtype: Newtype,
            pair: Pair,
            named: Named,
        },
        Optional(Option<Box<Value>>),
        List(Vec<Value>),
        Map(BTreeMap<u16, Value>),
        /// Left to bincode, in one direction or both.
        Unusual(char, Option<i128>),
    }

    /// Mostly near where its encoding gets wider.
    fn number() -> impl Strategy<Value = u64> {
        let edges = [0, 125, 250, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 63];
        let near_edge = (0..edges.len(), -2..=2_i64);
        let near_edge =
            near_edge.prop_map(move |(edge, by)| u64::wrapping_add_signed(edges[edge], by));
        prop_oneof![3 => near_edge, 1 => any::<u64>()]
    }

    fn value() -> impl Strategy<Value = Value> {
        let structs = any::<(bool, i16, i32, String, CString)>().prop_map(|parts| Value::Structs {
            unit: (Unit, ()),
            newtype: Newtype(parts.0),
            pair: Pair(parts.1.into(), parts.2.into()),
            named: Named {
                text: parts.3,
                bytes: parts.4,
            },
        });
        let leaf = prop_oneof![
            1 => Just(Value::Nothing),
            4 => number().prop_map(|n| Value::Unsigned(n as u8, n as u16, n as u32, n)),
            4 => number().prop_map(|n| Value::Signed(n as i8, n as i16, n as i32, n as i64)),
            2 => structs,
            1 => any::<(char, Option<i128>)>().prop_map(|(letter, n)| Value::Unusual(letter, n)),
        ];
        leaf.prop_recursive(2, 8, 3, |inner| {
            prop_oneof![
                option::of(inner.clone().prop_map(Box::new)).prop_map(Value::Optional),
                collection::vec(inner.clone(), 0..4).prop_map(Value::List),
                collection::btree_map(any::<u16>(), inner, 0..3).prop_map(Value::Map),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn values_in_turn_get_bincodes_bytes_and_come_back(values in collection::vec(value(), 6)) {
            let mut encoded = Encoded::default();
            for value in values {
                // The second time there is room, so only what is unusual is left to bincode.
                for _ in 0..2 {
                    encoded.set(&value).unwrap();
                    prop_assert_eq!(encoded.bytes(), crate::encode(&value).unwrap());
                }
                let mut back = Value::List(Vec::new());
                let is_usual = !format!("{value:?}").contains("Unusual");
                prop_assert!(encoder::encode(&value, &mut [0; 9999][..]).is_ok() || !is_usual);
                prop_assert_eq!(decoder::decode_into(encoded.bytes(), &mut back), is_usual);
                prop_assert!(encoded.decode_into(&mut back));
                prop_assert_eq!(back, value);
            }
        }

        #[test]
        fn damaged_bytes_read_as_bincode_reads_them(value in value(), at: usize, byte in 247_u8..) {
            // These are the bytes that give a number's width, and then flags and variants.
            for byte in [byte, byte - 247] {
                let mut bytes = crate::encode(&value).unwrap();
                let at = at % bytes.len();
                bytes[at] = byte;
                let mut read = Value::Nothing;
                if decoder::decode_into(&bytes, &mut read) {
                    let expected = crate::decode::<Value>(&bytes);
                    prop_assert_eq!(format!("{:?}", Some(read)), format!("{expected:?}"));
                }
            }
        }
    }
}
