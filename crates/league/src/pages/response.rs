//! Turns a template into a response, with the headers that every page has.

use askama::Template;
use axum::{
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};

use super::{
    problem::{Problem, Result},
    site::Site,
};

/// Nothing inline, and nothing from another site. The only script is `open.js`.
const POLICY: &str = "default-src 'none'; style-src 'self'; font-src 'self'; img-src 'self'; \
    script-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage {
    site: Site,
    problem: Problem,
}

pub(super) fn html(page: impl Template) -> Result<Response> {
    let text = page.render().map_err(Problem::failed)?;
    Ok(Html(text).into_response())
}

/// Runs around every handler.
pub(super) async fn finish(site: Site, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let problem = match response.status() {
        // axum could not read the path or the query.
        StatusCode::BAD_REQUEST => Some(Problem::BadAddress),
        _ => response.extensions().get().copied(),
    };
    if let Some(problem) = problem {
        response = (problem.status(), html(ProblemPage { site, problem })).into_response();
    }

    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        let entry = response.headers_mut().entry(name);
        entry.or_insert(HeaderValue::from_static(value));
    }
    response
}
