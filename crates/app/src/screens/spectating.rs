use std::time::Duration;

use egui::vec2;
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_launch::RoomPlan;
use twinwell_netplay::Error;
use twinwell_play::Online;
use twinwell_render::{Effects, Text, theme};
use twinwell_replay::{Ending, Playhead};
use twinwell_scene::{RoundStart, Scene};
use twinwell_sim::Game;

use super::lobby::{attendance, draw_failure};
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

/// Frames arrive in bursts, so playback stays this far behind the newest to run smoothly.
const BUFFER_FRAMES: f64 = 40.0;

pub(super) struct Spectating {
    plan: RoomPlan,
    online: Online,
    failure: Option<Error>,
    menu: Menu,
    watching: Option<Watching>,
}

struct Watching {
    number: u32,
    playhead: Playhead<Game>,
    position_frames: f64,
    last_update: Duration,
    effects: Effects,
    round_start: RoundStart,
}

impl Spectating {
    pub(super) fn new(plan: RoomPlan, online: Online) -> Self {
        Self {
            plan,
            online,
            failure: None,
            menu: Menu::default(),
            watching: None,
        }
    }
}

impl Screen for Spectating {
    fn title(&self) -> &'static str {
        "Spectating"
    }

    fn detail(&self) -> Option<String> {
        let live = self.watching.as_ref().map(|_| "Watching the match".into());
        live.or(self.failure.as_ref().map(Error::to_string))
            .or(Some(attendance(&self.online)))
    }

    fn update(&mut self, services: &mut Services) {
        self.failure = self.online.update(services.now).err();
        self.online
            .take_warnings()
            .into_iter()
            .for_each(|warning| services.warn(warning));
        let (Some((replay, _)), number) = (self.online.confirmed(), self.online.room.matches())
        else {
            return;
        };
        self.watching.take_if(|watching| watching.number != number);
        let watching = self.watching.get_or_insert_with(|| Watching {
            number,
            playhead: Playhead::new(replay),
            position_frames: 0.0,
            last_update: services.now,
            effects: Effects::default(),
            round_start: RoundStart::default(),
        });

        let (newest, elapsed) = (
            f64::from(replay.frames()),
            services.now - watching.last_update,
        );
        let behind = newest - watching.position_frames;
        if behind > 6.0 * BUFFER_FRAMES {
            watching.position_frames = newest - BUFFER_FRAMES;
            watching
                .playhead
                .seek(replay, watching.position_frames as u32);
        }
        let pace = if replay.ending().is_some() {
            1.0
        } else {
            (behind / BUFFER_FRAMES).clamp(0.85, 1.15)
        };
        let step = elapsed.as_secs_f64() * f64::from(Game::FRAMES_PER_SECOND) * pace;
        (watching.position_frames, watching.last_update) =
            ((watching.position_frames + step).min(newest), services.now);
        let seconds = services.seconds();
        while watching.playhead.frame() < watching.position_frames as u32 {
            watching.playhead.step(replay, &mut |event| {
                watching.effects.add(event.seat, event.what, seconds);
                services.speaker.event(&event, None);
            });
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        if let (Some((replay, _)), Some(watching)) = (self.online.confirmed(), &mut self.watching) {
            let game = watching.playhead.state();
            let scene = Scene::new(replay, game, watching.round_start.follow(replay, game));
            Scene {
                shows_keys: true,
                ..scene
            }
            .stage()
            .draw(
                view.canvas,
                view.area,
                &watching.effects,
                view.services.seconds(),
            );
            let state = match replay.ending() {
                None if watching.playhead.frame() == replay.frames() => "WAITING FOR THE PLAYERS",
                None => "LIVE",
                Some(Ending::Interrupted) => "THE CONNECTION WAS LOST",
                Some(Ending::Desync) => "THE GAMES DIVERGED",
                Some(_) => "THE MATCH IS OVER",
            };
            let is_cut_off = matches!(replay.ending(), Some(Ending::Interrupted | Ending::Desync));
            if is_cut_off && watching.playhead.frame() == replay.frames() {
                let card = view.card(620.0, 120.0);
                view.canvas.text(
                    card.center(),
                    state,
                    &Text::bold(32.0, theme::DANGER).centered(),
                );
            } else {
                let at = view.area.center_bottom() - vec2(0.0, 18.0);
                view.canvas
                    .text(at, state, &Text::caption(13.0, theme::MUTED).centered());
            }
            return view.wants_menu().then_some(Go::Back);
        } else if let Some(failure) = &self.failure {
            return draw_failure(view, &mut self.menu, failure);
        }
        let here = attendance(&self.online);
        let page = view.page(
            &self.plan.title(),
            &format!("Waiting for a match to start. {here}"),
        );
        let mut rows = self.menu.show(view, page.with_max_x(page.left() + 500.0));
        (rows.button("Leave") || rows.view.went_back()).then_some(Go::Back)
    }

    fn music(&self) -> Option<Mood> {
        let live = self
            .online
            .confirmed()
            .zip(self.watching.as_ref())
            .filter(|_| self.online.is_in_match());
        Some(live.map_or(Mood::menu(), |((replay, _), it)| {
            Mood::of(&replay.header().setup, it.playhead.state(), None)
        }))
    }

    fn close(&mut self, _services: &mut Services) -> bool {
        self.online.room.resign();
        true
    }
}
