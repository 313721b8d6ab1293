//! Lays a preview out as SVG, and draws that as a PNG.

use anyhow::Context;
use askama::Template;
use resvg::tiny_skia::{Pixmap, Transform};
use twinwell_sim::Board;
use twinwell_text::capitalized;

use super::fonts::{Fitted, Fonts};
use crate::pages::{
    caption::{Caption, Status},
    format,
    playback::Playback,
    well::{SIDE_COLORS, Well},
};

pub(in crate::pages) const WIDTH: u32 = 1200;
pub(in crate::pages) const HEIGHT: u32 = 630;
const TEXT_COLOR: &str = "#ecf4fa";
/// Of the column of text, and of the name under a well.
const TEXT_WIDTH: f32 = 530.0;
const NAME_WIDTH: f32 = 300.0;

/// All that a picture shows. So it is also the picture's key in a cache.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::pages) struct Preview {
    league: String,
    caption: Caption,
    wells: Vec<Well>,
    frame: Option<u32>,
}

#[derive(Template)]
#[template(path = "preview.svg")]
struct Layout<'a> {
    seats: Vec<SeatLayout<'a>>,
    /// The centre of the column of text.
    middle: u32,
    league: Fitted,
    is_ranked: bool,
    badge: &'a str,
    figure: Fitted,
    headline: Fitted,
    headline_color: &'static str,
    details: Vec<Fitted>,
}

struct SeatLayout<'a> {
    left: u32,
    well: &'a Well,
    name: Fitted,
    color: &'static str,
    note: &'a str,
}

impl Preview {
    /// With no playback, the wells are empty.
    pub(in crate::pages) fn new(
        league: &str,
        caption: Caption,
        playback: Option<&Playback>,
    ) -> Self {
        let empty_well = |seat| Well::with_stack(&Board::default(), seat);
        Self {
            league: league.into(),
            wells: match playback {
                Some(playback) => playback.wells.clone(),
                None => (0..caption.seats.len()).map(empty_well).collect(),
            },
            frame: playback.and_then(|it| it.frame),
            caption,
        }
    }

    /// It takes some tens of milliseconds, so keep it off the async threads.
    pub(in crate::pages) fn to_png(&self, fonts: &Fonts) -> anyhow::Result<Vec<u8>> {
        let tree = fonts.parse(&self.lay_out(fonts).render()?)?;
        let mut pixels = Pixmap::new(WIDTH, HEIGHT).context("a picture needs a size")?;
        resvg::render(&tree, Transform::identity(), &mut pixels.as_mut());
        Ok(pixels.encode_png()?)
    }

    fn lay_out(&self, fonts: &Fonts) -> Layout<'_> {
        let caption = &self.caption;
        let (lefts, middle) = match caption.seats.len() {
            1 => (&[190][..], 790),
            _ => (&[64, 898][..], WIDTH / 2),
        };
        let mut names = Vec::new();
        let mut seats = Vec::new();
        for (index, seat) in caption.seats.iter().enumerate() {
            let name = fonts.legible(&seat.name);
            let name = name.unwrap_or_else(|| format!("Player {}", index + 1));
            seats.push(SeatLayout {
                left: lefts[index],
                well: &self.wells[index],
                name: fonts.fit(&name, 34.0, NAME_WIDTH),
                color: SIDE_COLORS[index],
                note: &seat.note,
            });
            names.push(name);
        }

        let (headline, headline_color) = match caption.subject {
            Some(seat) => {
                // The name is cut first, so that the outcome is never lost.
                let name = fonts.fit(&names[seat], 46.0, TEXT_WIDTH - 90.0).text;
                (format!("{name} {}", caption.outcome), SIDE_COLORS[seat])
            }
            None => (caption.outcome.clone(), TEXT_COLOR),
        };
        let league = fonts.legible(&self.league).unwrap_or_default();
        let details = self.details().into_iter();
        Layout {
            seats,
            middle,
            league: fonts.fit(&league, 24.0, TEXT_WIDTH),
            is_ranked: caption.status == Status::Ranked,
            badge: &caption.badge,
            figure: fonts.fit(&caption.figure, 128.0, TEXT_WIDTH),
            headline: fonts.fit(&headline, 46.0, TEXT_WIDTH),
            headline_color,
            details: details.map(|it| fonts.fit(&it, 28.0, TEXT_WIDTH)).collect(),
        }
    }

    fn details(&self) -> Vec<String> {
        let mut lines = vec![self.caption.ending.clone()];
        if !self.caption.labels.is_empty() {
            lines.push(capitalized(&self.caption.labels.join(" · ")));
        }
        if let Some(frame) = self.frame {
            lines.push(format!("Shown at {}", format::moment(frame)));
        }
        lines
    }
}
