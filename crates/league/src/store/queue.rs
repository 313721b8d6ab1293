//! The queue for ranked duels, which all nodes share, and the record of who walks out of matches.

use std::collections::{HashMap, HashSet};

use sqlx::{Row, any::AnyRow};
use twinwell_league_api::live::Entry;

use super::{
    database::{Store, Transaction},
    error::Result,
    players::PlayerId,
    rows::{Columns, corrupt},
};
use crate::clock;

/// Pairing looks at this many of those who have waited longest.
const MAX_CANDIDATES: i64 = 1000;
/// How long a walkout is held against a player.
const WALKOUT_SECONDS: i64 = 6 * 60 * 60;

/// A player who is waiting for an opponent.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) player: PlayerId,
    /// The node that they are connected to.
    pub(crate) node: String,
    pub(crate) since: i64,
    pub(crate) rating: f64,
    pub(crate) deviation: f64,
    pub(crate) ping_ms: u32,
    pub(crate) entry: Entry,
}

/// The part of the queue that one node has locked, to pair it.
pub(crate) struct LockedQueue {
    transaction: Transaction,
    /// Whoever has waited longest is first.
    pub(crate) candidates: Vec<Candidate>,
    /// Each blocker, with whom they have blocked.
    pub(crate) blocks: HashSet<(PlayerId, PlayerId)>,
}

impl Store {
    /// Makes a node's rows of the queue these. Returns how many are waiting on all nodes.
    pub(crate) async fn set_queue_of(&self, node: &str, waiting: &[Candidate]) -> Result<u32> {
        let mut transaction = self.begin().await?;
        let rows = sqlx::query("SELECT * FROM queue WHERE node = $1").bind(node);
        let mut stored = HashMap::new();
        for row in rows.fetch_all(&mut *transaction).await? {
            let candidate = Candidate::from_row(&row)?;
            stored.insert(candidate.player, candidate);
        }

        let mut missing = Vec::new();
        for candidate in waiting {
            match stored.get(&candidate.player) {
                Some(row) if row.is_like(candidate) => drop(stored.remove(&candidate.player)),
                _ => missing.push(candidate),
            }
        }
        for player in stored.into_keys() {
            let query = sqlx::query("DELETE FROM queue WHERE player = $1").bind(player);
            query.execute(&mut *transaction).await?;
        }
        for candidate in missing {
            candidate.insert(&mut transaction).await?;
        }

        let count = sqlx::query_scalar("SELECT COUNT(*) FROM queue");
        let count: i64 = count.fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(count.try_into().unwrap_or(u32::MAX))
    }

    /// Another node that pairs meanwhile skips these players, so nobody is paired twice.
    pub(crate) async fn lock_queue(&self) -> Result<LockedQueue> {
        let query = if self.is_postgres() {
            "SELECT * FROM queue WHERE player NOT IN (SELECT player FROM live_seats)
             ORDER BY since LIMIT $1 FOR UPDATE SKIP LOCKED"
        } else {
            "SELECT * FROM queue WHERE player NOT IN (SELECT player FROM live_seats)
             ORDER BY since LIMIT $1"
        };
        let mut transaction = self.begin().await?;
        let rows = sqlx::query(query).bind(MAX_CANDIDATES);
        let rows = rows.fetch_all(&mut *transaction).await?;
        let candidates = rows.iter().map(Candidate::from_row);
        let blocks = sqlx::query_as(
            "SELECT blocker, blocked FROM blocks
             WHERE blocker IN (SELECT player FROM queue) AND blocked IN (SELECT player FROM queue)",
        );
        let blocks = blocks.fetch_all(&mut *transaction).await?;
        Ok(LockedQueue {
            candidates: candidates.collect::<sqlx::Result<_>>()?,
            blocks: blocks.into_iter().collect(),
            transaction,
        })
    }

    pub(crate) async fn add_walkout(&self, player: PlayerId) -> Result<()> {
        let now = clock::now();
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM walkouts WHERE date < $1")
            .bind(now - WALKOUT_SECONDS)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO walkouts (player, date) VALUES ($1, $2)")
            .bind(player)
            .bind(now)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// The dates of a player's recent walkouts, in order.
    pub(crate) async fn walkouts(&self, player: PlayerId) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT date FROM walkouts WHERE player = $1 AND date >= $2 ORDER BY date",
        );
        let query = query.bind(player).bind(clock::now() - WALKOUT_SECONDS);
        Ok(query.fetch_all(self.pool()).await?)
    }
}

impl LockedQueue {
    /// Takes two players out of the queue and into a match on this node, once this is committed.
    pub(crate) async fn seat(
        &mut self,
        match_id: &str,
        node: &str,
        pair: &[Candidate; 2],
    ) -> Result<()> {
        sqlx::query("INSERT INTO live_matches (id, node, date) VALUES ($1, $2, $3)")
            .bind(match_id)
            .bind(node)
            .bind(clock::now())
            .execute(&mut *self.transaction)
            .await?;
        for (seat, candidate) in (0_i64..).zip(pair) {
            sqlx::query(
                "INSERT INTO live_seats (player, match_id, seat, is_bot) VALUES ($1, $2, $3, $4)",
            )
            .bind(candidate.player)
            .bind(match_id)
            .bind(seat)
            .bind(i64::from(candidate.entry.is_bot))
            .execute(&mut *self.transaction)
            .await?;
            let query = sqlx::query("DELETE FROM queue WHERE player = $1").bind(candidate.player);
            query.execute(&mut *self.transaction).await?;
        }
        Ok(())
    }

    pub(crate) async fn commit(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }
}

impl Candidate {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let entry: String = row.try_get("entry")?;
        Ok(Self {
            player: row.number("player")?,
            node: row.try_get("node")?,
            since: row.number("since")?,
            rating: row.try_get("rating")?,
            deviation: row.try_get("deviation")?,
            ping_ms: row.number("ping_ms")?,
            entry: serde_json::from_str(&entry).map_err(|_| corrupt("entry"))?,
        })
    }

    /// A ping changes all the time, so only a large change is worth a write.
    fn is_like(&self, other: &Self) -> bool {
        self.since == other.since
            && self.entry == other.entry
            && self.ping_ms.abs_diff(other.ping_ms) < 30
    }

    /// A player who is queueing on another node too keeps that row.
    async fn insert(&self, transaction: &mut Transaction) -> Result<()> {
        sqlx::query(
            "INSERT INTO queue (player, node, since, rating, deviation, ping_ms, entry)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
        )
        .bind(self.player)
        .bind(&self.node)
        .bind(self.since)
        .bind(self.rating)
        .bind(self.deviation)
        .bind(i64::from(self.ping_ms))
        .bind(serde_json::to_string(&self.entry).expect("an entry is plain JSON"))
        .execute(&mut **transaction)
        .await?;
        Ok(())
    }
}
