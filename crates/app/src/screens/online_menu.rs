use twinwell_netplay::Address;
use twinwell_relay::{DEFAULT_PORT, Relay};
use twinwell_render::theme;

use super::enter_room;
use crate::{
    RoomPlan,
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
    settings::{Name, Servers},
};

#[derive(Default)]
pub(super) struct OnlineMenu {
    menu: Menu,
    code: String,
    /// The list of relays as it is being typed.
    relays: Option<String>,
    /// Kept while this menu is open, which outlasts the rooms that it leads to.
    relay: Option<Relay>,
}

const HELP: &str = "On one network, one of you hosts, and the other types the relay and code that it shows.\n\n\
    Anywhere else, create a room and send your friend its code. Public relays are used, unless you both name others.\n\n\
    A relay only introduces you: the game goes straight from one player to the other.";

impl OnlineMenu {
    fn host(&mut self, services: &mut Services) -> Option<Go> {
        let start = |port| Relay::start(("0.0.0.0", port), Default::default());
        // The usual port saves typing, but any will do.
        let relay = self.relay.take().map_or_else(|| start(DEFAULT_PORT).or_else(|_| start(0)), Ok);
        let relay = self
            .relay
            .insert(relay.map_err(|error| services.warn(format!("Cannot host: {error}"))).ok()?);
        let plan =
            RoomPlan::new(&[relay.own_url()], services.settings.ice(), Some(&Address::new_code()));
        let invitation = format!(
            "Your friend joins with this code and the relay {}",
            relay.urls_for_others()[0]
        );
        let plan = plan.map_err(|error| services.warn(error)).ok()?;
        enter_room(RoomPlan { invitation: Some(invitation), ..plan }, services)
    }
}

impl Screen for OnlineMenu {
    fn title(&self) -> &'static str {
        "Online"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page("Online", "Your keys act at once, however far away your opponent is");
        let panel = page.with_min_x(page.right() - 420.0).with_max_y(page.top() + 444.0);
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
        let hosts = rows.entry("Host", || "For a friend on this network".into());
        let (creates, is_quick) = (
            rows.entry("Create a room", || "On the relays below".into()),
            rows.entry("Quick match", || "Needs a Twinwell relay".into()),
        );
        let joins = rows.field("Room code", &mut self.code, "Type or paste", 80)
            | rows.button("Join the room");
        let spectates = rows.button("Watch the room");
        rows.field("Your name", &mut settings.name.0, "", Name::MAX_CHARACTERS);
        let relays = self.relays.get_or_insert_with(|| settings.relays().join(" "));
        rows.field("Relays", relays, "Public Nostr relays", 1000);
        settings.online.relays = Servers::typed(relays);
        let leaves = rows.button("Back") || rows.view.went_back();
        drop(rows);
        view.services.settings = settings;

        if hosts {
            return self.host(view.services);
        }
        let code = if creates { Address::new_code() } else { self.code.clone() };
        if !(creates || is_quick || joins || spectates) {
            return leaves.then_some(Go::Back);
        }
        let settings = &view.services.settings;
        let plan = RoomPlan::new(settings.relays(), settings.ice(), (!is_quick).then_some(&code));
        let plan = plan.map_err(|error| view.services.warn(error)).ok()?;
        enter_room(RoomPlan { spectates, starts_ready: is_quick, ..plan }, view.services)
    }
}
