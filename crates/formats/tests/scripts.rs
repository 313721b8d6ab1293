use std::{fs, path::Path};

use serde_json::Value;
use twinwell_analysis::{Summary, finesse_faults};
use twinwell_formats::script;

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;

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

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn refusal(text: &str) -> String {
    format!(
        "{:#}",
        script::run(text.as_bytes()).expect_err("it should be refused")
    )
}

/// The expected results come from an independent implementation of the rules.
#[test]
fn every_rule_case_gives_its_expected_result() {
    let expected = json(Path::new("tests/rules-expected.json"));
    assert_eq!(
        expected.as_object().unwrap().len(),
        fs::read_dir("tests/rules").unwrap().count()
    );
    for (case, players) in expected.as_object().unwrap() {
        assert_players(
            &script::run_file(&Path::new("tests/rules").join(case)).unwrap(),
            players,
            case,
        );
    }
}

#[test]
#[ignore = "needs REAL_GAMES: a folder with a real player's sprint.json and sprint-expected.json"]
fn a_real_players_sprint_replays_key_for_key_and_packs_small() {
    let folder =
        std::path::PathBuf::from(std::env::var_os("REAL_GAMES").expect("REAL_GAMES is not set"));
    let replay = script::run_file(&folder.join("sprint.json")).unwrap();
    assert_players(
        &replay,
        &json(&folder.join("sprint-expected.json")),
        "sprint",
    );
    let (bytes, pieces) = (
        replay.to_bytes().unwrap().len(),
        Summary::of(&replay).players[0].pieces as usize,
    );
    assert!(bytes <= 8 * pieces, "{bytes} bytes for {pieces} pieces");
    assert!(
        replay
            .to_link("https://example.org/twinwell/")
            .unwrap()
            .len()
            < 2000
    );
}

#[test]
fn scripts_work_as_people_save_them() {
    let tidy = r#"{"mode": "practice", "seed": 1, "frames": 9, "queue": "TI", "players": [{"name": "Zoë B",
        "handling": {"sdf": "instant"}, "keys": [[0, "left", "down"], [3.4, "left", "up"], [3.4, "hard", "down"]]}]}"#;
    let messy = "\u{FEFF}{\"Mode\": \"PRACTICE\", \"seed\": 1, \"frames\": 9, \"queue\": \"t i\",\r\n\"Players\": [{\"NAME\": \"Zoë B\",\r\n\
        \"handling\": {\"SDF\": \"Instant\"}, \"keys\": [[3.4, \"Left\", \"UP\"], [3.4, \"hard\", \"down\"], [0.0, \"left\", \"Down\"]]}]}\r\n";
    let expected = script::run(tidy.as_bytes()).unwrap().to_bytes().unwrap();
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for saved in [
        messy.into(),
        utf16(messy, u16::to_le_bytes),
        utf16(messy, u16::to_be_bytes),
        utf16(tidy, u16::to_le_bytes),
    ] {
        let saved: Vec<u8> = saved;
        assert_eq!(script::run(&saved).unwrap().to_bytes().unwrap(), expected);
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    let with = |player: &str| format!("{{\"mode\": \"practice\",\n\"players\": [{{\n{player}}}]}}");
    for (player, cause) in [
        (r#""kees": []"#, "unknown field `kees`"),
        (r#""keys": [[1, "lfet", "down"]]"#, "unknown variant `lfet`"),
        (
            r#""keys": [[1.25, "left", "down"]]"#,
            "more than one decimal",
        ),
        (r#""handling": {"sdf": "fast"}"#, "\"instant\""),
        (r#""holes": [[1, 10]]"#, "column 10"),
        (r#""keys": [],"#, "trailing comma"),
    ] {
        let refusal = refusal(&with(player));
        assert!(
            refusal.starts_with("line 3,") && refusal.contains(cause),
            "{refusal}"
        );
    }
    assert!(refusal(&with(r#""handling": {"das": -1}"#)).contains("0 to 600 frames"));
    assert!(refusal(&with(r#""keys": [[-1, "left", "down"]]"#)).contains("-1 is outside the game"));
    assert!(refusal(r#"{"mode": "duel", "players": [{}]}"#).contains("a duel has 2"));
    assert!(
        refusal(r#"{"mode": "ultra", "frames": 9000000, "players": [{}]}"#).contains("8,000,000")
    );
    assert!(refusal(&"[".repeat(100_000)).starts_with("line 1"));
}

#[test]
fn a_ninth_edge_goes_into_the_next_frame() {
    let keys = [r#"[0.5, "cw", "down"]"#; 9].join(",");
    let replay = script::run(
        format!(r#"{{"mode": "practice", "frames": 2, "players": [{{"keys": [{keys}]}}]}}"#)
            .as_bytes(),
    )
    .unwrap();
    assert_eq!(
        [0, 1].map(|frame| replay.input(0, frame).edges().len()),
        [8, 1]
    );
}

#[test]
fn finesse_counts_only_wasted_presses() {
    let faults = |presses: &[&str]| {
        let taps = presses
            .iter()
            .zip(0..)
            .map(|(key, at)| format!(r#"[{at}, "{key}", "down"], [{at}.5, "{key}", "up"]"#));
        let keys = taps.collect::<Vec<_>>().join(",");
        let text =
            format!(r#"{{"mode": "practice", "queue": "TT", "players": [{{"keys": [{keys}]}}]}}"#);
        finesse_faults(&script::run(text.as_bytes()).unwrap(), 0)
    };
    assert_eq!(faults(&["left", "cw", "hard", "flip", "hard"]), 0);
    assert_eq!(
        faults(&["left", "left", "left", "hard", "cw", "cw", "hard"]),
        2
    );
    assert_eq!(faults(&["left", "right", "soft", "hard"]), 0);
}
