//! Runs the real binary, each test in a home of its own.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

pub mod nostr;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use twinwell_input::Key;
use twinwell_play::Replay;
use twinwell_sim::Action;

pub const TWINWELL: &str = env!("CARGO_BIN_EXE_twinwell");
/// Only so that a hang fails; nothing here is timed.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Home(tempfile::TempDir);

/// Killed on drop, so that a failed test leaves nothing running.
pub struct Process {
    child: Child,
    logs: [PathBuf; 2],
}

pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn golden(name: &str) -> String {
    format!("{}/replays/v1/{name}.twr", env!("CARGO_MANIFEST_DIR"))
}

pub fn presses(replay: &Replay, seat: usize) -> Vec<Key> {
    let edges = (0..replay.frames()).flat_map(|frame| replay.input(seat, frame).edges().to_vec());
    edges
        .map(|edge| edge.action())
        .filter(|it| Action::is_press(*it))
        .filter_map(Key::of)
        .collect()
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Splits `words` at spaces, and puts the golden replay NAME's path for `@NAME`.
    pub fn command(&self, program: impl AsRef<Path>, words: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(
            words
                .split(' ')
                .filter(|it| !it.is_empty())
                .map(|word| word.strip_prefix('@').map_or(word.into(), golden)),
        );
        command
            .current_dir(self.0.path())
            .env("TWINWELL_HOME", self.0.path())
            .stdin(Stdio::null());
        command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("TWINWELL_LOG");
        command
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        let [(stdout, out), (stderr, err)] = [(); 2].map(|()| {
            tempfile::NamedTempFile::new_in(self.0.path())
                .unwrap()
                .keep()
                .unwrap()
        });
        Process {
            child: command.stdout(stdout).stderr(stderr).spawn().unwrap(),
            logs: [out, err],
        }
    }

    pub fn start(&self, words: &str) -> Process {
        self.spawn(&mut self.command(TWINWELL, words))
    }

    pub fn run(&self, words: &str) -> Ended {
        self.start(words).end()
    }

    /// Also returns its address.
    pub fn relay(&self) -> (Process, String) {
        let relay = self.start("relay --listen 127.0.0.1:0");
        let address = relay
            .wait_for_line("Listening on")
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned();
        (relay, address)
    }
}

impl Process {
    fn output(&self) -> [String; 2] {
        self.logs
            .each_ref()
            .map(|log| String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into())
    }

    #[track_caller]
    pub fn wait_for_line(&self, part: &str) -> String {
        wait_for(part, || {
            let output = self.output().concat();
            output
                .split_inclusive('\n')
                .find(|line| line.contains(part) && line.ends_with('\n'))
                .map(|it| it.trim().into())
        })
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    #[track_caller]
    pub fn end(mut self) -> Ended {
        let status = wait_for("a process to exit", || self.child.try_wait().unwrap());
        let [stdout, stderr] = self.output();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ended {
            status: status.code(),
            stdout,
            stderr,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("--- a process said:\n{}", self.output().concat());
        }
    }
}

impl Ended {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, status: i32, part: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.status == Some(status) && said.contains(part),
            "status {:?}: {said}",
            self.status
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }
}

const NETWORK: &str = "ip link add v0 type veth peer name v1; ip addr add 10.77.0.1/24 dev v0
    ip link set v0 up; ip link set v1 up; ip route add default dev v0";

/// Runs the calling test again in a network namespace that leads nowhere.
pub fn in_own_network(test: impl FnOnce()) {
    in_namespace(NETWORK, test);
}

/// The same with only loopback, as on a laptop that is offline.
pub fn with_no_network(test: impl FnOnce()) {
    in_namespace(":", test);
}

fn in_namespace(setup: &str, test: impl FnOnce()) {
    if std::env::var_os("TWINWELL_TEST_NAMESPACE").is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let ran = Command::new("unshare")
        .args([
            "-rn",
            "sh",
            "-ec",
            &format!("ip link set lo up; {setup}; exec \"$@\""),
            "sh",
        ])
        .arg(std::env::current_exe().unwrap())
        .args([&name, "--exact", "--include-ignored", "--nocapture"])
        .env("TWINWELL_TEST_NAMESPACE", "1")
        .output()
        .expect("this test needs unshare and ip");
    let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && said.contains("1 passed"), "{said}");
}
