//! A quick match's lobby: the search for an opponent, and a well to warm up in meanwhile.
//!
//! Nothing here changes the rounds or the seed, since the queue was chosen by them.

use egui::Rect;
use twinwell_launch::RoomPlan;
use twinwell_play::Online;

use super::{progress::Status, seats::draw_seats, warm_up::WarmUp};
use crate::{
    route::{Navigation, Route},
    ui::{Menu, Rows, View},
};

#[derive(Default)]
pub(super) struct QuickLobby {
    menu: Menu,
    pub(super) warm_up: WarmUp,
}

impl QuickLobby {
    pub(super) fn draw(
        &mut self,
        view: &mut View,
        plan: &RoomPlan,
        online: &mut Online,
        status: &Status,
    ) -> Option<Navigation> {
        let first_to = plan.entrant(&view.services.settings).first_to;
        let subtitle = format!("First to {first_to}, on a seed that you both draw");
        let page = view.page(&plan.title(), &subtitle);
        let left = page.with_max_x(page.left() + 460.0);
        status.draw(view, left);

        let is_match_near = has_opponent(online) && is_ready(online);
        self.warm_up.draw(view, page, is_match_near);
        if !self.warm_up.is_on() {
            draw_seats(view, page.with_min_x(page.right() - 460.0), plan, online);
        }
        let menu_area = left.with_min_y(left.top() + Status::HEIGHT + 16.0);
        self.draw_menu(view, menu_area, plan, online)
    }

    /// Every row keeps its place, so that a press never lands on one that has just moved there.
    fn draw_menu(
        &mut self,
        view: &mut View,
        area: Rect,
        plan: &RoomPlan,
        online: &mut Online,
    ) -> Option<Navigation> {
        let (has_opponent, is_ready) = (has_opponent(online), is_ready(online));
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut navigation = None;

        self.warm_up.draw_row(&mut rows);

        // In the queue a player is always ready, or they would hold up whoever is paired with them.
        let is_queueing = is_ready && !has_opponent;
        let label = match (has_opponent, is_ready) {
            (true, true) => "Cancel ready",
            (true, false) => "Ready",
            (false, false) => "Look for an opponent",
            (false, true) => "Looking for an opponent",
        };
        if rows.button_if(!is_queueing, label, "") {
            online.room.set_ready(!is_ready);
        }
        if rows.button_if(!is_queueing, "Keys and handling", "Change and try them") {
            // A match must not start while the player is in the settings.
            online.room.set_ready(false);
            self.warm_up.stop();
            navigation = Some(Navigation::Push(Route::Settings));
        }
        if rows.button_if(has_opponent, "Find another opponent", "") {
            navigation = Some(Navigation::enter_again(plan));
        }
        if rows.back_button("Leave") {
            navigation = Some(Navigation::Back);
        }
        navigation
    }
}

fn has_opponent(online: &Online) -> bool {
    online.room.members().len() > 1
}

fn is_ready(online: &Online) -> bool {
    let members = online.room.members();
    members.iter().any(|own| own.is_local && own.ready)
}
