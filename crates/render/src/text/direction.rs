//! Word order for names in Arabic and Hebrew. egui shapes each word from the right, but always
//! places the words themselves from the left.

use unicode_bidi::{Direction, get_base_direction};

/// Reverses each run of right-to-left words.
pub(super) fn words_in_drawing_order(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    let is_right_to_left = |word: &str| get_base_direction(word) == Direction::Rtl;
    let mut words: Vec<_> = text.split(' ').collect();
    for run in words.chunk_by_mut(|a, b| is_right_to_left(a) && is_right_to_left(b)) {
        run.reverse();
    }
    words.join(" ")
}

#[test]
fn only_neighbouring_right_to_left_words_swap() {
    let first = "محمد";
    let second = "علي";
    let drawn = words_in_drawing_order(&format!("Zoë  {first} {second} wins again"));
    assert_eq!(drawn, format!("Zoë  {second} {first} wins again"));
}
