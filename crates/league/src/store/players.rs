//! Players: registering, finding and renaming them.

use sqlx::{AnyConnection, Row, any::AnyRow};
use twinwell_replay::signing::PublicKey;

use super::{
    database::Store,
    error::{Error, Result},
    rows::{Columns, corrupt},
};
use crate::{
    clock::{self, DAY},
    names::Name,
    ratings::Rating,
};

/// A player's number in the database. The API never shows it.
pub type PlayerId = i64;

/// A player, as the server knows them.
#[derive(Clone, Debug)]
pub struct Account {
    pub id: PlayerId,
    pub key: PublicKey,
    pub name: String,
    pub rating: f64,
    /// As it is now, after any idle time.
    pub deviation: f64,
    pub is_provisional: bool,
    pub wins: u32,
    pub losses: u32,
    pub is_bot: bool,
    pub is_banned: bool,
    pub joined: i64,
}

impl Account {
    /// Reads a row of `players` that has not been deleted.
    pub(super) fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let key: String = row.try_get("public_key")?;
        let rating = rating_of(row)?.at(clock::now());
        Ok(Self {
            id: row.number("id")?,
            key: key.parse().map_err(|_| corrupt("public_key"))?,
            name: row.try_get("name")?,
            rating: rating.rating,
            deviation: rating.deviation,
            is_provisional: rating.is_provisional(),
            wins: row.number("wins")?,
            losses: row.number("losses")?,
            is_bot: row.flag("is_bot")?,
            is_banned: row.flag("is_banned")?,
            joined: row.number("joined")?,
        })
    }
}

impl Store {
    /// `None` if they have been deleted.
    pub async fn account(&self, id: PlayerId) -> Result<Option<Account>> {
        let row = sqlx::query("SELECT * FROM players WHERE id = $1 AND name IS NOT NULL")
            .bind(id)
            .fetch_optional(self.pool())
            .await?;
        Ok(row.as_ref().map(Account::from_row).transpose()?)
    }

    /// The player with this name, whatever its case.
    pub async fn account_by_name(&self, name: &str) -> Result<Option<Account>> {
        let Ok(name) = Name::new(name) else {
            return Ok(None);
        };
        let row = sqlx::query("SELECT * FROM players WHERE name_by_case = $1")
            .bind(name.by_case)
            .fetch_optional(self.pool())
            .await?;
        Ok(row.as_ref().map(Account::from_row).transpose()?)
    }

    pub async fn account_by_key(&self, key: &PublicKey) -> Result<Option<Account>> {
        account_by_key(&mut *self.pool().acquire().await?, key).await
    }

    /// Adds a player. A key that is registered keeps the name that it has.
    pub async fn register(&self, key: &PublicKey, name: &Name) -> Result<Account> {
        let mut transaction = self.begin_exclusive().await?;
        let account = register(&mut transaction, key, name).await?;
        transaction.commit().await?;
        Ok(account)
    }

