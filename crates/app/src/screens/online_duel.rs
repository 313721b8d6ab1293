//! A player's stay in a room: lobby, match, results, rematch.

use egui::vec2;
use twinwell_audio::Mood;
use twinwell_input::{Key, Keyboard};
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Error, Session};
use twinwell_play::{Online, Seat};
use twinwell_render::{Effects, Text, theme};
use twinwell_scene::{RoundStart, Scene, play_title};
use twinwell_sim::Game;

use super::{
    enter_room,
    lobby::{Lobby, attendance, draw_failure},
    results::{Choice, Results},
};
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

pub(super) struct OnlineDuel {
    plan: RoomPlan,
    online: Online,
    lobby: Lobby,
    failure: Option<Error>,
    failure_menu: Menu,
    had_opponent: bool,
    /// The creator's rounds and seed, as a guest last saw them.
    seen_rules: Option<(u8, Option<u32>)>,
    current: Match,
}

/// What starts afresh with each match.
#[derive(Default)]
struct Match {
    number: u32,
    effects: Effects,
    round_start: RoundStart,
    /// A match cannot pause, so this menu is shown while it runs on.
    quit_menu: Option<Menu>,
    results: Option<Results>,
    has_ended: bool,
}

impl OnlineDuel {
    pub(super) fn new(plan: RoomPlan, online: Online) -> Self {
        let (lobby, failure, failure_menu, had_opponent, current) = Default::default();
        Self {
            plan,
            online,
            lobby,
            failure,
            failure_menu,
            had_opponent,
            seen_rules: None,
            current,
        }
    }

    /// Being ready is consent to the rules that were on show.
    fn notice_new_rules(&mut self, services: &mut Services) {
        let members = self.online.room.members();
        let creator = members
            .iter()
            .find(|member| member.is_creator && !member.is_local);
        let rules = creator.map(|creator| (creator.setup.first_to, creator.seed));
        let changed = std::mem::replace(&mut self.seen_rules, rules)
            .zip(rules)
            .is_some_and(|(old, new)| old != new);
        if changed && members.iter().any(|member| member.is_local && member.ready) {
            self.online.room.set_ready(false);
            services.tell("The rules have changed, so say again that you are ready");
        }
    }

    fn draw_match(&mut self, view: &mut View) -> Option<Go> {
        let (session, game) = self.online.room.session().zip(self.online.preview())?;
        let (replay, confirmed) = (session.replay(), session.confirmed_state());
        let scene = Scene::new(
            replay,
            &game,
            self.current.round_start.follow(replay, confirmed),
        );
        let stage = Scene {
            confirmed,
            first_seat: session.seat(),
            ..scene
        }
        .stage();
        stage.draw(
            view.canvas,
            view.area,
            &self.current.effects,
            view.services.seconds(),
        );
        if self.online.is_in_match() {
            draw_link(view, session, self.online.room.spectators());
        }

        if let Some(results) = &mut self.current.results {
            let again = match self
                .online
                .room
                .members()
                .iter()
                .find(|member| !member.is_local)
            {
                Some(opponent) if opponent.ready => "Accept the rematch",
                Some(_) => "Rematch",
                None => "Wait for an opponent",
            };
            match results.draw(view, replay, again)? {
                Choice::Go(go) => return Some(go),
                Choice::Again => {
                    self.current.results = None;
                    self.online.room.set_ready(true);
                }
            }
        } else if let Some(menu) = &mut self.current.quit_menu {
            let card = view.card(460.0, 234.0);
            let heading = Text::bold(28.0, theme::TEXT).centered();
            view.canvas.text(
                card.center_top() + vec2(0.0, 18.0),
                "The match is still running",
                &heading,
            );
            let mut rows = menu.show(view, card.with_min_y(card.top() + 70.0));
            let (stays, resigns) = (
                rows.button("Keep playing") || rows.view.went_back(),
                rows.button("Forfeit"),
            );
            drop(rows);
            self.current.quit_menu.take_if(|_| stays || resigns);
            if resigns {
                self.online.room.resign();
            }
        } else if view.wants_menu() {
            for keyboard in self.online.seat.iter_mut().filter_map(Seat::keyboard) {
                Key::ALL
                    .into_iter()
                    .for_each(|key| keyboard.assume(key, false));
            }
            self.current.quit_menu = Some(Menu::default());
        }
        None
    }
}

