//! Reading scripts: what they play, how people save them, and how mistakes are reported.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use twinwell_analysis::{Summary, finesse_faults};
use twinwell_core::Mulberry32;
use twinwell_formats::script;
use twinwell_sim::{Game, Kicks};

type Replay = twinwell_replay::Replay<Game>;

/// A script that uses every field.
const FULL_SCRIPT: &str = r#"{"version": 1, "mode": "duel", "seed": 7, "frames": 40, "forfeit": 1,
  "kicks": "srs", "countdown": 3, "first_to": 2, "queue": "IIT", "board": ["GGGG.GGGGG"],
  "rules": {"gravity": 1, "lock_delay_ticks": 2, "garbage_cap_rows": 3, "garbage_delay_frames": 4},
  "players": [
    {"name": "1", "handling": {"das": 1, "arr": 0, "dcd": 1.5, "sdf": 6, "guard": 0.5},
     "held": [["left", 1]], "keys": [[-1, "left", "up"], [2.5, "cw", "down"], [4, "hard", "down"]],
     "holes": [[4, 9]]},
    {"handling": {"sdf": "instant"}, "recorded_from": 0, "receives": [[5, 2, 3]]}]}"#;

fn assert_players(replay: &Replay, expected: &Value, case: &str) {
    let summary = serde_json::to_value(Summary::of(replay)).unwrap();
    for (seat, player) in expected.as_array().unwrap().iter().enumerate() {
        for (field, value) in player.as_object().unwrap() {
            assert_eq!(
                &summary["players"][seat][field], value,
                "{case}: players[{seat}].{field}"
            );
        }
    }
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn run(text: &str) -> Replay {
    script::run(text.as_bytes()).unwrap()
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    let error = script::run(text.as_ref()).expect_err("it should be refused");
    format!("{error:#}")
}

/// A practice script whose third line holds these fields of its player.
fn with_player(fields: &str) -> String {
    format!("{{\"mode\": \"practice\",\n\"players\": [{{\n{fields}}}]}}")
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// The expected results come from an independent implementation of the rules.
#[test]
fn every_rule_case_gives_its_expected_result() {
    let folder = Path::new("tests/rules");
    let expected = read_json(Path::new("tests/rules-expected.json"));
    let cases = expected.as_object().unwrap();
    assert_eq!(cases.len(), fs::read_dir(folder).unwrap().count());

    for (case, players) in cases {
        let replay = script::run_file(&folder.join(case)).unwrap();
        assert_players(&replay, players, case);
    }
}

#[test]
#[ignore = "needs REAL_GAMES: a folder with a real player's sprint.json and sprint-expected.json"]
fn a_real_players_sprint_replays_key_for_key_and_packs_small() {
    let folder = PathBuf::from(std::env::var_os("REAL_GAMES").expect("REAL_GAMES is not set"));
    let replay = script::run_file(&folder.join("sprint.json")).unwrap();
    let expected = read_json(&folder.join("sprint-expected.json"));
    assert_players(&replay, &expected, "sprint");

    let bytes = replay.to_bytes().unwrap().len();
    let pieces = Summary::of(&replay).players[0].pieces as usize;
    assert!(bytes <= 8 * pieces, "{bytes} bytes for {pieces} pieces");
    let link = replay.to_link("https://example.org/twinwell/").unwrap();
    assert!(link.len() < 2000);
}

#[test]
fn scripts_work_as_people_save_them() {
    let tidy = r#"{"mode": "practice", "seed": 1, "frames": 9, "queue": "TI", "players": [
        {"name": "Zoë B", "handling": {"sdf": "instant"},
         "keys": [[0, "left", "down"], [3.4, "left", "up"], [3.4, "hard", "down"]]}]}"#;
    let messy = r#"{"Mode": "PRACTICE", "seed": 1, "frames": 9, "queue": "t i", "Players": [
        {"NAME": "Zoë B", "handling": {"SDF": "Instant"},
         "keys": [[3.4, "Left", "UP"], [3.4, "hard", "down"], [0.0, "left", "Down"]]}]}
    "#;
    let expected = run(tidy).to_bytes().unwrap();

    // A long script is not held whole, so it takes another path.
    for padding in [String::new(), " ".repeat(1 << 20)] {
        let from_windows = format!("\u{FEFF}{padding}{}", messy.replace('\n', "\r\n"));
        for saved in [
            from_windows.clone().into_bytes(),
            utf16(&from_windows, u16::to_le_bytes),
            utf16(&from_windows, u16::to_be_bytes),
        ] {
            assert_eq!(script::run(&saved).unwrap().to_bytes().unwrap(), expected);
        }
    }
}

