//! Fills a database with made-up results. It writes the tables in bulk, since a million results would
//! take an hour to store one by one.
//!
//! Every player is on every leaderboard, which is the worst case for counting ranks. The matches have
//! no replays, which these pages do not read.

use sqlx::AssertSqlSafe;
use twinwell_league::{
    clock::{self, DAY},
    store::Store,
};

/// Its letters are their own look-alike key. Of the digits, only 0 and 1 are not.
const NAME_START: &str = "stacker";
/// One match in ten has one of the busiest players.
const BUSY_PLAYERS: u64 = 20;

pub(crate) struct Size {
    pub(crate) players: u64,
    pub(crate) matches: u64,
}

/// Ids start at 1.
pub(crate) fn name_of(id: u64) -> String {
    format!("{NAME_START}{id}")
}

pub(crate) async fn fill(store: &Store, size: Size) -> anyhow::Result<()> {
    let Size { players, matches } = size;
    let now = clock::now();
    let listed_until = now + 365 * DAY;
    let numbers_to = |last: u64| {
        format!(
            "WITH RECURSIVE numbers (n) AS (
                 SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last}
             )"
        )
    };
    let for_each_player = numbers_to(players);
    let for_each_match = numbers_to(matches);
    let name_key = format!("'{NAME_START}' || replace(replace('' || n, '0', 'o'), '1', 'l')");
    let zeros = "0".repeat(54);
    let first_player = format!(
        "(CASE WHEN number % 10 = 0 THEN number / 10 % {BUSY_PLAYERS}
          ELSE wide * 7919 % ({players} - 3) END)"
    );

    let statements = [
        format!(
            "{for_each_player}
             INSERT INTO players (id, public_key, name, name_by_case, name_by_looks, joined, rating,
                 deviation, volatility, last_played, is_established, listed_until)
             SELECT n, '{zeros}' || (1000000000 + n), '{NAME_START}' || n, {name_key}, {name_key},
                 {now} - 365 * {DAY}, 900 + n * 104729 % 140000 / 100.0, 60, 0.06, {now}, 1,
                 {listed_until}
             FROM numbers"
        ),
        format!(
            "{for_each_match}
             INSERT INTO matches (number, id, date, frames, ended, winner)
             SELECT n, 'm' || n, {now} - 30 * ({matches} - n), 9000, 'finished', n / 7 % 2
             FROM numbers"
        ),
        format!(
            "INSERT INTO seats (match_number, seat, player, is_bot, rounds, rating_before, rating_after)
             SELECT number, seat,
                 1 + ({first_player} + seat * (1 + wide * 104729 % 99991 % ({players} - 1))) % {players},
                 0, CASE WHEN seat = winner THEN 3 ELSE number % 3 END,
                 1400 + number % 199, 1400 + number % 211
             FROM (SELECT number, CAST(number AS BIGINT) AS wide, winner FROM matches) AS stored,
                 (SELECT 0 AS seat UNION ALL SELECT 1) AS both_seats"
        ),
        format!(
            "INSERT INTO opponents (player, opponent, wins, losses, recent_matches, last_played)
             SELECT own.player, other.player,
                 SUM(CASE WHEN own.rounds = 3 THEN 1 ELSE 0 END),
                 SUM(CASE WHEN own.rounds = 3 THEN 0 ELSE 1 END), 1, {now}
             FROM seats AS own
             JOIN seats AS other ON other.match_number = own.match_number AND other.seat = 1 - own.seat
             GROUP BY own.player, other.player"
        ),
        "UPDATE players SET
             wins = (SELECT COALESCE(SUM(wins), 0) FROM opponents WHERE player = players.id),
             losses = (SELECT COALESCE(SUM(losses), 0) FROM opponents WHERE player = players.id)"
            .into(),
        format!(
            "{for_each_player}
             INSERT INTO runs (number, id, player, mode, date, time_ms, score, sort_key, is_bot)
             SELECT 2 * n, 's' || n, n, 'sprint', {now}, 20000 + n * 7919 % 160000, 0,
                 20000 + n * 7919 % 160000, 0 FROM numbers
             UNION ALL
             SELECT 2 * n + 1, 'u' || n, n, 'ultra', {now}, NULL, n * 7919 % 160000,
                 -(n * 7919 % 160000), 0 FROM numbers"
        ),
        "INSERT INTO best_runs (player, mode, sort_key, run_number)
         SELECT player, mode, sort_key, number FROM runs"
            .into(),
    ];

    let mut transaction = store.begin_exclusive().await?;
    for statement in statements {
        let statement = sqlx::raw_sql(AssertSqlSafe(statement));
        statement.execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    // A running PostgreSQL would have done this by itself.
    if store.is_postgres() {
        sqlx::raw_sql("VACUUM ANALYZE")
            .execute(store.pool())
            .await?;
    }
    Ok(())
}
