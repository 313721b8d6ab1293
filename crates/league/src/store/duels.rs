//! Stores the result of a duel, with both ratings and the replay, exactly once.

use sqlx::{AnyConnection, Row};
use twinwell_league_api::http::{Ended, Match};

use super::{
    database::Store,
    error::{Error, Result},
    listing::update_listings,
    matches::{ended_to_text, match_by_id},
    players::{PlayerId, is_active, mark_as_bot, player_row, rating_of, set_rating},
    replays::{NewReplay, ReplayKind},
    rows::Columns,
};
use crate::ratings::{Meetings, Rating, rate};

/// Each array has one item for each seat.
#[derive(Clone, Debug)]
pub struct FinishedDuel {
    pub id: String,
    pub players: [PlayerId; 2],
    pub is_bot: [bool; 2],
    pub ended: Ended,
    /// A seat. With none, the match is void.
    pub winner: Option<usize>,
    pub rounds: [u8; 2],
    pub frames: u32,
    /// Seconds since 1970.
    pub date: i64,
    /// The replay's file. It is empty if the replay was lost.
    pub replay: Vec<u8>,
}

impl Store {
    /// A second call with the same id changes nothing, and returns what the first stored. So after
    /// an error it is safe to call again.
    ///
    /// The match is void if a player has been banned or deleted while it was played.
    pub async fn finish_duel(&self, duel: FinishedDuel) -> Result<Match> {
        if duel.players[0] == duel.players[1] || duel.winner.is_some_and(|seat| seat > 1) {
            return Err(Error::Invalid("a duel has two players, and one may win"));
        }

        let mut transaction = self.begin_exclusive().await?;
        if let Some(stored) = match_by_id(&mut transaction, &duel.id).await? {
            return Ok(stored);
        }
        store_result(&mut transaction, &duel).await?;
        let replay = NewReplay {
            id: &duel.id,
            kind: ReplayKind::Match,
            owner: None,
            date: duel.date,
            bytes: &duel.replay,
        };
        replay.insert(&mut transaction).await?;
        let stored = match_by_id(&mut transaction, &duel.id).await?;
        transaction.commit().await?;
        Ok(stored.ok_or(sqlx::Error::RowNotFound)?)
    }
}

async fn store_result(connection: &mut AnyConnection, duel: &FinishedDuel) -> Result<()> {
    let rows = [
        player_row(connection, duel.players[0]).await?,
        player_row(connection, duel.players[1]).await?,
    ];
    let before = [rating_of(&rows[0])?, rating_of(&rows[1])?];
    let counts = duel.ended != Ended::Void && is_active(&rows[0])? && is_active(&rows[1])?;
    let winner = if counts { duel.winner } else { None };
    let (ended, after) = match winner {
        Some(seat) => (duel.ended, count_win(connection, duel, seat, before).await?),
        None => (Ended::Void, before),
    };

    let number: i64 = sqlx::query_scalar(
        "INSERT INTO matches (number, id, date, frames, ended, winner)
         VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM matches), $1, $2, $3, $4, $5)
         RETURNING number",
    )
    .bind(&duel.id)
    .bind(duel.date)
    .bind(i64::from(duel.frames))
    .bind(ended_to_text(ended))
    .bind(winner.map(|seat| seat as i64))
    .fetch_one(&mut *connection)
    .await?;
    for seat in 0..2 {
        sqlx::query(
            "INSERT INTO seats (match_number, seat, player, is_bot, rounds, rating_before, rating_after)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(number)
        .bind(seat as i64)
        .bind(duel.players[seat])
        .bind(i64::from(duel.is_bot[seat]))
        .bind(i64::from(duel.rounds[seat]))
        .bind(before[seat].rating)
        .bind(after[seat].rating)
        .execute(&mut *connection)
        .await?;
        if duel.is_bot[seat] {
            mark_as_bot(connection, duel.players[seat]).await?;
        }
    }
    Ok(())
}

/// Updates all that follows from a win, and returns the new ratings.
async fn count_win(
    connection: &mut AnyConnection,
    duel: &FinishedDuel,
    winner: usize,
    before: [Rating; 2],
) -> Result<[Rating; 2]> {
    let meetings = meetings(connection, duel.players).await?.at(duel.date);
    let after = rate(before, winner, meetings, duel.date);
    for (seat, &player) in duel.players.iter().enumerate() {
        let wins = i64::from(seat == winner);
        set_rating(connection, player, after[seat]).await?;
        sqlx::query("UPDATE players SET wins = wins + $2, losses = losses + $3 WHERE id = $1")
            .bind(player)
            .bind(wins)
            .bind(1 - wins)
            .execute(&mut *connection)
            .await?;
        sqlx::query(
            "INSERT INTO opponents (player, opponent, wins, losses, recent_matches, last_played)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (player, opponent) DO UPDATE SET
                 wins = opponents.wins + $3, losses = opponents.losses + $4,
                 recent_matches = $5, last_played = $6",
        )
        .bind(player)
        .bind(duel.players[1 - seat])
        .bind(wins)
        .bind(1 - wins)
        .bind(meetings.recent_matches + 1.0)
        .bind(meetings.date)
        .execute(&mut *connection)
        .await?;
    }
    update_listings(connection, &duel.players).await?;
    Ok(after)
}

async fn meetings(connection: &mut AnyConnection, players: [PlayerId; 2]) -> Result<Meetings> {
    let row = sqlx::query("SELECT * FROM opponents WHERE player = $1 AND opponent = $2")
        .bind(players[0])
        .bind(players[1])
        .fetch_optional(connection)
        .await?;
    let Some(row) = row else {
        return Ok(Meetings::default());
    };
    Ok(Meetings {
        recent_matches: row.try_get("recent_matches")?,
        date: row.number("last_played")?,
    })
}