    /// Renames a player for the operator. It counts as their change of the day.
    pub async fn rename(&self, player: PlayerId, name: &Name) -> Result<()> {
        let mut transaction = self.begin_exclusive().await?;
        set_name(&mut transaction, player, name).await?;
        let query = sqlx::query("UPDATE players SET renamed = $2 WHERE id = $1");
        query
            .bind(player)
            .bind(clock::now())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Renames a player at their own wish, which they may do once a day.
    pub async fn rename_self(&self, player: PlayerId, name: &Name) -> Result<()> {
        let now = clock::now();
        let mut transaction = self.begin_exclusive().await?;
        let allowed =
            sqlx::query("UPDATE players SET renamed = $2 WHERE id = $1 AND renamed <= $3")
                .bind(player)
                .bind(now)
                .bind(now - DAY)
                .execute(&mut *transaction)
                .await?;
        if allowed.rows_affected() == 0 {
            return Err(Error::RenamedRecently);
        }
        set_name(&mut transaction, player, name).await?;
        Ok(transaction.commit().await?)
    }
}

pub(super) async fn account_by_key(
    connection: &mut AnyConnection,
    key: &PublicKey,
) -> Result<Option<Account>> {
    let row = sqlx::query("SELECT * FROM players WHERE public_key = $1 AND name IS NOT NULL")
        .bind(key.to_string())
        .fetch_optional(connection)
        .await?;
    Ok(row.as_ref().map(Account::from_row).transpose()?)
}

/// Needs an exclusive transaction.
pub(super) async fn register(
    connection: &mut AnyConnection,
    key: &PublicKey,
    name: &Name,
) -> Result<Account> {
    if let Some(account) = account_by_key(connection, key).await? {
        return Ok(account);
    }
    let rating = Rating::new_player(clock::now());
    let id: Option<PlayerId> = sqlx::query_scalar(
        "INSERT INTO players (id, public_key, joined, last_played, rating, deviation, volatility)
         VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM players), $1, $2, $2, $3, $4, $5)
         ON CONFLICT (public_key) DO NOTHING RETURNING id",
    )
    .bind(key.to_string())
    .bind(rating.date)
    .bind(rating.rating)
    .bind(rating.deviation)
    .bind(rating.volatility)
    .fetch_optional(&mut *connection)
    .await?;
    // A deleted player's key is kept only if it was banned.
    let id = id.ok_or(Error::Banned)?;
    write_name(connection, id, name).await?;
    Ok(Account::from_row(&player_row(connection, id).await?)?)
}

async fn set_name(connection: &mut AnyConnection, player: PlayerId, name: &Name) -> Result<()> {
    if is_deleted(&player_row(connection, player).await?)? {
        return Err(Error::Invalid("the player has been deleted"));
    }
    write_name(connection, player, name).await
}

async fn write_name(connection: &mut AnyConnection, player: PlayerId, name: &Name) -> Result<()> {
    let written = sqlx::query(
        "UPDATE players SET name = $2, name_by_case = $3, name_by_looks = $4 WHERE id = $1",
    )
    .bind(player)
    .bind(name.as_str())
    .bind(&name.by_case)
    .bind(&name.by_looks)
    .execute(connection)
    .await;
    match written {
        Ok(_) => Ok(()),
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Err(Error::NameTaken),
        Err(error) => Err(error.into()),
    }
}

/// A deleted player still has one.
pub(super) async fn player_row(connection: &mut AnyConnection, id: PlayerId) -> Result<AnyRow> {
    let query = sqlx::query("SELECT * FROM players WHERE id = $1").bind(id);
    let row = query.fetch_optional(connection).await?;
    row.ok_or(Error::Invalid("there is no player with that id"))
}

pub(super) fn is_deleted(row: &AnyRow) -> sqlx::Result<bool> {
    Ok(row.try_get::<Option<String>, _>("name")?.is_none())
}

/// Whether their results count: they are neither banned nor deleted.
pub(super) fn is_active(row: &AnyRow) -> sqlx::Result<bool> {
    Ok(!is_deleted(row)? && !row.flag("is_banned")?)
}

pub(super) fn rating_of(row: &AnyRow) -> sqlx::Result<Rating> {
    Ok(Rating {
        rating: row.try_get("rating")?,
        deviation: row.try_get("deviation")?,
        volatility: row.try_get("volatility")?,
        date: row.number("last_played")?,
    })
}

pub(super) async fn set_rating(
    connection: &mut AnyConnection,
    player: PlayerId,
    rating: Rating,
) -> Result<()> {
    sqlx::query(
        "UPDATE players SET rating = $2, deviation = $3, volatility = $4, last_played = $5
         WHERE id = $1",
    )
    .bind(player)
    .bind(rating.rating)
    .bind(rating.deviation)
    .bind(rating.volatility)
    .bind(rating.date)
    .execute(connection)
    .await?;
    Ok(())
}

pub(super) async fn mark_as_bot(connection: &mut AnyConnection, player: PlayerId) -> Result<()> {
    let query = sqlx::query("UPDATE players SET is_bot = 1 WHERE id = $1").bind(player);
    query.execute(connection).await?;
    Ok(())
}
