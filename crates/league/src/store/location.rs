//! Where the database is: what `--database` says.

use std::{fmt, path::PathBuf, str::FromStr};

use sqlx::sqlite::SqliteConnectOptions;
use url::Url;

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl FromStr for Location {
    type Err = String;

    /// An error never repeats the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with("postgres:") || text.starts_with("postgresql:") {
            let url = Url::parse(text).map_err(|error| format!("not a PostgreSQL URL: {error}"))?;
            return Ok(Self::Postgres(url));
        }
        if text.contains(":memory:") || text.contains("mode=memory") {
            return Err("a league needs a file, and cannot be kept in memory".into());
        }
        let path = if text.starts_with("sqlite:") {
            let options =
                SqliteConnectOptions::from_str(text).map_err(|error| error.to_string())?;
            options.get_filename().to_owned()
        } else if text.contains("://") {
            return Err("expected a file's path, sqlite:PATH or postgres://HOST/NAME".into());
        } else {
            PathBuf::from(text)
        };
        if path.as_os_str().is_empty() {
            return Err("the path is empty".into());
        }
        Ok(Self::Sqlite(path))
    }
}

/// Leaves out the password.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sqlite(path) => out.write_str(&twinwell_text::printable_path(path)),
            Self::Postgres(url) => {
                let host = url.host_str().unwrap_or_default();
                let port = url.port().map(|port| format!(":{port}"));
                write!(
                    out,
                    "postgres://{host}{}{}",
                    port.unwrap_or_default(),
                    url.path()
                )
            }
        }
    }
}
