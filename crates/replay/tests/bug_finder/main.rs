//! `fuzz`, `shrink` and `info`, on a game with planted bugs.

#[path = "../program/mod.rs"]
mod program;
mod vault;

use std::fs;

use program::{Folder, Output};
use serde_json::{Value, json};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Ending, Header, Replay, tool};
use vault::{Bug, COMBINATION, DRILL, OVERHEAT_FRAMES, Pad, SEATS, Vault};

#[test]
fn main_of_the_game() {
    program::main(|arguments| tool::run::<Vault>(arguments));
}

fn json_of(output: &Output, status: i32) -> Value {
    assert_eq!(output.status, status, "{output:?}");
    serde_json::from_str(&output.stdout).unwrap()
}

#[track_caller]
fn assert_says(output: &Output, status: i32, text: &str) {
    let is_said = output.stdout.contains(text) || output.stderr.contains(text);
    assert!(output.status == status && is_said, "{output:?}");
}

/// Checks that `fuzz` finds the bug, and that the command which it gives shows it again.
#[track_caller]
fn assert_found(bug: Bug, kind: &str, text: &str) -> Value {
    let folder = Folder::new();
    let fuzzed = folder.run(&format!(
        r#"vault fuzz --setup "{bug:?}" --runs 30000 --frames 1000 --json"#
    ));
    assert_eq!(fuzzed.stderr, "");
    let failure = json_of(&fuzzed, 1)["failures"][0].take();
    assert_eq!(failure["kind"], kind, "{failure}");
    assert!(
        failure["error"].as_str().unwrap().contains(text),
        "{failure}"
    );
    assert!(failure["inputs"].as_u64().unwrap() < 20, "{failure}");

    // `HashSet` order passes now and then.
    let command = failure["command"].as_str().unwrap();
    let mut outputs = (0..10).map(|_| folder.run(command));
    let shown = outputs.find(|output| output.status != 0).unwrap();
    assert_says(&shown, 1, text);
    failure
}

/// Frames, inputs and seat changes.
fn size(failure: &Value) -> [u64; 3] {
    ["frames", "inputs", "seat_changes"].map(|field| failure[field].as_u64().unwrap())
}

#[test]
fn a_panic_after_eight_presses_in_order_is_found() {
    let failure = assert_found(Bug::Combination, "panic", "opens onto nothing");
    assert_eq!(size(&failure), [8, 8, 0]);
}

#[test]
fn a_panic_after_a_long_hold_is_found() {
    let failure = assert_found(Bug::Overheat, "panic", "the drill melts");
    assert_eq!(size(&failure), [OVERHEAT_FRAMES.into(), 1, 0]);
}

#[test]
fn a_stick_at_nan_is_found() {
    let failure = assert_found(Bug::NanStick, "invariant", "every thief is somewhere");
    assert_eq!(size(&failure), [1, 1, 0]);
}

#[test]
fn a_tie_between_two_players_is_found() {
    let failure = assert_found(Bug::Tie, "invariant", "no coin is made or lost");
    assert_eq!(size(&failure), [1, 2, 0]);
}

#[test]
fn a_panic_after_a_leave_and_a_join_is_found() {
    let failure = assert_found(Bug::InheritedKey, "panic", "a dropped key has a holder");
    assert_eq!(size(&failure), [2, 2, 2]);
}

#[test]
fn state_in_a_static_is_found() {
    assert_found(Bug::Static, "divergence", "last_flare");
}

#[test]
fn a_field_that_serde_skips_is_found() {
    assert_found(Bug::SkippedField, "divergence", "passes through serde");
}

#[test]
fn hash_order_is_found() {
    assert_found(Bug::HashOrder, "divergence", "alarm");
}

