//! A player's past: how their rating has moved, and how they have done against each opponent.

use sqlx::{Row, any::AnyRow};
use twinwell_league_api::http::{HeadToHead, Page, RatingPoint};

use super::{
    database::Store,
    error::Result,
    paging::Paging,
    players::{Account, PlayerId},
    rows::Columns,
};
use crate::clock::rfc_3339;

impl Store {
    /// Newest first, without void matches. Voiding a match does not rewrite the points after it.
    pub async fn ratings_of(&self, player: PlayerId, paging: Paging) -> Result<Page<RatingPoint>> {
        let rows = sqlx::query(
            "SELECT number, id, date, rating_after FROM seats JOIN matches ON number = match_number
             WHERE player = $1 AND match_number < $2 AND winner IS NOT NULL
             ORDER BY match_number DESC LIMIT $3",
        )
        .bind(player)
        .bind(paging.before_number())
        .bind(paging.rows_to_read())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_number(&rows, |row| {
            Ok(RatingPoint {
                date: rfc_3339(row.number("date")?),
                rating: row.try_get("rating_after")?,
                match_id: row.try_get("id")?,
            })
        })
    }

    /// Those whom they have played most come first. Deleted players are left out.
    pub async fn opponents_of(&self, player: PlayerId, paging: Paging) -> Result<Page<HeadToHead>> {
        let rows = sqlx::query(
            "SELECT name, opponents.wins, opponents.losses
             FROM opponents JOIN players ON players.id = opponent
             WHERE player = $1 AND name IS NOT NULL
             ORDER BY opponents.wins + opponents.losses DESC, opponent LIMIT $2 OFFSET $3",
        )
        .bind(player)
        .bind(paging.rows_to_read())
        .bind(paging.offset())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_offset(&rows, |row| read_head_to_head(row, row.try_get("name")?))
    }

    pub async fn head_to_head(&self, player: PlayerId, opponent: &Account) -> Result<HeadToHead> {
        let row = sqlx::query("SELECT * FROM opponents WHERE player = $1 AND opponent = $2")
            .bind(player)
            .bind(opponent.id)
            .fetch_optional(self.pool())
            .await?;
        let opponent = opponent.name.clone();
        match row {
            Some(row) => Ok(read_head_to_head(&row, opponent)?),
            None => Ok(HeadToHead {
                opponent,
                wins: 0,
                losses: 0,
            }),
        }
    }
}

fn read_head_to_head(row: &AnyRow, opponent: String) -> sqlx::Result<HeadToHead> {
    Ok(HeadToHead {
        opponent,
        wins: row.number("wins")?,
        losses: row.number("losses")?,
    })
}
