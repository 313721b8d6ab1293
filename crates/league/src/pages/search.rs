//! Finds players by the start of their name.

use askama::Template;
use axum::{
    extract::{Query, State},
    response::Response,
};
use serde::Deserialize;
use twinwell_text::printable_start;

use super::{format, problem::Result, response::html, site::Site};
use crate::{league::League, store::Account};

const ROWS: u32 = 30;

#[derive(Deserialize)]
pub(super) struct Search {
    #[serde(default)]
    q: String,
}

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage {
    site: Site,
    query: String,
    found: Vec<Account>,
    has_more: bool,
}

pub(super) async fn page(
    site: Site,
    State(league): State<League>,
    Query(search): Query<Search>,
) -> Result<Response> {
    let query = search.q.trim();
    let mut found = match query {
        "" => league.store.newest_players(ROWS).await?,
        start => league.store.players_starting(start, ROWS + 1).await?,
    };
    let has_more = found.len() > ROWS as usize;
    found.truncate(ROWS as usize);
    html(SearchPage {
        site,
        query: printable_start(query),
        found,
        has_more,
    })
}
