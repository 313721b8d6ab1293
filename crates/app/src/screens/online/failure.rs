//! The card that says why a room cannot be used, and offers the ways on.

use std::time::Duration;

use egui::vec2;
use twinwell_launch::RoomPlan;
use twinwell_netplay::Error;
use twinwell_render::{Text, theme};
use twinwell_text::capitalized;

use crate::{
    route::{Navigation, Route},
    services::Services,
    ui::{Menu, Rows, View},
};

const BOTH_SEATS_TAKEN: &str =
    "Both seats are taken. You can watch, or try again when one is free.";

/// A tab that has crashed seems to hold its ticket for a few seconds more.
const UNTIL_TICKETS_ARE_FREE: Duration = Duration::from_secs(6);

pub(super) struct Failure {
    pub(super) error: Error,
    since: Duration,
    menu: Menu,
}

impl Failure {
    pub(super) fn new(error: Error, now: Duration) -> Self {
        Self {
            error,
            since: now,
            menu: Menu::default(),
        }
    }

    /// Whether the seat that filled the room has turned out to be this player's own.
    pub(super) fn has_found_own_seat(&self, plan: &RoomPlan, services: &Services) -> bool {
        self.error == Error::RoomFull
            && services.now < self.since + UNTIL_TICKETS_ARE_FREE
            && plan.has_ticket(&services.settings, &services.platform.storage)
    }

    pub(super) fn draw(&mut self, view: &mut View, plan: &RoomPlan) -> Option<Navigation> {
        let can_watch = self.error == Error::RoomFull && !plan.is_quick_match();
        let (heading, message) = if can_watch {
            ("The room is full", BOTH_SEATS_TAKEN.into())
        } else {
            (
                "Cannot go on",
                format!("{}.", capitalized(&self.error.to_string())),
            )
        };
        let (height, menu_height) = if can_watch {
            (340.0, 150.0)
        } else {
            (430.0, 100.0)
        };

        let card = view.card(680.0, height);
        let style = Text::bold(32.0, theme::DANGER);
        view.canvas
            .text(card.left_top() + vec2(0.0, 16.0), heading, &style);
        view.paragraph(card.with_min_y(card.top() + 56.0), &message, theme::TEXT);

        let area = card.with_min_y(card.bottom() - menu_height);
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut navigation = None;
        if can_watch && rows.button("Watch as a spectator") {
            let mut plan = plan.clone();
            plan.spectates = true;
            navigation = Some(Navigation::Replace(Route::room(plan)));
        }
        if rows.button("Try again") {
            navigation = Some(Navigation::enter_again(plan));
        }
        if rows.back_button("Back") {
            navigation = Some(Navigation::Back);
        }
        navigation
    }
}
