//! Reading and writing `settings.toml`, so that nothing a person wrote in it is lost.

use std::{io::ErrorKind, path::PathBuf};

use toml_edit::{DocumentMut, Item, TableLike, ser::to_document};
use twinwell_storage::SharedStorage;
use twinwell_text::printable_path;

use crate::{
    Settings,
    parse::{DEFAULT, document_of, may_ask_for_relay, parse},
};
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
            Ok(mut settings) => {
                let authority = settings.online.certificate_authority.trim();
                if !authority.is_empty() {
                    settings.authority_file = Some(self.storage.config_folder().join(authority));
                }
                (settings, None)
            }
            Err(problem) => {
                let problem = format!(
                    "{}: {problem}. Using the defaults until it is fixed",
                    printable_path(&self.path)
                );
                let settings = Settings {
                    is_via_in_doubt: may_ask_for_relay(&self.read_leniently()),
                    ..Settings::default()
                };
                (settings, Some(problem))
            }
        }
    }

    /// Writes only what differs between `before` and `after`, into the file as it is now.
    /// A file that does not parse is left alone.
    pub fn save(&self, before: &Settings, after: &Settings) -> Result<(), String> {
        self.write_changes(before, after).map_err(|problem| {
            let path = printable_path(&self.path);
            format!("Settings not saved. {path}: {problem}")
        })
    }

    fn write_changes(&self, before: &Settings, after: &Settings) -> Result<(), String> {
        let old_text = self.read()?;
        parse(&old_text)?;
        let mut document = document_of(&old_text)?;
        let before = serialize(before)?;
        let after = serialize(after)?;
        copy_changes(before.as_table(), after.as_table(), document.as_table_mut());

        let new_text = document.to_string();
        // A value that would not load again would cost every other setting too.
        parse(&new_text)?;
        self.storage
            .write(&self.path, new_text.as_bytes())
            .map_err(|error| error.to_string())
    }

    /// Whatever text can be had from the file.
    fn read_leniently(&self) -> String {
        let bytes = self.storage.read(&self.path, MAX_FILE_BYTES);
        let bytes = bytes.ok().flatten().unwrap_or_default();
        match twinwell_text::decode(&bytes) {
            Some(text) => text.into(),
            None => String::from_utf8_lossy(&bytes).into(),
        }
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
            settings.is_fallback = true;
        }
        settings
    }
}

fn serialize(settings: &Settings) -> Result<DocumentMut, String> {
    to_document(settings).map_err(|error| error.to_string())
}

/// Sets in `file` each value that differs between `before` and `after`.
fn copy_changes(before: &dyn TableLike, after: &dyn TableLike, file: &mut dyn TableLike) {
    for (name, new) in after.iter() {
        let old = before.get(name).unwrap_or(&Item::None);
        if old.to_string() == new.to_string() {
            continue;
        }

        let entry = file.entry(&name_as_written(file, name));
        if let (Some(old), Some(new)) = (old.as_table_like(), new.as_table_like()) {
            if let Some(section) = entry.or_insert(toml_edit::table()).as_table_like_mut() {
                copy_changes(old, new, section);
            }
        } else if let Some(mut value) = new.as_value().cloned() {
            let slot = entry.or_insert(Item::None);
            // The decor is the spacing and the comment around a value.
            *value.decor_mut() = match slot.as_value() {
                Some(written) => written.decor().clone(),
                None => Default::default(),
            };
            *slot = Item::Value(value);
        }
    }
}

/// The name in the letter case that the file uses for it.
fn name_as_written(table: &dyn TableLike, name: &str) -> String {
    let mut names = table.iter().map(|(written, _)| written);
    let written = names.find(|written| written.eq_ignore_ascii_case(name));
    written.unwrap_or(name).to_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use twinwell_input::Key;

    use super::*;
    use crate::{Button, Control};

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
        assert_eq!(before.handling().das_ticks, 72);
        assert_eq!(before.handling().sdf_tenths, None);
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
        after.handling.das.ticks = 65;
        after.sound.music.0 = 0;
        after.name.0 = "Zoë".into();
        file.save(&before, &after).unwrap();
        let saved = fs::read_to_string(&file.path).unwrap();
        assert!(
            saved.contains("# mine") && saved.contains("DAS = 6.5 # quick"),
            "{saved}"
        );
        assert_eq!(file.load(), (after, None));
    }

    #[test]
    fn a_link_base_loads_with_the_rest_but_cannot_drive_a_terminal() {
        for (written, base) in [
            (r" https://a.example/é b?c \n", "https://a.example/é b?c"),
            (r"https://a.example/\u001B[2J", "https://a.example/�[2J"),
            (r"a\u009Bb\rc\u202Ed", "a�b�c�d"),
        ] {
            let text = format!("name = 'Ember'\nonline.link_base = \"{written}\"");
            let (_folder, file) = file_holding(text.as_bytes());
            let (settings, problem) = file.load();
            assert_eq!(problem, None);
            assert_eq!(settings.name(), "Ember");
            assert_eq!(settings.link_base(None), Some(base));
        }
    }

    #[test]
    fn the_route_may_be_written_in_any_case() {
        let (_folder, file) = file_holding(b"online.via = 'Relay'");
        assert_eq!(file.load().0.via(), Ok(twinwell_netplay::Via::Relay));
    }

    #[test]
    fn a_bad_file_gives_no_route_if_it_may_ask_to_hide_the_address() {
        let bad_default = format!("{DEFAULT}\n[");
        for (text, is_refused) in [
            (&b"nme = 'a'\n[online]\nVia = \"Relay\" # hide"[..], true),
            (b"online.via = relay", true),
            (b"[online]\nvia 'relay'", true),
            (b"[online]\nvia = 'realy'", true),
            (b"name = 'Zo\xEB'\nonline.via = 'relay'", true),
            (b"nme = 'a'\nonline.via = 'direct'", false),
            (b"nme = 'Via Appia'\n# via = 'relay'", false),
            (bad_default.as_bytes(), false),
        ] {
            let (_folder, file) = file_holding(text);
            let (settings, problem) = file.load();
            assert!(problem.is_some());
            assert_eq!(
                settings.via().is_err(),
                is_refused,
                "{}",
                text.escape_ascii()
            );
        }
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
