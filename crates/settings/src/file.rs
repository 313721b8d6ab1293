//! Reading and writing `settings.toml`, so that nothing a person wrote in it is lost.

use std::{io::ErrorKind, path::PathBuf};

use toml_edit::{DocumentMut, Item, TableLike};
use twinwell_storage::SharedStorage;
use twinwell_text::{printable, printable_path, quote_advice};

use crate::{Bindings, Button, Settings};

const DEFAULT: &str = include_str!("default.toml");
const MAX_FILE_BYTES: usize = 64 << 10;

pub struct SettingsFile {
    storage: SharedStorage,
    path: PathBuf,
}

impl SettingsFile {
    pub fn new(storage: SharedStorage) -> Self {
        let path = storage.config_folder().join("settings.toml");
        Self { storage, path }
    }

    /// Also returns what is wrong with the file, in which case the settings are the defaults.
    pub fn load(&self) -> (Settings, Option<String>) {
        match self.read().and_then(|text| parse(&text)) {
            Ok(settings) => (settings, None),
            Err(problem) => {
                let problem = format!(
                    "{}: {problem}. Using the defaults until it is fixed",
                    printable_path(&self.path)
                );
                (Settings::default(), Some(problem))
            }
        }
    }

    /// Writes only what differs between `before` and `after`, into the file as it is now.
    /// A file that does not parse is left alone.
    pub fn save(&self, before: &Settings, after: &Settings) -> Result<(), String> {
        let write = || {
            let text = self.read()?;
            let mut document: DocumentMut = parse(&text).and_then(|_| document_of(&text))?;
            let [before, after] = [before, after].map(toml_edit::ser::to_document);
            let [before, after] = [
                before.map_err(|it| it.to_string())?,
                after.map_err(|it| it.to_string())?,
            ];
            copy_changes(before.as_table(), after.as_table(), document.as_table_mut());
            let text = document.to_string();
            // A value that would not load again would cost every other setting too.
            parse(&text)?;
            self.storage
                .write(&self.path, text.as_bytes())
                .map_err(|error| error.to_string())
        };
        write().map_err(|problem| {
            format!(
                "Settings not saved. {}: {problem}",
                printable_path(&self.path)
            )
        })
    }

