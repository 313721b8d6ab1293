use twinwell_netplay::Address;
use twinwell_render::theme;

use super::enter_room;
use crate::{
    RoomPlan,
    menu::Menu,
    screen::{Go, Screen, View},
    settings::Name,
};

#[derive(Default)]
pub(super) struct OnlineMenu {
    menu: Menu,
    code: String,
}

const HELP: &str = "Create a room and send its code to a friend, who joins with it through the same relay.\n\n\
    The relay only introduces you: the game itself goes straight from one player to the other.\n\n\
    No relay yet? One of you runs \"twinwell host\" in a terminal, and it prints what the other types.";

impl Screen for OnlineMenu {
    fn title(&self) -> &'static str {
        "Online"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page("Online", "Your keys act at once, however far away your opponent is");
        let panel = page.with_min_x(page.right() - 420.0).with_max_y(page.top() + 394.0);
        view.canvas.panel(panel, 14.0, theme::INK.gamma_multiply(0.7));
        let style =
            twinwell_render::Text::regular(19.0, theme::MUTED).anchored(egui::Align2::LEFT_TOP);
        view.canvas.text(
            panel.shrink(26.0).left_top(),
            HELP,
            &style.within(panel.width() - 52.0, 20),
        );

        let mut settings = view.services.settings.clone();
        let mut rows = self.menu.show(view, page.with_max_x(page.left() + 540.0));
        let (creates, is_quick) = (
            rows.button("Create a room"),
            rows.entry("Quick match", || "The next player on this relay".into()),
        );
        let joins = rows.field("Room code", &mut self.code, "Type or paste", 80)
            | rows.button("Join the room");
        let spectates = rows.button("Watch the room");
        rows.field("Your name", &mut settings.name.0, "", Name::MAX_CHARACTERS);
        rows.field("Relay", &mut settings.online.relay, "ws://host:3536", 200);
        let leaves = rows.button("Back") || rows.view.went_back();
        drop(rows);
        view.services.settings = settings;

        let code = if creates { Address::new_code() } else { self.code.clone() };
        if !(creates || is_quick || joins || spectates) {
            return leaves.then_some(Go::Back);
        }
        let settings = &view.services.settings;
        let plan = RoomPlan::new(settings.relay(), settings.ice(), (!is_quick).then_some(&code));
        let plan = plan.map_err(|error| view.services.warn(error)).ok()?;
        enter_room(RoomPlan { spectates, starts_ready: is_quick, ..plan }, view.services)
    }
}
