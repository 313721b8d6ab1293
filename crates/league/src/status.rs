//! `/health` and `/metrics`.

use std::time::Duration;

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use serde_json::json;
use tokio::time::timeout;

use crate::league::League;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) fn router() -> Router<League> {
    Router::new()
        .route("/health", get(health))
        .route("/metrics", get(metrics))
}

async fn health(State(league): State<League>) -> impl IntoResponse {
    let (code, status) = match timeout(DATABASE_TIMEOUT, league.store.version()).await {
        Ok(Ok(_)) => (StatusCode::OK, "ok"),
        Ok(Err(_)) | Err(_) => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the database does not answer",
        ),
    };
    let census = league.relay.census();
    let body = json!({
        "status": status,
        "rooms": census.rooms,
        "connections": census.connections,
    });
    (code, Json(body))
}

async fn metrics(State(league): State<League>) -> impl IntoResponse {
    let text = league.metrics.encode() + &league.relay.metrics();
    ([(CONTENT_TYPE, twinwell_relay::METRICS_CONTENT_TYPE)], text)
}
