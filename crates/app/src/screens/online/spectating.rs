//! A spectator's stay in a room.

use twinwell_audio::Mood;
use twinwell_launch::{Link, RoomPlan};
use twinwell_play::Online;

use super::{
    address_bar,
    broadcast::Broadcast,
    failure::Failure,
    progress::{self, Progress, Status},
    seats::{draw_rules, draw_seats},
    trouble::Trouble,
};
use crate::{
    route::Navigation,
    screen::{Closing, Screen},
    services::Services,
    ui::{Menu, Rows, View},
};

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
    broadcast: Broadcast,
    /// For the card that tells of trouble.
    menu: Menu,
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
                (State::Watching(watching), Some((replay, _))) => {
                    watching.broadcast.is_at_newest(replay)
                }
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
                watching.broadcast.play(replay, services)
            }
            state => {
                *state = State::Watching(Box::new(Watching {
                    match_number: number,
                    broadcast: Broadcast::new(replay, services.now),
                    menu: Menu::default(),
                }));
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
                let area = left.with_min_y(left.top() + Status::HEIGHT + 16.0);
                let mut rows = Rows::new(menu, view, area);
                rows.back_button("Leave").then_some(Navigation::Back)
            }
            State::Watching(watching) => {
                let (replay, _) = self.online.confirmed()?;
                watching.broadcast.draw(view, replay);
                let has_left = watching.broadcast.is_at_newest(replay)
                    && Trouble::of(&self.online)
                        .is_some_and(|trouble| trouble.draw(view, &mut watching.menu));
                (has_left || view.menu_button()).then_some(Navigation::Back)
            }
            State::Failed(failure) => failure.draw(view, &self.plan),
        }
    }

    fn music(&self) -> Option<Mood> {
        match (&self.state, self.online.confirmed()) {
            (State::Watching(watching), Some((replay, _))) => Some(watching.broadcast.mood(replay)),
            _ => Some(Mood::menu()),
        }
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        // The update saves the ending that leaving gives the replay.
        self.online.room.resign();
        self.update(services);
        Closing::Done
    }
}
