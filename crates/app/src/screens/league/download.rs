//! The wait for a short link's replay, which the viewer then replaces.

use twinwell_launch::remember_league_key;
use twinwell_league_client::{Pending, ShortLink};
use twinwell_play::Replay;
use twinwell_render::theme;
use twinwell_replay::signing::PublicKey;

use crate::{
    opening::warn_cannot_open,
    route::{Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

pub(crate) struct Download {
    link: ShortLink,
    fetched: Pending<Fetched>,
    menu: Menu,
}

struct Fetched {
    file: Vec<u8>,
    is_void: bool,
    /// Only of the league that the player has joined, since they are then shown it as a witness to trust.
    league_key: Option<PublicKey>,
}

impl Download {
    pub(crate) fn start(link: ShortLink, services: &mut Services) -> Option<Self> {
        let league = services.league_at(link.league.clone())?;
        let is_joined = services.joined_league().as_ref() == Some(&link.league);
        let id = link.id.clone();
        let fetched = Pending::new(async move {
            let file = league.replay(&id).await?;
            let mut league_key = None;
            if is_joined && let Ok(introduction) = league.introduction().await {
                league_key = Some(introduction.key);
            }
            Ok(Fetched {
                file,
                is_void: league.is_void(&id).await?,
                league_key,
            })
        });
        Some(Self {
            link,
            fetched,
            menu: Menu::default(),
        })
    }

    fn open(&self, fetched: Fetched, services: &mut Services) -> anyhow::Result<Replay> {
        if let Some(key) = fetched.league_key
            && let Some(warning) =
                remember_league_key(&*services.platform.storage, &self.link.league, key)
        {
            services.warn(warning);
        }
        if fetched.is_void {
            services.warn("This match is void, and counts for nobody");
        }
        Ok(Replay::from_bytes(&fetched.file)?)
    }
}

impl Screen for Download {
    fn title(&self) -> &'static str {
        "Fetching a replay"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if let Some(fetched) = self.fetched.take() {
            let fetched = fetched.map_err(anyhow::Error::new);
            return Some(
                match fetched.and_then(|fetched| self.open(fetched, view.services)) {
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
