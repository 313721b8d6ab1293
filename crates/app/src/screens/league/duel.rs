//! A ranked duel: signing in, the queue, the match and its results.

use std::time::Duration;

use twinwell_audio::{Mood, Sound};
use twinwell_input::Keyboard;
use twinwell_launch::{Admission, RankedMarker, RankedPlan, remember_league_key};
use twinwell_league_api::http::Player;
use twinwell_league_client::{Account, Pending, live::DuelStage};
use twinwell_play::Ranked;
use twinwell_scene::play_title;
use twinwell_settings::Control;
use twinwell_text::printable;

use super::{
    halt::Halt,
    name::{Answer, NameCard},
    outcome::Outcome,
    problem::{ProblemCard, Reaction},
    queue::{self, Queue},
};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::{Closing, Screen},
    screens::{
        online::{self, Wells, draw_forfeit_question, release_keys},
        results::Choice,
    },
    services::Services,
    ui::{Menu, View},
};

/// On leaving a match, the league has this long to hear of the forfeit and send the replay.
const LEAVING_TIME: Duration = Duration::from_secs(3);

pub(crate) struct RankedDuel {
    plan: RankedPlan,
    account: Account,
    state: State,
    queue: Queue,
    /// `None` until the player is signed in.
    entered: Option<Entered>,
    wells: Wells,
    /// While the match runs.
    marker: Option<RankedMarker>,
}

struct Entered {
    ranked: Ranked,
    player: Player,
}

enum State {
    Naming(NameCard),
    /// It gives `None` for a player who has no name yet.
    SigningIn(Pending<Option<Admission>>),
    Queueing,
    Playing,
    /// The match runs on behind this menu.
    AskingToForfeit(Menu),
    Over(Box<Outcome>),
    Failed(ProblemCard),
    Leaving {
        until: Duration,
    },
    /// The page may only be reloading, so the match is not forfeited.
    Away,
}

impl RankedDuel {
    pub(crate) fn new(plan: RankedPlan, services: &mut Services) -> Option<Self> {
        let account = services.account_as(plan.name.as_deref())?;
        Some(Self {
            state: State::SigningIn(sign_in(account.clone())),
            plan,
            account,
            queue: Queue::default(),
            entered: None,
            wells: Wells::default(),
            marker: None,
        })
    }

    fn ranked(&self) -> Option<&Ranked> {
        Some(&self.entered.as_ref()?.ranked)
    }

    fn is_in_match(&self) -> bool {
        matches!(self.state, State::Playing | State::AskingToForfeit(_))
    }

    fn enter_again(&self) -> Navigation {
        let mut plan = self.plan.clone();
        // The league has a name by now, and a named file holds only the first match.
        plan.name = None;
        if matches!(self.state, State::Over(_)) {
            plan.file = None;
        }
        Navigation::Replace(Route::League(LeagueRoute::Duel(Box::new(plan))))
    }

    fn fail(&mut self, problem: impl std::fmt::Display) {
        self.queue.warm_up.stop();
        self.state = State::Failed(ProblemCard::new("The duel cannot be played", problem));
    }

    fn ask_for_name(&mut self, card: NameCard) {
        self.queue.warm_up.stop();
        self.state = State::Naming(card);
    }

    fn follow_sign_in(&mut self, services: &mut Services) {
        let State::SigningIn(pending) = &mut self.state else {
            return;
        };
        let admission = match pending.take() {
            None => return,
            Some(Ok(Some(admission))) => admission,
            Some(Ok(None)) => return self.ask_for_name(NameCard::default()),
            Some(Err(error)) if error.is_about_name() => {
                return self.ask_for_name(NameCard::because(&error));
            }
            Some(Err(error)) => return self.fail(error),
        };
        let storage = services.platform.storage.clone();
        let address = self.account.league().address();
        if let Some(warning) = remember_league_key(&*storage, address, admission.league.key) {
            services.warn(warning);
        }
        self.entered = Some(Entered {
            ranked: (self.plan).enter(&self.account, &admission, &services.settings, &storage),
            player: admission.player,
        });
        self.state = State::Queueing;
    }

    fn follow_match(&mut self, services: &mut Services) {
        let Some(Entered { ranked, .. }) = &mut self.entered else {
            return;
        };
        let updated = ranked.update(services.now);
        services.warn_of_each(ranked.file.take_warnings());
        if matches!(self.state, State::Leaving { .. }) {
            return;
        }
        if let Err(error) = updated {
            return self.fail(error);
        }
        let Some(session) = ranked.duel.session() else {
            if ranked.duel.verdict().is_some() {
                self.fail("the match ended before you had your seat; your profile has its result");
            }
            return;
        };

        let own_seat = session.seat();
        if matches!(self.state, State::Queueing) {
            self.state = State::Playing;
            self.queue.warm_up.stop();
            let players = ranked.duel.players();
            self.wells.ratings = Some([players[0].rating, players[1].rating]);
            let opponent = &players[1 - own_seat];
            let (storage, league) = (&*services.platform.storage, self.account.league().address());
            self.marker = RankedMarker::create(storage, league, &opponent.name);
            let name = printable(&opponent.name);
            let bot = if opponent.is_bot { "a bot " } else { "" };
            services.tell(format!(
                "Your opponent is {name}, {bot}rated {:.0}",
                opponent.rating
            ));
            services.platform.speaker.play(Sound::OpponentFound);
        }
        self.wells.show_events(ranked.events(), own_seat, services);
        if let Some((record, replay)) = ranked.duel.verdict() {
            let outcome = Outcome::new(record, replay, own_seat, &self.account, services);
            self.state = State::Over(Box::new(outcome));
            self.remove_marker();
        } else if let Some(marker) = &mut self.marker {
            marker.renew(services.now);
        }
    }

