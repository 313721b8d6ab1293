//! Ranked sprints and ultras, and each player's best.

use sqlx::{AnyConnection, Row, any::AnyRow};
use twinwell_league_api::http::Run;
use twinwell_sim::Mode;

use super::{
    database::Store,
    error::{Error, Result},
    players::{PlayerId, is_deleted, mark_as_bot, player_row},
    replays::{NewReplay, ReplayKind},
    rows::{Columns, corrupt},
};
use crate::{clock::rfc_3339, ids};

#[derive(Clone, Debug)]
pub struct FinishedRun {
    pub id: String,
    pub player: PlayerId,
    pub is_bot: bool,
    /// Sprint or ultra.
    pub mode: Mode,
    /// A sprint without one is stored, but is nobody's best.
    pub time_ms: Option<u64>,
    pub score: u64,
    /// Seconds since 1970.
    pub date: i64,
    /// The replay's file.
    pub replay: Vec<u8>,
}

/// What a run that has just been stored means for its player.
#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    pub run: Run,
    pub is_personal_best: bool,
    /// The place of the player's best run on the leaderboard, from 1.
    pub rank: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: Run,
    pub mode: Mode,
    pub player: PlayerId,
    pub is_bot: bool,
    pub is_void: bool,
}

impl Store {
    /// A second call with the same id stores nothing more.
    pub async fn finish_run(&self, run: FinishedRun) -> Result<RunRecord> {
        let mode = mode_to_text(run.mode)?;

        let mut transaction = self.begin_exclusive().await?;
        if is_deleted(&player_row(&mut transaction, run.player).await?)? {
            return Err(Error::Invalid("the player has been deleted"));
        }
        if insert_run(&mut transaction, &run).await? {
            let replay = NewReplay {
                id: &run.id,
                kind: ReplayKind::Run,
                owner: Some(run.player),
                date: run.date,
                bytes: &run.replay,
            };
            replay.insert(&mut transaction).await?;
            update_best_runs(&mut transaction, run.player).await?;
            if run.is_bot {
                mark_as_bot(&mut transaction, run.player).await?;
            }
        }
        transaction.commit().await?;

        let stored = self.run_by_id(&run.id).await?;
        let best = self.best_run(run.player, run.mode).await?;
        Ok(RunRecord {
            run: stored.ok_or(sqlx::Error::RowNotFound)?.run,
            is_personal_best: best.is_some_and(|best| best.id == run.id),
            rank: self.run_rank(run.player, mode).await?,
        })
    }

    pub async fn run_by_id(&self, id: &str) -> Result<Option<StoredRun>> {
        if !ids::is_plausible(id) {
            return Ok(None);
        }
        let query = sqlx::query("SELECT * FROM runs WHERE id = $1").bind(id);
        let Some(row) = query.fetch_optional(self.pool()).await? else {
            return Ok(None);
        };
        let mode: String = row.try_get("mode")?;
        Ok(Some(StoredRun {
            run: read_run(&row)?,
            mode: serde_json::from_value(mode.into()).map_err(|_| corrupt("mode"))?,
            player: row.number("player")?,
            is_bot: row.flag("is_bot")?,
            is_void: row.flag("is_void")?,
        }))
    }

    pub async fn best_run(&self, player: PlayerId, mode: Mode) -> Result<Option<Run>> {
        let row = sqlx::query(
            "SELECT runs.* FROM best_runs JOIN runs ON runs.number = run_number
             WHERE best_runs.player = $1 AND best_runs.mode = $2",
        )
        .bind(player)
        .bind(mode_to_text(mode)?)
        .fetch_optional(self.pool())
        .await?;
        Ok(row.as_ref().map(read_run).transpose()?)
    }

    /// Of two equal runs, the earlier ranks higher.
    pub(super) async fn run_rank(&self, player: PlayerId, mode: &str) -> Result<Option<u32>> {
        let row = sqlx::query(
            "SELECT 1
                 + (SELECT COUNT(*) FROM best_runs WHERE mode = $2 AND sort_key < own.sort_key)
                 + (SELECT COUNT(*) FROM best_runs
                    WHERE mode = $2 AND sort_key = own.sort_key AND run_number < own.run_number)
                 AS place
             FROM best_runs AS own WHERE player = $1 AND mode = $2",
        )
        .bind(player)
        .bind(mode)
        .fetch_optional(self.pool())
        .await?;
        Ok(row.map(|row| row.number("place")).transpose()?)
    }
}

/// Returns whether it was new.
async fn insert_run(connection: &mut AnyConnection, run: &FinishedRun) -> Result<bool> {
    let to_column = |number: u64| i64::try_from(number).unwrap_or(i64::MAX);
    let time_ms = run.time_ms.map(to_column);
    let score = to_column(run.score);
    let sort_key = match run.mode {
        Mode::Sprint => time_ms,
        _ => Some(-score),
    };
    let inserted = sqlx::query(
        "INSERT INTO runs (number, id, player, mode, date, time_ms, score, sort_key, is_bot)
         VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM runs), $1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO NOTHING",
    )
    .bind(&run.id)
    .bind(run.player)
    .bind(mode_to_text(run.mode)?)
    .bind(run.date)
    .bind(time_ms)
    .bind(score)
    .bind(sort_key)
    .bind(i64::from(run.is_bot))
    .execute(connection)
    .await?;
    Ok(inserted.rows_affected() > 0)
}

/// Call it in the exclusive transaction that has changed a player's runs or their ban.
pub(super) async fn update_best_runs(
    connection: &mut AnyConnection,
    player: PlayerId,
) -> Result<()> {
    sqlx::query("DELETE FROM best_runs WHERE player = $1")
        .bind(player)
        .execute(&mut *connection)
        .await?;
    for mode in [Mode::Sprint, Mode::Ultra] {
        sqlx::query(
            "INSERT INTO best_runs (player, mode, sort_key, run_number)
             SELECT player, mode, sort_key, number FROM runs JOIN players ON players.id = player
             WHERE player = $1 AND mode = $2 AND sort_key IS NOT NULL AND is_banned = 0
             ORDER BY sort_key, number LIMIT 1",
        )
        .bind(player)
        .bind(mode_to_text(mode)?)
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}

pub(super) fn read_run(row: &AnyRow) -> sqlx::Result<Run> {
    Ok(Run {
        id: row.try_get("id")?,
        time_ms: row.optional_number("time_ms")?,
        score: row.number("score")?,
        date: rfc_3339(row.number("date")?),
    })
}

fn mode_to_text(mode: Mode) -> Result<&'static str> {
    match mode {
        Mode::Sprint => Ok("sprint"),
        Mode::Ultra => Ok("ultra"),
        _ => Err(Error::Invalid("only sprint and ultra have ranked runs")),
    }
}
