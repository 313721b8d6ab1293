//! Simpler forms of an input, so that a shrunk replay shows only the buttons that matter.

use ciborium::Value as Tree;
use serde::{Serialize, de::DeserializeOwned};

/// Inputs that differ from this one in one field, the boldest first.
pub(super) fn simpler_inputs<I: Default + Serialize + DeserializeOwned>(input: &I) -> Vec<I> {
    let (Ok(tree), Ok(default)) = (Tree::serialized(input), Tree::serialized(&I::default())) else {
        return Vec::new();
    };
    let trees = simpler(&tree, Some(&default));
    // Many a tree is of another type than the input, which then refuses it.
    trees.iter().flat_map(Tree::deserialized).collect()
}

/// `default` is the same field of the default input, if that has one.
fn simpler(tree: &Tree, default: Option<&Tree>) -> Vec<Tree> {
    let mut found = Vec::from_iter(default.cloned());
    match tree {
        Tree::Bool(true) => found.push(false.into()),
        Tree::Integer(number) => found.extend(simpler_integers((*number).into())),
        Tree::Float(number) => {
            found.extend([0.0, 1.0, -1.0, number.round()].map(Tree::Float));
        }
        Tree::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let mut shorter = items.clone();
                shorter.remove(index);
                found.push(Tree::Array(shorter));

                let default = default.and_then(|default| default.as_array()?.get(index));
                for item in simpler(item, default) {
                    let mut items = items.clone();
                    items[index] = item;
                    found.push(Tree::Array(items));
                }
            }
        }
        Tree::Map(entries) => {
            for (index, (_, value)) in entries.iter().enumerate() {
                let default = default.and_then(|default| default.as_map()?.get(index));
                for value in simpler(value, default.map(|(_, value)| value)) {
                    let mut entries = entries.clone();
                    entries[index].1 = value;
                    found.push(Tree::Map(entries));
                }
            }
        }
        _ => {}
    }
    found
}

fn simpler_integers(number: i128) -> impl Iterator<Item = Tree> {
    // Buttons are often bits.
    let bits = (0..64).rev().map(|bit| 1 << bit);
    let with_a_bit_less = bits
        .filter(move |bit| number > 0 && number & bit != 0)
        .map(move |bit| number ^ bit);
    let bold = [0, number.signum(), number / 2].into_iter();
    bold.chain(with_a_bit_less).map(Tree::from)
}
