//! The commands that a game gets from `twinwell_netplay::tool`.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use scramble::Scramble;
use serde_json::{Value, json};
use tempfile::TempDir;
use twinwell_replay::Replay;

/// A folder to run commands in. It starts with a good replay, `a.twr`.
struct Folder(TempDir);

#[derive(Debug)]
struct Output {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.twr", good_replay());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn run(&self, arguments: &str) -> Output {
        self.run_with_input(arguments, "")
    }

    /// The input comes through a pipe, which cannot be read twice.
    fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = Command::new(env!("CARGO_BIN_EXE_scramble"))
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env_remove("GITHUB_ACTIONS")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that has its answer may stop reading.
        if let Err(error) = child.stdin.take().unwrap().write_all(input.as_ref()) {
            assert_eq!(error.kind(), std::io::ErrorKind::BrokenPipe);
        }
        let output = child.wait_with_output().unwrap();
        Output {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Output {
    #[track_caller]
    fn says(&self, status: i32, text: &str) -> &Self {
        assert_eq!(self.status, Some(status), "{self:?}");
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "no {text:?} in {self:?}");
        self
    }
}

fn good_replay() -> Vec<u8> {
    fs::read("replays/chase.twr").unwrap()
}

fn good_link() -> String {
    let replay = Replay::<Scramble>::from_bytes(&good_replay()).unwrap();
    replay.to_link("https://example.org/").unwrap()
}

/// A report in which the second peer has another `rng` at frame 3.
fn desync_report(trace: &str) -> String {
    let mut lines = trace.lines().map(|line| line.parse::<Value>().unwrap());
    let mut report = lines.next().unwrap();
    let own: Vec<Value> = lines.take(5).collect();
    let mut other = own.clone();
    other[3]["state"]["rng"] = 12.into();

    report["kind"] = "desync".into();
    report["replay"] = good_link().into();
    report["peers"] = json!([{"seat": 0, "moments": own}, {"seat": 1, "moments": other}]);
    serde_json::to_string_pretty(&report).unwrap()
}

#[test]
fn diff_reads_a_replay_a_link_or_a_trace_from_standard_input() {
    let folder = Folder::new();
    let trace = folder.run("trace a.twr").stdout;
    let utf16_trace = format!("\u{FEFF}{trace}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for input in [good_replay(), good_link().into(), trace.into(), utf16_trace] {
        for arguments in ["diff - a.twr", "diff a.twr -"] {
            folder
                .run_with_input(arguments, &input)
                .says(0, "identical, up to frame 400");
        }
    }
}

#[test]
fn diff_reads_a_desync_report_from_a_file_or_standard_input() {
    let folder = Folder::new();
    let report = desync_report(&folder.run("trace a.twr").stdout);
    folder.write("report.json", &report);
    for arguments in ["diff report.json", "diff report.json report.json", "diff -"] {
        folder
            .run_with_input(arguments, &report)
            .says(1, "seat 0 and seat 1 first differ at frame 3")
            .says(1, " != 12");
    }
}

#[test]
fn diff_names_standard_input_in_its_findings_and_errors() {
    let folder = Folder::new();
    let start = folder.run("trace a.twr --until 9").stdout;
    folder
        .run_with_input("diff a.twr -", &start)
        .says(1, "standard input is a prefix of a.twr");
    folder
        .run_with_input("diff a.twr -", start + "\n{")
        .says(2, "standard input, line 13: not a frame of a trace");
    folder
        .run_with_input("diff a.twr -", "hello")
        .says(2, "standard input: not a replay, link, trace or desync");
}

#[test]
fn standard_input_cannot_be_given_twice() {
    for arguments in ["diff - -", "verify - a.twr -"] {
        Folder::new()
            .run_with_input(arguments, good_replay())
            .says(2, "standard input can be read only once");
    }
}

