//! Finding a menu's row by its label, in a real window or page.

use super::process::wait_for;

/// More than any menu in these tests has.
const MAX_ROWS: usize = 30;

/// Moves down until the selected row's label starts with this. `selection` gives that label as it
/// was last drawn, or nothing while there is no menu.
#[track_caller]
pub fn select_row(label: &str, selection: impl Fn() -> String, move_down: impl Fn()) {
    let mut seen = vec![String::new()];
    for _ in 0..MAX_ROWS {
        let selected = wait_for("the selection to move", || {
            Some(selection()).filter(|selected| Some(selected) != seen.last())
        });
        if selected.starts_with(label) {
            return;
        }
        seen.push(selected);
        move_down();
    }
    panic!("there is no \"{label}\" among {seen:?}");
}
