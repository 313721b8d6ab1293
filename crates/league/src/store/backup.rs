//! Copies the database to a file while the league runs.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, anyhow, bail};
use url::Url;

use super::{
    database::{Store, create_private_file},
    location::Location,
};

impl Store {
    /// Writes the league as it was at one moment: a SQLite database, or an archive for `pg_restore`.
    /// The file must not exist, and it appears only once it is whole.
    pub async fn back_up(&self, file: &Path) -> anyhow::Result<()> {
        if file.try_exists()? {
            bail!("the file exists, and a backup never replaces one");
        }
        let partial = file.with_added_extension(format!("{}.partial", crate::ids::new_id()));
        create_private_file(&partial)?;
        let write = async {
            self.copy_to(&partial).await?;
            fs::File::options().write(true).open(&partial)?.sync_all()?;
            Ok(fs::rename(&partial, file)?)
        };
        let written = write.await;
        if written.is_err() {
            // The first error is the one to report.
            let _ = fs::remove_file(&partial);
        }
        written
    }

    async fn copy_to(&self, file: &Path) -> anyhow::Result<()> {
        let file = std::path::absolute(file)?;
        if let Location::Postgres(url) = self.location() {
            let url = url.clone();
            return tokio::task::spawn_blocking(move || pg_dump(url, &file)).await?;
        }
        let path = file.to_str().context("the path is not UTF-8")?;
        let copy = sqlx::query("VACUUM INTO $1").bind(path);
        copy.execute(self.pool()).await?;
        Ok(())
    }
}

fn pg_dump(mut url: Url, file: &Path) -> anyhow::Result<()> {
    let mut command = Command::new("pg_dump");
    // Any user of the machine can read a command line, so the password goes in the environment.
    if let Some(encoded) = url.password() {
        let password = percent_encoding::percent_decode_str(encoded).decode_utf8()?;
        command.env("PGPASSWORD", &*password);
        url.set_password(None)
            .map_err(|()| anyhow!("the URL has no host"))?;
    }
    let output = command
        .args(["--format=custom", "--no-password", "--dbname", url.as_str()])
        .arg("--file")
        .arg(file)
        .output()
        .map_err(|error| anyhow!("cannot run pg_dump, which PostgreSQL's client has: {error}"))?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(())
}
