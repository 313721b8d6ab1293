//! Any serde value as a tree of named fields, and the paths at which two trees differ.

use ciborium::Value as Cbor;
use serde::Serialize;
use serde_json::Value;
use twinwell_text::printable;

const SHOWN_FIELDS: usize = 8;
const SHOWN_CHARACTERS: usize = 80;

/// Goes through CBOR, since JSON alone refuses tuple keys and turns NaN and infinity into null.
pub(crate) fn of(value: &impl Serialize) -> Value {
    Cbor::serialized(value).map_or_else(|error| format!("unserialisable: {error}").into(), json)
}

fn json(value: Cbor) -> Value {
    match value {
        Cbor::Bool(flag) => flag.into(),
        Cbor::Text(text) => text.into(),
        Cbor::Bytes(bytes) => bytes.into(),
        Cbor::Integer(number) => serde_json::Number::from_i128(number.into())
            .map_or_else(|| i128::from(number).to_string().into(), Value::Number),
        Cbor::Float(number) if number.is_finite() => number.into(),
        Cbor::Float(number) => format!("{number} ({:#x})", number.to_bits()).into(),
        Cbor::Tag(tag, inner) => vec![tag.into(), json(*inner)].into(),
        Cbor::Array(items) => items.into_iter().map(json).collect(),
        Cbor::Map(entries) => {
            let name = |key| match json(key) {
                Value::String(text) => text,
                other => other.to_string(),
            };
            Value::Object(
                entries
                    .into_iter()
                    .map(|(key, value)| (name(key), json(value)))
                    .collect(),
            )
        }
        _ => Value::Null,
    }
}

/// One line for each differing field, such as `players[1].rng: 11 != 12`.
pub(crate) fn differences(left: &Value, right: &Value) -> Vec<String> {
    let mut found = Vec::new();
    walk(
        &mut String::new(),
        Some(left),
        Some(right),
        &mut |path, left, right| {
            let containers = left.zip(right).is_some_and(|pair| {
                matches!(
                    pair,
                    (Value::Object(_), Value::Object(_)) | (Value::Array(_), Value::Array(_))
                )
            });
            // Bits, because 0.0 equals -0.0 and yet leads elsewhere.
            let bits = |value: Option<&Value>| value.and_then(Value::as_f64).map(f64::to_bits);
            if !containers && (left != right || bits(left) != bits(right)) {
                found.push(printable(&format!(
                    "{path}: {} != {}",
                    shown(left),
                    shown(right)
                )));
            }
        },
    );
    found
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
pub(crate) fn reordered(left: &Value, right: &Value) -> String {
    let mut first = None;
    walk(
        &mut String::new(),
        Some(left),
        Some(right),
        &mut |path, left, right| {
            if let (Some(Value::Object(left)), Some(Value::Object(right))) = (left, right)
                && !left.keys().eq(right.keys())
            {
                first.get_or_insert(format!(
                    "{path}: the same entries in another order (use a BTreeMap)"
                ));
            }
        },
    );
    printable(&first.unwrap_or("the checksum, though every field that serde sees is equal".into()))
}

pub(crate) fn summary(differences: &[String]) -> String {
    let shown = differences[..differences.len().min(SHOWN_FIELDS)].join("; ");
    match differences.len().saturating_sub(SHOWN_FIELDS) {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}

type Visit<'a> = dyn FnMut(&str, Option<&Value>, Option<&Value>) + 'a;

fn walk(path: &mut String, left: Option<&Value>, right: Option<&Value>, visit: &mut Visit) {
    visit(
        if path.is_empty() {
            "state"
        } else {
            path.trim_start_matches('.')
        },
        left,
        right,
    );
    let mut descend = |step: String, left, right| {
        path.push_str(&step);
        walk(path, left, right, visit);
        path.truncate(path.len() - step.len());
    };
    match (left, right) {
        (Some(Value::Object(left)), Some(Value::Object(right))) => {
            for key in left
                .keys()
                .chain(right.keys().filter(|key| !left.contains_key(*key)))
            {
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
