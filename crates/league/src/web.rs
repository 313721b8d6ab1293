//! Serves the browser version under `/play/`.

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use crate::league::League;

/// Tells the page that its own address is a league's.
const LEAGUE_HEADER: [(&str, &str); 1] = [("twinwell-league", "1")];
const NOT_SERVED: &str =
    "This league does not serve the browser version. Its operator can pass --web.\n";

pub(crate) fn router() -> Router<League> {
    Router::new()
        .route("/play", get(add_slash))
        .route("/play/", get(file))
        .route("/play/{*path}", get(file))
}

/// The page loads its files by relative paths.
async fn add_slash(uri: Uri) -> Redirect {
    match uri.query() {
        Some(query) => Redirect::permanent(&format!("/play/?{query}")),
        None => Redirect::permanent("/play/"),
    }
}

async fn file(State(league): State<League>, mut request: Request) -> Response {
    let Some(folder) = &league.options.web else {
        return (StatusCode::NOT_FOUND, NOT_SERVED).into_response();
    };
    let within_folder = request.uri().path().strip_prefix("/play");
    let Some(Ok(uri)) = within_folder.map(str::parse) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    *request.uri_mut() = uri;
    let response = twinwell_relay::serve_file(folder, request).await;
    (LEAGUE_HEADER, response).into_response()
}
