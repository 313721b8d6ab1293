//! A player's stay in a room: the lobby, a match, its results, and then the lobby again.

use egui::{Rect, vec2};
use twinwell_audio::{Mood, Sound};
use twinwell_input::Keyboard;
use twinwell_launch::{Link, RoomPlan};
use twinwell_play::{Online, Seat};
use twinwell_scene::play_title;
use twinwell_settings::Control;
use twinwell_text::printable;

use super::{
    address_bar, connection,
    failure::Failure,
    forfeit::{Answer, draw_forfeit_question, release_keys},
    interruption::{Interruption, whole_seconds},
    lobby::Lobby,
    progress::{self, Progress, Status},
    quick_match::QuickLobby,
    rules::RulesWatch,
    wells::Wells,
};
use crate::{
    route::Navigation,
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
    lobby: AnyLobby,
    progress: Progress,
    rules: RulesWatch,
    /// Whether we entered by a ticket. A quick match is then in its pair's room, and has no queue.
    came_back: bool,
    /// The room's count of matches, as of the one that `wells` belongs to.
    match_number: u32,
    /// The room's count of last signatures, as of what the results show.
    final_signatures: usize,
    wells: Wells,
    /// The second of the countdown after a rejoin that was last sounded.
    counted: Option<u64>,
}

enum AnyLobby {
    Room(Lobby),
    Quick(Box<QuickLobby>),
}

enum State {
    Rejoining(Menu),
    Lobby,
    /// The keys belong to the game. The menu is that of an interruption.
    Playing(Menu),
    /// An online match cannot pause, so it runs on behind this menu.
    AskingToForfeit(Menu),
    Over(Box<Results>),
    Failed(Failure),
    /// The page is being left.
    Away,
}

impl OnlineDuel {
    pub(crate) fn new(mut plan: RoomPlan, mut online: Online) -> Self {
        if online.reserve_named_file() {
            plan.file = None;
        }
        let came_back = online.room.is_rejoining();
        Self {
            state: if came_back {
                State::Rejoining(Menu::default())
            } else {
                State::Lobby
            },
            lobby: if plan.is_quick_match() {
                AnyLobby::Quick(Box::default())
            } else {
                AnyLobby::Room(Lobby::default())
            },
            plan,
            online,
            progress: Progress::default(),
            rules: RulesWatch::default(),
            came_back,
            match_number: 0,
            final_signatures: 0,
            wells: Wells::default(),
            counted: None,
        }
    }

    fn status(&self) -> Status {
        self.progress.status(&self.online, &self.plan)
    }

