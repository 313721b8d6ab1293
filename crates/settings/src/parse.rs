//! Turns the text of a settings file into settings, or into an error that names its line.

use std::ops::Range;

use toml_edit::{Array, Document, DocumentMut, Item, Key, TomlError};
use twinwell_text::{printable, quote_advice};

use crate::{Bindings, Button, Control, Settings};

pub(crate) const DEFAULT: &str = include_str!("default.toml");

impl Default for Settings {
    fn default() -> Self {
        toml_edit::de::from_str(DEFAULT).expect("the built-in settings are valid")
    }
}

pub(crate) fn document_of(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error| syntax_error(text, &error))
}

/// Lays the file over the defaults one value at a time, so that a refusal names that value's line.
pub(crate) fn parse(text: &str) -> Result<Settings, String> {
    let written = Document::parse(text).map_err(|error| syntax_error(text, &error))?;
    let mut merged = document_of(DEFAULT)?;
    let to_settings = |merged: &DocumentMut, last_added: Option<&Key>| {
        toml_edit::de::from_document::<Settings>(merged.clone())
            .map_err(|error| at_line(text, last_added.and_then(Key::span), error.message()))
    };

    for (written_section, item) in written.iter() {
        let section = written_section.to_lowercase();
        let is_known_section = merged.get(&section).is_some_and(Item::is_table);
        if is_known_section && let Some(table) = item.as_table_like() {
            for (name, value) in table.iter() {
                merged[&section][&name.to_lowercase()] = as_list_if_binding(&section, value);
                to_settings(&merged, table.key(name))?;
            }
        } else {
            merged[&section] = item.clone();
            to_settings(&merged, written.key(written_section))?;
        }
    }

    let mut settings = to_settings(&merged, None)?;
    settle_clashes(&mut settings);
    Ok(settings)
}

/// Whether text that does not parse sets `via` to `relay`, or to what may be that word mistyped.
pub(crate) fn may_ask_for_relay(text: &str) -> bool {
    text.to_lowercase().lines().any(|line| {
        let line = line.split('#').next().unwrap_or_default();
        let names_relay = words(line).windows(2).any(|pair| pair == ["via", "relay"]);
        let is_mistyped = line.split_once('=').is_some_and(|(key, value)| {
            words(key).ends_with(&["via"]) && !matches!(words(value)[..], ["auto" | "direct"])
        });
        names_relay || is_mistyped
    })
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

/// `hard = "Space"` is as good as `hard = ["Space"]`.
fn as_list_if_binding(section: &str, value: &Item) -> Item {
    let holds_bindings = section == "keys" || section.ends_with("_player");
    match value.as_str() {
        Some(button) if holds_bindings => toml_edit::value(Array::from_iter([button])),
        _ => value.clone(),
    }
}

/// A button means one thing, so giving it to a control takes it from the one that has it by default.
fn settle_clashes(settings: &mut Settings) {
    let defaults = Settings::default();
    let moved = moved_buttons(&settings.keys, &defaults.keys);
    unbind_defaults(&mut settings.keys, &defaults.keys, &moved);

    // These two share one keyboard.
    let mut moved = moved_buttons(&settings.left_player, &defaults.left_player);
    moved.extend(moved_buttons(
        &settings.right_player,
        &defaults.right_player,
    ));
    unbind_defaults(&mut settings.left_player, &defaults.left_player, &moved);
    unbind_defaults(&mut settings.right_player, &defaults.right_player, &moved);
}

/// The buttons that are bound to a control that does not have them by default.
fn moved_buttons(chosen: &Bindings, defaults: &Bindings) -> Vec<Button> {
    let mut moved = Vec::new();
    for (control, buttons) in chosen {
        moved.extend(
            buttons
                .iter()
                .filter(|button| !binds(defaults, control, button)),
        );
    }
    moved
}

fn unbind_defaults(chosen: &mut Bindings, defaults: &Bindings, moved: &[Button]) {
    for (control, buttons) in chosen {
        buttons.retain(|button| !(moved.contains(button) && binds(defaults, control, button)));
    }
}

fn binds(bindings: &Bindings, control: &Control, button: &Button) -> bool {
    bindings
        .get(control)
        .is_some_and(|buttons| buttons.contains(button))
}

fn syntax_error(text: &str, error: &TomlError) -> String {
    at_line(text, error.span(), error.message())
}

fn at_line(text: &str, span: Option<Range<usize>>, message: &str) -> String {
    let start = span.map_or(0, |span| span.start);
    let line = 1 + text
        .bytes()
        .take(start)
        .filter(|&byte| byte == b'\n')
        .count();
    let message = printable(&message.trim().replace('\n', "; "));
    format!("line {line}: {message}{}", quote_advice(text, line))
}
