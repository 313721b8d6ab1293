//! A spectator's stay in a room. The players send only confirmed frames, so a match is shown as a
//! replay that is still growing.

use std::time::Duration;

use egui::vec2;
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_launch::{Link, RoomPlan};
use twinwell_play::{Online, Replay};
use twinwell_render::{Effects, Text, theme};
use twinwell_replay::Playhead;
use twinwell_scene::{RoundStart, Scene};
use twinwell_sim::Game;

use super::{
    address_bar,
    failure::Failure,
    progress::{self, Progress},
    seats::{draw_rules, draw_seats},
    trouble::Trouble,
};
use crate::{
    route::Navigation,
    screen::{Closing, Screen},
    services::Services,
    ui::{Menu, Rows, View},
};

/// Frames arrive in bursts, so playback stays this far behind the newest to run smoothly.
const BUFFER_FRAMES: f64 = 40.0;
/// From further behind than this, as on joining late, playback jumps ahead.
const MAX_BEHIND_FRAMES: f64 = 6.0 * BUFFER_FRAMES;
/// How much playback may slow down or speed up to keep its buffer.
const MAX_PACE_CHANGE: f64 = 0.15;

pub(crate) struct Spectating {
    plan: RoomPlan,
    online: Online,
    state: State,
    progress: Progress,
}

enum State {
    /// No match has started yet.
    Waiting(Menu),
    /// A match stays on screen after its end, until the next one starts.
    Watching(Box<Watching>),
    Failed(Failure),
}

struct Watching {
    match_number: u32,
    playhead: Playhead<Game>,
    /// The playhead's frame, and how much of the next one has passed.
    position_frames: f64,
    last_update: Duration,
    effects: Effects,
    round_start: RoundStart,
    /// For the card that tells of trouble.
    menu: Menu,
}

impl Watching {
    fn new(match_number: u32, replay: &Replay, now: Duration) -> Self {
        Self {
            match_number,
            playhead: Playhead::new(replay),
            position_frames: 0.0,
            last_update: now,
            effects: Effects::default(),
            round_start: RoundStart::default(),
            menu: Menu::default(),
        }
    }

    fn play(&mut self, replay: &Replay, services: &mut Services) {
        let newest = f64::from(replay.frames());
        let behind = newest - self.position_frames;
        if behind > MAX_BEHIND_FRAMES {
            self.position_frames = newest - BUFFER_FRAMES;
            self.playhead.seek(replay, self.position_frames as u32);
        }

        let pace = match replay.ending() {
            Some(_) => 1.0,
            None => (behind / BUFFER_FRAMES).clamp(1.0 - MAX_PACE_CHANGE, 1.0 + MAX_PACE_CHANGE),
        };
        let elapsed = services.now - self.last_update;
        let frames = elapsed.as_secs_f64() * f64::from(Game::FRAMES_PER_SECOND) * pace;
        self.position_frames = (self.position_frames + frames).min(newest);
        self.last_update = services.now;

        let seconds = services.seconds();
        while self.playhead.frame() < self.position_frames as u32 {
            self.playhead.step(replay, &mut |event| {
                self.effects.add(event.seat, event.what, seconds);
                services.platform.speaker.event(&event, None);
            });
        }
    }

    /// Whether all that has arrived has been shown.
    fn is_at_newest(&self, replay: &Replay) -> bool {
        self.playhead.frame() == replay.frames()
    }

    fn draw(&mut self, view: &mut View, replay: &Replay) {
        let game = self.playhead.state();
        let mut scene = Scene::new(replay, game, self.round_start.follow(replay, game));
        scene.shows_keys = true;
        scene.stage().draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );

        let status = match replay.ending() {
            None if self.is_at_newest(replay) => "WAITING FOR THE PLAYERS",
            None => "LIVE",
            Some(_) => "THE MATCH IS OVER",
        };
        let at = view.area.center_bottom() - vec2(0.0, 18.0);
        view.canvas
            .text(at, status, &Text::caption(13.0, theme::MUTED).centered());
    }
}

impl Spectating {
    pub(crate) fn new(plan: RoomPlan, online: Online) -> Self {
        Self {
            plan,
            online,
            state: State::Waiting(Menu::default()),
            progress: Progress::default(),
        }
    }
}

impl Screen for Spectating {
    fn title(&self) -> &'static str {
        "Spectating"
    }

    fn detail(&self) -> Option<String> {
        Some(match &self.state {
            State::Waiting(_) => progress::description(
                &self.online,
                &self.progress.status(&self.online, &self.plan),
            ),
            State::Watching(_) => match Trouble::of(&self.online) {
                Some(trouble) => trouble.headline.into(),
                None => "Watching the match".into(),
            },
            State::Failed(failure) => failure.error.to_string(),
        })
    }

    fn link(&self, services: &Services) -> Option<Link> {
        address_bar::of_plan(&self.plan, None, services)
    }

    fn update(&mut self, services: &mut Services) {
        let updated = self.online.update(services.now);
        services.warn_of_each(self.online.take_warnings());
        self.progress.update(&self.online, services.now);
        if self.online.confirmed().is_some() {
            self.plan.file = None;
        }
        // A failed room repeats its error, so the error can wait until the match has been shown.
        if let Err(error) = updated {
            let must_be_shown = match (&self.state, self.online.confirmed()) {
                (State::Watching(watching), Some((replay, _))) => watching.is_at_newest(replay),
                (State::Waiting(_) | State::Watching(_), _) => true,
                (State::Failed(_), _) => return,
            };
            if must_be_shown {
                self.state = State::Failed(Failure::new(error, services.now));
                return;
            }
        }

        let Some((replay, _)) = self.online.confirmed() else {
            return;
        };
        let number = self.online.room.matches();
        match &mut self.state {
            State::Watching(watching) if watching.match_number == number => {
                watching.play(replay, services)
            }
            state => {
                *state = State::Watching(Box::new(Watching::new(number, replay, services.now)))
            }
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        match &mut self.state {
            State::Waiting(menu) => {
                let page = view.page(&self.plan.title(), "You are here to watch");
                let below = draw_seats(
                    view,
                    page.with_min_x(page.right() - 460.0),
                    &self.plan,
                    &self.online,
                );
                draw_rules(view, below, &self.online, None);
                let left = page.with_max_x(page.left() + 500.0);
                self.progress
                    .status(&self.online, &self.plan)
                    .draw(view, left);
                let area = left.with_min_y(left.top() + progress::HEIGHT + 16.0);
                let mut rows = Rows::new(menu, view, area);
                rows.back_button("Leave").then_some(Navigation::Back)
            }
            State::Watching(watching) => {
                let (replay, _) = self.online.confirmed()?;
                watching.draw(view, replay);
                let has_left = watching.is_at_newest(replay)
                    && Trouble::of(&self.online)
                        .is_some_and(|trouble| trouble.draw(view, &mut watching.menu));
                (has_left || view.menu_button()).then_some(Navigation::Back)
            }
            State::Failed(failure) => failure.draw(view, &self.plan),
        }
    }

    fn music(&self) -> Option<Mood> {
        if let State::Watching(watching) = &self.state
            && let Some((replay, _)) = self.online.confirmed()
            && replay.ending().is_none()
        {
            return Some(Mood::of(
                &replay.header().setup,
                watching.playhead.state(),
                None,
            ));
        }
        Some(Mood::menu())
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        // The update saves the ending that leaving gives the replay.
        self.online.room.resign();
        self.update(services);
        Closing::Done
    }
}
