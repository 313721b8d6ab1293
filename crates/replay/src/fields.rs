//! Any serde value as a tree of named fields, and the paths at which two trees differ.

use std::fmt;

use ciborium::Value as Cbor;
use serde::Serialize;
use serde_json::Value;
use twinwell_text::printable;

const SHOWN_FIELDS: usize = 8;
const SHOWN_CHARACTERS: usize = 80;

/// Goes through CBOR, since JSON alone refuses tuple keys and turns NaN and infinity into null.
pub(crate) fn of(value: &impl Serialize) -> Value {
    match Cbor::serialized(value) {
        Ok(tree) => json(tree),
        Err(error) => format!("unserialisable: {error}").into(),
    }
}

fn json(value: Cbor) -> Value {
    match value {
        Cbor::Bool(flag) => flag.into(),
        Cbor::Text(text) => text.into(),
        Cbor::Bytes(bytes) => bytes.into(),
        Cbor::Integer(number) => match serde_json::Number::from_i128(number.into()) {
            Some(number) => Value::Number(number),
            None => i128::from(number).to_string().into(),
        },
        Cbor::Float(number) if number.is_finite() => number.into(),
        Cbor::Float(number) => format!("{number} ({:#x})", number.to_bits()).into(),
        Cbor::Tag(tag, inner) => vec![tag.into(), json(*inner)].into(),
        Cbor::Array(items) => items.into_iter().map(json).collect(),
        Cbor::Map(entries) => {
            let mut fields = serde_json::Map::new();
            for (key, value) in entries {
                let name = match json(key) {
                    Value::String(text) => text,
                    other => other.to_string(),
                };
                fields.insert(name, json(value));
            }
            Value::Object(fields)
        }
        _ => Value::Null,
    }
}

/// A field that differs between two states. It displays as `players[1].rng: 11 != 12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is in the state.
    pub path: String,
    /// Its value in the first state, as JSON cut to 80 characters, or `(absent)`.
    pub expected: String,
    /// The same for the second state.
    pub found: String,
}

impl Difference {
    /// How many a [`Failure`](crate::Failure) lists at most.
    pub const MAX_LISTED: usize = 200;
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {} != {}", self.path, self.expected, self.found)
    }
}

/// One line for each differing field.
pub(crate) fn differences(left: &Value, right: &Value) -> Vec<String> {
    let found = list_differences(left, right);
    found.iter().map(ToString::to_string).collect()
}

pub(crate) fn list_differences(left: &Value, right: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk(left, right, &mut |path, left, right| {
        if differ_in_themselves(left, right) {
            found.push(Difference {
                path: printable(path),
                expected: printable(&shown(left)),
                found: printable(&shown(right)),
            });
        }
    });
    found
}

/// Two lists or two objects never do, since their parts are compared instead.
fn differ_in_themselves(left: Option<&Value>, right: Option<&Value>) -> bool {
    // 0.0 equals -0.0, and yet can lead to another game.
    let bits = |value: &Value| value.as_f64().map(f64::to_bits);
    match (left, right) {
        (Some(Value::Object(_)), Some(Value::Object(_))) => false,
        (Some(Value::Array(_)), Some(Value::Array(_))) => false,
        (Some(left), Some(right)) => left != right || bits(left) != bits(right),
        _ => true,
    }
}

/// A tree without the named fields that another lacks.
#[cfg(feature = "tool")]
pub(crate) fn shared(tree: &Value, other: &Value) -> Value {
    match (tree, other) {
        (Value::Object(fields), Value::Object(others)) => fields
            .iter()
            .filter_map(|(name, field)| Some((name, shared(field, others.get(name)?))))
            .collect(),
        (Value::Array(items), _) => items
            .iter()
            .enumerate()
            .map(|(index, item)| shared(item, &other[index]))
            .collect(),
        _ => tree.clone(),
    }
}

/// Explains trees that have equal fields and yet different checksums.
pub(crate) fn explain_checksum(left: &Value, right: &Value) -> String {
    let mut first_reordered = None;
    walk(left, right, &mut |path, left, right| {
        if first_reordered.is_none()
            && let (Some(Value::Object(left)), Some(Value::Object(right))) = (left, right)
            && !left.keys().eq(right.keys())
        {
            first_reordered = Some(printable(path));
        }
    });
    match first_reordered {
        Some(path) => format!("{path}: the same entries in another order (use a BTreeMap)"),
        None => "the checksum, though every field that serde sees is equal".into(),
    }
}

pub(crate) fn summary(differences: &[String]) -> String {
    let shown = differences[..differences.len().min(SHOWN_FIELDS)].join("; ");
    match differences.len().saturating_sub(SHOWN_FIELDS) {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}

/// Takes a field's path, and its value in each tree that has it.
type Visit<'a> = dyn FnMut(&str, Option<&Value>, Option<&Value>) + 'a;

/// Visits the roots, and each field of the lists and objects that both trees have.
fn walk(left: &Value, right: &Value, visit: &mut Visit) {
    walk_from(&mut String::new(), Some(left), Some(right), visit);
}

fn walk_from(path: &mut String, left: Option<&Value>, right: Option<&Value>, visit: &mut Visit) {
    let name = if path.is_empty() {
        "state"
    } else {
        path.trim_start_matches('.')
    };
    visit(name, left, right);

    let mut descend = |step: String, left, right| {
        path.push_str(&step);
        walk_from(path, left, right, visit);
        path.truncate(path.len() - step.len());
    };
    match (left, right) {
        (Some(Value::Object(left)), Some(Value::Object(right))) => {
            let only_right = right.keys().filter(|key| !left.contains_key(*key));
            for key in left.keys().chain(only_right) {
                descend(format!(".{key}"), left.get(key), right.get(key));
            }
        }
        (Some(Value::Array(left)), Some(Value::Array(right))) => {
            for index in 0..left.len().max(right.len()) {
                descend(format!("[{index}]"), left.get(index), right.get(index));
            }
        }
        _ => {}
    }
}

fn shown(value: Option<&Value>) -> String {
    let text = value.map_or("(absent)".into(), Value::to_string);
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Serialize)]
    struct State {
        players: Vec<BTreeMap<&'static str, u32>>,
        grid: BTreeMap<(u8, u8), f32>,
    }

    #[test]
    fn differences_are_named_by_path_whatever_the_keys_and_floats() {
        let state = |rng, extra: &[((u8, u8), f32)]| {
            let players = vec![[("rng", 1)].into(), [("rng", rng)].into()];
            of(&State {
                players,
                grid: extra.iter().copied().collect(),
            })
        };
        let left = state(11, &[((0, 0), f32::NAN), ((0, 1), 0.0)]);
        let right = state(12, &[((0, 0), f32::NAN), ((0, 1), -0.0), ((2, 3), 1.5)]);
        assert_eq!(
            differences(&left, &right),
            [
                "players[1].rng: 11 != 12",
                "grid.[0,1]: 0.0 != -0.0",
                "grid.[2,3]: (absent) != 1.5"
            ]
        );
        assert!(differences(&left, &left).is_empty());
    }
}
