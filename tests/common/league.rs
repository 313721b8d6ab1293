//! The real league, whose binary `TWINWELL_LEAGUE` names.

use std::{env, fs, path::PathBuf};

use super::{
    home::Home,
    process::{Ended, Process},
};

pub struct League {
    pub address: String,
    pub key: String,
    _process: Process,
    home: Home,
}

impl League {
    pub fn start(flags: &str) -> Self {
        let home = Home::new();
        let words = format!("--listen 127.0.0.1:0 --database sqlite://league.db {flags}");
        let process = home.spawn(&mut home.command(program(), &words));
        let last_word = |part| {
            process
                .wait_for_line(part)
                .rsplit(' ')
                .next()
                .unwrap()
                .to_owned()
        };
        Self {
            address: last_word("Listening on"),
            key: last_word("Key:"),
            _process: process,
            home,
        }
    }

    /// Runs one of the operator's commands.
    pub fn command(&self, words: &str) -> Ended {
        self.home
            .spawn(&mut self.home.command(program(), words))
            .end()
    }

    pub fn enter(&self, home: &Home, name: &str, flags: &str) -> Process {
        let league = &self.address;
        home.start(&format!(
            "duel --ranked --league {league} --headless --name {name} {flags}"
        ))
    }
}

fn program() -> PathBuf {
    let path = env::var_os("TWINWELL_LEAGUE").expect("TWINWELL_LEAGUE names the league's binary");
    fs::canonicalize(path).unwrap()
}
