//! A game on this machine, with its pause menu and its results.

use std::path::{Path, PathBuf};

use egui::vec2;
use twinwell_analysis::clock_time;
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_input::Keyboard;
use twinwell_launch::{Plan, Rival};
use twinwell_play::{Holes, LocalMatch, Seat};
use twinwell_render::{Effects, Scoreboard, Text, theme};
use twinwell_replay::{Ending, Origin, Playhead};
use twinwell_scene::{RoundStart, Scene, play_title};
use twinwell_settings::Control;
use twinwell_sim::{Game, Mode};
use twinwell_storage::Destination;

use super::{
    open_replay,
    options::Options,
    results::{Choice, Results},
};
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

/// Builds the same game afresh.
type Restart = Box<dyn Fn(&Services) -> anyhow::Result<LocalMatch>>;

pub(crate) struct Playing {
    game: LocalMatch,
    restart: Restart,
    /// The sprint being raced.
    raced: Option<(std::rc::Rc<twinwell_play::Replay>, Playhead<Game>)>,
    effects: Effects,
    round_start: RoundStart,
    /// Its heading, and its menu.
    pause: Option<(&'static str, Menu)>,
    results: Option<Results>,
    /// After an undo the clock waits for a key, or a piece that had topped out would at once again.
    awaits_key: bool,
    /// What Resume offered before this game, and offers again unless this one is left unfinished.
    earlier_unfinished: Option<PathBuf>,
}

impl Playing {
    pub(crate) fn start(plan: Plan, services: &mut Services) -> Option<Go> {
        let raced = if let Rival::Replay(sprint) = &plan.rival {
            Some((sprint.clone(), Playhead::new(sprint)))
        } else {
            None
        };
        let restart =
            move |services: &Services| Ok(plan.start(&services.settings, services.library())?);
        Go::to(Self {
            raced,
            ..Self::new(Box::new(restart), services)?
        })
    }

    /// Starts paused, so that hands can find the keys first.
    pub(super) fn take_over(restart: Restart, services: &mut Services) -> Option<Go> {
        Go::to(Self {
            pause: Some(("Take over", Menu::default())),
            ..Self::new(restart, services)?
        })
    }

    pub(super) fn resume(path: &Path, services: &mut Services) -> Option<Go> {
        services.update_records(|records| records.unfinished = None);
        let saved =
            open_replay(path, services).filter(|saved| saved.header().setup.mode != Mode::Duel)?;
        let (header, seats) = (saved.header(), vec![Seat::Keys(Keyboard::default())]);
        let so_far = saved.branch(saved.frames(), header.origin);
        let plan = Plan {
            setup: header.setup.clone(),
            seed: header.seed_chosen.then_some(header.seed),
            ..Plan::new(Mode::Practice)
        };
        let restart =
            move |services: &Services| Ok(plan.start(&services.settings, services.library())?);
        let game = LocalMatch::continuing(
            so_far,
            seats,
            Holes::Secret,
            Destination::File(services.storage.clone(), path.into()),
        );
        Go::to(Self {
            pause: Some(("Welcome back", Menu::default())),
            ..Self::of(game, Box::new(restart), services)
        })
    }

    fn new(restart: Restart, services: &mut Services) -> Option<Self> {
        let game = restart(services)
            .map_err(|error| services.warn(error))
            .ok()?;
        Some(Self::of(game, restart, services))
    }

    fn of(game: LocalMatch, restart: Restart, services: &mut Services) -> Self {
        let (raced, effects, round_start, pause, results) = Default::default();
        let (awaits_key, earlier_unfinished) = (false, services.records.unfinished.clone());
        let playing = Self {
            game,
            restart,
            raced,
            effects,
            round_start,
            pause,
            results,
            awaits_key,
            earlier_unfinished,
        };
        playing.note_resumable(services);
        playing
    }

    fn is_solo(&self) -> bool {
        self.game.setup().mode != Mode::Duel
    }

    /// The one seat at the keys, if there is just one.
    fn own_seat(&self) -> Option<usize> {
        let mut human = self
            .game
            .seats
            .iter()
            .enumerate()
            .filter(|(_, seat)| matches!(seat, Seat::Keys(_)));
        human
            .next()
            .filter(|_| human.next().is_none())
            .map(|(seat, _)| seat)
    }

    /// Noted as the game starts, so that it can be resumed after a crash too.
    fn note_resumable(&self, services: &mut Services) {
        if self.is_solo() && self.game.replay().header().origin != Origin::Cpu {
            let path = self
                .game
                .saver
                .path()
                .filter(|_| !self.game.game().is_over())
                .map(Into::into);
            services.update_records(|records| {
                records.unfinished = path.or(self.earlier_unfinished.clone())
            });
        }
    }

    fn play_again(&mut self, services: &mut Services) {
        match (self.restart)(services) {
            Ok(fresh) => {
                self.game.stop(Ending::Interrupted);
                (self.game, self.pause, self.results) = (fresh, None, None);
                (self.effects, self.round_start, self.awaits_key) = Default::default();
                self.note_resumable(services);
            }
            Err(error) => services.warn(error),
        }
    }

    fn finish(&mut self, services: &mut Services) {
        self.game
            .forfeit()
            .into_iter()
            .for_each(|news| services.warn(news));
        let (replay, game, mut is_best) = (self.game.replay(), self.game.game(), false);
        if self.is_solo() {
            services.update_records(|records| {
                is_best = records.submit(replay, game, self.game.saver.path())
            });
        }
        self.results = Some(Results::new(replay, self.own_seat(), is_best, services));
        self.note_resumable(services);
    }

