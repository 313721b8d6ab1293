//! A game on this machine, from its countdown to its results.

use std::path::{Path, PathBuf};

use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_input::Keyboard;
use twinwell_launch::Plan;
use twinwell_play::{Holes, LocalMatch, Pause, Seat, started_with_hold};
use twinwell_render::Effects;
use twinwell_replay::Ending;
use twinwell_scene::{RoundStart, Scene, play_title};
use twinwell_settings::Control;
use twinwell_sim::Mode;
use twinwell_storage::Destination;

use super::{
    pause_menu::{PauseChoice, PauseMenu},
    race::Race,
    ranking::Ranking,
    recipe::Recipe,
};
use crate::{
    opening::open_saved_replay,
    records::pause_that_cost_record,
    route::{Navigation, Route},
    screen::{Closing, Screen},
    screens::results::{Choice, Results},
    services::Services,
    takeover::Takeover,
    ui::View,
};

pub(crate) struct LocalGame {
    game: LocalMatch,
    recipe: Recipe,
    state: State,
    race: Option<Race>,
    ranking: Ranking,
    effects: Effects,
    round_start: RoundStart,
    /// What Resume offered before this game, and offers again unless this one is left unfinished.
    earlier_unfinished: Option<PathBuf>,
}

enum State {
    /// The keys belong to the game.
    Playing(Clock),
    Paused {
        menu: PauseMenu,
        resumes_as: Clock,
    },
    Over(Box<Results>),
}

#[derive(Clone, Copy)]
enum Clock {
    Running,
    /// Follows an undo. If the clock ran on, a piece that had topped out would at once do so again.
    WaitingForKey,
}

impl State {
    fn paused(heading: &'static str, resumes_as: Clock) -> Self {
        Self::Paused {
            menu: PauseMenu::new(heading),
            resumes_as,
        }
    }
}

impl LocalGame {
    pub(crate) fn start(plan: Box<Plan>, services: &mut Services) -> Option<Self> {
        if !plan.remarks.is_empty() {
            services.tell(plan.remarks.join(" "));
        }
        let recipe = Recipe::Plan(plan);
        let game = recipe.start(services)?;
        Some(Self::new(
            game,
            recipe,
            State::Playing(Clock::Running),
            services,
        ))
    }

    /// Starts paused, so that the player's hands can find the keys first.
    pub(crate) fn take_over(takeover: Takeover, services: &mut Services) -> Option<Self> {
        let recipe = Recipe::Takeover(takeover);
        let game = recipe.start(services)?;
        let state = State::paused("Take over", Clock::Running);
        Some(Self::new(game, recipe, state, services))
    }

    /// Plays on from the end of an unfinished solo game, into the same file.
    pub(crate) fn resume(path: &Path, services: &mut Services) -> Option<Self> {
        // A file that does not open must not be offered again.
        services.update_records(|records| records.unfinished = None);
        let saved = open_saved_replay(path, services)?;
        let header = saved.header();
        if header.setup.mode == Mode::Duel {
            return None;
        }

        let mut plan = Plan::new(header.setup.mode);
        plan.setup = header.setup.clone();
        if header.seed_chosen {
            plan.seed = Some(header.seed);
        }
        plan.starts_with_hold = started_with_hold(&saved);
        let mut game = LocalMatch::continuing(
            saved.branch(saved.frames(), header.origin),
            vec![Seat::Keys(Keyboard::default())],
            Holes::Secret,
            Destination::File(services.platform.storage.clone(), path.into()),
        );
        game.starts_with_hold = plan.starts_with_hold;
        let state = State::paused("Welcome back", Clock::Running);
        Some(Self::new(
            game,
            Recipe::Plan(Box::new(plan)),
            state,
            services,
        ))
    }

    fn new(game: LocalMatch, recipe: Recipe, state: State, services: &mut Services) -> Self {
        let mut ranking = Ranking::default();
        if matches!(state, State::Playing(_)) {
            ranking.begin(&game, services);
        }
        let screen = Self {
            game,
            ranking,
            race: recipe.race(),
            recipe,
            state,
            effects: Effects::default(),
            round_start: RoundStart::default(),
            earlier_unfinished: services.records.unfinished.clone(),
        };
        screen.record_resumable(services);
        screen
    }

