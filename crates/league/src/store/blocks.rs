//! Whom each player will not be paired with.

use sqlx::Row;
use twinwell_league_api::http::{Blocked, Page};

use super::{
    database::Store,
    error::{Error, Result},
    paging::Paging,
    players::PlayerId,
};

/// With no cap, a player could block everyone but their own other keys.
pub const MAX_BLOCKS: u32 = 20;

impl Store {
    /// Blocking someone twice changes nothing.
    pub async fn block(&self, blocker: PlayerId, blocked: PlayerId) -> Result<()> {
        if blocker == blocked {
            return Err(Error::Invalid("you cannot block yourself"));
        }
        let mut transaction = self.begin_exclusive().await?;
        sqlx::query("INSERT INTO blocks (blocker, blocked) VALUES ($1, $2) ON CONFLICT DO NOTHING")
            .bind(blocker)
            .bind(blocked)
            .execute(&mut *transaction)
            .await?;
        let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM blocks WHERE blocker = $1")
            .bind(blocker)
            .fetch_one(&mut *transaction)
            .await?;
        if count > MAX_BLOCKS.into() {
            return Err(Error::TooManyBlocks(MAX_BLOCKS));
        }
        Ok(transaction.commit().await?)
    }

    pub async fn unblock(&self, blocker: PlayerId, blocked: PlayerId) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM blocks WHERE blocker = $1 AND blocked = $2")
            .bind(blocker)
            .bind(blocked)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn blocks(&self, blocker: PlayerId, paging: Paging) -> Result<Page<Blocked>> {
        let rows = sqlx::query(
            "SELECT name FROM blocks JOIN players ON players.id = blocks.blocked
             WHERE blocker = $1 AND name IS NOT NULL ORDER BY blocked LIMIT $2 OFFSET $3",
        )
        .bind(blocker)
        .bind(paging.rows_to_read())
        .bind(paging.offset())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_offset(&rows, |row| {
            let name = row.try_get("name")?;
            Ok(Blocked { name })
        })
    }
}
