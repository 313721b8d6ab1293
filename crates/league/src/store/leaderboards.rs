//! The three leaderboards.
//!
//! A rank is counted, and a page is skipped to, within one index. Only the rows of the page are
//! then joined to other tables.

use sqlx::{Row, any::AnyRow};
use twinwell_league_api::http::{Page, Standing};

use super::{
    database::Store, error::Result, paging::Paging, players::PlayerId, rows::Columns,
    runs::read_run,
};
use crate::clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Board {
    Duel,
    Sprint,
    Ultra,
}

impl Board {
    pub const ALL: [Self; 3] = [Self::Duel, Self::Sprint, Self::Ultra];

    /// As it is in a URL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Duel => "duel",
            Self::Sprint => "sprint",
            Self::Ultra => "ultra",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|board| board.name() == name)
    }
}

impl Store {
    /// The page starts after the rank that `paging.after` gives.
    pub async fn leaderboard(&self, board: Board, paging: Paging) -> Result<Page<Standing>> {
        let query = match board {
            Board::Duel => sqlx::query(
                "SELECT name, is_bot, rating, wins, losses FROM players WHERE id IN (
                     SELECT id FROM players WHERE listed_until > $1
                     ORDER BY rating DESC, id LIMIT $2 OFFSET $3
                 ) ORDER BY rating DESC, id",
            )
            .bind(clock::now()),
            Board::Sprint | Board::Ultra => sqlx::query(
                "SELECT runs.id, time_ms, score, date, name, players.is_bot, rating, wins, losses
                 FROM runs JOIN players ON players.id = runs.player WHERE number IN (
                     SELECT run_number FROM best_runs WHERE mode = $1
                     ORDER BY sort_key, run_number LIMIT $2 OFFSET $3
                 ) ORDER BY sort_key, number",
            )
            .bind(board.name()),
        };
        let rows = query
            .bind(paging.rows_to_read())
            .bind(paging.offset())
            .fetch_all(self.pool())
            .await?;
        let mut rank = paging.offset() as u32;
        paging.page_by_offset(&rows, |row| {
            rank += 1;
            read_standing(row, board, rank)
        })
    }

    /// How many players are on it.
    pub async fn leaderboard_size(&self, board: Board) -> Result<u32> {
        let query = match board {
            Board::Duel => {
                sqlx::query("SELECT COUNT(*) AS size FROM players WHERE listed_until > $1")
                    .bind(clock::now())
            }
            Board::Sprint | Board::Ultra => {
                sqlx::query("SELECT COUNT(*) AS size FROM best_runs WHERE mode = $1")
                    .bind(board.name())
            }
        };
        Ok(query.fetch_one(self.pool()).await?.number("size")?)
    }

    /// A player's place, from 1, if they are on it.
    pub async fn rank(&self, player: PlayerId, board: Board) -> Result<Option<u32>> {
        if board != Board::Duel {
            return self.run_rank(player, board.name()).await;
        }
        let row = sqlx::query(
            "SELECT 1
                 + (SELECT COUNT(*) FROM players WHERE listed_until > $2 AND rating > own.rating)
                 + (SELECT COUNT(*) FROM players
                    WHERE listed_until > $2 AND rating = own.rating AND id < own.id)
                 AS place
             FROM players AS own WHERE id = $1 AND listed_until > $2",
        )
        .bind(player)
        .bind(clock::now())
        .fetch_optional(self.pool())
        .await?;
        Ok(row.map(|row| row.number("place")).transpose()?)
    }
}

fn read_standing(row: &AnyRow, board: Board, rank: u32) -> sqlx::Result<Standing> {
    Ok(Standing {
        rank,
        name: row.try_get("name")?,
        is_bot: row.flag("is_bot")?,
        rating: row.try_get("rating")?,
        wins: row.number("wins")?,
        losses: row.number("losses")?,
        run: match board {
            Board::Duel => None,
            Board::Sprint | Board::Ultra => Some(read_run(row)?),
        },
    })
}