    fn is_solo(&self) -> bool {
        self.game.setup().mode != Mode::Duel
    }

    /// The player's seat, if exactly one person is playing.
    fn own_seat(&self) -> Option<usize> {
        match self.game.seats[..] {
            [Seat::Keys(_), Seat::Keys(_)] => None,
            [Seat::Keys(_), ..] => Some(0),
            [_, Seat::Keys(_)] => Some(1),
            _ => None,
        }
    }

    /// Records which game Resume offers. That is also done as a game starts, in case of a crash.
    fn record_resumable(&self, services: &mut Services) {
        if !self.is_solo() || self.game.has_bot() {
            return;
        }
        let unfinished = match self.game.saver.path() {
            Some(path) if !self.game.game().is_over() => Some(path.to_owned()),
            _ => self.earlier_unfinished.clone(),
        };
        services.update_records(|records| records.unfinished = unfinished);
    }

    fn restart(&mut self, services: &mut Services) {
        let Some(fresh) = self.recipe.start(services) else {
            return;
        };
        self.game.stop(Ending::Interrupted);
        self.game = fresh;
        if matches!(self.recipe, Recipe::Plan(_)) {
            self.ranking.begin(&self.game, services);
        }
        self.state = State::Playing(Clock::Running);
        self.effects = Effects::default();
        self.round_start = RoundStart::default();
        self.record_resumable(services);
    }

    fn undo(&mut self) {
        let clock = if self.game.undo() {
            Clock::WaitingForKey
        } else {
            Clock::Running
        };
        self.state = State::Playing(clock);
        self.effects = Effects::default();
    }

    fn pause(&mut self) {
        if let State::Playing(clock) = self.state {
            self.game.pause();
            self.state = State::paused("Paused", clock);
        }
    }

    fn play_frames(&mut self, services: &mut Services) {
        let own_seat = self.own_seat();
        let seconds = services.seconds();
        self.game.update(services.now, &mut |event| {
            let side = event.seat ^ own_seat.unwrap_or(0);
            self.effects.add(side, event.what, seconds);
            services.platform.speaker.event(&event, own_seat);
        });
        if let Some(race) = &mut self.race {
            race.keep_pace(self.game.game(), &mut self.effects, seconds);
        }
        if self.game.has_ended() {
            self.show_results(services);
        }
    }

    fn show_results(&mut self, services: &mut Services) {
        if let Some(reason) = self.game.forfeit() {
            services.warn(reason);
        }
        let replay = self.game.replay();
        let mut is_best = false;
        if self.is_solo() {
            services.update_records(|records| {
                is_best = records.submit(&self.game);
            });
        }
        let results = Results::new(replay, self.own_seat(), is_best, services);
        self.state = State::Over(Box::new(results));
        self.record_resumable(services);
    }

    fn update_ranking(&mut self, services: &mut Services) {
        let seed = self.game.replay().header().seed;
        let was_ranked = self.ranking.is_ranked();
        self.ranking.update(&mut self.game, services);
        // A ticket gives the game another seed, and so another file.
        if self.game.replay().header().seed != seed {
            self.record_resumable(services);
        }

        let why_no_record = self.why_no_record();
        if let State::Over(results) = &mut self.state {
            results.remark = why_no_record.map(String::from).or(self.ranking.remark());
            if self.ranking.is_ranked() && !was_ranked {
                self.ranking.add_to(results);
                results.on_signed(self.game.replay(), services);
            }
        }
    }