    fn interruption(&self) -> Option<Interruption> {
        Interruption::of(self.online.room.session()?)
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

    fn follow_lobby(&mut self, services: &mut Services) {
        if matches!(self.state, State::Rejoining(_)) && !self.online.room.is_rejoining() {
            self.state = State::Lobby;
            if self.plan.is_quick_match() {
                // That match is gone, and the next one must have the player's own rounds.
                self.plan.forget_ticket();
                self.send_profile(services);
            }
        }
        let has_arrived = self.progress.update(&self.online, services.now);
        if has_arrived && matches!(self.state, State::Lobby) {
            services.platform.speaker.play(Sound::OpponentFound);
        }

        self.rules.update(&self.online, services.now);
        match &mut self.lobby {
            AnyLobby::Quick(lobby) => lobby.warm_up.update(services),
            // A creator who reloads comes back as our guest, and should find their rounds here.
            AnyLobby::Room(_) => {
                if let Some(offered) = self.rules.offered()
                    && self.plan.first_to != Some(offered.first_to)
                {
                    self.plan.first_to = Some(offered.first_to);
                    self.send_profile(services);
                }
            }
        }
    }

    /// Moves into and out of a match as the room does, and shows its events.
    fn follow_match(&mut self, services: &mut Services) {
        let Some(session) = self.online.room.session() else {
            return;
        };
        if self.match_number != self.online.room.matches() {
            self.match_number = self.online.room.matches();
            self.plan.file = None;
            self.wells = Wells::default();
            self.state = State::Playing(Menu::default());
            let is_rejoined = self.came_back && self.match_number == 1;
            if let AnyLobby::Quick(lobby) = &mut self.lobby {
                lobby.warm_up.stop();
                let opponent = &session.replay().header().names[1 - session.seat()];
                if !is_rejoined {
                    services.tell(format!("Your opponent is {}", printable(opponent)));
                }
            }
        }

        let second = session.resumes_in().map(whole_seconds);
        if second != self.counted {
            self.counted = second;
            let sound = second.map_or(Sound::MenuConfirm, |_| Sound::MenuMove);
            services.platform.speaker.play(sound);
        }

        let own_seat = session.seat();
        self.wells
            .show_events(self.online.events(), own_seat, services);

        let was_in_match = matches!(self.state, State::Playing(_) | State::AskingToForfeit(_));
        if was_in_match && !self.online.is_in_match() {
            let results = Results::new(session.replay(), Some(own_seat), false, services);
            self.state = State::Over(Box::new(results));
        } else if let State::Over(results) = &mut self.state
            && self.online.room.final_signatures() > self.final_signatures
        {
            results.on_signed(session.replay(), services);
        }
        self.final_signatures = self.online.room.final_signatures();
    }

    fn draw_rejoining(&mut self, view: &mut View) -> Option<Navigation> {
        let size = vec2(520.0, Status::HEIGHT + 116.0);
        let area = Rect::from_center_size(view.area.center(), size);
        self.status().draw(view, area);

        let State::Rejoining(menu) = &mut self.state else {
            return None;
        };
        let mut rows = Rows::new(menu, view, area.with_min_y(area.bottom() - 100.0));
        let is_leaving = rows.back_button("Back");
        if rows.button_with_note("Give up", "Start a new match instead") {
            self.online.give_up_rejoining();
            return Some(Navigation::enter_again(&self.plan));
        }
        is_leaving.then_some(Navigation::Back)
    }

    fn draw_lobby(&mut self, view: &mut View) -> Option<Navigation> {
        let status = self.status();
        let (plan, online) = (&mut self.plan, &mut self.online);
        let navigation = match &mut self.lobby {
            AnyLobby::Room(lobby) => lobby.draw(view, plan, online, &mut self.rules, &status),
            AnyLobby::Quick(lobby) => {
                let is_alone_and_ready = matches!(&online.room.members()[..], [own] if own.ready);
                if self.came_back && is_alone_and_ready {
                    return Some(Navigation::enter_again(plan));
                }
                lobby.draw(view, plan, online, &status)
            }
        };
        self.send_profile(view.services);
        navigation
    }

    fn send_profile(&mut self, services: &mut Services) {
        let profile = self.plan.profile(&services.settings, services.now);
        services.or_warn(self.online.room.set_profile(&profile));
    }

    fn draw_results(&mut self, view: &mut View) -> Option<Navigation> {
        let State::Over(results) = &mut self.state else {
            return None;
        };
        let change = self.rules.change();
        let label = match change {
            Some(_) => "See the new rules",
            None => rematch_label(&self.online, &self.plan),
        };
        results.remark.clone_from(&change);
        match results.draw(view, self.online.room.session()?.replay(), label)? {
            Choice::Navigate(navigation) => return Some(navigation),
            Choice::PlayAgain if change.is_some() => self.rules.show(view.services.now),
            Choice::PlayAgain => self.online.room.set_ready(true),
        }
        self.state = State::Lobby;
        None
    }

    fn draw_stage(&mut self, view: &mut View) {
        let (Some(session), Some(game)) = (self.online.room.session(), self.online.preview())
        else {
            return;
        };
        self.wells.draw(view, session, &game);
        if self.online.is_in_match() {
            connection::draw(view, session, self.online.room.spectators());
        }
    }

    fn ask_to_forfeit(&mut self) {
        if let Some(seat) = &mut self.online.seat {
            release_keys(seat);
        }
        self.state = State::AskingToForfeit(Menu::default());
    }
}

fn rematch_label(online: &Online, plan: &RoomPlan) -> &'static str {
    match online.room.members().iter().find(|member| !member.is_local) {
        Some(opponent) if opponent.ready => "Accept the rematch",
        Some(_) => "Rematch",
        None if plan.is_quick_match() => "Find another opponent",
        None => "Wait for an opponent",
    }
}

