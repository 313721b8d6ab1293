//! Reads finished duels.

use sqlx::{AnyConnection, Row, any::AnyRow};
use twinwell_league_api::http::{Ended, Match, MatchPlayer, Page};

use super::{
    database::Store,
    error::Result,
    paging::Paging,
    players::PlayerId,
    rows::{Columns, corrupt},
};
use crate::{clock::rfc_3339, ids, names};

/// The query for the matches that meet a condition, newest first, with both seats in one row.
macro_rules! select_matches {
    ($condition:literal) => {
        concat!(
            "SELECT matches.*,
                 p0.name AS name_0, s0.is_bot AS is_bot_0, s0.rounds AS rounds_0,
                 s0.rating_before AS before_0, s0.rating_after AS after_0,
                 p1.name AS name_1, s1.is_bot AS is_bot_1, s1.rounds AS rounds_1,
                 s1.rating_before AS before_1, s1.rating_after AS after_1
             FROM matches
             JOIN seats AS s0 ON s0.match_number = number AND s0.seat = 0
             JOIN seats AS s1 ON s1.match_number = number AND s1.seat = 1
             JOIN players AS p0 ON p0.id = s0.player
             JOIN players AS p1 ON p1.id = s1.player
             WHERE ",
            $condition,
            " ORDER BY number DESC"
        )
    };
}

impl Store {
    pub async fn match_by_id(&self, id: &str) -> Result<Option<Match>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        match_by_id(&mut *self.pool().acquire().await?, id).await
    }

    /// The whole league's, newest first.
    pub async fn recent_matches(&self, paging: Paging) -> Result<Page<Match>> {
        let rows = sqlx::query(select_matches!(
            "number IN (SELECT number FROM matches WHERE number < $1 ORDER BY number DESC LIMIT $2)"
        ))
        .bind(paging.before_number())
        .bind(paging.rows_to_read())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_number(&rows, read_match)
    }

    /// Newest first.
    pub async fn matches_of(&self, player: PlayerId, paging: Paging) -> Result<Page<Match>> {
        let rows = sqlx::query(select_matches!(
            "number IN (SELECT match_number FROM seats WHERE player = $1 AND match_number < $2
                        ORDER BY match_number DESC LIMIT $3)"
        ))
        .bind(player)
        .bind(paging.before_number())
        .bind(paging.rows_to_read())
        .fetch_all(self.pool())
        .await?;
        paging.page_by_number(&rows, read_match)
    }
}

pub(super) async fn match_by_id(connection: &mut AnyConnection, id: &str) -> Result<Option<Match>> {
    let query = sqlx::query(select_matches!("matches.id = $1")).bind(id);
    let row = query.fetch_optional(connection).await?;
    Ok(row.as_ref().map(read_match).transpose()?)
}

/// As the `ended` column has it, which is as JSON does.
pub(super) fn ended_to_text(ended: Ended) -> String {
    let value = serde_json::json!(ended);
    value.as_str().expect("each way is one word").into()
}

fn read_match(row: &AnyRow) -> sqlx::Result<Match> {
    let mut players = Vec::new();
    for seat in 0..2 {
        let column = |name: &str| format!("{name}_{seat}");
        let name: Option<String> = row.try_get(&*column("name"))?;
        players.push(MatchPlayer {
            is_deleted: name.is_none(),
            name: name.unwrap_or_else(|| names::DELETED.into()),
            rounds: row.number(&column("rounds"))?,
            rating_before: row.try_get(&*column("before"))?,
            rating_after: row.try_get(&*column("after"))?,
            is_bot: row.flag(&column("is_bot"))?,
        });
    }
    let ended: String = row.try_get("ended")?;
    Ok(Match {
        id: row.try_get("id")?,
        date: rfc_3339(row.number("date")?),
        frames: row.number("frames")?,
        ended: serde_json::from_value(ended.into()).map_err(|_| corrupt("ended"))?,
        winner: row.optional_number("winner")?,
        players,
    })
}