    fn draw_stage(&mut self, view: &mut View) {
        let (game, replay) = (self.game.preview(), self.game.replay());
        let scene = Scene::new(
            replay,
            &game,
            self.round_start.follow(replay, self.game.game()),
        );
        let mut stage = Scene {
            first_seat: self.own_seat().unwrap_or(0),
            ..scene
        }
        .stage();
        if let Some((sprint, playhead)) = &self.raced {
            stage
                .wells
                .push(Scene::new(sprint, playhead.state(), Default::default()).well(0));
            let lead = i64::from(game.player(0).stats().lines)
                - i64::from(playhead.state().player(0).stats().lines);
            let caption = playhead
                .state()
                .player(0)
                .finish_tick()
                .map_or("LINES AHEAD".into(), |it| {
                    format!("FINISHED IN {}", clock_time(it))
                });
            stage.scoreboard = Some(Scoreboard {
                headline: format!("{lead:+}"),
                caption,
            });
        }
        stage.draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );
    }

    fn draw_pause(&mut self, view: &mut View) -> Option<Go> {
        let (heading, menu) = self.pause.as_mut()?;
        let card = view.card(420.0, 334.0);
        view.canvas.text(
            card.center_top() + vec2(0.0, 20.0),
            heading,
            &Text::bold(36.0, theme::TEXT).centered(),
        );
        let mut rows = menu.show(view, card.with_min_y(card.top() + 70.0));
        let resumes = rows.button("Play") || rows.view.went_back();
        let (restarts, sets, quits) = (
            rows.button("Restart"),
            rows.button("Settings"),
            rows.button("Leave"),
        );
        drop(rows);
        if resumes {
            self.pause = None;
        } else if restarts {
            self.play_again(view.services);
        }
        if sets {
            Go::to(Options::default())
        } else {
            quits.then_some(Go::Back)
        }
    }
}

impl Screen for Playing {
    fn title(&self) -> &'static str {
        match &self.results {
            Some(results) => results.title(),
            None if self.pause.is_some() => "Paused",
            None => play_title(self.game.game()),
        }
    }

    fn update(&mut self, services: &mut Services) {
        self.game
            .saver
            .take_warnings()
            .into_iter()
            .for_each(|warning| services.warn(warning));
        self.awaits_key &= !self
            .keyboards()
            .iter()
            .any(|keyboard| keyboard.has_presses());
        if self.pause.is_some() || self.results.is_some() || self.awaits_key {
            return;
        }
        let (listener, seconds) = (self.own_seat(), services.seconds());
        self.game.update(services.now, &mut |event| {
            self.effects
                .add(event.seat ^ listener.unwrap_or(0), event.what, seconds);
            services.speaker.event(&event, listener);
        });
        if let Some((sprint, playhead)) = &mut self.raced {
            // Both start from their first spawn, whatever their countdowns.
            let frame =
                u32::from(sprint.header().setup.countdown_frames) + self.game.game().round_frames();
            if frame < playhead.frame() || self.game.game().round_frames() == 0 {
                playhead.seek(sprint, frame);
            }
            let mut show = |event: twinwell_sim::Event| self.effects.add(1, event.what, seconds);
            while playhead.frame() < frame && playhead.step(sprint, &mut show).is_some() {}
        }
        if self.game.has_ended() {
            self.finish(services);
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        self.draw_stage(view);
        let Some(results) = &mut self.results else {
            if self.pause.is_none() && view.wants_menu() {
                self.lose_attention();
            }
            return self.draw_pause(view);
        };
        match results.draw(view, self.game.replay(), "Play again")? {
            Choice::Again => self.play_again(view.services),
            Choice::Go(go) => return Some(go),
        }
        None
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        let is_live = self.pause.is_none() && self.results.is_none();
        self.game
            .seats
            .iter_mut()
            .filter_map(Seat::keyboard)
            .filter(|_| is_live)
            .collect()
    }

    fn shortcut(&mut self, control: Control, services: &mut Services) {
        match control {
            // Against an opponent, a stray key must not throw the match away.
            Control::Restart if self.is_solo() || self.results.is_some() => {
                self.play_again(services)
            }
            Control::Undo if self.game.setup().mode == Mode::Practice && self.pause.is_none() => {
                self.awaits_key = self.game.undo();
                (self.results, self.effects) = Default::default();
            }
            _ => {}
        }
    }

    fn lose_attention(&mut self) {
        if self.results.is_none() {
            self.game.pause();
            self.pause.get_or_insert(("Paused", Menu::default()));
        }
    }

    fn music(&self) -> Option<Mood> {
        let is_live = self.pause.is_none() && self.results.is_none();
        is_live.then(|| Mood::of(self.game.setup(), self.game.game(), self.own_seat()))
    }

    fn close(&mut self, services: &mut Services) -> bool {
        let quitter = self
            .own_seat()
            .filter(|_| !self.is_solo() && self.game.saver.has_new_pieces(self.game.game()));
        self.game
            .stop(quitter.map_or(Ending::Interrupted, |seat| Ending::Forfeit(seat as u8)));
        self.game
            .saver
            .take_warnings()
            .into_iter()
            .for_each(|warning| services.warn(warning));
        self.note_resumable(services);
        true
    }
}
