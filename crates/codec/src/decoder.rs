//! Reads bincode's standard encoding, about twice as fast as bincode does.
//!
//! The rollback check decodes a whole state for every frame. Most of bincode's time goes to moving
//! its large error type about, and to counting towards its limit. Here the error is empty. So this
//! is only for bytes that this program has just written, and whatever it refuses goes to bincode.
//!
//! Methods that return the game's values are not inlined in a debug build, where each copy would
//! take stack of its own.

use ascii::AsciiStr;
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use twinwell_core::encoder::Refused;

pub(crate) struct Decoder<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    pub(crate) fn is_at_end(&self) -> bool {
        self.position == self.bytes.len()
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Refused> {
        self.take_slice(N)?.try_into().map_err(|_| Refused)
    }

    #[inline(always)]
    fn take_slice(&mut self, length: usize) -> Result<&'a [u8], Refused> {
        let end = self.position.wrapping_add(length);
        let bytes = self.bytes.get(self.position..end).ok_or(Refused)?;
        self.position = end;
        Ok(bytes)
    }

    #[inline(always)]
    fn flag(&mut self) -> Result<bool, Refused> {
        match self.take()? {
            [0] => Ok(false),
            [1] => Ok(true),
            _ => Err(Refused),
        }
    }

    /// Like bincode, it refuses a number that is stored wider than its type.
    #[inline(always)]
    fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Refused> {
        let number = match self.take()? {
            [small @ ..=250] => small.into(),
            [251] => u16::from_le_bytes(self.take()?).into(),
            [252] if size_of::<T>() >= 4 => u32::from_le_bytes(self.take()?).into(),
            [253] if size_of::<T>() >= 8 => u64::from_le_bytes(self.take()?),
            _ => return Err(Refused),
        };
        T::try_from(number).map_err(|_| Refused)
    }

    #[inline(always)]
    fn bytes(&mut self) -> Result<&'a [u8], Refused> {
        let length = self.number()?;
        self.take_slice(length)
    }

    #[inline(always)]
    fn text(&mut self) -> Result<&'a str, Refused> {
        let bytes = self.bytes()?;
        // Most text is short and ASCII, for which the full check is several times slower.
        match AsciiStr::from_ascii(bytes) {
            Ok(ascii) => Ok(ascii.as_str()),
            Err(_) => str::from_utf8(bytes).map_err(|_| Refused),
        }
    }

    #[inline(always)]
    fn parts(&mut self, left: usize) -> Parts<'_, 'a> {
        Parts {
            decoder: self,
            left,
        }
    }

    #[inline(always)]
    fn counted_parts(&mut self) -> Result<Parts<'_, 'a>, Refused> {
        let count = self.number()?;
        Ok(self.parts(count))
    }
}

/// Signed numbers are stored in the order 0, -1, 1, -2 and so on.
#[inline(always)]
fn signed(number: impl Into<u64>) -> i64 {
    let number = number.into();
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// Defines methods that each read with one expression.
macro_rules! methods {
    (|$input:ident, $visitor:ident| $($name:ident($($argument:tt: $kind:ty),*) = $body:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name<V: Visitor<'a>>(self, $($argument: $kind,)* $visitor: V) -> Result<V::Value, Refused> {
            let $input = self;
            $body
        }
    )*};
}

type Name = &'static str;

impl<'a> de::Deserializer<'a> for &mut Decoder<'a> {
    type Error = Refused;

    methods! { |input, visitor|
        deserialize_bool() = visitor.visit_bool(input.flag()?);
        deserialize_u8() = visitor.visit_u8(u8::from_le_bytes(input.take()?));
        deserialize_u16() = visitor.visit_u16(input.number()?);
        deserialize_u32() = visitor.visit_u32(input.number()?);
        deserialize_u64() = visitor.visit_u64(input.number()?);
        deserialize_i8() = visitor.visit_i8(i8::from_le_bytes(input.take()?));
        deserialize_i16() = visitor.visit_i16(signed(input.number::<u16>()?) as i16);
        deserialize_i32() = visitor.visit_i32(signed(input.number::<u32>()?) as i32);
        deserialize_i64() = visitor.visit_i64(signed(input.number::<u64>()?));
        deserialize_f32() = visitor.visit_f32(f32::from_le_bytes(input.take()?));
        deserialize_f64() = visitor.visit_f64(f64::from_le_bytes(input.take()?));
        deserialize_str() = visitor.visit_borrowed_str(input.text()?);
        deserialize_string() = visitor.visit_string(input.text()?.into());
        deserialize_bytes() = visitor.visit_borrowed_bytes(input.bytes()?);
        deserialize_byte_buf() = visitor.visit_byte_buf(input.bytes()?.into());
        deserialize_option() =
            if input.flag()? { visitor.visit_some(input) } else { visitor.visit_none() };
        deserialize_newtype_struct(_: Name) = visitor.visit_newtype_struct(input);
        deserialize_seq() = visitor.visit_seq(input.counted_parts()?);
        deserialize_map() = visitor.visit_map(input.counted_parts()?);
        deserialize_tuple(count: usize) = visitor.visit_seq(input.parts(count));
        deserialize_tuple_struct(_: Name, count: usize) = visitor.visit_seq(input.parts(count));
        deserialize_struct(_: Name, fields: &[Name]) = visitor.visit_seq(input.parts(fields.len()));
        deserialize_enum(_: Name, _: &[Name]) = visitor.visit_enum(input);
    }

    methods! { |_input, visitor|
        deserialize_unit() = visitor.visit_unit();
        deserialize_unit_struct(_: Name) = visitor.visit_unit();
    }

    methods! { |_input, _visitor|
        deserialize_char() = Err(Refused);
        deserialize_any() = Err(Refused);
        deserialize_identifier() = Err(Refused);
        deserialize_ignored_any() = Err(Refused);
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The parts of a list, map or struct.
struct Parts<'b, 'a> {
    decoder: &'b mut Decoder<'a>,
    left: usize,
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = Refused;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refused> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(&mut *self.decoder).map(Some)
    }

    /// serde's own version goes through a seed, which costs a large value one more move.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element<T: de::Deserialize<'a>>(&mut self) -> Result<Option<T>, Refused> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        T::deserialize(&mut *self.decoder).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'a> de::MapAccess<'a> for Parts<'_, 'a> {
    type Error = Refused;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Refused> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Refused> {
        seed.deserialize(&mut *self.decoder)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'a> de::EnumAccess<'a> for &mut Decoder<'a> {
    type Error = Refused;
    type Variant = Self;

    #[inline(always)]
    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), Refused> {
        let index: u32 = self.number()?;
        Ok((seed.deserialize(index.into_deserializer())?, self))
    }
}

impl<'a> de::VariantAccess<'a> for &mut Decoder<'a> {
    type Error = Refused;

    #[inline(always)]
    fn unit_variant(self) -> Result<(), Refused> {
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Refused> {
        seed.deserialize(self)
    }

    methods! { |input, visitor|
        tuple_variant(count: usize) = visitor.visit_seq(input.parts(count));
        struct_variant(fields: &[Name]) = visitor.visit_seq(input.parts(fields.len()));
    }
}
