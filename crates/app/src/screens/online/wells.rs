//! The two wells of an online match as a player sees them, in a room or in a league.

use twinwell_audio::Mood;
use twinwell_netplay::Session;
use twinwell_render::Effects;
use twinwell_scene::{RoundStart, Scene};
use twinwell_sim::{Event, Game};

use super::interruption::add_countdown;
use crate::{services::Services, ui::View};

/// For one match.
#[derive(Default)]
pub(crate) struct Wells {
    effects: Effects,
    round_start: RoundStart,
    /// What follows each seat's name.
    pub(crate) ratings: Option<[f64; 2]>,
}

impl Wells {
    pub(crate) fn show_events(
        &mut self,
        events: impl Iterator<Item = Event>,
        own_seat: usize,
        services: &mut Services,
    ) {
        for event in events {
            self.effects
                .add(event.seat ^ own_seat, event.what, services.seconds());
            services.platform.speaker.event(&event, Some(own_seat));
        }
    }

    /// `game` is the session's state, with the presses so far.
    pub(crate) fn draw(&mut self, view: &mut View, session: &Session<Game>, game: &Game) {
        let replay = session.replay();
        let round_start = self.round_start.follow(replay, session.confirmed_state());
        let mut scene = Scene::new(replay, game, round_start);
        scene.confirmed = session.confirmed_state();
        scene.first_seat = session.seat();
        scene.own_seat = Some(session.seat());
        let mut stage = scene.stage();
        add_ratings(&mut stage, self.ratings);
        if let Some(time_left) = session.resumes_in() {
            add_countdown(&mut stage, time_left);
        }
        stage.draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );
    }

    pub(crate) fn mood(session: &Session<Game>) -> Mood {
        let setup = &session.replay().header().setup;
        Mood::of(setup, session.confirmed_state(), Some(session.seat()))
    }
}

pub(super) fn add_ratings(stage: &mut twinwell_render::Stage, ratings: Option<[f64; 2]>) {
    let Some(ratings) = ratings else {
        return;
    };
    for well in &mut stage.wells {
        well.name += &format!("  ·  {:.0}", ratings[well.seat]);
    }
}