fn draw_link(view: &mut View, session: &Session<Game>, spectators: usize) {
    let (stats, bottom) = (session.stats(), view.area.center_bottom() - vec2(0.0, 18.0));
    let (state, color) = match session.paused() {
        Some(_) => ("LINK CUT", theme::DANGER),
        None if stats.mean_rollback > 17.0 => ("LINK SLOW", theme::EMBER),
        None => ("LINK GOOD", theme::MUTED),
    };
    let watching = if spectators > 0 {
        format!("  ·  {spectators} WATCHING")
    } else {
        String::new()
    };
    let chosen = if session.replay().header().seed_chosen {
        "  ·  CHOSEN SEED"
    } else {
        ""
    };
    let link = format!("{state}  ·  {} MS", stats.ping_ms);
    view.canvas.text(
        bottom - vec2(0.0, 19.0),
        &link,
        &Text::caption(13.0, color).centered(),
    );
    let details = format!("ROLLBACK {:.0}{watching}{chosen}", stats.mean_rollback);
    view.canvas.text(
        bottom,
        &details,
        &Text::caption(12.0, theme::MUTED).centered(),
    );
    if let Some(left) = session.paused() {
        let card = view.card(520.0, 170.0);
        view.canvas.text(
            card.center() - vec2(0.0, 24.0),
            "Reconnecting",
            &Text::bold(36.0, theme::TEXT).centered(),
        );
        let wait = format!("The match waits {} more seconds", left.as_secs());
        view.canvas.text(
            card.center() + vec2(0.0, 28.0),
            &wait,
            &Text::regular(20.0, theme::MUTED).centered(),
        );
    }
}

impl Screen for OnlineDuel {
    fn title(&self) -> &'static str {
        match (&self.current.results, self.online.room.session()) {
            (Some(results), _) => results.title(),
            (_, Some(session)) if self.online.is_in_match() => play_title(session.state()),
            _ => "Lobby",
        }
    }

    fn detail(&self) -> Option<String> {
        Some(
            self.failure
                .as_ref()
                .map_or_else(|| attendance(&self.online), Error::to_string),
        )
    }

    fn update(&mut self, services: &mut Services) {
        self.failure = self.online.update(services.now).err();
        self.online
            .take_warnings()
            .into_iter()
            .for_each(|warning| services.warn(warning));
        if services.page.is_some()
            && let Some((name, bytes)) = self.online.desync_report.take()
        {
            services.file_request = Some(crate::FileRequest::Download { name, bytes });
        }
        if !self.online.is_in_match() {
            self.notice_new_rules(services);
        }
        let Some(session) = self.online.room.session() else {
            return;
        };
        if self.current.number != self.online.room.matches() {
            self.current = Match {
                number: self.online.room.matches(),
                ..Match::default()
            };
        }
        for event in self.online.events() {
            self.current
                .effects
                .add(event.seat ^ session.seat(), event.what, services.seconds());
            services.speaker.event(&event, Some(session.seat()));
        }
        if !self.online.is_in_match() && !std::mem::replace(&mut self.current.has_ended, true) {
            self.current.results = Some(Results::new(
                session.replay(),
                Some(session.seat()),
                false,
                services,
            ));
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        if self.online.is_in_match() || self.current.results.is_some() {
            return self.draw_match(view);
        } else if let Some(failure) = &self.failure {
            return draw_failure(view, &mut self.failure_menu, failure);
        }
        let has_opponent = self.online.room.members().len() > 1;
        self.had_opponent |= has_opponent || self.current.number > 0;
        // Nobody else can enter a quick match's room, so the search starts over.
        if self.plan.room.is_none() && self.had_opponent && !has_opponent {
            return match enter_room(self.plan.clone(), view.services) {
                Some(Go::Push(search)) => Some(Go::Replace(search)),
                _ => Some(Go::Back),
            };
        }
        self.lobby.draw(view, &mut self.plan, &mut self.online)
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        let is_live = self.online.is_in_match() && self.current.quit_menu.is_none();
        self.online
            .seat
            .iter_mut()
            .filter_map(Seat::keyboard)
            .filter(|_| is_live)
            .collect()
    }

    /// A match could start at any moment.
    fn can_be_covered(&mut self) -> bool {
        false
    }

    fn music(&self) -> Option<Mood> {
        match self
            .online
            .room
            .session()
            .filter(|_| self.online.is_in_match())
        {
            Some(it) => Some(Mood::of(
                &it.replay().header().setup,
                it.confirmed_state(),
                Some(it.seat()),
            )),
            None => self.current.results.is_none().then(Mood::menu),
        }
    }

    fn close(&mut self, _services: &mut Services) -> bool {
        self.online.room.set_ready(false);
        self.online.room.resign();
        self.online.room.can_leave()
    }
}
