//! Opens the database, brings its tables up to date, and begins transactions.

use std::{path::Path, time::Duration};

use anyhow::{Context, anyhow, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::{
    Any, AnyConnection, AnyPool, Connection, Executor,
    any::AnyPoolOptions,
    migrate::{MigrateError, Migrator},
};

use super::{error::Result, location::Location};

static MIGRATOR: Migrator = sqlx::migrate!();

const SQLITE_READERS: u32 = 4;
const POSTGRES_CONNECTIONS: u32 = 10;
/// How long a query waits for a connection before it fails.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(15);
/// `FULL` has a commit wait for the disk, so that not even a power cut loses one.
/// `secure_delete` keeps a deleted player's data from lingering in the file's free space.
const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 15000; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
/// A node that hangs, or whose machine is gone, must not keep its locks from the others.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '10s'";
/// Any number that no other program on the database locks.
const POSTGRES_LOCK: &str = "BEGIN; SELECT pg_advisory_xact_lock(8392301702447197292)";
const WAL_TRIES: u32 = 100;
const PAUSE_BETWEEN_WAL_TRIES: Duration = Duration::from_millis(50);

pub type Transaction = sqlx::Transaction<'static, Any>;

/// The league's database. A clone shares its connections.
#[derive(Clone)]
pub struct Store {
    location: Location,
    pool: AnyPool,
    /// One connection, for the transactions that run one at a time. They wait for it in turn, and
    /// leave `pool` to the others.
    writer: AnyPool,
}

impl Store {
    /// Opens it, and runs the migrations that it lacks. A SQLite file is made if there is none.
    pub async fn open(location: &Location) -> anyhow::Result<Self> {
        let store = Self::open_as_it_is(location).await?;
        match store.migrate().await {
            Ok(()) => Ok(store),
            Err(error) => bail!("cannot migrate the database {location}: {error}"),
        }
    }

    pub(crate) async fn open_as_it_is(location: &Location) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let store = Self::connect(location).await;
        store.map_err(|error| anyhow!("cannot open the database {location}: {error}"))
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self.location, Location::Postgres(_))
    }

    /// For reading.
    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Begins a transaction that writes. On PostgreSQL, others run beside it. On SQLite they wait,
    /// so never begin a second while you hold one.
    pub async fn begin(&self) -> Result<Transaction> {
        if self.is_postgres() {
            return Ok(self.pool.begin().await?);
        }
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Begins a transaction that no other of this kind runs beside, on any node.
    ///
    /// Whatever changes players or results uses it. A result can change the standing of players who
    /// were not in the match, so locks on rows could deadlock. One lock cannot, and a transaction
    /// holds it for a few milliseconds.
    pub async fn begin_exclusive(&self) -> Result<Transaction> {
        if self.is_postgres() {
            return Ok(self.writer.begin_with(POSTGRES_LOCK).await?);
        }
        self.begin().await
    }

    /// The number of the last migration that it has had. It also shows that the database answers.
    pub async fn version(&self) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT MAX(version) FROM _sqlx_migrations");
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// Waits for the queries under way. A SQLite file then holds everything by itself.
    pub async fn close(&self) {
        self.pool.close().await;
        self.writer.close().await;
    }

    async fn connect(location: &Location) -> anyhow::Result<Self> {
        let (pool, writer) = match location {
            Location::Sqlite(path) => {
                let url = sqlite_url(path)?;
                use_write_ahead_log(&url).await?;
                (
                    new_pool(&url, SQLITE_READERS, SQLITE_SETTINGS)?,
                    new_pool(&url, 1, SQLITE_SETTINGS)?,
                )
            }
            Location::Postgres(url) => {
                // A pool would try again until its time-out, and then not say what was wrong.
                AnyConnection::connect(url.as_str()).await?.close().await?;
                (
                    new_pool(url.as_str(), POSTGRES_CONNECTIONS, POSTGRES_SETTINGS)?,
                    new_pool(url.as_str(), 1, POSTGRES_SETTINGS)?,
                )
            }
        };
        Ok(Self {
            location: location.clone(),
            pool,
            writer,
        })
    }

    /// It holds the lock throughout, so of two nodes that start at once, the second finds it done.
    async fn migrate(&self) -> anyhow::Result<()> {
        let mut transaction = self.begin_exclusive().await?;
        // `run` would make this future one that cannot be sent between threads.
        match MIGRATOR.run_direct(None, &mut *transaction, false).await {
            Ok(()) => Ok(transaction.commit().await?),
            Err(MigrateError::VersionMissing(_)) => {
                bail!("a newer twinwell-league has changed its tables; update this one")
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn new_pool(url: &str, connections: u32, settings: &'static str) -> sqlx::Result<AnyPool> {
    AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        })
        .connect_lazy(url)
}

fn sqlite_url(path: &Path) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?;
    create_private_file(&path)?;
    let text = path.to_str().context("its path is not UTF-8")?;
    Ok(format!(
        "sqlite:{}",
        utf8_percent_encode(text, NON_ALPHANUMERIC)
    ))
}

/// Makes an empty file if there is none. Only its owner may read it, since it holds the league's key.
pub(super) fn create_private_file(path: &Path) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Lets readers and a writer work at once. SQLite does not wait for a lock to make this change.
async fn use_write_ahead_log(url: &str) -> sqlx::Result<()> {
    const BUSY: &str = "5";
    let mut connection = AnyConnection::connect(url).await?;
    let mut tries = 1;
    while let Err(error) = connection.execute("PRAGMA journal_mode = WAL").await {
        let code = error.as_database_error().and_then(|error| error.code());
        if code.as_deref() != Some(BUSY) || tries == WAL_TRIES {
            return Err(error);
        }
        tries += 1;
        tokio::time::sleep(PAUSE_BETWEEN_WAL_TRIES).await;
    }
    connection.close().await
}
