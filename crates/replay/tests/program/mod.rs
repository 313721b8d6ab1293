//! Runs a test game's commands in a process of their own, so that their output can be read.
//!
//! The process is the test program itself. It must have a test `main_of_the_game` that calls [`main`].

use std::{
    env,
    path::PathBuf,
    process::{self, Command, ExitCode},
};

use tempfile::TempDir;

const ARGUMENTS_VARIABLE: &str = "GAME_ARGUMENTS";
/// Separates the test harness's own output from the command's.
const START: &str = "The command starts here.\n";

pub(crate) fn main(run: impl FnOnce(Vec<&str>) -> ExitCode) {
    let Ok(arguments) = env::var(ARGUMENTS_VARIABLE) else {
        // Run by itself, it shows that the commands' help is sound.
        return assert_eq!(run(vec!["game", "--help"]), ExitCode::SUCCESS);
    };
    print!("{START}");
    let code = run(arguments.split(' ').collect());
    let number = (0..=2).find(|&number| code == ExitCode::from(number));
    process::exit(number.unwrap().into());
}

/// A folder to run commands in.
pub(crate) struct Folder(TempDir);

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The first word is the program's name.
    pub(crate) fn run(&self, words: &str) -> Output {
        self.run_with(words, &[])
    }

    pub(crate) fn run_with(&self, words: &str, variables: &[(&str, &str)]) -> Output {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", "main_of_the_game", "--nocapture"])
            .current_dir(self.0.path())
            .env(ARGUMENTS_VARIABLE, words)
            .env_remove("GITHUB_ACTIONS")
            .env_remove("GITHUB_WORKSPACE")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Output {
            status: output.status.code().unwrap(),
            stdout: stdout.split_once(START).unwrap().1.into(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
