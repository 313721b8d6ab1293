//! What every page knows of its league, and the addresses that depend on that.

use std::convert::Infallible;

use axum::{
    extract::FromRequestParts,
    http::{header::HOST, request::Parts},
};
use twinwell_replay::signing::PublicKey;

use super::{assets, format::encoded};
use crate::league::League;

const SECTIONS: [(&str, &str); 4] = [
    ("Leaderboards", "/leaderboards/duel"),
    ("Live", "/live"),
    ("Matches", "/matches"),
    ("Players", "/players"),
];

pub(super) struct Site {
    pub(super) name: String,
    pub(super) key: PublicKey,
    /// Such as `https://league.example.org`.
    pub(super) address: String,
    /// Whether the browser version is at `/play/`.
    pub(super) has_web: bool,
    /// Of the page that was asked for.
    path: String,
}

impl FromRequestParts<League> for Site {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, league: &League) -> Result<Self, Infallible> {
        Ok(Self {
            name: league.options.name.clone(),
            key: league.key.public(),
            address: league
                .public_url()
                .or_else(|| asked_address(request))
                .unwrap_or_else(|| league.own_url()),
            has_web: league.options.web.is_some(),
            path: request.uri.path().into(),
        })
    }
}

/// The address that the request was sent to. Pages put it in shell commands, so it must be plain.
fn asked_address(request: &Parts) -> Option<String> {
    let host = request.headers.get(HOST)?.to_str().ok()?;
    let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-_:[]".contains(it);
    if host.is_empty() || !host.chars().all(is_plain) {
        return None;
    }
    Some(format!("http://{host}"))
}

impl Site {
    /// Each one's label and path, and whether this page is in it.
    pub(super) fn sections(&self) -> [(&'static str, &'static str, bool); 4] {
        let own_section = self.path.split('/').nth(1);
        SECTIONS.map(|(label, path)| (label, path, path.split('/').nth(1) == own_section))
    }

    pub(super) fn asset_version(&self) -> &'static str {
        &assets::VERSION
    }

    /// Where someone who wants to play should go.
    pub(super) fn play_path(&self) -> &'static str {
        if self.has_web { "/play/" } else { "/#join" }
    }

    pub(super) fn watch_live_path(&self, id: &str) -> String {
        let id = encoded(id);
        if self.has_web {
            return format!("/play/#live={id}");
        }
        format!("/live/{id}")
    }
}