#[test]
fn verify_and_trace_take_a_file_a_link_or_standard_input() {
    let folder = Folder::new();
    let trace = folder.run("trace a.twr").stdout;
    for (argument, name) in [("a.twr", "a.twr"), (&good_link(), "the link"), ("-", "-")] {
        folder
            .run_with_input(&format!("verify {argument} --json"), good_replay())
            .says(0, &format!(r#"{{"path":"{name}","ok":true,"frames":400"#));
        folder
            .run_with_input(&format!("trace {argument}"), good_replay())
            .says(0, &trace);
    }
}

#[test]
fn a_web_address_without_a_replay_is_named() {
    Folder::new()
        .run("verify https://example.org/play")
        .says(1, "https://example.org/play: the replay link is cut short");
}

#[test]
fn info_gives_a_setup_that_fuzz_takes() {
    let folder = Folder::new();
    let info: Value = folder.run("info a.twr --json").stdout.parse().unwrap();
    assert_eq!(info["setup"], json!({"seconds": 8}));
    folder
        .run(&format!("fuzz a.twr --runs 40 --setup {}", info["setup"]))
        .says(0, "seed 1, 40 runs: ");
}

#[test]
fn soak_plays_generated_matches_and_repeats_exactly() {
    let folder = Folder::new();
    let command = "soak --matches 2 --frames 200 --json";
    let output = folder.run(command);
    output.says(0, r#"{"ok":true,"matches":2,"#);
    assert_eq!(folder.run(command).stdout, output.stdout);
}

#[test]
fn a_failed_soak_names_its_seed_and_saves_its_replays() {
    let folder = Folder::new();
    folder
        .run(r#"soak --matches 1 --seed 4 --setup {"seconds":20} --chaos --plant-fault"#)
        .says(1, "FAIL  seed 4: the peers desynced")
        .says(1, "repeat one with --matches 1 --seed 4");
    folder
        .run("diff soak-failures/seed-4-seat-0.desync.json")
        .says(1, "first differ at frame");
}

#[cfg(unix)]
mod odd_entries {
    use std::os::unix::fs::symlink;

    use super::*;

    /// The folder `all` has a good replay on either side of any name that starts with `m`.
    fn folder_with_two_replays() -> Folder {
        let folder = Folder::new();
        folder.write("all/a.twr", good_replay());
        folder.write("all/z/z.twr", good_replay());
        folder
    }

    #[track_caller]
    fn assert_only_this_fails(folder: &Folder, entry: &str) {
        folder
            .run("verify all --junit report.xml")
            .says(2, &format!("FAIL  {entry}"))
            .says(2, "2 verified, 1 failed");
        let report = fs::read_to_string(folder.path("report.xml")).unwrap();
        assert!(report.contains(r#"tests="3" failures="1""#), "{report}");
    }

    #[test]
    fn a_dangling_link_fails_alone() {
        let folder = folder_with_two_replays();
        symlink("missing", folder.path("all/m.twr")).unwrap();
        assert_only_this_fails(&folder, "all/m.twr: cannot follow this link: ");
    }

    #[test]
    fn a_link_to_itself_fails_alone() {
        let folder = folder_with_two_replays();
        symlink("m.twr", folder.path("all/m.twr")).unwrap();
        assert_only_this_fails(&folder, "all/m.twr: cannot follow this link: ");
    }

    #[test]
    fn a_pipe_fails_alone_and_is_not_waited_for() {
        let folder = folder_with_two_replays();
        let made = Command::new("mkfifo")
            .arg(folder.path("all/m.twr"))
            .status();
        assert!(made.unwrap().success());
        assert_only_this_fails(&folder, "all/m.twr: a pipe, socket or device");
    }

    /// Permissions do not stop root, but a path past the system's limit stops everyone.
    #[test]
    fn an_unreadable_subfolder_fails_alone() {
        let folder = folder_with_two_replays();
        let nest = folder.path("all/m");
        let outer = folder.path("outer");
        fs::create_dir(&nest).unwrap();
        for _ in 0..30 {
            fs::create_dir(&outer).unwrap();
            fs::rename(&nest, outer.join("x".repeat(200))).unwrap();
            fs::rename(&outer, &nest).unwrap();
        }
        assert_only_this_fails(&folder, "all/m/xxx");
    }

    #[test]
    fn a_bad_link_that_is_not_named_like_a_replay_is_only_a_warning() {
        let folder = folder_with_two_replays();
        symlink("..", folder.path("all/z/up")).unwrap();
        symlink("missing", folder.path("all/notes")).unwrap();
        folder
            .run("verify all")
            .says(0, "warning: skipped all/z/up: ")
            .says(0, "warning: skipped all/notes: ")
            .says(0, "2 verified, 0 failed");
    }
}
