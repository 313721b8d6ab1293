//! The page of a match, a run or an upload, with its short link and that link's picture.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::{FromRequestParts, Path, Query},
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use twinwell_analysis::{Ended, Summary};

use super::{
    caption::{Caption, Status},
    format,
    playback::Playback,
    preview::{HEIGHT, Preview, WIDTH},
    problem::{Problem, Result},
    record::Record,
    response::html,
    signers::{Signer, signers},
    site::Site,
    workers::Jobs,
};
use crate::league::League;

/// An upload can have thousands.
const MAX_LISTED_ROUNDS: usize = 50;
/// Short, since a replay can be deleted and a match voided.
const PICTURE_CACHING: &str = "public, max-age=300";

/// A request for one replay.
pub(super) struct Wanted {
    league: League,
    site: Site,
    jobs: Jobs,
    id: String,
    frame: Option<u32>,
}

#[derive(Deserialize)]
struct Moment {
    f: Option<u32>,
}

/// What a page and a picture are both made from.
struct Found {
    record: Record,
    caption: Caption,
    /// A match has none if its node failed before it could store the replay.
    playback: Option<Arc<Playback>>,
}

#[derive(Template)]
#[template(path = "replay.html")]
struct ReplayPage {
    site: Site,
    id: String,
    date: String,
    caption: Caption,
    playback: Option<Arc<Playback>>,
    signers: Vec<Signer>,
    opens_viewer: bool,
}

/// `/replays/ID`
pub(super) async fn page(wanted: Wanted) -> Result<Response> {
    html(wanted.into_page().await?)
}

/// `/matches/ID`. An upload never has such an address.
pub(super) async fn match_page(wanted: Wanted) -> Result<Response> {
    let game = wanted.league.store.match_by_id(&wanted.id).await?;
    game.ok_or(Problem::NoMatch)?;
    page(wanted).await
}

/// `/r/ID`, which takes a person on to the viewer if the league serves one.
pub(super) async fn short_link(wanted: Wanted) -> Result<Response> {
    let mut page = wanted.into_page().await?;
    page.opens_viewer = page.site.has_web && page.playback.is_some();
    html(page)
}

/// `/r/ID/picture.png`
pub(super) async fn picture(wanted: Wanted) -> Result<Response> {
    let found = wanted.find().await?;
    let preview = Preview::new(&wanted.site.name, found.caption, found.playback.as_deref());
    let headers = [
        (header::CONTENT_TYPE, "image/png"),
        (header::CACHE_CONTROL, PICTURE_CACHING),
    ];
    Ok((headers, wanted.jobs.picture(preview).await?).into_response())
}

impl FromRequestParts<League> for Wanted {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, league: &League) -> Result<Self> {
        let path = Path::from_request_parts(request, league).await;
        let Path(id) = path.map_err(|_| Problem::NoReplay)?;
        let Query(Moment { f }) =
            Query::try_from_uri(&request.uri).map_err(|_| Problem::BadAddress)?;
        let Ok(site) = Site::from_request_parts(request, league).await;
        Ok(Self {
            league: league.clone(),
            site,
            jobs: Jobs::from_request_parts(request, league).await?,
            id,
            frame: f,
        })
    }
}

impl Wanted {
    /// It always asks the database first, so that nothing cached outlives a deletion.
    async fn find(&self) -> Result<Found> {
        let record = Record::find(&self.league.store, &self.id).await?;
        let playback = self.jobs.playback(&self.id, self.frame).await?;
        let summary = playback.as_ref().map(|it| &it.summary);
        Ok(Found {
            caption: Caption::of(&record, summary, self.league.key.public())
                .ok_or(Problem::NoReplay)?,
            record,
            playback,
        })
    }

    async fn into_page(self) -> Result<ReplayPage> {
        let found = self.find().await?;
        let store = &self.league.store;
        let signers = match &found.playback {
            Some(it) => signers(store, &self.site, &found.caption, &it.summary).await?,
            None => Vec::new(),
        };
        Ok(ReplayPage {
            site: self.site,
            id: self.id,
            date: found.record.date().into(),
            caption: found.caption,
            playback: found.playback,
            signers,
            opens_viewer: false,
        })
    }
}

impl ReplayPage {
    fn frame(&self) -> Option<u32> {
        self.playback.as_ref()?.frame
    }

    /// `rest` goes between the id and the frame.
    fn link(&self, rest: &str) -> String {
        let link = format!("{}/r/{}{rest}", self.site.address, self.id);
        match self.frame() {
            Some(frame) => format!("{link}?f={frame}"),
            None => link,
        }
    }

    fn viewer_path(&self, frame: Option<u32>) -> String {
        match frame {
            Some(frame) => format!("/play/#s={}&f={frame}", self.id),
            None => format!("/play/#s={}", self.id),
        }
    }

    fn watch_command(&self) -> String {
        match self.frame() {
            // Some shells take a question mark for a wildcard.
            Some(_) => format!("twinwell watch \"{}\"", self.link("")),
            None => format!("twinwell watch {}", self.link("")),
        }
    }

    fn verify_command(&self, summary: &Summary) -> String {
        let link = format!("{}/r/{}", self.site.address, self.id);
        let proof = &summary.provenance.proof;
        if proof.witness == Some(self.site.key) {
            format!("twinwell verify --signed {link} --league {}", self.site.key)
        } else if proof.is_signed_to_end() {
            format!("twinwell verify --signed {link}")
        } else {
            format!("twinwell verify {link}")
        }
    }

    /// Each has a label, and a value for each seat. The labels are those of the game's results.
    fn figures(&self, summary: &Summary) -> Vec<(&'static str, Vec<String>)> {
        let is_duel = summary.players.len() == 2;
        let mut rows: Vec<(_, Vec<String>)> = Vec::new();
        for player in &summary.players {
            let rates = player.rates;
            let mut values = vec![
                ("Pieces", format::grouped(player.pieces)),
                ("Lines", format::grouped(player.lines)),
                ("Pieces a second", format!("{:.2}", rates.pps)),
                ("Keys a piece", format!("{:.2}", rates.kpp)),
            ];
            if is_duel {
                values.push(("Attack", format::grouped(player.attack)));
                values.push(("Attack a minute", format!("{:.1}", rates.apm)));
                values.push(("VS score", format!("{:.1}", rates.vs)));
            } else {
                values.push(("Score", format::grouped(player.score)));
            }
            rows.resize_with(values.len(), Default::default);
            for (row, (label, value)) in rows.iter_mut().zip(values) {
                row.0 = label;
                row.1.push(value);
            }
        }
        rows
    }
}
