//! What the `verify` command prints and writes about a game that fails.

mod fragile;
mod program;

use std::fs;

use fragile::{Bug, Fragile, panicking_at, record};
use program::{Folder, Output};
use serde_json::{Value, json};
use twinwell_replay::{
    Failure, Replay,
    signing::{Secret, SecretKey, Signatures, Signer},
    tool,
};

#[test]
fn main_of_the_game() {
    program::main(|arguments| tool::run::<Fragile>(arguments));
}

#[test]
fn the_replay_that_every_folder_has_is_good() {
    tool::assert_replays_verify::<Fragile>(Folder::with(&[]).path("all"));
}

impl Folder {
    /// Its folder `all` holds these replays, and a good one that comes last.
    fn with(replays: &[(&str, Replay<Fragile>)]) -> Self {
        let folder = Self::new();
        let all = folder.path("all");
        fs::create_dir(&all).unwrap();
        record(Bug::None, 25).save(all.join("z.twr")).unwrap();
        for (name, replay) in replays {
            replay.save(all.join(name)).unwrap();
        }
        folder
    }

    fn verify(&self, arguments: &str) -> Output {
        self.run(&format!("fragile verify {arguments}"))
    }

    fn verify_on_github(&self, arguments: &str) -> Output {
        self.run_with(
            &format!("fragile verify {arguments}"),
            &[("GITHUB_ACTIONS", "true")],
        )
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

fn forgetful(key: &str) -> Replay<Fragile> {
    let key = key.into();
    record(Bug::Forgets { frame: 37, key }, 25)
}

#[test]
fn a_panic_fails_one_file_quietly_and_leaves_a_replay_beside_the_users_files() {
    let folder = Folder::with(&[("a.twr", panicking_at(37, "boom\nagain"))]);
    let out = folder.path("verify-failures");
    fs::create_dir(&out).unwrap();
    fs::write(out.join("a-frame-37.twr"), "mine").unwrap();

    for arguments in ["all", "all --rollback"] {
        let output = folder.verify(arguments);
        assert_eq!((output.status, &*output.stderr), (1, ""));
        assert_has(
            &output.stdout,
            &[
                "a.twr: the simulation panicked in frame 37, at ",
                ": boom again (a replay up to that frame is in verify-failures",
                "a-frame-37-2.twr)",
                "1 verified, 1 failed",
            ],
        );
    }
    let cut = Replay::<Fragile>::open(out.join("a-frame-37-2.twr")).unwrap();
    assert!(matches!(
        cut.verify(),
        Err(Failure::Panic { frame: 37, .. })
    ));
    assert_eq!(folder.read("verify-failures/a-frame-37.twr"), "mine");

    // A replay that is cut already needs no copy.
    let again = folder.verify("verify-failures/a-frame-37-2.twr --allow-unfinished");
    assert_eq!(again.status, 1);
    assert_eq!(fs::read_dir(out).unwrap().count(), 2);
}

#[test]
fn a_folder_that_cannot_be_written_still_leaves_the_verdict() {
    let folder = Folder::with(&[("a.twr", panicking_at(37, "boom"))]);
    let output = folder.verify("all --out all/z.twr");
    assert_eq!(output.status, 1);
    assert_has(&output.stdout, &["frame 37", "cannot save a replay up to"]);
}

#[test]
fn json_gives_each_failures_kind_frame_and_fields() {
    let broken = record(Bug::Breaks { from: 7, until: 99 }, 25);
    let folder = Folder::with(&[("a.twr", broken), ("b.twr", forgetful("gold"))]);
    let files = |arguments| {
        let report: Value = folder.verify(arguments).stdout.parse().unwrap();
        report["files"].clone()
    };

    let plain = &files("all/a.twr --json")[0];
    assert_eq!(
        [&plain["kind"], &plain["frame"]],
        [&json!("invariant"), &json!(7)]
    );
    let cut = folder.path(plain["cut_replay"].as_str().unwrap());
    assert_eq!(Replay::<Fragile>::open(cut).unwrap().frames(), 7);

    let rollback = files("all/b.twr all/z.twr --json --rollback");
    assert_eq!(rollback[0]["frame"], 37);
    assert_eq!(
        rollback[0]["fields"][1],
        json!({"path": "scores.gold", "expected": "5", "found": "0"})
    );
    assert_eq!(
        rollback[1],
        json!({"path": "all/z.twr", "ok": true, "frames": 100, "error": null})
    );
}

#[test]
fn the_page_shows_frames_and_fields_and_keeps_others_text_as_text() {
    let folder = Folder::with(&[
        ("a&amp;.twr", forgetful("<script>")),
        ("b.twr", panicking_at(61, "<img src=x>")),
    ]);
    assert_eq!(folder.verify("all --rollback --html a.html").status, 1);
    let page = folder.read("a.html");
    assert_has(
        &page,
        &[
            "2 of 3 replays failed",
            "a&amp;amp;.twr",
            "<b>Frame 37</b> of 100, at 0:00.61",
            r#"<td>scores.&lt;script&gt;<td class="passed">5<td class="failed">0"#,
            "<b>Frame 61</b>",
            "&lt;img src=x&gt;",
            "b-frame-61.twr",
            "z.twr",
        ],
    );
    assert!(!page.contains("<script") && !page.contains("<img"));
}

#[test]
fn a_report_replaces_neither_a_replay_nor_the_other_report() {
    let folder = Folder::with(&[]);
    for (arguments, problem) in [
        ("all --html all/z.twr", "--html would replace the replay"),
        ("all --html a --junit ./a", "name the same file"),
    ] {
        let output = folder.verify(arguments);
        assert_eq!(output.status, 2);
        assert_has(&output.stderr, &[problem]);
    }
    assert_eq!(folder.verify("all").status, 0);
}

#[test]
fn junit_has_what_gitlab_reads() {
    let folder = Folder::with(&[("a.twr", forgetful("<"))]);
    folder.verify("all --rollback --junit a.xml");
    let xml = folder.read("a.xml");
    assert_has(
        &xml,
        &[
            r#"<testsuite name="fragile" tests="2" failures="1" time="0."#,
            ">frame 37 differs after",
            "\n  scores.&lt;: 5 != 0</failure>",
        ],
    );
}

/// The lines that GitHub's runner would take for commands.
fn commands(text: &str) -> Vec<&str> {
    let is_command = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[");
    text.split(['\n', '\r']).filter(is_command).collect()
}

#[test]
fn on_github_each_failure_is_one_annotation_and_nothing_else_is_a_command() {
    let message = "100%\n::warning::x\r##[warning]y";
    let folder = Folder::with(&[("a,##[warning].twr", panicking_at(37, message))]);
    assert!(!folder.verify("all").stdout.contains("::error"));

    let text = folder.verify_on_github("all");
    assert_eq!((text.status, &*text.stderr), (1, ""));
    let [annotation] = commands(&text.stdout)[..] else {
        panic!("{text:?}");
    };
    assert!(annotation.starts_with("::error file=all/a%2C"));
    assert_has(
        annotation,
        &["fails at frame 37::", "100%25%0A::warning::x"],
    );

    let json = folder.verify_on_github("all --json");
    assert_eq!(commands(&json.stdout), [""; 0]);
    assert_eq!(commands(&json.stderr).len(), 1);
    let parsed = |output: Output| output.stdout.parse::<Value>().unwrap();
    assert_eq!(parsed(json), parsed(folder.verify("all --json")));

    let refused = folder.verify_on_github("all --html all/a,##[warning].twr");
    assert_eq!((refused.status, commands(&refused.stderr).len()), (2, 0));
}

#[test]
fn any_game_has_its_signatures_checked_and_shown() {
    let mut signed = record(Bug::None, 25);
    let key = SecretKey::from_bytes([1; 32]);
    let signer = Signer::new(key.public(), false, &Secret::from_bytes([2; 32]));
    let mut signatures = Signatures::new(signed.header(), vec![signer; 2]).unwrap();
    let endorsement = signatures.sign(&signed, 0, 60, &key);
    signatures.accept(&signed, 0, endorsement).unwrap();
    signatures.attach(&mut signed).unwrap();
    let mut moved = record(
        Bug::Breaks {
            from: 999,
            until: 999,
        },
        25,
    );
    signatures.attach(&mut moved).unwrap();
    let folder = Folder::with(&[("a.twr", signed), ("b.twr", moved)]);

    let whose = format!("key {} signed 60 of 100 frames", key.public().fingerprint());
    let changed = "its signatures are for a match with another setup";
    assert_has(&folder.run("fragile info all/a.twr").stdout, &[&whose]);
    assert_has(&folder.run("fragile info all/b.twr").stdout, &[changed]);
    let info: Value = folder
        .run("fragile info all/a.twr --json")
        .stdout
        .parse()
        .unwrap();
    assert_eq!(info["signatures"]["players"][0]["signed_frames"], 60);
    assert_eq!(info["signatures"]["players"][1]["id"], Value::Null);

    let output = folder.verify("all");
    assert_has(&output.stdout, &[&whose, changed, "2 verified, 1 failed"]);
    let output = folder.verify_on_github("all --signed --html a.html");
    assert_eq!(output.status, 1);
    assert_eq!(output.stdout.matches("::error ").count(), 3);
    assert_has(
        &folder.read("a.html"),
        &[
            "verify --signed",
            "player 2 did not sign it",
            &whose,
            changed,
        ],
    );
}
