//! `twinwell key`.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use serde::Serialize;
use twinwell_files::{read_at_most, read_file_at_most};
use twinwell_replay::signing::{KeyError, PublicKey, SecretKey};
use twinwell_storage::PlayerKey;
use twinwell_text::printable_path;

use crate::{
    failure::{Result, bad_input},
    output::{OutputFormat, print},
    paths::user_storage,
};

/// Show the key that signs your replays, or move it to another machine
#[derive(clap::Args)]
pub(crate) struct Key {
    /// Print the recovery code. Whoever has it can play as you
    #[arg(long)]
    recovery_code: bool,
    /// Use the key whose recovery code is in this file, or - for standard input. The old key is kept
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Make a new key. The old key is kept
    #[arg(long, conflicts_with = "import")]
    new: bool,
    #[command(flatten)]
    format: OutputFormat,
}

#[derive(Serialize)]
struct Report {
    id: PublicKey,
    fingerprint: String,
    file: String,
    /// Where the key that was just replaced is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_key_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recovery_code: Option<String>,
}

impl Key {
    pub(crate) fn run(self) -> Result {
        let storage = &*user_storage();
        let replacement = match &self.import {
            Some(path) => Some(read_key(path)?),
            None => self.new.then(PlayerKey::generate),
        };
        let mut old_key_file = None;
        if let Some(key) = &replacement {
            old_key_file = PlayerKey::replace(storage, key).map_err(bad_input)?;
        }
        let key = PlayerKey::load_or_create(storage).map_err(bad_input)?;

        let text_of = |path: PathBuf| path.to_string_lossy().into_owned();
        let report = Report {
            id: key.public(),
            fingerprint: key.public().fingerprint(),
            file: text_of(PlayerKey::path(storage)),
            old_key_file: old_key_file.map(text_of),
            recovery_code: self.recovery_code.then(|| key.recovery_code()),
        };
        match &report.recovery_code {
            // By itself, so that the output can be imported.
            Some(code) if !self.format.json => print(code)?,
            _ => self.format.print(&report)?,
        }
        if self.recovery_code || self.import.is_some() {
            PlayerKey::mark_code_saved(storage, key.public());
        }
        Ok(())
    }
}

/// No message quotes what was read, since it may be nearly a secret.
fn read_key(path: &Path) -> Result<SecretKey> {
    if PlayerKey::looks_like_code(&path.to_string_lossy()) && !path.exists() {
        return Err(bad_input(
            "--import takes a file, or - for standard input; \
             other users can see a code on a command line",
        ));
    }
    let limit = PlayerKey::MAX_FILE_BYTES;
    let (name, bytes) = if path == Path::new("-") {
        ("standard input".into(), read_at_most(io::stdin(), limit))
    } else {
        (printable_path(path), read_file_at_most(path, limit))
    };
    let key = match bytes {
        Ok(Some(bytes)) => PlayerKey::parse(&bytes),
        Ok(None) => Err(KeyError::NotARecoveryCode),
        Err(error) => return Err(bad_input(format!("{name}: {error}"))),
    };
    key.map_err(|error| bad_input(format!("{name}: {error}")))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "fingerprint: {}", self.fingerprint)?;
        writeln!(out, "id:          {}", self.id)?;
        writeln!(out, "file:        {}", self.file)?;
        if let Some(file) = &self.old_key_file {
            writeln!(out, "The key that you had before is kept in {file}")?;
        }
        Ok(())
    }
}
