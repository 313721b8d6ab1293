//! Reading JSON whose fields vary in type, without building a tree of the whole file.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::error::Category;
use twinwell_text::printable_start;

use crate::Error;

/// Real files are nested about a dozen deep.
const MAX_DEPTH: u32 = 64;

/// Any JSON value. An object is read as an `O`, and a list as at most `MAX` of `I`.
#[derive(Default)]
pub(super) enum Json<O, I, const MAX: usize> {
    /// Null, or a field that is absent.
    #[default]
    Missing,
    Bool(bool),
    Number(f64),
    Text(String),
    Object(O),
    List(Vec<I>),
}

/// What an object or a list holds is skipped, and takes no memory.
pub(super) type Scalar = Object<IgnoredAny>;
pub(super) type Object<O> = Json<O, IgnoredAny, { usize::MAX }>;
pub(super) type List<I, const MAX: usize> = Json<IgnoredAny, I, MAX>;

impl<O, I, const MAX: usize> Json<O, I, MAX> {
    pub(super) fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A whole number that fits in a `T`.
    pub(super) fn whole<T: TryFrom<i64>>(&self) -> Option<T> {
        let number = self.number()?;
        let whole = number as i64;
        T::try_from(whole).ok().filter(|_| whole as f64 == number)
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn object(self) -> Option<O> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub(super) fn list(self) -> Option<Vec<I>> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }
}

/// The value as a message shows it.
impl<O, I, const MAX: usize> fmt::Display for Json<O, I, MAX> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(out, "null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) if number.abs() < 1e15 => write!(out, "{number}"),
            Self::Number(number) => write!(out, "{number:e}"),
            Self::Text(text) => write!(out, "\"{text:.40}\""),
            Self::Object(_) => write!(out, "an object"),
            Self::List(_) => write!(out, "a list"),
        }
    }
}

impl<'de, O: Deserialize<'de>, I: Deserialize<'de>, const MAX: usize> Deserialize<'de>
    for Json<O, I, MAX>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor(PhantomData))
    }
}

struct JsonVisitor<O, I, const MAX: usize>(PhantomData<(O, I)>);

impl<'de, O: Deserialize<'de>, I: Deserialize<'de>, const MAX: usize> Visitor<'de>
    for JsonVisitor<O, I, MAX>
{
    type Value = Json<O, I, MAX>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Missing)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Json::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Json::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(fields)).map(Json::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if list.len() == MAX {
                let message = format_args!("a list is over its limit of {MAX} items");
                return Err(A::Error::custom(message));
            }
            list.push(item);
        }
        list.shrink_to_fit();
        Ok(Json::List(list))
    }
}

/// Reads a whole file, which must be an object.
pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    if is_too_deep(text) {
        return Err(Error::TooLarge("64 levels of nesting"));
    }
    if !text.trim_start().starts_with('{') {
        return Err(Error::NotAReplay("it is not a JSON object".to_owned()));
    }
    serde_json::from_str(text).map_err(|error| match error.classify() {
        Category::Eof => Error::Cut,
        _ => Error::Damaged(printable_start(&error.to_string())),
    })
}

/// serde_json has a limit of its own, but does not apply it to the fields that it skips.
fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_u32;
    let mut is_in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            _ if is_in_string => {}
            b'[' | b'{' if depth == MAX_DEPTH => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