#[test]
fn every_field_and_word_may_be_in_upper_case() {
    let upper_case = run(&FULL_SCRIPT.to_uppercase());
    assert_eq!(upper_case.header().setup.kicks, Kicks::Srs);
    assert_eq!(
        upper_case.to_bytes().unwrap(),
        run(FULL_SCRIPT).to_bytes().unwrap()
    );
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (player, cause) in [
        (r#""kees": []"#, "unknown field `kees`"),
        (r#""keys": [[1, "lfet", "down"]]"#, "unknown variant `lfet`"),
        (r#""keys": [[1, "left", true]]"#, "\"down\" or \"up\""),
        (
            r#""keys": [[1.25, "left", "down"]]"#,
            "more than one decimal",
        ),
        (r#""keys": [], "Keys": []"#, "duplicate field `keys`"),
        (r#""handling": {"sdf": "fast"}"#, "\"instant\""),
        (r#""holes": [[1, 10]]"#, "column 10"),
        (r#""keys": [],"#, "trailing comma"),
        (r#""name": “Zoë”"#, "straight"),
    ] {
        let refusal = refusal(with_player(player));
        assert!(
            refusal.starts_with("line 3,") && refusal.contains(cause),
            "{refusal}"
        );
        assert_eq!(refusal.matches("line").count(), 1, "{refusal}");
    }
    assert!(refusal("[".repeat(100_000)).starts_with("line 1"));
}

#[test]
fn an_impossible_game_is_refused_by_its_cause() {
    for (text, cause) in [
        (with_player(r#""handling": {"das": -1}"#), "0 to 600 frames"),
        (
            with_player(r#""keys": [[-1, "left", "down"]]"#),
            "players[0]: the time -1 is outside",
        ),
        (
            with_player(r#""holes": [[-2, 1]]"#),
            "-2 is outside the game",
        ),
        (
            r#"{"mode": "duel", "players": [{}]}"#.into(),
            "a duel has 2",
        ),
        (
            r#"{"mode": "ultra", "frames": 9000000, "players": [{}]}"#.into(),
            "8,000,000",
        ),
    ] {
        let refusal = refusal(text);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn what_is_not_text_is_refused_as_such() {
    assert!(refusal(run(FULL_SCRIPT).to_bytes().unwrap()).starts_with("this is a replay"));
    assert!(refusal(b"{\"mode\": \"\xFF\"}").starts_with("not a script"));
}

#[test]
fn an_error_quotes_little_of_the_script_and_no_escape_codes() {
    let refusal = refusal(with_player(&format!(
        r#""\u001B[2J{}": 1"#,
        "a".repeat(5000)
    )));
    assert!(
        refusal.starts_with("line 3,") && refusal.len() < 400,
        "{refusal}"
    );
    assert!(!refusal.contains('\u{1B}'));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((640 << 20) + 1).unwrap();
    let refusal = script::run_file(file.path()).unwrap_err().to_string();
    assert_eq!(refusal, "too large: the limit is 640 MiB a script");
}

#[test]
fn a_ninth_edge_goes_into_the_next_frame() {
    let keys = [r#"[0.5, "cw", "down"]"#; 9].join(",");
    let replay = run(&format!(
        r#"{{"mode": "practice", "frames": 2, "players": [{{"keys": [{keys}]}}]}}"#
    ));
    assert_eq!(replay.input(0, 0).edges().len(), 8);
    assert_eq!(replay.input(0, 1).edges().len(), 1);
}

#[test]
fn the_game_lasts_through_the_last_key_that_does_something() {
    let replay = run(&with_player(
        r#""keys": [[2.9, "cw", "down"], [7, "cw", "up"]]"#,
    ));
    assert_eq!(replay.frames(), 3);
}

#[test]
fn holes_come_in_any_order_and_the_last_for_a_frame_counts() {
    let replay = run(&with_player(
        r#""keys": [[3, "cw", "down"]], "holes": [[2, 5], [1, 4], [2, 6]]"#,
    ));
    let holes = [0, 1, 2, 3].map(|frame| replay.input(0, frame).hole());
    assert_eq!(holes, [0, 4, 6, 0]);
}

#[test]
fn mangled_scripts_never_panic() {
    const JUNK: [&str; 11] = [
        "0",
        "255",
        "-2147483647",
        "65535",
        "6553",
        "1e99",
        "4294967295",
        "\\",
        "\"",
        "null",
        "é",
    ];
    let digits = FULL_SCRIPT.match_indices(|letter: char| letter.is_ascii_digit());
    let digit_places: Vec<usize> = digits.map(|(at, _)| at).collect();

    let mut rng = Mulberry32::new(1);
    let mut below = |count: usize| rng.below(count as u32) as usize;
    let mut played = 0;
    for _ in 0..3000 {
        // Damage to a number most often leaves valid JSON, which reaches the game.
        let at = match below(3) {
            0 => below(FULL_SCRIPT.len()),
            _ => digit_places[below(digit_places.len())],
        };
        let mut text = FULL_SCRIPT.to_owned();
        text.replace_range(at..=at, JUNK[below(JUNK.len())]);

        if let Ok(replay) = script::run(text.as_bytes()) {
            replay.verify().unwrap();
            played += 1;
        }
    }
    assert!(played > 300, "only {played} were valid");
}

#[test]
fn finesse_counts_only_wasted_presses() {
    let faults = |presses: &[&str]| {
        let mut taps = Vec::new();
        for (at, key) in presses.iter().enumerate() {
            taps.push(format!(
                r#"[{at}, "{key}", "down"], [{at}.5, "{key}", "up"]"#
            ));
        }
        let keys = taps.join(",");
        let text =
            format!(r#"{{"mode": "practice", "queue": "TT", "players": [{{"keys": [{keys}]}}]}}"#);
        finesse_faults(&run(&text), 0)
    };
    assert_eq!(faults(&["left", "cw", "hard", "flip", "hard"]), 0);
    assert_eq!(
        faults(&["left", "left", "left", "hard", "cw", "cw", "hard"]),
        2
    );
    assert_eq!(faults(&["left", "right", "soft", "hard"]), 0);
}
