//! The real `twinwell-league` command.

use std::{
    io::{BufRead, BufReader},
    ops::Deref,
    process::{Child, Command, Stdio},
};

use super::{database::Database, http::Client};

/// The command, in the database's folder, with none of the developer's own settings.
pub(crate) fn command(database: &Database) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twinwell-league"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("TWINWELL_LEAGUE_") {
            command.env_remove(name);
        }
    }
    command.current_dir(database.folder());
    command.env("TWINWELL_LEAGUE_DATABASE", database.url());
    command
}

/// A league that is being served. It has the methods of a [`Client`]. Dropping it is `kill -9`.
pub(crate) struct Process {
    client: Client,
    pub(crate) child: Child,
    /// The public key that it printed.
    pub(crate) key: String,
    _database: Database,
}

impl Process {
    /// It listens on a free loopback port, unless the arguments have a `--listen`.
    pub(crate) fn start(database: &Database, arguments: &[&str]) -> Self {
        Self::of(command(database).args(arguments), database)
    }

    pub(crate) fn of(command: &mut Command, database: &Database) -> Self {
        command.env("TWINWELL_LEAGUE_LISTEN", "127.0.0.1:0");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut read_after = |prefix: &str| {
            let line = lines.next().expect("the league has exited").unwrap();
            line.strip_prefix(prefix).expect(prefix).to_owned()
        };
        Self {
            client: Client::new(&read_after("Listening on ")),
            key: read_after("Key: "),
            child,
            _database: database.clone(),
        }
    }
}

impl Deref for Process {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