    fn why_no_record(&self) -> Option<&'static str> {
        Some(match pause_that_cost_record(&self.game)? {
            Pause::Paused => "A paused game sets no record",
            Pause::Resumed => "A resumed game sets no record",
            Pause::Stalled => "The game stood still, so it sets no record",
        })
    }

    fn draw_stage(&mut self, view: &mut View) {
        let preview = self.game.preview();
        let replay = self.game.replay();
        let round_start = self.round_start.follow(replay, self.game.game());
        let mut scene = Scene::new(replay, &preview, round_start);
        scene.first_seat = self.own_seat().unwrap_or(0);

        let mut stage = scene.stage();
        stage.wells[0].hides_queue = self.ranking.hides_queue();
        if let Some(race) = &self.race {
            race.add_to(&mut stage, &preview);
        }
        stage.draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );
    }
}

impl Screen for LocalGame {
    fn title(&self) -> &'static str {
        match &self.state {
            State::Playing(_) => play_title(self.game.game()),
            State::Paused { .. } => "Paused",
            State::Over(results) => results.title(),
        }
    }

    fn detail(&self) -> Option<String> {
        match &self.state {
            State::Playing(_) => self.ranking.remark(),
            State::Paused { .. } => self.why_no_record().map(String::from),
            State::Over(results) => Some(results.description()),
        }
    }

    fn update(&mut self, services: &mut Services) {
        services.warn_of_each(self.game.saver.take_warnings());
        if matches!(self.state, State::Playing(Clock::WaitingForKey))
            && self
                .keyboards()
                .iter()
                .any(|keyboard| keyboard.has_presses())
        {
            self.state = State::Playing(Clock::Running);
        }
        if matches!(self.state, State::Playing(Clock::Running)) {
            self.play_frames(services);
        }
        self.update_ranking(services);
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        self.draw_stage(view);
        if !matches!(self.state, State::Over(_)) {
            self.ranking.draw(view);
        }
        if matches!(self.state, State::Playing(_)) && view.menu_button() {
            self.pause();
        }
        let remark = self.why_no_record();
        match &mut self.state {
            State::Playing(_) => {}
            State::Paused { menu, resumes_as } => match menu.draw(view, remark)? {
                PauseChoice::Play => self.state = State::Playing(*resumes_as),
                PauseChoice::Restart => self.restart(view.services),
                PauseChoice::Settings => return Some(Navigation::Push(Route::Settings)),
                PauseChoice::Leave => return Some(Navigation::Back),
            },
            State::Over(results) => match results.draw(view, self.game.replay(), "Play again")? {
                Choice::PlayAgain => self.restart(view.services),
                Choice::Navigate(navigation) => return Some(navigation),
            },
        }
        None
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        match self.state {
            State::Playing(_) => self
                .game
                .seats
                .iter_mut()
                .filter_map(Seat::keyboard)
                .collect(),
            State::Paused { .. } | State::Over(_) => Vec::new(),
        }
    }

    fn on_shortcut(&mut self, control: Control, services: &mut Services) {
        // Against an opponent, a stray key must not throw the match away.
        let may_restart = self.is_solo() || matches!(self.state, State::Over(_));
        let may_undo =
            self.game.setup().mode == Mode::Practice && !matches!(self.state, State::Paused { .. });
        match control {
            Control::Restart if may_restart => self.restart(services),
            Control::Undo if may_undo => self.undo(),
            _ => {}
        }
    }

    fn on_focus_lost(&mut self) {
        self.pause();
    }

    fn music(&self) -> Option<Mood> {
        match self.state {
            State::Playing(_) => Some(Mood::of(
                self.game.setup(),
                self.game.game(),
                self.own_seat(),
            )),
            State::Paused { .. } | State::Over(_) => None,
        }
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        if self.ranking.is_worth_waiting(services.now) {
            return Closing::Pending;
        }
        let is_duel_under_way = !self.is_solo() && self.game.saver.has_new_pieces(self.game.game());
        let ending = match self.own_seat() {
            Some(seat) if is_duel_under_way => Ending::Forfeit(seat as u8),
            _ => Ending::Interrupted,
        };
        self.game.stop(ending);
        services.warn_of_each(self.game.saver.take_warnings());
        self.record_resumable(services);
        Closing::Done
    }
}
