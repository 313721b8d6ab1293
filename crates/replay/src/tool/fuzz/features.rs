//! Tells which states are new, in any game.
//!
//! A feature is one field of the state with one value, such as `combo` being 3. Large numbers count
//! only by their size, so that a position is not new for ever. A field that starts out huge is taken
//! for a random generator, and does not count.

use serde::{
    Serialize, Serializer,
    de::value::Error,
    ser::{
        SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTuple,
        SerializeTupleStruct, SerializeTupleVariant,
    },
};

/// A hash of a field and its value, of `FEATURE_BITS` bits.
pub(super) type Feature = u32;

const FEATURE_BITS: u32 = 18;
/// Each integer up to this is a feature of its own.
const MAX_EXACT: u128 = 32;
const MIN_HUGE: u128 = 1 << 24;
/// The class that marks a field which starts out huge.
const NOISE: u64 = u64::MAX - 1;
/// Later items of a list count as one field, so that a large level does not drown all else.
const MAX_LIST_INDEX: u64 = 8;

/// The features of the states of one run.
pub(super) struct Features {
    /// A bit for each feature.
    is_seen: Vec<u64>,
    /// Each feature, with the first frame that had it.
    pub(super) seen: Vec<(Feature, u32)>,
    frame: u32,
}

impl Features {
    pub(super) fn new() -> Self {
        Self {
            is_seen: vec![0; (1 << FEATURE_BITS) / 64],
            seen: Vec::new(),
            frame: 0,
        }
    }

    pub(super) fn add(&mut self, frame: u32, state: &impl Serialize) {
        self.frame = frame;
        let whole = Field {
            features: self,
            path: 0,
            next_index: 0,
        };
        // The rollback checks report a state that cannot be serialised.
        let _ = state.serialize(whole);
    }
}

struct Field<'a> {
    features: &'a mut Features,
    /// A hash of the indices that lead here.
    path: u64,
    next_index: u64,
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value.wrapping_add(1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Small numbers are their own class. Larger ones have two classes for each power of two.
fn class_of(magnitude: u128) -> u64 {
    if magnitude <= MAX_EXACT {
        return magnitude as u64;
    }
    let power = magnitude.ilog2();
    let half = (magnitude >> (power - 1)) as u64 & 1;
    MAX_EXACT as u64 + 2 * u64::from(power) + half
}

impl Field<'_> {
    fn feature(&self, class: u64) -> Feature {
        (mix(self.path, class) >> (64 - FEATURE_BITS)) as Feature
    }

    fn is_seen(&self, feature: Feature) -> bool {
        self.features.is_seen[feature as usize / 64] >> (feature % 64) & 1 == 1
    }

    fn note(&mut self, class: u64) -> Result<(), Error> {
        let feature = self.feature(class);
        if !self.is_seen(feature) {
            self.features.is_seen[feature as usize / 64] |= 1 << (feature % 64);
            self.features.seen.push((feature, self.features.frame));
        }
        Ok(())
    }

    fn note_unsigned(&mut self, value: u128) -> Result<(), Error> {
        if self.features.frame == 0 && value >= MIN_HUGE || self.is_seen(self.feature(NOISE)) {
            return self.note(NOISE);
        }
        self.note(class_of(value))
    }

    fn note_length(mut self, length: Option<usize>) -> Result<Self, Error> {
        self.note(class_of(length.unwrap_or(0) as u128))?;
        Ok(self)
    }

    fn variant(mut self, index: u32) -> Result<Self, Error> {
        self.note(index.into())?;
        self.path = mix(self.path, index.into());
        Ok(self)
    }

    fn inner(&mut self, index: u64, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        value.serialize(Field {
            features: self.features,
            path: mix(self.path, !index),
            next_index: 0,
        })
    }

    fn next(&mut self, max_index: u64, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let index = self.next_index.min(max_index);
        self.next_index += 1;
        self.inner(index, value)
    }
}

macro_rules! integers {
    ($($signed_method:ident($signed:ty), $method:ident($unsigned:ty);)*) => {$(
        fn $signed_method(mut self, value: $signed) -> Result<(), Error> {
            self.note(2 * class_of(value.unsigned_abs().into()) + u64::from(value < 0))
        }

        fn $method(mut self, value: $unsigned) -> Result<(), Error> {
            self.note_unsigned(value.into())
        }
    )*};
}

impl Serializer for Field<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8(i8), serialize_u8(u8);
        serialize_i16(i16), serialize_u16(u16);
        serialize_i32(i32), serialize_u32(u32);
        serialize_i64(i64), serialize_u64(u64);
        serialize_i128(i128), serialize_u128(u128);
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.serialize_u8(value.into())
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.serialize_f64(value.into())
    }

    /// A float counts as its whole part, which the cast limits.
    fn serialize_f64(mut self, value: f64) -> Result<(), Error> {
        if value.is_nan() {
            return self.note(u64::MAX);
        }
        self.serialize_i32(value as i32)
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.serialize_u32(value.into())
    }

    /// Text in a state is often a map, in which letters are things and dots or spaces are gaps.
    fn serialize_str(mut self, value: &str) -> Result<(), Error> {
        let letters = value.bytes().filter(u8::is_ascii_alphanumeric).count();
        self.inner(0, &letters)?;
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.serialize_u64(value.len() as u64)
    }

    fn serialize_none(mut self) -> Result<(), Error> {
        self.note(0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self.variant(1)?)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_unit_variant(mut self, _: &str, index: u32, _: &str) -> Result<(), Error> {
        self.note(index.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.variant(index)?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self, Error> {
        self.note_length(length)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self, Error> {
        self.note_length(length)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Self, Error> {
        self.variant(index)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Self, Error> {
        self.variant(index)
    }
}

macro_rules! parts {
    ($($kind:ident::$method:ident($($name:ty)?), $max_index:expr;)*) => {$(
        impl $kind for Field<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<(), Error> {
                self.next($max_index, value)
            }

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq::serialize_element(), MAX_LIST_INDEX;
    SerializeTuple::serialize_element(), MAX_LIST_INDEX;
    SerializeTupleStruct::serialize_field(), u64::MAX;
    SerializeTupleVariant::serialize_field(), u64::MAX;
    SerializeStruct::serialize_field(&str), u64::MAX;
    SerializeStructVariant::serialize_field(&str), u64::MAX;
}

/// All entries count as one field, since a `HashMap`'s order would make a search unrepeatable.
impl SerializeMap for Field<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.inner(0, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.inner(1, value)
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_is_new_at_each_small_value_and_then_seldom_and_a_generator_never() {
        let mut features = Features::new();
        let mut rng = twinwell_core::Mulberry32::new(u32::MAX);
        for frame in 0..4096 {
            features.add(frame, &(frame, "constant", rng));
            rng.next_u32();
        }
        let mut frames: Vec<u32> = features.seen.iter().map(|&(_, frame)| frame).collect();
        frames.dedup();
        assert_eq!(frames[..34], Vec::from_iter(0..34));
        assert_eq!(
            frames[34..],
            [
                48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072
            ]
        );
    }
}
