//! Which nodes are alive. Their heartbeats go by the database's clock, so their own need not agree.

use super::{database::Store, error::Result};

/// A node whose last heartbeat is older than this is dead.
pub(crate) const NODE_LIFE_SECONDS: i64 = 8;

impl Store {
    pub(crate) async fn heartbeat(&self, node: &str, url: &str) -> Result<()> {
        let now = self.database_time().await?;
        let mut transaction = self.begin().await?;
        sqlx::query(
            "INSERT INTO nodes (id, url, seen) VALUES ($1, $2, $3)
             ON CONFLICT (id) DO UPDATE SET seen = $3",
        )
        .bind(node)
        .bind(url)
        .bind(now)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Forgets the nodes that are dead, and whoever was queueing on them. Their matches become orphans.
    ///
    /// It goes by this node's own last heartbeat, so a database that stalls makes nobody seem dead.
    pub(crate) async fn forget_dead_nodes(&self, own_node: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM nodes WHERE seen < (SELECT seen FROM nodes WHERE id = $1) - $2")
            .bind(own_node)
            .bind(NODE_LIFE_SECONDS)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("DELETE FROM queue WHERE node NOT IN (SELECT id FROM nodes)")
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// For a node that is stopping.
    pub(crate) async fn forget_node(&self, node: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for statement in [
            "DELETE FROM nodes WHERE id = $1",
            "DELETE FROM queue WHERE node = $1",
        ] {
            let query = sqlx::query(statement).bind(node);
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    async fn database_time(&self) -> Result<i64> {
        let query = if self.is_postgres() {
            "SELECT EXTRACT(EPOCH FROM clock_timestamp())::BIGINT"
        } else {
            "SELECT unixepoch()"
        };
        Ok(sqlx::query_scalar(query).fetch_one(self.pool()).await?)
    }
}
