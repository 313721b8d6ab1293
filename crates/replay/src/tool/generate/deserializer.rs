//! A serde data format that has no data. It copies an old value, and draws some fields afresh.
//!
//! The old value comes as a CBOR tree. Where there is none, a field that is not drawn is the
//! simplest of its type: zero, empty, `None` or the first variant.

use ciborium::Value as Tree;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor, value::Error,
};

use super::dice::{Dice, Numbers};

/// With these limits, a recursive type ends.
const MAX_DEPTH: u32 = 32;
const MAX_DRAWS: u32 = 1000;
const MAX_NEW_LENGTH: usize = 16;

/// What holds for the whole of one value.
pub(super) struct Draws<'a> {
    dice: &'a mut Dice,
    numbers: Numbers,
    /// The chance that an old field is drawn afresh.
    chance: f64,
    left: u32,
}

impl<'a> Draws<'a> {
    pub(super) fn new(dice: &'a mut Dice, numbers: Numbers, chance: f64) -> Self {
        Self {
            dice,
            numbers,
            chance,
            left: MAX_DRAWS,
        }
    }

    pub(super) fn varying<'b>(&'b mut self, old: Option<&'b Tree>) -> Field<'b, 'a> {
        Field {
            draws: self,
            old,
            depth: 0,
        }
    }
}

/// One place in the value.
pub(super) struct Field<'b, 'a> {
    draws: &'b mut Draws<'a>,
    old: Option<&'b Tree>,
    depth: u32,
}

impl<'b, 'a> Field<'b, 'a> {
    fn is_drawn(&mut self) -> bool {
        let chance = match self.old {
            Some(_) => self.draws.chance,
            // Such as an item that was just added to a list.
            None if self.draws.chance > 0.0 => self.draws.chance.max(0.75),
            None => 0.0,
        };
        let is_drawn = self.draws.left > 0 && self.draws.dice.fraction() < chance;
        self.draws.left -= u32::from(is_drawn);
        is_drawn
    }

    fn inner<'c>(&'c mut self, old: Option<&'c Tree>) -> Result<Field<'c, 'a>, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::custom("it is nested too deeply"));
        }
        Ok(Field {
            draws: self.draws,
            old,
            depth: self.depth + 1,
        })
    }

    fn integer(&mut self, bits: u32, is_signed: bool) -> i128 {
        let old = self.old.and_then(Tree::as_integer).map_or(0, i128::from);
        if !self.is_drawn() {
            return old;
        }
        let numbers = self.draws.numbers;
        self.draws.dice.integer(old, bits, is_signed, numbers)
    }

    fn float(&mut self) -> f64 {
        let old = self.old.and_then(Tree::as_float).unwrap_or(0.0);
        if !self.is_drawn() {
            return old;
        }
        self.draws.dice.float(old, self.draws.numbers)
    }

    fn text(&mut self, draw_length: fn(&mut Self, usize) -> usize) -> String {
        let old = self.old.and_then(Tree::as_text).unwrap_or_default();
        if !self.is_drawn() {
            return old.into();
        }
        let length = draw_length(self, old.chars().count());
        let Draws { dice, numbers, .. } = self.draws;
        (0..length).map(|_| dice.character(*numbers)).collect()
    }

    /// The length of a list, which is most often short.
    fn draw_length(&mut self, old: usize) -> usize {
        match self.draws.dice.below(6) {
            0 => old.saturating_sub(1),
            1 | 2 => old + 1,
            3 => self.draws.dice.length(MAX_NEW_LENGTH),
            _ => self.draws.dice.below(3),
        }
    }

    fn old_length(&self) -> usize {
        match self.old {
            Some(Tree::Array(items)) => items.len(),
            Some(Tree::Map(entries)) => entries.len(),
            _ => 0,
        }
    }

    fn items(self, length: usize) -> Items<'b, 'a> {
        Items {
            list: self,
            index: 0,
            length,
        }
    }

    /// The items of a list or map, whose length may change.
    fn any_items(mut self) -> Items<'b, 'a> {
        let mut length = self.old_length();
        if self.is_drawn() {
            length = self.draw_length(length);
        }
        self.items(length)
    }
}

