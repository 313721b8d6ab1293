//! What an id stands for. Only the database says whether a replay is ranked: its file never does.

use twinwell_league_api::http::Match;

use super::problem::{Problem, Result};
use crate::{
    clock::rfc_3339,
    store::{ReplayKind, Store, StoredRun},
};

pub(super) enum Record {
    Match(Match),
    Run {
        run: StoredRun,
        player: String,
    },
    /// Anybody's file.
    Upload {
        date: String,
    },
}

impl Record {
    pub(super) async fn find(store: &Store, id: &str) -> Result<Self> {
        if let Some(game) = store.match_by_id(id).await? {
            return Ok(Self::Match(game));
        }
        let replay = store.replay(id).await?.ok_or(Problem::NoReplay)?;
        if replay.kind == ReplayKind::Share {
            let date = rfc_3339(replay.date);
            return Ok(Self::Upload { date });
        }
        match (store.run_by_id(id).await?, replay.owner_name) {
            (Some(run), Some(player)) => Ok(Self::Run { run, player }),
            _ => Err(Problem::NoReplay),
        }
    }

    /// When it was played or uploaded. The date in an upload's own header could be anything.
    pub(super) fn date(&self) -> &str {
        match self {
            Self::Match(game) => &game.date,
            Self::Run { run, .. } => &run.run.date,
            Self::Upload { date } => date,
        }
    }
}
