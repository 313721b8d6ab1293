//! What the program's own panic hook sees. A process has one hook, so this file has one test.

mod fragile;

use std::{panic, sync::Mutex, thread};

use twinwell_replay::panics::catch_quietly;

static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[test]
fn the_programs_hook_sees_every_panic_but_those_caught_quietly() {
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let message = info.payload_as_str().unwrap_or_default();
        SEEN.lock().unwrap().push(message.into());
        default_hook(info);
    }));

    assert!(fragile::panicking_at(3, "library").verify().is_err());
    let quiet = catch_quietly(|| {
        assert!(thread::spawn(|| panic!("other thread")).join().is_err());
        assert!(fragile::panicking_at(3, "nested").verify().is_err());
        panic!("quiet");
    });
    assert!(panic::catch_unwind(|| panic!("afterwards")).is_err());

    let quiet = quiet.unwrap_err();
    assert_eq!(quiet.message, "quiet");
    assert!(quiet.location.unwrap().contains("panic_hook.rs:"));
    let seen = SEEN.lock().unwrap().clone();
    assert_eq!(seen, ["library", "other thread", "afterwards"]);
}
