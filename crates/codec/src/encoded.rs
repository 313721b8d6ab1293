//! Encodes one value after another into the same memory, and decodes them again.

use serde::{Serialize, de::DeserializeOwned};
use twinwell_core::encoder;

use crate::{EncodeError, MAX_DECODED_BYTES, decoder::Decoder};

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

    /// Lends the value to `work`, which saves moving a large one. `None` if the bytes do not read back.
    pub fn with_decoded<T: DeserializeOwned, R>(
        &self,
        work: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        // bincode counts a byte as eight at most, so these cannot pass its limit.
        if self.length < MAX_DECODED_BYTES / 8 {
            let mut decoder = Decoder::new(self.bytes());
            if let Ok(value) = &mut T::deserialize(&mut decoder)
                && decoder.is_at_end()
            {
                return Some(work(value));
            }
        }
        crate::decode(self.bytes()).as_mut().map(work)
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

    /// What the fast decoder reads, with no help from bincode.
    fn read_fast(bytes: &[u8]) -> Option<Value> {
        let mut decoder = Decoder::new(bytes);
        let value = Value::deserialize(&mut decoder).ok()?;
        decoder.is_at_end().then_some(value)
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
                let is_usual = !format!("{value:?}").contains("Unusual");
                prop_assert!(encoder::encode(&value, &mut [0; 9999][..]).is_ok() || !is_usual);
                prop_assert_eq!(read_fast(encoded.bytes()).is_some(), is_usual);
                let back = encoded.with_decoded(|back: &mut Value| back.clone());
                prop_assert_eq!(back, Some(value));
            }
        }

        #[test]
        fn damaged_bytes_read_as_bincode_reads_them(value in value(), at: usize, byte in 247_u8..) {
            // These are the bytes that give a number's width, and then flags and variants.
            for byte in [byte, byte - 247] {
                let mut bytes = crate::encode(&value).unwrap();
                let at = at % bytes.len();
                bytes[at] = byte;
                if let Some(read) = read_fast(&bytes) {
                    let expected = crate::decode::<Value>(&bytes);
                    prop_assert_eq!(format!("{:?}", Some(read)), format!("{expected:?}"));
                }
            }
        }
    }
}
