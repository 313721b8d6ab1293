//! JSON scripts.

use twinwell_formats::script;

pub fn check(bytes: &[u8]) -> bool {
    match script::run(bytes) {
        Ok(replay) => {
            replay.verify().expect("a script's replay verifies");
            crate::replay::check_accepted(&replay);
            true
        }
        Err(error) => {
            assert!(!format!("{error:#}").contains('\u{1B}'));
            false
        }
    }
}

#[test]
fn a_script_gets_through() {
    assert!(check(&crate::frozen("script.json")));
    assert!(!check(b"{}"));
}
