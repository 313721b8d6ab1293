//! A temporary folder in which a test runs commands. It holds their settings, replays and log too.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{
    process::{Ended, Process},
    replays::golden,
};

pub const TWINWELL: &str = env!("CARGO_BIN_EXE_twinwell");

pub struct Home(tempfile::TempDir);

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

    pub fn read_text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Makes the file's folder too.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The names in a folder, sorted, hidden ones included.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            names.push(entry.unwrap().file_name().into_string().unwrap());
        }
        names.sort();
        names
    }

    /// Splits `words` at spaces. The word `@NAME` becomes the path of the golden replay NAME.
    pub fn command(&self, program: impl AsRef<Path>, words: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        for word in words.split(' ').filter(|word| !word.is_empty()) {
            match word.strip_prefix('@') {
                Some(name) => command.arg(golden(name)),
                None => command.arg(word),
            };
        }
        command
            .current_dir(self.0.path())
            .env("TWINWELL_HOME", self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("GITHUB_ACTIONS")
            .env_remove("TWINWELL_LOG")
            .stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        Process::spawn(command)
    }

    /// Starts `twinwell` with these words.
    pub fn start(&self, words: &str) -> Process {
        self.spawn(&mut self.command(TWINWELL, words))
    }

    /// Runs `twinwell` with these words to its end.
    #[track_caller]
    pub fn run(&self, words: &str) -> Ended {
        self.start(words).end()
    }

    /// Like [`run`](Self::run), with one of this home's files as standard input.
    #[track_caller]
    pub fn run_with_input(&self, words: &str, name: &str) -> Ended {
        let input = fs::File::open(self.path(name)).unwrap();
        self.spawn(self.command(TWINWELL, words).stdin(input)).end()
    }

    /// Starts a relay on loopback, and returns it with its URL.
    pub fn relay(&self) -> (Process, String) {
        let relay = self.start("relay --listen 127.0.0.1:0");
        let line = relay.wait_for_line("Listening on");
        let (_, url) = line.rsplit_once(' ').unwrap();
        (relay, url.to_owned())
    }
}
