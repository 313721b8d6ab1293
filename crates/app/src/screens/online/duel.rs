//! A player's stay in a room: the lobby, a match, its results, and then the lobby again.

use egui::vec2;
use twinwell_audio::Mood;
use twinwell_input::{Key, Keyboard};
use twinwell_launch::RoomPlan;
use twinwell_play::{Online, Seat};
use twinwell_render::{Effects, Text, theme};
use twinwell_scene::{RoundStart, Scene, play_title};

use super::{
    connection,
    failure::Failure,
    lobby::{Lobby, attendance},
};
use crate::{
    route::{Navigation, Route},
    screen::{Closing, Screen},
    screens::results::{Choice, Results},
    services::Services,
    sharing,
    ui::{Menu, Rows, View},
};

pub(crate) struct OnlineDuel {
    plan: RoomPlan,
    online: Online,
    state: State,
    /// Outlives `State::Lobby`, so that the selection and a typed seed are there after a match.
    lobby: Lobby,
    has_met_opponent: bool,
    /// The room's count of matches, as of the one that `effects` and `round_start` belong to.
    match_number: u32,
    effects: Effects,
    round_start: RoundStart,
}

enum State {
    Lobby,
    /// The keys belong to the game.
    Playing,
    /// An online match cannot pause, so it runs on behind this menu.
    AskingToForfeit(Menu),
    Over(Results),
    Failed(Failure),
}

enum Answer {
    KeepPlaying,
    Forfeit,
}

impl OnlineDuel {
    pub(crate) fn new(plan: RoomPlan, online: Online) -> Self {
        Self {
            plan,
            online,
            state: State::Lobby,
            lobby: Lobby::default(),
            has_met_opponent: false,
            match_number: 0,
            effects: Effects::default(),
            round_start: RoundStart::default(),
        }
    }

    fn pass_on_messages(&mut self, services: &mut Services) {
        services.warn_of_each(self.online.take_warnings());
        if self.online.room.take_readiness_lapse() {
            services.tell("The rules have changed, so say again that you are ready");
        }
        if let Some(report) = self.online.desync_report.take() {
            sharing::download(&report.name, &report.bytes, services);
        }
    }

    /// Moves into and out of a match as the room does, and shows its events.
    fn follow_match(&mut self, services: &mut Services) {
        let Some(session) = self.online.room.session() else {
            return;
        };
        if self.match_number != self.online.room.matches() {
            self.match_number = self.online.room.matches();
            self.effects = Effects::default();
            self.round_start = RoundStart::default();
            self.has_met_opponent = true;
            self.state = State::Playing;
        }

        let own_seat = session.seat();
        for event in self.online.events() {
            self.effects
                .add(event.seat ^ own_seat, event.what, services.seconds());
            services.platform.speaker.event(&event, Some(own_seat));
        }

        let was_in_match = matches!(self.state, State::Playing | State::AskingToForfeit(_));
        if was_in_match && !self.online.is_in_match() {
            let results = Results::new(session.replay(), Some(own_seat), false, services);
            self.state = State::Over(results);
        }
    }

    fn draw_lobby(&mut self, view: &mut View) -> Option<Navigation> {
        let has_opponent = self.online.room.members().len() > 1;
        self.has_met_opponent |= has_opponent;
        // Nobody else can enter a quick match's room, so the search starts over.
        let is_quick_match = self.plan.room.is_none();
        if is_quick_match && self.has_met_opponent && !has_opponent {
            return Some(Navigation::Replace(Route::room(self.plan.clone())));
        }
        self.lobby.draw(view, &mut self.plan, &mut self.online)
    }

    fn draw_stage(&mut self, view: &mut View) {
        let (Some(session), Some(game)) = (self.online.room.session(), self.online.preview())
        else {
            return;
        };
        let round_start = self
            .round_start
            .follow(session.replay(), session.confirmed_state());
        let mut scene = Scene::new(session.replay(), &game, round_start);
        scene.confirmed = session.confirmed_state();
        scene.first_seat = session.seat();
        scene.stage().draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );

