//! The league's pages and short links. They are rendered on the server, and need no script.
//!
//! Each page has a file here and a template in `templates/`, where askama escapes every value. The
//! look is in `assets/style.css`, since the Content-Security-Policy allows no inline style.

mod assets;
mod caption;
mod format;
mod front;
mod leaderboard;
mod live;
mod matches;
mod pager;
mod playback;
mod player;
mod preview;
mod problem;
mod rating_graph;
mod record;
mod replay;
mod response;
mod search;
mod signers;
mod site;
mod well;
mod workers;

use std::sync::Arc;

use axum::{Extension, Router, middleware, response::Redirect, routing::get};

use self::{problem::Problem, workers::Workers};
use crate::league::League;

/// Its fallback is the page for an address that leads nowhere.
pub(crate) fn router(league: &League) -> Router<League> {
    let duel_leaderboard = async || Redirect::to("/leaderboards/duel");
    Router::new()
        .route("/", get(front::page))
        .route("/leaderboards", get(duel_leaderboard))
        .route("/leaderboards/{board}", get(leaderboard::page))
        .route("/players", get(search::page))
        .route("/players/{name}", get(player::page))
        .route("/players/{name}/latest", get(player::latest_match))
        .route("/matches", get(matches::page))
        .route("/matches/{id}", get(replay::match_page))
        .route("/replays/{id}", get(replay::page))
        .route("/r/{id}", get(replay::short_link))
        .route("/r/{id}/picture.png", get(replay::picture))
        .route("/live", get(live::list))
        .route("/live/{id}", get(live::page))
        .route("/assets/{name}", get(assets::get))
        .fallback(async || Problem::NoPage)
        .layer(Extension(Arc::new(Workers::new())))
        .layer(middleware::from_fn_with_state(
            league.clone(),
            response::finish,
        ))
}