    fn remove_marker(&mut self) {
        if let Some(marker) = self.marker.take() {
            marker.remove();
        }
    }

    fn draw_match(&mut self, view: &mut View) -> Option<Navigation> {
        let ranked = &mut self.entered.as_mut()?.ranked;
        let session = ranked.duel.session()?;
        self.wells.draw(view, session, &ranked.preview()?);

        match &mut self.state {
            State::Over(outcome) => {
                return match outcome.draw(view, session.replay())? {
                    Choice::PlayAgain => Some(self.enter_again()),
                    Choice::Navigate(navigation) => Some(navigation),
                };
            }
            State::AskingToForfeit(menu) => {
                if matches!(draw_forfeit_question(menu, view)?, online::Answer::Forfeit) {
                    ranked.duel.resign();
                }
                self.state = State::Playing;
            }
            _ => {
                match Halt::of(ranked) {
                    Some(halt) => halt.draw(view),
                    None => online::draw_connection(view, session, 0),
                }
                if view.menu_button() {
                    release_keys(&mut ranked.seat);
                    self.state = State::AskingToForfeit(Menu::default());
                }
            }
        }
        None
    }
}

fn sign_in(account: Account) -> Pending<Option<Admission>> {
    Pending::new(async move {
        if account.chosen_name().is_none() && account.registered_name().await?.is_none() {
            return Ok(None);
        }
        Admission::ask(account).await.map(Some)
    })
}

impl Screen for RankedDuel {
    fn title(&self) -> &'static str {
        let session = self.ranked().and_then(|ranked| ranked.duel.session());
        match (&self.state, session) {
            (State::Naming(_), _) => NameCard::TITLE,
            (State::Over(outcome), _) => outcome.results.title(),
            (_, Some(session)) if self.is_in_match() => play_title(session.state()),
            _ => "Ranked duel",
        }
    }

    fn detail(&self) -> Option<String> {
        match &self.state {
            State::Naming(card) => card.problem(),
            State::Failed(card) => Some(card.description()),
            State::Over(outcome) => Some(outcome.results.description()),
            State::SigningIn(_) | State::Queueing => {
                let stage = self.ranked().map(|ranked| ranked.duel.stage());
                Some(queue::status(stage).headline)
            }
            State::Playing | State::AskingToForfeit(_) => {
                Some(Halt::of(self.ranked()?)?.description())
            }
            State::Leaving { .. } | State::Away => None,
        }
    }

    fn update(&mut self, services: &mut Services) {
        self.queue.warm_up.update(services);
        match &mut self.state {
            State::SigningIn(_) => self.follow_sign_in(services),
            State::Over(outcome) => outcome.update(services),
            State::Naming(_) | State::Failed(_) | State::Away => {}
            _ => self.follow_match(services),
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        match &mut self.state {
            State::Naming(card) => match card.draw(view, &self.account)? {
                Answer::Named(_) => Some(self.enter_again()),
                Answer::Back => Some(Navigation::Back),
            },
            State::SigningIn(_) | State::Queueing => {
                let entered = self.entered.as_ref();
                let entered = entered.map(|it| (&it.player, it.ranked.duel.stage()));
                self.queue.draw(view, entered)
            }
            State::Failed(card) => match card.draw(view)? {
                Reaction::TryAgain => Some(self.enter_again()),
                Reaction::Back => Some(Navigation::Back),
            },
            State::Playing | State::AskingToForfeit(_) | State::Over(_) => self.draw_match(view),
            State::Leaving { .. } | State::Away => None,
        }
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        let keyboard = match (&self.state, &mut self.entered) {
            (State::Playing, Some(entered)) => entered.ranked.seat.keyboard(),
            _ => self.queue.warm_up.keyboard(),
        };
        keyboard.into_iter().collect()
    }

    fn on_shortcut(&mut self, control: Control, services: &mut Services) {
        if control == Control::Restart {
            self.queue.warm_up.restart(services);
        }
    }

    /// Until the results, a match could start at any moment.
    fn can_be_covered(&mut self) -> bool {
        matches!(self.state, State::Over(_) | State::Failed(_))
    }

    fn music(&self) -> Option<Mood> {
        match self.state {
            State::Playing | State::AskingToForfeit(_) => {
                Some(Wells::mood(self.ranked()?.duel.session()?))
            }
            State::Over(_) | State::Away => None,
            _ => Some(Mood::menu()),
        }
    }

    fn on_page_left(&mut self) {
        self.state = State::Away;
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        self.queue.warm_up.stop();
        if self.is_in_match() {
            let until = services.now + LEAVING_TIME;
            self.state = State::Leaving { until };
        }
        let Some(Entered { ranked, .. }) = &mut self.entered else {
            return Closing::Done;
        };
        match self.state {
            State::Away => return Closing::Done,
            State::Leaving { until }
                if services.now < until && ranked.duel.stage() == DuelStage::Playing =>
            {
                ranked.duel.resign();
                return Closing::Pending;
            }
            _ => {}
        }
        ranked.save_unfinished();
        services.warn_of_each(ranked.file.take_warnings());
        self.remove_marker();
        Closing::Done
    }
}
