//! The league's own secrets. They are made once and kept in the database, so all nodes share them.

use twinwell_replay::signing::SecretKey;

use super::{database::Store, error::Result, rows::corrupt};
use crate::ids::random_bytes;

impl Store {
    /// What the league countersigns replays with.
    pub async fn league_key(&self) -> Result<SecretKey> {
        Ok(SecretKey::from_bytes(self.secret("league key").await?))
    }

    pub(crate) async fn secret(&self, name: &str) -> Result<[u8; 32]> {
        let mut transaction = self.begin_exclusive().await?;
        sqlx::query("INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING")
            .bind(name)
            .bind(random_bytes::<32>().to_vec())
            .execute(&mut *transaction)
            .await?;
        let value: Vec<u8> = sqlx::query_scalar("SELECT value FROM secrets WHERE name = $1")
            .bind(name)
            .fetch_one(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(value.try_into().map_err(|_| corrupt("value"))?)
    }
}
