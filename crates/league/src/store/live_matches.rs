//! The matches that are being played, on any node.

use sqlx::{Row, any::AnyRow};
use twinwell_league_api::http::{LiveMatch, LivePlayer, Page};

use super::{database::Store, error::Result, paging::Paging, players::PlayerId, rows::Columns};
use crate::{clock::rfc_3339, ids};

/// Where a live match is.
pub(crate) struct Venue {
    pub(crate) match_id: String,
    pub(crate) node: String,
    /// `None` if its node is dead.
    pub(crate) url: Option<String>,
}

/// A match so far, as it is saved every few seconds.
pub(crate) struct Progress {
    pub(crate) replay: Vec<u8>,
    pub(crate) rounds: [u8; 2],
}

/// A match whose node has died.
pub(crate) struct Orphan {
    pub(crate) id: String,
    pub(crate) date: i64,
    pub(crate) players: [PlayerId; 2],
    pub(crate) is_bot: [bool; 2],
    pub(crate) rounds: [u8; 2],
    /// `None` if it never began.
    pub(crate) replay: Option<Vec<u8>>,
}

/// One row for each match that has begun. A macro, since sqlx takes only constant text.
macro_rules! select_begun_matches {
    ($rest:literal) => {
        concat!(
            "SELECT live.id, live.date,
                 first.name AS name0, first.rating AS rating0, seat0.rounds AS rounds0,
                 seat0.is_bot AS is_bot0, seat1.is_bot AS is_bot1,
                 second.name AS name1, second.rating AS rating1, seat1.rounds AS rounds1
             FROM live_matches live
             JOIN live_seats seat0 ON seat0.match_id = live.id AND seat0.seat = 0
             JOIN live_seats seat1 ON seat1.match_id = live.id AND seat1.seat = 1
             JOIN players first ON first.id = seat0.player
             JOIN players second ON second.id = seat1.player
             WHERE live.replay IS NOT NULL AND first.name IS NOT NULL AND second.name IS NOT NULL ",
            $rest
        )
    };
}

impl Store {
    /// The best players' come first.
    pub async fn live_matches(&self, paging: Paging) -> Result<Page<LiveMatch>> {
        let rows = sqlx::query(select_begun_matches!(
            "ORDER BY first.rating + second.rating DESC, live.id LIMIT $1 OFFSET $2"
        ))
        .bind(paging.rows_to_read())
        .bind(paging.offset())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_offset(&rows, live_match_of)
    }

    pub async fn live_match(&self, id: &str) -> Result<Option<LiveMatch>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        let query = sqlx::query(select_begun_matches!("AND live.id = $1")).bind(id);
        let row = query.fetch_optional(self.pool()).await?;
        Ok(row.as_ref().map(live_match_of).transpose()?)
    }

    pub(crate) async fn venue_of_match(&self, id: &str) -> Result<Option<Venue>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        let query = sqlx::query(
            "SELECT live.id, node, url FROM live_matches live
             LEFT JOIN nodes ON nodes.id = node WHERE live.id = $1",
        );
        let row = query.bind(id).fetch_optional(self.pool()).await?;
        Ok(row.as_ref().map(venue_of).transpose()?)
    }

    /// Everyone who has a match, with where it is.
    pub(crate) async fn seated_players(&self) -> Result<Vec<(PlayerId, Venue)>> {
        let query = sqlx::query(
            "SELECT player, live.id, node, url FROM live_seats
             JOIN live_matches live ON live.id = match_id LEFT JOIN nodes ON nodes.id = node",
        );
        let mut seated = Vec::new();
        for row in query.fetch_all(self.pool()).await? {
            seated.push((row.number("player")?, venue_of(&row)?));
        }
        Ok(seated)
    }

    pub(crate) async fn is_seated(&self, player: PlayerId) -> Result<bool> {
        let query = sqlx::query("SELECT seat FROM live_seats WHERE player = $1").bind(player);
        Ok(query.fetch_optional(self.pool()).await?.is_some())
    }

    /// Saves many matches in one transaction, so that the disk is waited for once.
    pub(crate) async fn save_progress(&self, matches: &[(String, Progress)]) -> Result<()> {
        let mut transaction = self.begin().await?;
        for (id, progress) in matches {
            sqlx::query("UPDATE live_matches SET replay = $2 WHERE id = $1")
                .bind(id)
                .bind(&progress.replay)
                .execute(&mut *transaction)
                .await?;
            sqlx::query(
                "UPDATE live_seats SET rounds = CASE seat WHEN 0 THEN $2 ELSE $3 END WHERE match_id = $1",
            )
            .bind(id)
            .bind(i64::from(progress.rounds[0]))
            .bind(i64::from(progress.rounds[1]))
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Frees a match's players. Store its result first, if it has one.
    pub(crate) async fn end_live_match(&self, id: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        // The match's row is locked first, as in `save_progress`, so that the two cannot deadlock.
        for statement in [
            "UPDATE live_matches SET replay = NULL WHERE id = $1",
            "DELETE FROM live_seats WHERE match_id = $1",
            "DELETE FROM live_matches WHERE id = $1",
        ] {
            let query = sqlx::query(statement).bind(id);
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn orphans(&self) -> Result<Vec<Orphan>> {
        let query = sqlx::query(
            "SELECT live.id, live.date, live.replay,
                 seat0.player AS player0, seat0.is_bot AS is_bot0, seat0.rounds AS rounds0,
                 seat1.player AS player1, seat1.is_bot AS is_bot1, seat1.rounds AS rounds1
             FROM live_matches live
             JOIN live_seats seat0 ON seat0.match_id = live.id AND seat0.seat = 0
             JOIN live_seats seat1 ON seat1.match_id = live.id AND seat1.seat = 1
             WHERE live.node NOT IN (SELECT id FROM nodes)",
        );
        let mut orphans = Vec::new();
        for row in query.fetch_all(self.pool()).await? {
            orphans.push(Orphan {
                id: row.try_get("id")?,
                date: row.number("date")?,
                players: [row.number("player0")?, row.number("player1")?],
                is_bot: [row.flag("is_bot0")?, row.flag("is_bot1")?],
                rounds: [row.number("rounds0")?, row.number("rounds1")?],
                replay: row.try_get("replay")?,
            });
        }
        Ok(orphans)
    }
}

fn venue_of(row: &AnyRow) -> sqlx::Result<Venue> {
    Ok(Venue {
        match_id: row.try_get("id")?,
        node: row.try_get("node")?,
        url: row.try_get("url")?,
    })
}

fn live_match_of(row: &AnyRow) -> sqlx::Result<LiveMatch> {
    let mut players = Vec::new();
    for [name, rating, is_bot, rounds] in [
        ["name0", "rating0", "is_bot0", "rounds0"],
        ["name1", "rating1", "is_bot1", "rounds1"],
    ] {
        players.push(LivePlayer {
            name: row.try_get(name)?,
            rating: row.try_get(rating)?,
            is_bot: row.flag(is_bot)?,
            rounds: row.number(rounds)?,
        });
    }
    Ok(LiveMatch {
        id: row.try_get("id")?,
        date: rfc_3339(row.number("date")?),
        players,
    })
}
