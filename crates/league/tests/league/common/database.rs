//! An empty database for one test.

use std::{path::Path, sync::Arc};

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use twinwell_league::{ids::new_id, store::Location};
use url::Url;

const POSTGRES_VARIABLE: &str = "LEAGUE_TEST_POSTGRES";

/// It is deleted with its last clone.
#[derive(Clone)]
pub(crate) struct Database(Arc<Owned>);

struct Owned {
    url: String,
    folder: TempDir,
    /// The server's URL and the database's name.
    postgres: Option<(String, String)>,
}

impl Database {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let Ok(server) = std::env::var(POSTGRES_VARIABLE) else {
            let url = folder.path().join("league.db").display().to_string();
            let postgres = None;
            return Self(Arc::new(Owned {
                url,
                folder,
                postgres,
            }));
        };
        let name = format!("league_test_{}", new_id().to_lowercase());
        execute(&server, format!("CREATE DATABASE {name}")).unwrap();
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        Self(Arc::new(Owned {
            url: url.into(),
            folder,
            postgres: Some((server, name)),
        }))
    }

    /// What `--database` takes.
    pub(crate) fn url(&self) -> &str {
        &self.0.url
    }

    pub(crate) fn location(&self) -> Location {
        self.url().parse().unwrap()
    }

    pub(crate) fn is_postgres(&self) -> bool {
        self.0.postgres.is_some()
    }

    /// For the test's own files.
    pub(crate) fn folder(&self) -> &Path {
        self.0.folder.path()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some((server, name)) = &self.postgres
            && let Err(error) = execute(server, format!("DROP DATABASE {name} WITH (FORCE)"))
        {
            eprintln!("cannot drop {name}: {error}");
        }
    }
}

/// On a thread of its own, since the caller may be inside a runtime.
fn execute(server: &str, statement: String) -> sqlx::Result<()> {
    let work = async {
        let mut connection = PgConnection::connect(server).await?;
        let statement = sqlx::raw_sql(AssertSqlSafe(statement));
        statement.execute(&mut connection).await?;
        connection.close().await
    };
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build()?;
    std::thread::scope(|scope| scope.spawn(move || runtime.block_on(work)).join().unwrap())
}
