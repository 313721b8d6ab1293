//! Watching a ranked duel as it is played, from the league's log.

use std::path::PathBuf;

use twinwell_audio::Mood;
use twinwell_league_client::{LiveLink, live::Watching};
use twinwell_play::RankedSpectator;
use twinwell_render::theme;
use twinwell_storage::Destination;

use super::problem::{ProblemCard, Reaction};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::{Closing, Screen},
    screens::online::Broadcast,
    services::Services,
    ui::{Menu, Rows, View},
};

pub(crate) struct WatchLive {
    link: LiveLink,
    spectator: RankedSpectator,
    state: State,
}

enum State {
    Connecting(Menu),
    Watching(Box<Broadcast>),
    /// The match was over when we came, so the viewer shows it.
    TooLate,
    Failed(ProblemCard),
}

impl WatchLive {
    /// With no `file`, the match is saved among the player's replays.
    pub(crate) fn new(
        link: LiveLink,
        file: Option<PathBuf>,
        services: &mut Services,
    ) -> Option<Self> {
        let connector = services.league_at(link.league.clone())?.connector();
        let watching = Watching::new(connector, &link.league.to_string(), &link.id);
        let destination = match file {
            Some(file) => Destination::File(services.platform.storage.clone(), file),
            None => services.library(),
        };
        Some(Self {
            link,
            spectator: RankedSpectator::new(watching, destination),
            state: State::Connecting(Menu::default()),
        })
    }
}

impl Screen for WatchLive {
    fn title(&self) -> &'static str {
        "Spectating"
    }

    fn detail(&self) -> Option<String> {
        Some(match &self.state {
            State::Connecting(_) | State::TooLate => "Connecting".into(),
            State::Watching(_) => "Watching the match".into(),
            State::Failed(card) => card.description(),
        })
    }

    fn update(&mut self, services: &mut Services) {
        if matches!(self.state, State::Failed(_)) {
            return;
        }
        let was_over = self.spectator.watching.verdict().is_some();
        if let Err(error) = self.spectator.update(services.now) {
            self.state = State::Failed(ProblemCard::new("The match cannot be watched", error));
        }
        services.warn_of_each(self.spectator.file.take_warnings());

        let watching = &self.spectator.watching;
        if !was_over
            && watching
                .verdict()
                .is_some_and(|record| record.winner.is_none())
        {
            services.tell("This match is void, and counts for nobody");
        }
        match (&mut self.state, watching.confirmed()) {
            (State::Watching(broadcast), Some((replay, _))) => broadcast.play(replay, services),
            (State::Connecting(_), Some(_)) if watching.verdict().is_some() => {
                self.state = State::TooLate;
            }
            (State::Connecting(_), Some((replay, _))) => {
                let mut broadcast = Broadcast::new(replay, services.now);
                if let [left, right] = watching.players() {
                    broadcast.ratings = Some([left.rating, right.rating]);
                }
                self.state = State::Watching(Box::new(broadcast));
            }
            _ => {}
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let replay = self
            .spectator
            .watching
            .confirmed()
            .map(|(replay, _)| replay);
        match &mut self.state {
            State::Connecting(menu) => {
                let (text, area) = view.dialog("LIVE", "Connecting…", 44.0, 1);
                view.paragraph(
                    text,
                    &format!("To {}", self.link.league.host()),
                    theme::MUTED,
                );
                let mut rows = Rows::new(menu, view, area);
                rows.back_button("Cancel").then_some(Navigation::Back)
            }
            State::Watching(broadcast) => {
                broadcast.draw(view, replay?);
                view.menu_button().then_some(Navigation::Back)
            }
            State::TooLate => {
                view.services.tell("That match is over. Here is its replay");
                Some(Navigation::Replace(Route::watch(replay?.clone(), None)))
            }
            State::Failed(card) => Some(match card.draw(view)? {
                Reaction::TryAgain => {
                    Navigation::Replace(Route::League(LeagueRoute::Live(self.link.clone(), None)))
                }
                Reaction::Back => Navigation::Back,
            }),
        }
    }

    fn music(&self) -> Option<Mood> {
        match (&self.state, self.spectator.watching.confirmed()) {
            (State::Watching(broadcast), Some((replay, _))) => Some(broadcast.mood(replay)),
            _ => Some(Mood::menu()),
        }
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        self.spectator.save();
        services.warn_of_each(self.spectator.file.take_warnings());
        Closing::Done
    }
}
