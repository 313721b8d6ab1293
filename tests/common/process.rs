//! A running program, and assertions about what it printed.

use std::{
    fs,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::NamedTempFile;

/// Only so that a hang fails. No test is timed.
const PATIENCE: Duration = Duration::from_secs(240);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Repeats `attempt` until it gives something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(POLL_INTERVAL);
    }
}

/// It is killed when dropped, so that a failed test leaves nothing running.
pub struct Process {
    child: Child,
    // Files, since a pipe that nobody reads would block the program.
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let stdout = NamedTempFile::new().unwrap();
        let stderr = NamedTempFile::new().unwrap();
        command.stdout(stdout.reopen().unwrap());
        command.stderr(stderr.reopen().unwrap());
        Self {
            child: command.spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for a whole line that holds `part`, on either output.
    #[track_caller]
    pub fn wait_for_line(&self, part: &str) -> String {
        wait_for(part, || {
            let output = self.output();
            let mut lines = output.split_inclusive('\n');
            let line = lines.find(|line| line.contains(part) && line.ends_with('\n'))?;
            Some(line.trim().into())
        })
    }

    /// Sends a signal, such as `INT`.
    pub fn signal(&self, name: &str) {
        let mut kill = Command::new("kill");
        kill.args(["-s", name, &self.id().to_string()]);
        assert!(kill.status().unwrap().success());
    }

    /// Waits for it to exit, and checks that it did not panic.
    #[track_caller]
    pub fn end(self) -> Ended {
        let ended = self.end_allowing_a_panic();
        assert!(!ended.stderr.contains("panicked"), "{}", ended.stderr);
        ended
    }

    #[track_caller]
    pub fn end_allowing_a_panic(mut self) -> Ended {
        let status = wait_for("a process to exit", || self.child.try_wait().unwrap());
        Ended {
            status: status.code(),
            stdout: text_of(&self.stdout),
            stderr: text_of(&self.stderr),
        }
    }

    /// All that it has printed so far.
    pub fn output(&self) -> String {
        text_of(&self.stdout) + &text_of(&self.stderr)
    }
}

fn text_of(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into()
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail if it has exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            eprintln!("--- a process said:\n{}", self.output());
        }
    }
}

/// A program that has exited.
pub struct Ended {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.output());
        self
    }

    /// Checks the exit status, and that either output holds `part`.
    #[track_caller]
    pub fn says(self, status: i32, part: &str) -> Self {
        let output = self.output();
        assert_eq!(self.status, Some(status), "{output}");
        assert!(output.contains(part), "no {part:?} in: {output}");
        self
    }

    /// Checks that neither output holds `part`.
    #[track_caller]
    pub fn never_says(self, part: &str) -> Self {
        let output = self.output();
        assert!(!output.contains(part), "{part:?} is in: {output:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}): {}", self.output()),
        }
    }

    fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
