//! Matches that are being played: their list, and each one's link.

use askama::Template;
use axum::{
    extract::{Path, Query, State},
    response::{IntoResponse, Redirect, Response},
};
use twinwell_league_api::{http::LiveMatch, ranked::FIRST_TO};

use super::{
    format,
    pager::{Pager, Position},
    problem::{Problem, Result},
    response::html,
    site::Site,
};
use crate::league::League;

const ROWS: u32 = 30;

#[derive(Template)]
#[template(path = "live.html")]
struct ListPage {
    site: Site,
    games: Vec<LiveMatch>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "live_match.html")]
struct MatchPage {
    site: Site,
    game: LiveMatch,
}

pub(super) async fn list(
    site: Site,
    State(league): State<League>,
    Query(position): Query<Position>,
) -> Result<Response> {
    let page = league.store.live_matches(position.paging(ROWS)).await?;
    html(ListPage {
        site,
        pager: Pager::new("/live", position, &page),
        games: page.items,
    })
}

pub(super) async fn page(
    site: Site,
    State(league): State<League>,
    Path(id): Path<String>,
) -> Result<Response> {
    // A result is stored before its live match is removed, so one of the two is always found.
    let live = league.store.live_match(&id).await?;
    if let Some(finished) = league.store.match_by_id(&id).await? {
        return Ok(Redirect::to(&format!("/matches/{}", finished.id)).into_response());
    }
    let game = live.ok_or(Problem::NoMatch)?;
    html(MatchPage { site, game })
}

impl MatchPage {
    fn pairing(&self) -> String {
        let names: Vec<_> = self.game.players.iter().map(|it| &*it.name).collect();
        names.join(" against ")
    }
}
