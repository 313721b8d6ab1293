//! Finds players for someone who does not know a whole name.

use sqlx::any::AnyRow;

use super::{database::Store, error::Result, players::Account};
use crate::names::Name;

impl Store {
    /// Case and look-alike letters make no difference. A whole name comes before longer ones.
    pub async fn players_starting(&self, start: &str, limit: u32) -> Result<Vec<Account>> {
        let Ok(start) = Name::new(start) else {
            return Ok(Vec::new());
        };
        // A range holds all that start alike only in the order of bytes, which is SQLite's own.
        let query = if self.is_postgres() {
            r#"SELECT * FROM players WHERE name_by_case COLLATE "C" BETWEEN $1 AND $2
               ORDER BY name_by_case COLLATE "C" LIMIT $3"#
        } else {
            "SELECT * FROM players WHERE name_by_case BETWEEN $1 AND $2
             ORDER BY name_by_case LIMIT $3"
        };
        let rows = sqlx::query(query)
            .bind(&start.by_case)
            .bind(format!("{}{}", start.by_case, char::MAX))
            .bind(i64::from(limit))
            .fetch_all(self.pool())
            .await?;
        accounts(&rows)
    }

    /// Banned players are left out.
    pub async fn newest_players(&self, limit: u32) -> Result<Vec<Account>> {
        let rows = sqlx::query(
            "SELECT * FROM players WHERE name IS NOT NULL AND is_banned = 0
             ORDER BY id DESC LIMIT $1",
        )
        .bind(i64::from(limit))
        .fetch_all(self.pool())
        .await?;
        accounts(&rows)
    }
}

fn accounts(rows: &[AnyRow]) -> Result<Vec<Account>> {
    let accounts: sqlx::Result<_> = rows.iter().map(Account::from_row).collect();
    Ok(accounts?)
}