#[test]
fn an_endless_loop_is_reported_with_its_frame() {
    let folder = Folder::new();
    let fuzzed = folder.run(r#"vault fuzz --setup "EndlessLoop" --timeout 1 --json"#);
    let failure = &json_of(&fuzzed, 1)["failures"][0];
    assert_eq!(failure["kind"], "hang");

    let replay = Replay::<Vault>::open(folder.path(failure["path"].as_str().unwrap())).unwrap();
    assert_eq!(failure["frame"], replay.frames());
    let mut last_inputs = (0..SEATS).map(|seat| replay.input(seat, replay.frames() - 1));
    assert!(last_inputs.any(|pad| pad.stick[1] == f32::INFINITY));

    let path = failure["path"].as_str().unwrap();
    let shrunk = folder.run(&format!("vault shrink {path} --seconds 0"));
    assert_eq!(shrunk.status, 2);
    assert!(shrunk.stderr.contains("hangs"));
}

#[test]
fn a_sound_game_passes_and_leaves_no_file() {
    let folder = Folder::new();
    let report = json_of(
        &folder.run(r#"vault fuzz --setup "None" --runs 200 --json"#),
        0,
    );
    assert_eq!(report["runs"], 200);
    assert_eq!(report["failures"], json!([]));
    assert!(size(&report).iter().all(|&count| count > 100), "{report}");
    assert!(!folder.path("fuzz-failures").exists());
}

#[test]
fn a_seed_gives_the_same_search_on_any_number_of_threads() {
    let search = |seed, threads| {
        let command = format!(
            r#"vault fuzz --setup "Two" --frames 100 --runs 300 --keep-going --seed {seed}"#
        );
        Folder::new()
            .run_with(&command, &[("RAYON_NUM_THREADS", threads)])
            .stdout
    };
    assert_eq!(search(5, "1"), search(5, "7"));
    assert_ne!(
        search(5, "2").replace("seed", ""),
        search(6, "2").replace("seed", "")
    );
}

#[test]
fn keep_going_reports_each_bug_once() {
    let fuzzed =
        Folder::new().run(r#"vault fuzz --setup "Two" --frames 100 --runs 2000 --keep-going"#);
    assert_says(
        &fuzzed,
        1,
        r#"gives {"buttons":32,"stick":[0.0,0.0],"tool":null}"#,
    );
    assert_says(&fuzzed, 1, "every thief is somewhere");
    assert_says(&fuzzed, 1, ", 2 failures");
}

#[test]
fn setups_are_generated_unless_given_and_bad_ones_are_named() {
    let folder = Folder::new();
    let report = json_of(&folder.run("vault fuzz --timeout 1 --json"), 1);
    assert_ne!(report["failures"][0]["setup"], "None");

    fs::write(folder.path("setup.json"), r#""NanStick""#).unwrap();
    assert_says(
        &folder.run("vault fuzz --setup setup.json"),
        1,
        r#"setup: "NanStick""#,
    );
    assert_says(
        &folder.run(r#"vault fuzz --setup "Moth""#),
        2,
        "unknown variant `Moth`",
    );
    assert_says(&folder.run("vault fuzz missing.twr"), 2, "missing.twr");
}

/// Seat 1 gives these buttons, and the other seats noise. It is played without the bug, and then
/// labelled with it, as when a new build breaks an old replay.
fn record(bug: Bug, buttons: impl IntoIterator<Item = u8>) -> Replay<Vault> {
    let mut replay = Replay::<Vault>::new(Header::new(bug, 3)).unwrap();
    let mut game = replay.header().start();
    let mut rng = Mulberry32::new(1);
    for buttons in buttons {
        let mut pads = [Pad::default(); SEATS];
        pads[0].buttons = rng.below(256) as u8;
        pads[1].buttons = buttons;
        pads[2].stick[0] = rng.next_f64() as f32;
        game.step(&Bug::None, &pads, &mut |()| {});
        replay.push(&pads, &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay
}

#[test]
fn variations_of_a_replay_reach_what_new_games_are_too_short_for() {
    let folder = Folder::new();
    let almost = record(Bug::Overheat, [DRILL; OVERHEAT_FRAMES as usize - 5]);
    fs::create_dir(folder.path("all")).unwrap();
    almost.save(folder.path("all/almost.twr")).unwrap();
    let fuzzed = folder.run("vault fuzz all --frames 50");
    assert_says(&fuzzed, 1, "the drill melts");
}

#[test]
fn shrink_keeps_only_what_the_failure_needs() {
    let folder = Folder::new();
    let slowly = COMBINATION
        .into_iter()
        .flat_map(|button| [button, button, 0, 0, 0]);
    let buttons = [64; 900].into_iter().chain(slowly).chain([0; 500]);
    record(Bug::Combination, buttons)
        .save(folder.path("long.twr"))
        .unwrap();
    let original = fs::read(folder.path("long.twr")).unwrap();

    let report = json_of(&folder.run("vault shrink long.twr --json"), 0);
    assert_eq!(size(&report), [8, 8, 0]);
    assert_eq!(report["shrunk_from"]["frames"], 1440);
    assert_eq!(
        report["command"],
        "vault verify long-shrunk.twr --allow-unfinished"
    );
    assert_eq!(fs::read(folder.path("long.twr")).unwrap(), original);
    let short = Replay::<Vault>::open(folder.path("long-shrunk.twr")).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 4, 5, 6, 7].map(|frame| short.input(1, frame).buttons),
        COMBINATION
    );

    let onto_itself = folder.run("vault shrink long.twr --out ./long.twr");
    assert_says(&onto_itself, 2, "would replace");
    let hurried = folder.run("vault shrink long.twr --seconds 0 --out b.twr");
    assert_says(&hurried, 0, "to 936 frames");
    assert_says(&hurried, 0, "time ran out");
}

#[test]
fn shrink_says_why_a_replay_has_nothing_to_shrink() {
    let folder = Folder::new();
    record(Bug::None, [0; 50])
        .save(folder.path("good.twr"))
        .unwrap();
    assert_says(&folder.run("vault shrink good.twr"), 2, "it does not fail");

    let mut other_build = Replay::<Vault>::new(Header::new(Bug::None, 1)).unwrap();
    other_build.finish(Ending::FrameLimit, &Vault::start(&Bug::None, 2));
    other_build.save(folder.path("old.twr")).unwrap();
    assert_says(
        &folder.run("vault shrink old.twr"),
        2,
        "diff it with a trace",
    );
}

#[test]
fn info_lists_joins_and_leaves_and_shows_a_state() {
    let mut header = Header::new(Bug::Tie, 9);
    header.empty_seats = vec![2];
    let mut replay = Replay::<Vault>::new(header).unwrap();
    let game = replay.header().start();
    replay.push(&[], &game);
    replay.join(2, "Ash\u{1b}[2J").unwrap();
    replay.push(&[], &game);
    replay.leave(0).unwrap();
    replay.push(&[], &game);
    let folder = Folder::new();
    replay.save(folder.path("a.twr")).unwrap();

    let info = json_of(&folder.run("vault info a.twr --frame 2 --json"), 0);
    assert_eq!(info["players"], json!(["Player 1", "Player 2", null]));
    assert_eq!(info["setup"], "Tie");
    assert_eq!(info["ending"], "unfinished");
    assert_eq!(info["state"]["frame"], 2);
    assert_eq!(
        info["seat_changes"][1],
        json!({"frame": 2, "seat": 0, "joiner": null})
    );

    let text = folder.run("vault info a.twr");
    assert_says(&text, 0, "after frame 1: Ash");
    assert_says(&text, 0, "after frame 2: seat 0 leaves");
    assert!(!text.stdout.contains('\u{1b}'));
    assert_says(&folder.run("vault info a.twr --frame 4"), 2, "past the end");
}

#[test]
fn soak_says_where_it_is() {
    let output = Folder::new().run("vault soak --matches 3");
    assert_says(&output, 2, "twinwell_netplay::tool::run");
}
