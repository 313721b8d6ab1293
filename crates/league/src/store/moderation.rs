//! What only the operator does: banning a player, voiding results, and deleting a player's data.

use std::time::Duration;

use sqlx::{AnyConnection, Row};
use twinwell_league_api::http::Ended;

use super::{
    database::Store,
    error::Result,
    listing::update_listings,
    matches::ended_to_text,
    players::{PlayerId, player_row, set_rating},
    rows::Columns,
    runs::update_best_runs,
};
use crate::{clock, ratings::Rating};

/// SQLite's lock has no queue. Without a pause, a running league might never find it free.
const PAUSE_BETWEEN_MATCHES: Duration = Duration::from_millis(10);

/// How many results were made void.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voided {
    pub matches: u64,
    pub runs: u64,
}

impl Store {
    /// A banned player cannot sign in and is on no leaderboard. Their results stand.
    pub async fn set_banned(&self, player: PlayerId, is_banned: bool) -> Result<()> {
        let mut transaction = self.begin_exclusive().await?;
        sqlx::query("UPDATE players SET is_banned = $2 WHERE id = $1")
            .bind(player)
            .bind(i64::from(is_banned))
            .execute(&mut *transaction)
            .await?;
        update_listings(&mut transaction, &[player]).await?;
        update_best_runs(&mut transaction, player).await?;
        Ok(transaction.commit().await?)
    }

    /// Takes back what a match gave and took. Later matches are not rated again. Returns `false` if
    /// it was void already, or there is none.
    pub async fn void_match(&self, id: &str) -> Result<bool> {
        let mut transaction = self.begin_exclusive().await?;
        let seats = sqlx::query(
            "SELECT seats.*, winner FROM matches JOIN seats ON match_number = number
             WHERE id = $1 AND winner IS NOT NULL ORDER BY seat",
        )
        .bind(id)
        .fetch_all(&mut *transaction)
        .await?;
        let [first, second] = &seats[..] else {
            return Ok(false);
        };

        let players = [first.number("player")?, second.number("player")?];
        for (seat, row) in seats.iter().enumerate() {
            let before: f64 = row.try_get("rating_before")?;
            let after: f64 = row.try_get("rating_after")?;
            let result = SeatResult {
                player: players[seat],
                opponent: players[1 - seat],
                has_won: row.number::<usize>("winner")? == seat,
                gain: after - before,
            };
            result.take_back(&mut transaction).await?;
        }
        let number: i64 = first.number("match_number")?;
        sqlx::query("UPDATE seats SET rating_after = rating_before WHERE match_number = $1")
            .bind(number)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("UPDATE matches SET ended = $2, winner = NULL WHERE number = $1")
            .bind(number)
            .bind(ended_to_text(Ended::Void))
            .execute(&mut *transaction)
            .await?;
        update_listings(&mut transaction, &players).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// The player's next best run takes its place. Returns `false` if it was void already, or there
    /// is none.
    pub async fn void_run(&self, id: &str) -> Result<bool> {
        let mut transaction = self.begin_exclusive().await?;
        let player: Option<PlayerId> = sqlx::query_scalar(
            "UPDATE runs SET is_void = 1, sort_key = NULL WHERE id = $1 AND is_void = 0
             RETURNING player",
        )
        .bind(id)
        .fetch_optional(&mut *transaction)
        .await?;
        let Some(player) = player else {
            return Ok(false);
        };
        update_best_runs(&mut transaction, player).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Each match has a transaction of its own, so that a running league is not held up. If this is
    /// interrupted, calling it again does the rest.
    pub async fn void_results_of(&self, player: PlayerId) -> Result<Voided> {
        let ids: Vec<String> = sqlx::query_scalar(
            "SELECT id FROM seats JOIN matches ON number = match_number
             WHERE player = $1 AND winner IS NOT NULL",
        )
        .bind(player)
        .fetch_all(self.pool())
        .await?;
        let mut matches = 0;
        for id in ids {
            matches += u64::from(self.void_match(&id).await?);
            tokio::time::sleep(PAUSE_BETWEEN_MATCHES).await;
        }

        let mut transaction = self.begin_exclusive().await?;
        let runs = sqlx::query(
            "UPDATE runs SET is_void = 1, sort_key = NULL WHERE player = $1 AND is_void = 0",
        )
        .bind(player)
        .execute(&mut *transaction)
        .await?
        .rows_affected();
        update_best_runs(&mut transaction, player).await?;
        transaction.commit().await?;
        Ok(Voided { matches, runs })
    }

    /// Deletes a player's name, key, sessions, blocks, runs and shares.
    ///
    /// Their matches are also their opponents', so those stay. The replays of those matches still
    /// have the name and key, which the signatures cover. A banned key is kept, so that it stays banned.
    pub async fn delete_player(&self, player: PlayerId) -> Result<()> {
        let mut transaction = self.begin_exclusive().await?;
        for statement in [
            "DELETE FROM sessions WHERE player = $1",
            "DELETE FROM blocks WHERE blocker = $1 OR blocked = $1",
            "DELETE FROM walkouts WHERE player = $1",
            "DELETE FROM best_runs WHERE player = $1",
            "DELETE FROM runs WHERE player = $1",
            "DELETE FROM replays WHERE owner = $1",
            "UPDATE players SET public_key = NULL WHERE id = $1 AND is_banned = 0",
            "UPDATE players SET name = NULL, name_by_case = NULL, name_by_looks = NULL,
                 joined = 0, renamed = 0, listed_until = NULL
             WHERE id = $1",
        ] {
            let query = sqlx::query(statement).bind(player);
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// What one match did for one of its players.
struct SeatResult {
    player: PlayerId,
    opponent: PlayerId,
    has_won: bool,
    gain: f64,
}

impl SeatResult {
    async fn take_back(&self, connection: &mut AnyConnection) -> Result<()> {
        let wins = i64::from(self.has_won);
        sqlx::query(
            "UPDATE players SET wins = wins - $2, losses = losses - $3, rating = rating - $4
             WHERE id = $1",
        )
        .bind(self.player)
        .bind(wins)
        .bind(1 - wins)
        .bind(self.gain)
        .execute(&mut *connection)
        .await?;
        sqlx::query(
            "UPDATE opponents SET wins = wins - $3, losses = losses - $4
             WHERE player = $1 AND opponent = $2",
        )
        .bind(self.player)
        .bind(self.opponent)
        .bind(wins)
        .bind(1 - wins)
        .execute(&mut *connection)
        .await?;
        sqlx::query("DELETE FROM opponents WHERE player = $1 AND wins + losses = 0")
            .bind(self.player)
            .execute(&mut *connection)
            .await?;

        // With no result left, nothing is known of them, and their deviation must say so.
        let row = player_row(connection, self.player).await?;
        if row.number::<i64>("wins")? + row.number::<i64>("losses")? == 0 {
            set_rating(connection, self.player, Rating::new_player(clock::now())).await?;
        }
        Ok(())
    }
}
