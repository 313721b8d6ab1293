//! The wait for a short link's replay, which the viewer then replaces.

use twinwell_league_client::{Pending, ShortLink};
use twinwell_play::Replay;
use twinwell_render::theme;

use crate::{
    opening::warn_cannot_open,
    route::{Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

pub(crate) struct Download {
    link: ShortLink,
    file: Pending<Vec<u8>>,
    menu: Menu,
}

impl Download {
    pub(crate) fn start(link: ShortLink, services: &mut Services) -> Option<Self> {
        Some(Self {
            file: services.league_at(link.league.clone())?.replay(&link.id),
            link,
            menu: Menu::default(),
        })
    }
}

impl Screen for Download {
    fn title(&self) -> &'static str {
        "Fetching a replay"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if let Some(fetched) = self.file.take() {
            let fetched = fetched.map_err(anyhow::Error::new);
            return Some(
                match fetched.and_then(|file| Ok(Replay::from_bytes(&file)?)) {
                    Ok(replay) => Navigation::Replace(Route::watch(replay, self.link.frame)),
                    Err(error) => {
                        warn_cannot_open(&self.link.to_string(), error, view.services);
                        Navigation::Back
                    }
                },
            );
        }
        let (text, menu) = view.dialog("REPLAY", "Fetching…", 44.0, 1);
        view.paragraph(
            text,
            &format!("From {}", self.link.league.host()),
            theme::MUTED,
        );
        let mut rows = Rows::new(&mut self.menu, view, menu);
        rows.back_button("Cancel").then_some(Navigation::Back)
    }
}
