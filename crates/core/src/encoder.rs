//! Writes bincode's standard encoding, several times faster than bincode does.
//!
//! Checksums and the rollback check encode whole states again and again. bincode keeps its place in
//! memory, and stores it after every field. Here the place is passed from field to field by value,
//! so it stays in registers. Whatever is unusual is [`Refused`], and the caller then asks bincode.

use core::fmt;

use serde::ser::{self, Serialize};

/// Where the bytes go. It should be no larger than two words.
pub trait Sink: Sized {
    /// Takes some bytes, and returns the sink for those that follow.
    fn put(self, bytes: &[u8]) -> Result<Self, Refused>;
}

/// Fills the slice from its start, and refuses what does not fit.
impl Sink for &mut [u8] {
    #[inline(always)]
    fn put(self, bytes: &[u8]) -> Result<Self, Refused> {
        let (place, rest) = self.split_at_mut_checked(bytes.len()).ok_or(Refused)?;
        place.copy_from_slice(bytes);
        Ok(rest)
    }
}

/// The value must be left to bincode, which will either take it or say what is wrong.
#[derive(Debug)]
pub struct Refused;

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("left to bincode")
    }
}

impl core::error::Error for Refused {}

impl ser::Error for Refused {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

impl serde::de::Error for Refused {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

/// Writes a value, and returns the sink as that leaves it.
#[inline(always)]
pub fn encode<S: Sink>(value: &(impl Serialize + ?Sized), sink: S) -> Result<S, Refused> {
    value.serialize(Encoder(sink))
}

struct Encoder<S>(S);

/// A number up to 250 is one byte. A larger one is a byte that gives its width, and then that many.
#[inline(always)]
fn put_number<S: Sink>(sink: S, number: u64) -> Result<S, Refused> {
    if number <= 250 {
        sink.put(&[number as u8])
    } else {
        put_large_number(sink, number)
    }
}

#[inline]
fn put_large_number<S: Sink>(sink: S, number: u64) -> Result<S, Refused> {
    if let Ok(number) = u16::try_from(number) {
        sink.put(&[251])?.put(&number.to_le_bytes())
    } else if let Ok(number) = u32::try_from(number) {
        sink.put(&[252])?.put(&number.to_le_bytes())
    } else {
        sink.put(&[253])?.put(&number.to_le_bytes())
    }
}

/// Defines methods that each write with one expression.
macro_rules! methods {
    ($($name:ident($sink:ident $(, $argument:tt: $kind:ty)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: $kind)*) -> Result<$result, Refused> {
            let $sink = self.0;
            $body
        }
    )*};
}

type Name = &'static str;

impl<S: Sink> ser::Serializer for Encoder<S> {
    type Ok = S;
    type Error = Refused;
    type SerializeSeq = Parts<S>;
    type SerializeTuple = Parts<S>;
    type SerializeTupleStruct = Parts<S>;
    type SerializeTupleVariant = Parts<S>;
    type SerializeMap = Parts<S>;
    type SerializeStruct = Parts<S>;
    type SerializeStructVariant = Parts<S>;

    methods! {
        serialize_bool(sink, value: bool) -> S = sink.put(&[value.into()]);
        serialize_u8(sink, value: u8) -> S = sink.put(&[value]);
        serialize_u16(sink, value: u16) -> S = put_number(sink, value.into());
        serialize_u32(sink, value: u32) -> S = put_number(sink, value.into());
        serialize_u64(sink, value: u64) -> S = put_number(sink, value);
        serialize_i8(sink, value: i8) -> S = sink.put(&value.to_le_bytes());
        serialize_i16(sink, value: i16) -> S = put_number(sink, zigzag(value.into()));
        serialize_i32(sink, value: i32) -> S = put_number(sink, zigzag(value.into()));
        serialize_i64(sink, value: i64) -> S = put_number(sink, zigzag(value));
        serialize_f32(sink, value: f32) -> S = sink.put(&value.to_le_bytes());
        serialize_f64(sink, value: f64) -> S = sink.put(&value.to_le_bytes());
        serialize_char(sink, value: char) -> S =
            sink.put(value.encode_utf8(&mut [0; 4]).as_bytes());
        serialize_str(sink, text: &str) -> S = Self(sink).serialize_bytes(text.as_bytes());
        serialize_bytes(sink, bytes: &[u8]) -> S = put_number(sink, bytes.len() as u64)?.put(bytes);
        serialize_none(sink) -> S = sink.put(&[0]);
        serialize_unit(sink) -> S = Ok(sink);
        serialize_unit_struct(sink, _: Name) -> S = Ok(sink);
        serialize_unit_variant(sink, _: Name, index: u32, _: Name) -> S =
            put_number(sink, index.into());

        serialize_tuple(sink, _: usize) -> Parts<S> = Ok(Parts(Some(sink)));
        serialize_tuple_struct(sink, _: Name, _: usize) -> Parts<S> = Ok(Parts(Some(sink)));
        serialize_struct(sink, _: Name, _: usize) -> Parts<S> = Ok(Parts(Some(sink)));
        serialize_seq(sink, length: Option<usize>) -> Parts<S> =
            Parts::after(sink, length.ok_or(Refused)? as u64);
        serialize_map(sink, length: Option<usize>) -> Parts<S> =
            Parts::after(sink, length.ok_or(Refused)? as u64);
        serialize_tuple_variant(sink, _: Name, index: u32, _: Name, _: usize) -> Parts<S> =
            Parts::after(sink, index.into());
        serialize_struct_variant(sink, _: Name, index: u32, _: Name, _: usize) -> Parts<S> =
            Parts::after(sink, index.into());
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S, Refused> {
        encode(value, self.0.put(&[1])?)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<S, Refused> {
        encode(value, self.0)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        index: u32,
        _: Name,
        value: &T,
    ) -> Result<S, Refused> {
        encode(value, put_number(self.0, index.into())?)
    }

    // 128-bit numbers are refused too, by serde's default methods.
    fn collect_str<T: fmt::Display + ?Sized>(self, _: &T) -> Result<S, Refused> {
        Err(Refused)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Orders signed numbers as 0, -1, 1, -2 and so on.
#[inline(always)]
fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

/// Writes the parts of a list, map or struct. It has no sink after a part has been refused.
struct Parts<S>(Option<S>);

impl<S: Sink> Parts<S> {
    /// Starts with a length, or a variant's index.
    #[inline(always)]
    fn after(sink: S, number: u64) -> Result<Self, Refused> {
        Ok(Self(Some(put_number(sink, number)?)))
    }
}

/// serde has a trait for each kind of value with parts, and bincode writes them all alike.
macro_rules! parts {
    ($($kind:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl<S: Sink> ser::$kind for Parts<S> {
            type Ok = S;
            type Error = Refused;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Result<(), Refused> {
                    self.0 = Some(encode(part, self.0.take().ok_or(Refused)?)?);
                    Ok(())
                }
            )*

            #[inline(always)]
            fn end(self) -> Result<S, Refused> {
                self.0.ok_or(Refused)
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
