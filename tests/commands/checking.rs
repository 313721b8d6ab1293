//! `info`, `verify` and `diff`.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Home, golden};

#[test]
fn info_shows_the_state_at_a_frame() {
    let home = Home::new();
    let start = home.run("info @duel --frame 0 --json").json();
    assert_eq!(start["players"][0]["pieces"], 0);
    assert_eq!(start["ended"], "playing");
    assert_ne!(
        home.run("info @duel --json").json()["players"][0]["pieces"],
        0
    );
}

#[test]
fn info_and_export_read_a_replay_or_a_link_from_standard_input() {
    let home = Home::new();
    home.write("game.twr", fs::read(golden("forfeit")).unwrap());
    home.run("export game.twr --to link --out link.txt")
        .succeeded();
    let expected = home.run("info game.twr --json").json();
    for name in ["game.twr", "link.txt"] {
        assert_eq!(home.run_with_input("info - --json", name).json(), expected);
    }

    let exported = home.run_with_input("export - --to link", "game.twr");
    assert_eq!(exported.stdout, home.read_text("link.txt"));
    home.run("info -").says(2, "standard input: ");
}

/// The folder `all` holds a good replay, a damaged one and one that is cut short.
fn home_with_three_replays() -> Home {
    let home = Home::new();
    let good = fs::read(golden("sprint")).unwrap();
    let mut damaged = good.clone();
    damaged[good.len() / 2] ^= 4;
    home.write("all/a.twr", &good);
    home.write("all/deep/b&'.TWR", damaged);
    home.write("all/deep/cut.twr", &good[..good.len() - 3]);
    home.write("all/notes.txt", "not a replay");
    home
}

#[test]
fn verify_names_each_failure_in_text_and_junit() {
    let home = home_with_three_replays();
    home.run("verify all --junit out.xml")
        .says(1, "does not match its CRC")
        .says(1, "unfinished")
        .says(1, "1 verified, 2 failed");
    let xml = home.read_text("out.xml");
    assert!(xml.contains(r#"tests="3" failures="2""#), "{xml}");
    assert!(xml.contains("b&amp;&apos;.TWR"), "{xml}");
}

#[test]
fn verify_gives_each_verdict_in_json_and_splits_a_folder_into_shards() {
    let home = home_with_three_replays();
    let verdicts = |flags: &str| -> Vec<bool> {
        let report = home.run(&format!("verify all --json {flags}")).json();
        let files = report["files"].as_array().unwrap();
        files.iter().map(|file| file["ok"] == true).collect()
    };
    assert_eq!(
        verdicts("--allow-unfinished --rollback"),
        [true, false, true]
    );
    assert_eq!(verdicts("--shard 1/2"), [true, false]);
    assert_eq!(verdicts("--shard 2/2"), [false]);
}

#[test]
fn verify_refuses_a_folder_with_no_replays() {
    let home = Home::new();
    fs::create_dir(home.path("empty")).unwrap();
    home.run("verify empty").says(2, "holds no .twr files");
}

/// Saves a game of so many frames, whose only key is a hard drop at `drop_frame`.
fn save_game(home: &Home, name: &str, frames: u32, drop_frame: u32) {
    let script = json!({
        "mode": "practice",
        "frames": frames,
        "players": [{"keys": [[drop_frame, "hard", "down"]]}],
    });
    home.write("script.json", script.to_string());
    home.run(&format!("run script.json --out {name}"))
        .succeeded();
}

#[test]
fn diff_names_the_first_frame_and_field_between_replays() {
    let home = Home::new();
    save_game(&home, "a.twr", 60, 20);
    save_game(&home, "b.twr", 60, 30);
    save_game(&home, "short.twr", 40, 20);
    home.run("diff a.twr a.twr").says(0, "identical");
    home.run("diff a.twr b.twr")
        .says(1, "first differ at frame 21")
        .says(1, "players[0].stats.pieces: 1 != 0");
    home.run("diff a.twr short.twr")
        .says(1, "short.twr is a prefix of a.twr");
}

#[test]
fn diff_compares_traces_even_as_powershell_saves_them() {
    let home = Home::new();
    save_game(&home, "a.twr", 60, 20);
    let trace = home.run("export a.twr --to trace").succeeded().stdout;

    let windows_text = format!("\u{FEFF}{}", trace.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows_text
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    home.write("same.trace", utf16);
    home.run("diff a.twr same.trace")
        .says(0, "identical, up to frame 60");

    // A heading and frame 0 come first, so line 34 is frame 33.
    let mut lines: Vec<String> = trace.lines().map(String::from).collect();
    let mut moment: Value = serde_json::from_str(&lines[34]).unwrap();
    let rng = moment["state"]["players"][1]["rng"].clone();
    moment["state"]["players"][1]["rng"] = 12.into();
    lines[34] = moment.to_string();
    home.write("other.trace", lines.join("\n") + "\n");
    home.run("diff same.trace other.trace")
        .says(1, "at frame 33")
        .says(1, &format!("players[1].rng: {rng} != 12"));

    home.write("tug.trace", trace.replacen("twinwell", "tug", 1));
    home.run("diff a.twr tug.trace").says(2, "another game");
}