    fn read(&self) -> Result<String, String> {
        match self.storage.read(&self.path, MAX_FILE_BYTES) {
            Ok(Some(bytes)) => twinwell_text::decode(&bytes)
                .map(String::from)
                .ok_or("it is not UTF-8 or UTF-16 text".into()),
            Ok(None) => Err("it is over the limit of 64 KiB".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(DEFAULT.into()),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl Settings {
    /// The player's settings. If the file is bad, a warning is logged and the defaults are used.
    pub fn load(storage: &SharedStorage) -> Self {
        let (mut settings, problem) = SettingsFile::new(storage.clone()).load();
        if let Some(problem) = problem {
            tracing::warn!("{problem}");
            settings.is_stand_in = true;
        }
        settings
    }
}

impl Default for Settings {
    fn default() -> Self {
        parse(DEFAULT).expect("the built-in settings are valid")
    }
}

fn document_of(text: &str) -> Result<DocumentMut, String> {
    text.parse()
        .map_err(|error: toml_edit::TomlError| at_line(text, error.span(), error.message()))
}

/// Lays the file over the defaults one value at a time, so that a refusal names that value's line.
fn parse(text: &str) -> Result<Settings, String> {
    let written =
        toml_edit::Document::parse(text).map_err(|it| at_line(text, it.span(), it.message()))?;
    let mut merged = document_of(DEFAULT)?;
    let check = |merged: &DocumentMut, span| {
        toml_edit::de::from_document::<Settings>(merged.clone())
            .map_err(|it| at_line(text, span, it.message()))
    };
    for (section, item) in written.iter() {
        let section_span = written.key(section).and_then(toml_edit::Key::span);
        let section = section.to_lowercase();
        match item
            .as_table_like()
            .filter(|_| merged.get(&section).is_some_and(Item::is_table))
        {
            Some(table) => {
                for (name, value) in table.iter() {
                    merged[&section][&name.to_lowercase()] = as_list_if_binding(&section, value);
                    check(&merged, table.key(name).and_then(toml_edit::Key::span))?;
                }
            }
            None => {
                merged[&section] = item.clone();
                check(&merged, section_span)?;
            }
        }
    }
    let (mut settings, defaults) = (check(&merged, None)?, check(&document_of(DEFAULT)?, None)?);
    settle_clashes(&mut [(&mut settings.keys, &defaults.keys)]);
    settle_clashes(&mut [
        (&mut settings.left_player, &defaults.left_player),
        (&mut settings.right_player, &defaults.right_player),
    ]);
    Ok(settings)
}

/// A button means one thing, so giving it to a control takes it from the one that has it by default.
fn settle_clashes(sections: &mut [(&mut Bindings, &Bindings)]) {
    let is_usual = |defaults: &Bindings, control, button: &Button| {
        defaults.get(&control).is_some_and(|it| it.contains(button))
    };
    let mut moved = Vec::new();
    for (chosen, defaults) in sections.iter() {
        for (&control, buttons) in chosen.iter() {
            moved.extend(
                buttons
                    .iter()
                    .copied()
                    .filter(|button| !is_usual(defaults, control, button)),
            );
        }
    }
    for (chosen, defaults) in sections {
        for (&control, buttons) in chosen.iter_mut() {
            buttons
                .retain(|button| !(moved.contains(button) && is_usual(defaults, control, button)));
        }
    }
}

/// `hard = "Space"` is as good as `hard = ["Space"]`.
fn as_list_if_binding(section: &str, value: &Item) -> Item {
    match value
        .as_str()
        .filter(|_| section == "keys" || section.ends_with("_player"))
    {
        Some(button) => toml_edit::value(toml_edit::Array::from_iter([button])),
        None => value.clone(),
    }
}

fn at_line(text: &str, span: Option<std::ops::Range<usize>>, message: &str) -> String {
    let before = span
        .and_then(|span| text.as_bytes().get(..span.start))
        .unwrap_or_default();
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    let message = printable(&message.trim().replace('\n', "; "));
    format!("line {line}: {message}{}", quote_advice(text, line))
}

fn copy_changes(before: &dyn TableLike, after: &dyn TableLike, file: &mut dyn TableLike) {
    for (name, new) in after.iter() {
        let old = before.get(name).unwrap_or(&Item::None);
        if old.to_string() == new.to_string() {
            continue;
        }
        let as_written = file
            .iter()
            .map(|(it, _)| it.to_owned())
            .find(|it| it.eq_ignore_ascii_case(name));
        let empty = if new.is_table_like() {
            toml_edit::table()
        } else {
            Item::None
        };
        let slot = file
            .entry(as_written.as_deref().unwrap_or(name))
            .or_insert(empty);
        if let (Some(old), Some(new)) = (old.as_table_like(), new.as_table_like()) {
            slot.as_table_like_mut()
                .into_iter()
                .for_each(|section| copy_changes(old, new, section));
        } else if let Some(mut value) = new.as_value().cloned() {
            *value.decor_mut() = slot
                .as_value()
                .map(|it| it.decor().clone())
                .unwrap_or_default();
            *slot = Item::Value(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use twinwell_input::Key;

    use super::*;
    use crate::Control;

    fn file_holding(bytes: &[u8]) -> (tempfile::TempDir, SettingsFile) {
        let folder = tempfile::tempdir().unwrap();
        let file = SettingsFile::new(std::sync::Arc::new(twinwell_storage::Disk::in_folder(
            folder.path(),
        )));
        fs::write(&file.path, bytes).unwrap();
        (folder, file)
    }

    #[test]
    fn a_hand_edited_file_loads_and_keeps_its_comments() {
        let text = "\u{FEFF}# mine\r\n[Handling]\r\nDAS = \"120 ms\" # quick\r\nsdf = \"Instant\"\r\n[keys]\r\nhard = \"up\"\r\n";
        let (_folder, file) = file_holding(
            &text
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        );
        let (before, problem) = file.load();
        assert_eq!(problem, None);
        assert_eq!(
            (before.handling().das_ticks, before.handling().sdf_tenths),
            (72, None)
        );
        assert_eq!(
            before.keys[&Control::Play(Key::Hard)],
            [Button::Key(winit::keyboard::KeyCode::ArrowUp)]
        );
        assert_eq!(
            before.keys[&Control::Play(Key::Cw)].len(),
            2,
            "Up no longer turns"
        );

        let mut after = before.clone();
        (after.handling.das.ticks, after.sound.music.0, after.name.0) = (65, 0, "Zoë".into());
        file.save(&before, &after).unwrap();
        let saved = fs::read_to_string(&file.path).unwrap();
        assert!(
            saved.contains("# mine") && saved.contains("DAS = 6.5 # quick"),
            "{saved}"
        );
        assert_eq!(file.load(), (after, None));
    }

    #[test]
    fn a_value_that_would_not_load_is_never_written() {
        let (_folder, file) = file_holding(b"name = 'Ember'");
        let (before, _) = file.load();
        let after = Settings {
            name: crate::Name("n".repeat(33)),
            ..before.clone()
        };
        assert!(
            file.save(&before, &after)
                .unwrap_err()
                .contains("32 characters")
        );
        assert_eq!(file.load(), (before, None));
    }

    #[test]
    fn a_bad_file_names_its_line_and_is_never_overwritten() {
        for (text, cause) in [
            ("[handling]\n\ndas = -1", "0 to 600 frames"),
            ("[handling]\n\ndass = 1", "unknown field `dass`"),
            ("[keys]\nleft = []\nhard = [\"Spase\"]", "Spase"),
            ("name = \"a\"\n\n[sound", "table"),
            ("\n\nname = “Zoë”", "straight"),
            ("\n\n[sounds]\nmusic = 1", "unknown field `sounds`"),
        ] {
            let (_folder, file) = file_holding(text.as_bytes());
            let (settings, problem) = file.load();
            let problem = problem.unwrap();
            assert!(
                problem.contains("line 3") && problem.contains(cause),
                "{problem}"
            );
            let changed = Settings {
                name: crate::Name("b".into()),
                ..settings.clone()
            };
            assert!(file.save(&settings, &changed).is_err());
            assert_eq!(fs::read_to_string(&file.path).unwrap(), text);
        }
    }
}
