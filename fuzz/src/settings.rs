//! `settings.toml`.

use std::sync::Arc;

use twinwell_settings::SettingsFile;
use twinwell_storage::{Memory, Storage};

pub fn check(bytes: &[u8]) -> bool {
    let storage = Arc::new(Memory::default());
    let path = storage.config_folder().join("settings.toml");
    storage.write(&path, bytes).expect("memory has room");
    let file = SettingsFile::new(storage);
    let (before, problem) = file.load();
    if let Some(problem) = problem {
        assert!(!problem.contains('\u{1B}'));
        return false;
    }

    // Saving one change must keep every other value.
    let mut after = before.clone();
    after.display.patterns = !before.display.patterns;
    file.save(&before, &after)
        .expect("settings that load can be saved");
    assert_eq!(file.load(), (after, None));
    true
}

#[test]
fn a_settings_file_gets_through() {
    assert!(check(&crate::frozen("settings.toml")));
    assert!(!check(b"name = 1"));
}
