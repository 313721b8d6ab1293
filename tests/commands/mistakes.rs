//! Ordinary mistakes, each of which must get a plain error and the right exit status.

use std::fs;

use crate::common::{Home, golden};

/// Runs each command, and expects its message with exit status 2.
#[track_caller]
fn assert_refused(home: &Home, cases: &[(&str, &str)]) {
    for (words, message) in cases {
        home.run(words).says(2, message);
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_named_for_what_it_is() {
    let home = Home::new();
    home.write("curly.json", "{“mode”: “ultra”}");
    home.write("photo.twr", b"\xFF\xD8\xFF\xE0");
    assert_refused(
        &home,
        &[
            ("info missing.twr", "missing.twr: "),
            ("info photo.twr", "not a replay"),
            ("verify photo.twr", "not a replay"),
            ("run @sprint", "this is a replay, not a script"),
            ("run curly.json", "straight"),
            ("relay --web .", "not a folder with the browser version"),
        ],
    );
}

#[test]
fn a_replay_that_is_cut_short_opens_with_a_warning() {
    let home = Home::new();
    home.write("cut.twr", &fs::read(golden("duel")).unwrap()[..1000]);
    home.run("info cut.twr").says(0, "cut short");
}

#[test]
fn a_file_with_two_links_is_refused_even_if_it_is_not_utf8() {
    let home = Home::new();
    let mut text = b"caf\xE9 ".to_vec();
    for name in ["@draw", "@forfeit"] {
        text.extend(home.run(&format!("export {name} --to link")).stdout.bytes());
    }
    home.write("two.txt", text);
    home.run("verify two.txt").says(1, "several replay links");
}

#[test]
fn no_output_replaces_its_own_source_or_a_replay() {
    let home = Home::new();
    let replay = fs::read(golden("duel")).unwrap();
    home.write("mine.twr", &replay);
    home.write("a.json", r#"{"mode": "ultra", "players": [{}]}"#);
    assert_refused(
        &home,
        &[
            ("run a.json --out a.json", "names the script itself"),
            ("verify --junit mine.twr @duel", "would replace the replay"),
            (
                "export mine.twr --to replay --round 1 --out mine.twr",
                "would replace a replay",
            ),
            (
                "export @sprint --to script --out mine.twr",
                "would replace a replay",
            ),
        ],
    );
    assert!(home.read("mine.twr") == replay);
}

#[test]
fn a_bad_value_is_told_what_is_accepted() {
    assert_refused(
        &Home::new(),
        &[
            ("seed -1", "0 to 4294967295"),
            ("seed 4294967296", "0 to 4294967295"),
            ("match --bot clever", "expert"),
            ("match --bot easy --pps NaN", "pieces a second"),
            ("match --bot easy --frames 1 --out no/a.twr", "cannot write"),
            ("info @sprint --frame 999999", "past the end"),
            ("export @duel --to png --out a.gif", "not the --to format"),
            ("export @duel --to link --round 9", "no round 9"),
            ("export @duel --to gif --frames 9..3", "A..B"),
        ],
    );
}

#[test]
fn a_bad_room_or_server_is_refused_before_connecting() {
    let home = Home::new();
    for (words, message) in [
        (
            "--quick --relay nostr+ws://localhost",
            "needs a Twinwell relay",
        ),
        (
            "x --relay localhost --relay nostr+ws://localhost",
            "either one",
        ),
        ("../x --relay localhost", "letters and digits"),
        ("x --relay localhost --ice turn:host", "USER:PASSWORD"),
    ] {
        home.run(&format!("duel --headless {words}"))
            .says(2, message);
    }
}

#[test]
fn a_port_that_is_taken_is_named() {
    let home = Home::new();
    let (_relay, url) = home.relay();
    let address = url.strip_prefix("ws://").unwrap();
    home.run(&format!("relay --listen {address}"))
        .says(1, address)
        .says(1, "choose another with --listen");
}

#[test]
fn an_escape_character_in_a_name_or_an_argument_is_not_printed() {
    let home = Home::new();
    home.write(
        "name.json",
        r#"{"mode": "ultra", "frames": 1, "players": [{"name": "\u001b[2J\u009bx"}]}"#,
    );
    for (words, status) in [
        ("run name.json", 0),
        ("run name.json --json", 0),
        ("info \u{1B}[2J\u{9B}", 2),
        ("seed \u{1B}[2J\u{9B}", 2),
    ] {
        let ended = home.run(words).never_says("\u{1B}").never_says("\u{9B}");
        assert_eq!(ended.status, Some(status), "{words:?}");
    }
}