        if self.online.is_in_match() {
            connection::draw(view, session, self.online.room.spectators());
        }
    }

    fn ask_to_forfeit(&mut self) {
        // The menu takes the keys, so the game would never hear them go up.
        if let Some(keyboard) = self.online.seat.as_mut().and_then(Seat::keyboard) {
            for key in Key::ALL {
                keyboard.assume(key, false);
            }
        }
        self.state = State::AskingToForfeit(Menu::default());
    }
}

fn draw_forfeit_question(menu: &mut Menu, view: &mut View) -> Option<Answer> {
    let card = view.card(460.0, 234.0);
    let style = Text::bold(28.0, theme::TEXT).centered();
    view.canvas.text(
        card.center_top() + vec2(0.0, 18.0),
        "The match is still running",
        &style,
    );

    let mut rows = Rows::new(menu, view, card.with_min_y(card.top() + 70.0));
    let mut answer = None;
    if rows.back_button("Keep playing") {
        answer = Some(Answer::KeepPlaying);
    }
    if rows.button("Forfeit") {
        answer = Some(Answer::Forfeit);
    }
    answer
}

fn rematch_label(online: &Online) -> &'static str {
    match online.room.members().iter().find(|member| !member.is_local) {
        Some(opponent) if opponent.ready => "Accept the rematch",
        Some(_) => "Rematch",
        None => "Wait for an opponent",
    }
}

impl Screen for OnlineDuel {
    fn title(&self) -> &'static str {
        match (&self.state, self.online.room.session()) {
            (State::Over(results), _) => results.title(),
            (State::Playing | State::AskingToForfeit(_), Some(session)) => {
                play_title(session.state())
            }
            _ => "Lobby",
        }
    }

    fn detail(&self) -> Option<String> {
        Some(match &self.state {
            State::Failed(failure) => failure.error.to_string(),
            _ => attendance(&self.online),
        })
    }

    fn update(&mut self, services: &mut Services) {
        let updated = self.online.update(services.now);
        self.pass_on_messages(services);
        self.follow_match(services);
        // A failed room repeats its error, so the error can wait until the results have been read.
        if let Err(error) = updated
            && matches!(self.state, State::Lobby)
        {
            self.state = State::Failed(Failure::new(error));
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if !matches!(self.state, State::Lobby | State::Failed(_)) {
            self.draw_stage(view);
        }
        match &mut self.state {
            State::Lobby => return self.draw_lobby(view),
            State::Failed(failure) => return failure.draw(view),
            State::Playing => {
                if view.menu_button() {
                    self.ask_to_forfeit();
                }
            }
            State::AskingToForfeit(menu) => {
                match draw_forfeit_question(menu, view)? {
                    Answer::KeepPlaying => {}
                    Answer::Forfeit => self.online.room.resign(),
                }
                self.state = State::Playing;
            }
            State::Over(results) => {
                let replay = self.online.room.session()?.replay();
                match results.draw(view, replay, rematch_label(&self.online))? {
                    Choice::Navigate(navigation) => return Some(navigation),
                    Choice::PlayAgain => {
                        self.online.room.set_ready(true);
                        self.state = State::Lobby;
                    }
                }
            }
        }
        None
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        match self.state {
            State::Playing => self
                .online
                .seat
                .iter_mut()
                .filter_map(Seat::keyboard)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A match could start at any moment.
    fn can_be_covered(&mut self) -> bool {
        false
    }

    fn music(&self) -> Option<Mood> {
        match self.state {
            State::Lobby | State::Failed(_) => Some(Mood::menu()),
            State::Playing | State::AskingToForfeit(_) => {
                let session = self.online.room.session()?;
                let setup = &session.replay().header().setup;
                Some(Mood::of(
                    setup,
                    session.confirmed_state(),
                    Some(session.seat()),
                ))
            }
            State::Over(_) => None,
        }
    }

    fn close(&mut self, _services: &mut Services) -> Closing {
        self.online.room.set_ready(false);
        self.online.room.resign();
        if self.online.room.can_leave() {
            Closing::Done
        } else {
            Closing::Pending
        }
    }
}
