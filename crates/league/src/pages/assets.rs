//! The style sheet, fonts and icon of the pages. They are built into the program.

use std::sync::LazyLock;

use axum::{
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};

pub(super) const MEDIUM_FONT: &[u8] = include_bytes!("../../assets/Exo2-Medium.ttf");
pub(super) const BOLD_FONT: &[u8] = include_bytes!("../../assets/Exo2-Bold.ttf");
const FONT_LICENCE: &[u8] = include_bytes!("../../assets/OFL.txt");
const STYLE: &[u8] = include_bytes!("../../assets/style.css");
const ICON: &[u8] = include_bytes!("../../assets/icon.svg");
const OPEN_VIEWER: &[u8] = include_bytes!("../../assets/open.js");

/// Pages add it to these files' addresses, so that browsers fetch them again after an upgrade.
pub(super) static VERSION: LazyLock<String> =
    LazyLock::new(|| hex::encode(&Sha256::digest([STYLE, OPEN_VIEWER].concat())[..4]));

pub(super) async fn get(Path(name): Path<String>) -> Response {
    let (content_type, bytes) = match name.as_str() {
        "style.css" => ("text/css; charset=utf-8", STYLE),
        "open.js" => ("text/javascript; charset=utf-8", OPEN_VIEWER),
        "icon.svg" => ("image/svg+xml", ICON),
        "Exo2-Medium.ttf" => ("font/ttf", MEDIUM_FONT),
        "Exo2-Bold.ttf" => ("font/ttf", BOLD_FONT),
        "OFL.txt" => ("text/plain; charset=utf-8", FONT_LICENCE),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "public, max-age=604800"),
    ];
    (headers, bytes).into_response()
}