impl Screen for OnlineDuel {
    fn title(&self) -> &'static str {
        match (&self.state, self.online.room.session()) {
            (State::Over(results), _) => results.title(),
            (State::Rejoining(_), _) => "Rejoining",
            (State::Playing(_) | State::AskingToForfeit(_), Some(session)) => {
                match self.interruption() {
                    Some(Interruption::Waiting { .. }) => "Waiting",
                    Some(Interruption::Countdown) => "Get ready",
                    None => play_title(session.state()),
                }
            }
            _ => "Lobby",
        }
    }

    fn detail(&self) -> Option<String> {
        match &self.state {
            State::Failed(failure) => Some(failure.error.to_string()),
            State::Over(results) => Some(results.description()),
            State::Playing(_) | State::AskingToForfeit(_) => {
                Some(self.interruption()?.description())
            }
            State::Rejoining(_) | State::Lobby | State::Away => {
                let mut description = progress::description(&self.online, &self.status());
                if let Some(change) = self.rules.change() {
                    description += &format!(". {change}");
                }
                Some(description)
            }
        }
    }

    fn link(&self, services: &Services) -> Option<Link> {
        if self.plan.is_quick_match() {
            return Some(address_bar::of_venue(self.online.ticket_venue()?, services));
        }
        let first_to = self.plan.entrant(&services.settings).first_to;
        address_bar::of_plan(&self.plan, Some(first_to), services)
    }

    fn update(&mut self, services: &mut Services) {
        if matches!(self.state, State::Away) {
            return;
        }
        let updated = self.online.update(services.now);
        self.pass_on_messages(services);
        self.follow_match(services);
        self.follow_lobby(services);
        // A failed room repeats its error, so the error can wait until the results have been read.
        if let Err(error) = updated
            && matches!(self.state, State::Lobby | State::Rejoining(_))
        {
            self.state = State::Failed(Failure::new(error, services.now));
            if let AnyLobby::Quick(lobby) = &mut self.lobby {
                lobby.warm_up.stop();
            }
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if let State::Playing(_) | State::AskingToForfeit(_) | State::Over(_) = self.state {
            self.draw_stage(view);
        }
        let interruption = self.interruption();
        match &mut self.state {
            State::Rejoining(_) => return self.draw_rejoining(view),
            State::Lobby => return self.draw_lobby(view),
            State::Failed(failure) => {
                if !self.came_back && failure.has_found_own_seat(&self.plan, view.services) {
                    return Some(Navigation::enter_again(&self.plan));
                }
                return failure.draw(view, &self.plan);
            }
            State::Over(_) => return self.draw_results(view),
            State::Away => {}
            State::Playing(menu) => {
                if interruption.is_some_and(|interruption| interruption.draw(view, menu)) {
                    self.online.room.stop_waiting();
                }
                if view.menu_button() {
                    self.ask_to_forfeit();
                }
            }
            State::AskingToForfeit(menu) => {
                match draw_forfeit_question(menu, view)? {
                    Answer::KeepPlaying => {}
                    Answer::Forfeit => self.online.room.resign(),
                }
                self.state = State::Playing(Menu::default());
            }
        }
        None
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        let has_menu = self.interruption().is_some_and(|halt| halt.has_menu());
        let keyboard = match (&self.state, &mut self.lobby) {
            (State::Playing(_), _) if !has_menu => {
                self.online.seat.as_mut().and_then(Seat::keyboard)
            }
            (State::Lobby, AnyLobby::Quick(lobby)) => lobby.warm_up.keyboard(),
            _ => None,
        };
        keyboard.into_iter().collect()
    }

    fn on_shortcut(&mut self, control: Control, services: &mut Services) {
        if let (Control::Restart, AnyLobby::Quick(lobby)) = (control, &mut self.lobby) {
            lobby.warm_up.restart(services);
        }
    }

    /// A match could start at any moment.
    fn can_be_covered(&mut self) -> bool {
        false
    }

    fn music(&self) -> Option<Mood> {
        match self.state {
            State::Rejoining(_) | State::Lobby | State::Failed(_) => Some(Mood::menu()),
            State::Playing(_) | State::AskingToForfeit(_) => {
                Some(Wells::mood(self.online.room.session()?))
            }
            State::Over(_) | State::Away => None,
        }
    }

    fn on_page_left(&mut self) {
        self.online.step_away();
        self.state = State::Away;
    }

    fn close(&mut self, _services: &mut Services) -> Closing {
        if matches!(self.state, State::Away) {
            return Closing::Done;
        }
        self.online.room.set_ready(false);
        self.online.room.resign();
        if self.online.room.can_leave() {
            Closing::Done
        } else {
            Closing::Pending
        }
    }
}
