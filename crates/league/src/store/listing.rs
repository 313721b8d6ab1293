//! Keeps track of who is established, and of who is on the duel leaderboard.
//!
//! An opponent counts as established from the moment they are, also for earlier matches. Otherwise
//! a new league's first players would have to play each other all over again.

use sqlx::AnyConnection;

use super::{
    error::Result,
    players::{PlayerId, is_active, player_row, rating_of},
    rows::Columns,
};
use crate::ratings::{
    ESTABLISHED_OPPONENTS_NEEDED, MATCHES_TO_BE_ESTABLISHED, OPPONENTS_TO_BE_ESTABLISHED,
};

/// Call it in the exclusive transaction that has changed these players' results, rating or ban.
pub(super) async fn update_listings(
    connection: &mut AnyConnection,
    players: &[PlayerId],
) -> Result<()> {
    let mut affected = players.to_vec();
    for &player in players {
        if update_established(connection, player).await? {
            let opponents: Vec<PlayerId> =
                sqlx::query_scalar("SELECT opponent FROM opponents WHERE player = $1")
                    .bind(player)
                    .fetch_all(&mut *connection)
                    .await?;
            affected.extend(opponents);
        }
    }
    affected.sort_unstable();
    affected.dedup();
    for player in affected {
        update_listing(connection, player).await?;
    }
    Ok(())
}

/// Counts only up to the number that the leaderboard needs.
pub(super) async fn established_opponents(
    connection: &mut AnyConnection,
    player: PlayerId,
) -> Result<u32> {
    let row = sqlx::query(
        "SELECT COUNT(*) AS count FROM (
             SELECT 1 FROM opponents JOIN players ON players.id = opponents.opponent
             WHERE opponents.player = $1 AND is_established = 1 LIMIT $2
         ) AS found",
    )
    .bind(player)
    .bind(i64::from(ESTABLISHED_OPPONENTS_NEEDED))
    .fetch_one(connection)
    .await?;
    Ok(row.number("count")?)
}

/// Returns whether it changed.
async fn update_established(connection: &mut AnyConnection, player: PlayerId) -> Result<bool> {
    let updated = sqlx::query(
        "UPDATE players SET is_established = 1 - is_established
         WHERE id = $1 AND (is_established = 1) <> (
             wins + losses >= $2
             AND (SELECT COUNT(*) FROM (SELECT 1 FROM opponents WHERE player = $1 LIMIT $3) AS found) = $3
         )",
    )
    .bind(player)
    .bind(i64::from(MATCHES_TO_BE_ESTABLISHED))
    .bind(i64::from(OPPONENTS_TO_BE_ESTABLISHED))
    .execute(connection)
    .await?;
    Ok(updated.rows_affected() > 0)
}

async fn update_listing(connection: &mut AnyConnection, player: PlayerId) -> Result<()> {
    let row = player_row(connection, player).await?;
    let qualifies = is_active(&row)?
        && established_opponents(connection, player).await? == ESTABLISHED_OPPONENTS_NEEDED;
    let listed_until = if qualifies {
        rating_of(&row)?.settled_until()
    } else {
        None
    };
    sqlx::query("UPDATE players SET listed_until = $2 WHERE id = $1")
        .bind(player)
        .bind(listed_until)
        .execute(connection)
        .await?;
    Ok(())
}
