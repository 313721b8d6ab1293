//! Replay files: those of ranked matches and runs, and those that players share.

use sha2::{Digest, Sha256};
use sqlx::{AnyConnection, Row, any::AnyRow};
use twinwell_league_api::http::{Page, Shared};

use super::{
    database::Store,
    error::{Error, Result},
    paging::Paging,
    players::{PlayerId, is_active, player_row},
    rows::{Columns, corrupt},
};
use crate::{
    clock::{self, rfc_3339},
    ids,
};

/// What one player may have shared at a time.
pub const MAX_SHARES: u32 = 1000;
pub const MAX_SHARED_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayKind {
    Match,
    Run,
    Share,
}

impl ReplayKind {
    fn to_text(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Run => "run",
            Self::Share => "share",
        }
    }
}

/// All that is known of a replay, without its file.
#[derive(Clone, Debug)]
pub struct StoredReplay {
    pub id: String,
    pub kind: ReplayKind,
    /// Who shared it, or played the run. A match has none.
    pub owner: Option<PlayerId>,
    pub owner_name: Option<String>,
    pub date: i64,
    pub size: u64,
}

pub(super) struct NewReplay<'a> {
    pub(super) id: &'a str,
    pub(super) kind: ReplayKind,
    pub(super) owner: Option<PlayerId>,
    pub(super) date: i64,
    pub(super) bytes: &'a [u8],
}

impl NewReplay<'_> {
    /// An empty file is not stored.
    pub(super) async fn insert(&self, connection: &mut AnyConnection) -> Result<()> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        sqlx::query(
            "INSERT INTO replays (id, kind, owner, date, size, hash, bytes)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(self.id)
        .bind(self.kind.to_text())
        .bind(self.owner)
        .bind(self.date)
        .bind(self.bytes.len() as i64)
        .bind(Sha256::digest(self.bytes).to_vec())
        .bind(self.bytes)
        .execute(connection)
        .await?;
        Ok(())
    }
}

impl Store {
    pub async fn replay(&self, id: &str) -> Result<Option<StoredReplay>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        let row = sqlx::query(
            "SELECT replays.id, kind, owner, name, date, size
             FROM replays LEFT JOIN players ON players.id = owner WHERE replays.id = $1",
        )
        .bind(id)
        .fetch_optional(self.pool())
        .await?;
        Ok(row.as_ref().map(read_replay).transpose()?)
    }

    pub async fn replay_file(&self, id: &str) -> Result<Option<Vec<u8>>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        let query = sqlx::query_scalar("SELECT bytes FROM replays WHERE id = $1").bind(id);
        Ok(query.fetch_optional(self.pool()).await?)
    }

    /// Stores a replay that has been checked. The same file from the same owner keeps its first id,
    /// and so does the file of a ranked match or run.
    pub async fn share(&self, owner: PlayerId, bytes: &[u8]) -> Result<Shared> {
        let hash = Sha256::digest(bytes).to_vec();
        let mut transaction = self.begin_exclusive().await?;
        if !is_active(&player_row(&mut transaction, owner).await?)? {
            return Err(Error::Banned);
        }
        let earlier = sqlx::query(
            "SELECT id, date FROM replays WHERE hash = $2 AND (kind <> 'share' OR owner = $1)",
        )
        .bind(owner)
        .bind(&hash)
        .fetch_optional(&mut *transaction)
        .await?;
        if let Some(row) = earlier {
            return Ok(read_shared(&row)?);
        }

        check_quota(&mut transaction, owner, bytes.len() as u64).await?;
        let id = ids::new_id();
        let date = clock::now();
        let replay = NewReplay {
            id: &id,
            kind: ReplayKind::Share,
            owner: Some(owner),
            date,
            bytes,
        };
        replay.insert(&mut transaction).await?;
        transaction.commit().await?;
        let date = rfc_3339(date);
        Ok(Shared { id, date })
    }

    /// The size of all players' shares together.
    pub async fn shared_bytes(&self) -> Result<u64> {
        let query = sqlx::query(
            "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) AS size FROM replays WHERE kind = 'share'",
        );
        Ok(query.fetch_one(self.pool()).await?.number("size")?)
    }

    /// Newest first.
    pub async fn shares_of(&self, owner: PlayerId, paging: Paging) -> Result<Page<Shared>> {
        let rows = sqlx::query(
            "SELECT id, date FROM replays WHERE owner = $1 AND kind = 'share'
             ORDER BY date DESC, id DESC LIMIT $2 OFFSET $3",
        )
        .bind(owner)
        .bind(paging.rows_to_read())
        .bind(paging.offset())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_offset(&rows, read_shared)
    }

    /// Returns whether there was such a share. The replay of a match or a run is left alone.
    pub async fn delete_share(&self, id: &str) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let deleted = sqlx::query("DELETE FROM replays WHERE id = $1 AND kind = 'share'")
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(deleted.rows_affected() > 0)
    }
}

async fn check_quota(connection: &mut AnyConnection, owner: PlayerId, size: u64) -> Result<()> {
    let used = sqlx::query(
        "SELECT COUNT(*) AS count, CAST(COALESCE(SUM(size), 0) AS BIGINT) AS size
         FROM replays WHERE owner = $1 AND kind = 'share'",
    )
    .bind(owner)
    .fetch_one(connection)
    .await?;
    let count: u32 = used.number("count")?;
    let used_bytes: u64 = used.number("size")?;
    if count >= MAX_SHARES || used_bytes + size > MAX_SHARED_BYTES {
        return Err(Error::QuotaFull {
            count: MAX_SHARES,
            mebibytes: MAX_SHARED_BYTES >> 20,
        });
    }
    Ok(())
}

fn read_shared(row: &AnyRow) -> sqlx::Result<Shared> {
    Ok(Shared {
        id: row.try_get("id")?,
        date: rfc_3339(row.number("date")?),
    })
}

fn read_replay(row: &AnyRow) -> sqlx::Result<StoredReplay> {
    let kind: String = row.try_get("kind")?;
    let kinds = [ReplayKind::Match, ReplayKind::Run, ReplayKind::Share];
    let kind = kinds.into_iter().find(|known| known.to_text() == kind);
    Ok(StoredReplay {
        id: row.try_get("id")?,
        kind: kind.ok_or_else(|| corrupt("kind"))?,
        owner: row.optional_number("owner")?,
        owner_name: row.try_get("name")?,
        date: row.number("date")?,
        size: row.number("size")?,
    })
}
