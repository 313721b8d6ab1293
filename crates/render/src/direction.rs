//! Names in Arabic and Hebrew. egui shapes each word, but always sets words from the left.

use unicode_bidi::{Direction, get_base_direction};

pub(crate) fn words_in_drawing_order(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    let is_right_to_left = |word: &str| get_base_direction(word) == Direction::Rtl;
    let mut words: Vec<_> = text.split(' ').collect();
    words
        .chunk_by_mut(|a, b| is_right_to_left(a) && is_right_to_left(b))
        .for_each(<[_]>::reverse);
    words.join(" ")
}

#[test]
fn only_neighbouring_right_to_left_words_swap() {
    let (first, second) = ("محمد", "علي");
    let drawn = words_in_drawing_order(&format!("Zoë  {first} {second} wins again"));
    assert_eq!(drawn, format!("Zoë  {second} {first} wins again"));
}
