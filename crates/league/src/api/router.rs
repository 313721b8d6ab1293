//! Lists the API's routes, and adds what they share: CORS, `Problem` bodies and the OpenAPI document.

use std::time::Duration;

use axum::{
    Router,
    body::{self, Bytes},
    extract::DefaultBodyLimit,
    http::{
        StatusCode,
        header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER},
    },
    middleware,
    response::{IntoResponse, Response},
    routing::{any, get},
};
use tower_http::cors::{Any, CorsLayer};
use twinwell_league_api::http::Problem;
use utoipa::{
    OpenApi,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{blocks, error::ApiError, players, replays, results, sign_in};
use crate::league::League;

/// A sign-in is about 500 bytes. An upload has a limit of its own.
const MAX_JSON_BYTES: usize = 4 << 10;
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Twinwell league",
        description = "Reading needs no sign-in. Names are other people's text: escape them \
                       wherever you show them, and percent-encode them in a path."
    ),
    components(schemas(Problem))
)]
struct Document;

pub(crate) fn routes() -> OpenApiRouter<League> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(sign_in::get_league))
        .routes(routes!(sign_in::create_challenge))
        .routes(routes!(sign_in::create_session))
        .routes(routes!(players::get_me, players::rename_me))
        .routes(routes!(players::get_player))
        .routes(routes!(players::list_player_matches))
        .routes(routes!(players::list_ratings))
        .routes(routes!(players::list_opponents))
        .routes(routes!(players::get_head_to_head))
        .routes(routes!(blocks::list_blocks))
        .routes(routes!(blocks::block, blocks::unblock))
        .routes(routes!(results::get_leaderboard))
        .routes(routes!(results::list_matches))
        .routes(routes!(results::get_match))
        .routes(routes!(results::list_live_matches))
        .routes(routes!(replays::share_replay, replays::list_shares))
        .routes(routes!(replays::get_replay, replays::delete_share))
}

/// Takes all the routes under `/api/`: those of [`routes`], and any that are merged with them.
pub(crate) fn router(routes: OpenApiRouter<League>) -> Router<League> {
    let (router, mut document) = routes.split_for_parts();
    add_what_all_share(&mut document);
    let json = Bytes::from(document.to_json().expect("the document is plain data"));
    let serve_document = async move || ([(CONTENT_TYPE, "application/json")], json);

    // There are no cookies, so a page from anywhere can do only what its own token allows.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(Any)
        .allow_headers([AUTHORIZATION, CONTENT_TYPE])
        .expose_headers([RETRY_AFTER])
        .max_age(PREFLIGHT_LIFETIME);
    router
        .route("/api/openapi.json", get(serve_document))
        .route("/api/{*rest}", any(async || ApiError::not_found("route")))
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
        .layer(middleware::map_response(as_problem))
        .layer(cors)
}

fn add_what_all_share(document: &mut openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);

    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let refusal = ResponseBuilder::new()
        .description("Why it was refused")
        .content("application/json", problem)
        .build();
    for path in document.paths.paths.values_mut() {
        let methods = [
            &mut path.get,
            &mut path.post,
            &mut path.put,
            &mut path.patch,
            &mut path.delete,
        ];
        for operation in methods.into_iter().flatten() {
            let responses = &mut operation.responses.responses;
            responses.insert("default".into(), refusal.clone().into());
        }
    }
}

/// axum refuses bad JSON, paths and methods by itself, in plain text.
async fn as_problem(response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(CONTENT_TYPE);
    if status.as_u16() < 400 || content_type.is_some_and(|it| it == "application/json") {
        return response;
    }
    let (parts, body) = response.into_parts();
    let text = body::to_bytes(body, 2 * MAX_JSON_BYTES).await;
    let message = match text {
        Ok(text) if !text.is_empty() => String::from_utf8_lossy(&text).into_owned(),
        _ => status.to_string(),
    };
    let code = match status {
        StatusCode::PAYLOAD_TOO_LARGE => "too_large",
        StatusCode::TOO_MANY_REQUESTS => "rate_limited",
        _ if status.is_server_error() => "unavailable",
        _ => "bad_request",
    };
    let message = twinwell_text::printable_start(message.trim());
    let mut problem = ApiError::new(status, code, message).into_response();
    if let Some(allowed) = parts.headers.get(ALLOW) {
        problem.headers_mut().insert(ALLOW, allowed.clone());
    }
    problem
}