macro_rules! integers {
    ($($method:ident => $visit:ident($kind:ty),)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.integer(<$kind>::BITS, <$kind>::MIN != 0) as $kind)
        }
    )*};
}

impl<'de> Deserializer<'de> for Field<'_, '_> {
    type Error = Error;

    integers! {
        deserialize_i8 => visit_i8(i8),
        deserialize_i16 => visit_i16(i16),
        deserialize_i32 => visit_i32(i32),
        deserialize_i64 => visit_i64(i64),
        deserialize_i128 => visit_i128(i128),
        deserialize_u8 => visit_u8(u8),
        deserialize_u16 => visit_u16(u16),
        deserialize_u32 => visit_u32(u32),
        deserialize_u64 => visit_u64(u64),
        deserialize_u128 => visit_u128(u128),
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    /// bincode refuses the same types.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        let problem = format_args!("it {}", twinwell_codec::DOES_NOT_READ_BACK);
        Err(Error::custom(problem))
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_bool<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let old = self.old.and_then(Tree::as_bool).unwrap_or(false);
        let is_flipped = self.is_drawn() && self.draws.dice.one_in(2);
        visitor.visit_bool(old != is_flipped)
    }

    fn deserialize_f32<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(self.float() as f32)
    }

    fn deserialize_f64<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.float())
    }

    fn deserialize_char<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_char(self.text(|_, _| 1).chars().next().unwrap_or('a'))
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.text(Self::draw_length))
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let old = self.old.and_then(Tree::as_bytes);
        let as_list = old.map(|bytes| Tree::Array(bytes.iter().map(|&byte| byte.into()).collect()));
        visitor.visit_byte_buf(serde::Deserialize::deserialize(
            self.inner(as_list.as_ref())?,
        )?)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let old = self.old.filter(|old| !old.is_null());
        let is_some = if self.is_drawn() {
            self.draws.dice.one_in(2)
        } else {
            old.is_some()
        };
        if is_some {
            visitor.visit_some(self.inner(old)?)
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.inner(self.old)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.any_items())
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.any_items())
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(length))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(length))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(fields.len()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _name: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // The tree holds a variant as its name, or as a map from its name to its fields.
        let (old_name, old_fields) = match self.old {
            Some(Tree::Map(entries)) if entries.len() == 1 => {
                (entries[0].0.as_text(), Some(&entries[0].1))
            }
            other => (other.and_then(Tree::as_text), None),
        };
        let old_index = variants.iter().position(|&name| Some(name) == old_name);
        let index = if self.is_drawn() {
            self.draws.dice.below(variants.len())
        } else {
            old_index.unwrap_or(0)
        };
        let old_fields = old_fields.filter(|_| old_index == Some(index));
        visitor.visit_enum(Variant {
            index: index as u32,
            fields: self.inner(old_fields)?,
        })
    }
}

/// The items of a list, the entries of a map, or the fields of a struct.
struct Items<'b, 'a> {
    list: Field<'b, 'a>,
    index: usize,
    length: usize,
}

impl<'de> SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.index == self.length {
            return Ok(None);
        }
        self.next_value_seed(seed).map(Some)
    }
}

impl<'de> MapAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.index == self.length {
            return Ok(None);
        }
        let old_entries = self.list.old.and_then(Tree::as_map);
        let old = old_entries.and_then(|entries| Some(&entries.get(self.index)?.0));
        seed.deserialize(self.list.inner(old)?).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let old = match self.list.old {
            Some(Tree::Array(items)) => items.get(self.index),
            Some(Tree::Map(entries)) => entries.get(self.index).map(|(_, value)| value),
            _ => None,
        };
        self.index += 1;
        seed.deserialize(self.list.inner(old)?)
    }
}

struct Variant<'b, 'a> {
    index: u32,
    fields: Field<'b, 'a>,
}

impl<'de> EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self.index.into_deserializer())?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.fields)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.fields.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.fields.deserialize_tuple(fields.len(), visitor)
    }
}
