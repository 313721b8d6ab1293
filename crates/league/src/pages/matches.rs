//! The list of all finished matches.

use askama::Template;
use axum::{
    extract::{Query, State},
    response::Response,
};
use twinwell_league_api::http::Match;

use super::{
    format,
    pager::{Pager, Position},
    problem::Result,
    response::html,
    site::Site,
};
use crate::league::League;

const ROWS: u32 = 30;

#[derive(Template)]
#[template(path = "matches.html")]
struct MatchesPage {
    site: Site,
    games: Vec<Match>,
    pager: Pager,
}

pub(super) async fn page(
    site: Site,
    State(league): State<League>,
    Query(position): Query<Position>,
) -> Result<Response> {
    let page = league.store.recent_matches(position.paging(ROWS)).await?;
    html(MatchesPage {
        site,
        pager: Pager::new("/matches", position, &page),
        games: page.items,
    })
}
