//! Values of any serde type: the simplest one, a random one, and a variation of a given one.

use ciborium::Value as Tree;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    deserializer::Draws,
    dice::{Dice, Numbers},
};

/// A value with each field drawn at the given chance, and otherwise the simplest of its type.
/// The error is the type's own refusal.
pub(super) fn fresh<T: DeserializeOwned>(chance: f64, dice: &mut Dice) -> Result<T, String> {
    let mut draws = Draws::new(dice, Numbers::Small, chance);
    T::deserialize(draws.varying(None)).map_err(|error| error.to_string())
}

/// A copy of `old` with about `fields` of its fields drawn afresh. `None` if the type refuses it.
pub(super) fn varied<T: Serialize + DeserializeOwned>(
    old: &T,
    fields: usize,
    numbers: Numbers,
    dice: &mut Dice,
) -> Option<T> {
    let tree = Tree::serialized(old).ok()?;
    let chance = fields as f64 / count_fields(&tree).max(1) as f64;
    T::deserialize(Draws::new(dice, numbers, chance).varying(Some(&tree))).ok()
}

fn count_fields(tree: &Tree) -> usize {
    let inner = match tree {
        Tree::Array(items) => items.iter().map(count_fields).sum(),
        Tree::Map(entries) => entries.iter().map(|(_, value)| count_fields(value)).sum(),
        _ => 0,
    };
    inner.max(1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Order {
        Wait,
        Walk(i16, i16),
        Say { words: String, initial: char },
        Both(Box<Order>, Box<Order>),
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Everything {
        flag: bool,
        wide: (u64, i64),
        target: Option<u8>,
        orders: Vec<Order>,
        prices: BTreeMap<u8, u16>,
    }

    #[test]
    fn a_variation_of_no_fields_is_a_copy() {
        let mut dice = Dice::new(1, 0);
        for _ in 0..500 {
            let Ok(old) = fresh::<Everything>(1.0, &mut dice) else {
                continue;
            };
            assert_eq!(varied(&old, 0, Numbers::Extreme, &mut dice), Some(old));
        }
    }

    #[test]
    fn every_variant_and_shape_comes_up() {
        let mut dice = Dice::new(1, 0);
        let values: Vec<Everything> = (0..200).flat_map(|_| fresh(1.0, &mut dice)).collect();
        let text = format!("{values:?}");
        for part in [
            "Wait", "Walk(", "Say {", "Both(", "Some(", "None", "true", "[]", "{}",
        ] {
            assert!(text.contains(part), "no {part}");
        }
    }

    #[test]
    fn extreme_numbers_come_up_only_when_asked_for() {
        let draw = |numbers| {
            let mut dice = Dice::new(1, 0);
            let values = (0..2000).flat_map(|_| varied(&(0_f32, 0_i32), 2, numbers, &mut dice));
            values.collect::<Vec<_>>()
        };
        let extreme = format!("{:?}", draw(Numbers::Extreme));
        for part in [
            "NaN",
            "(inf",
            "-inf",
            "(-0.0,",
            " 2147483647",
            "-2147483648",
        ] {
            assert!(extreme.contains(part), "no {part}");
        }
        for (float, integer) in draw(Numbers::Small) {
            assert!(float.abs() <= 1024.0 && integer.abs() < 1024);
        }
    }
}
