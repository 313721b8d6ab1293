//! The ways into a room: hosting, creating one, a quick match, or a friend's code.

use egui::{Align2, Rect};
use twinwell_launch::{Link, RoomPlan};
use twinwell_netplay::{Address, Via};
use twinwell_render::{Text, theme};
use twinwell_settings::Servers;
use twinwell_text::capitalized;

use crate::{
    route::{Navigation, Route},
    screen::{Closing, Screen},
    services::Services,
    ui::{Menu, Rows, View},
};

const WITH_LINKS: &str =
    "Create a room and send your friend its link. They need to install nothing.";
const WITH_CODES: &str =
    "Create a room and send your friend its code, to paste into their Twinwell.";
const HELP: &str = "With a room's code alone, you must both have the same relays.";
const FIRST_TO: &str = "First to";
const ROUTE: &str = "Route";
const MAX_LINK_CHARACTERS: usize = 4096;
const MAX_RELAYS_CHARACTERS: usize = 1000;

pub(crate) struct OnlineMenu {
    menu: Menu,
    typed_code: String,
    typed_relays: String,
    /// This menu stays open under the rooms that it leads to, so the relay outlasts them.
    #[cfg(not(target_family = "wasm"))]
    host: super::host::Host,
}

enum Choice {
    #[cfg(not(target_family = "wasm"))]
    Host,
    Create,
    QuickMatch,
    Join,
    Watch,
    Test,
    Back,
}

impl OnlineMenu {
    pub(crate) fn new(services: &Services) -> Self {
        Self {
            menu: Menu::default(),
            typed_code: String::new(),
            typed_relays: services.settings.relays().join(" "),
            #[cfg(not(target_family = "wasm"))]
            host: super::host::Host::default(),
        }
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Choice> {
        let mut first_to = view.services.settings.online.first_to;
        let mut via = view.services.settings.online.via;
        let usual_relays = view
            .services
            .own_relay()
            .unwrap_or("Public Nostr relays".into());
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut choice = None;

        #[cfg(not(target_family = "wasm"))]
        if rows.button_with_note("Host", "For a friend on this network") {
            choice = Some(Choice::Host);
        }
        if rows.button_with_note("Create a room", "For a friend anywhere") {
            choice = Some(Choice::Create);
        }
        if rows.button_with_note("Quick match", "Needs a Twinwell relay") {
            choice = Some(Choice::QuickMatch);
        }
        if rows.field(
            "Room code",
            &mut self.typed_code,
            "Or paste a link",
            MAX_LINK_CHARACTERS,
        ) {
            choice = Some(Choice::Join);
        }
        if rows.button("Join the room") {
            choice = Some(Choice::Join);
        }
        if rows.button("Watch the room") {
            choice = Some(Choice::Watch);
        }
        let step = rows.stepper(FIRST_TO, &first_to.0.to_string());
        first_to.step(step);
        rows.choice(ROUTE, &capitalized(&via.to_string()), &mut via, Via::ALL);
        rows.field(
            "Relays",
            &mut self.typed_relays,
            &usual_relays,
            MAX_RELAYS_CHARACTERS,
        );
        if rows.button("Test my connection") {
            choice = Some(Choice::Test);
        }
        if rows.back_button("Back") {
            choice = Some(Choice::Back);
        }

        let settings = &mut rows.view.services.settings;
        settings.online.first_to = first_to;
        settings.online.via = via;
        settings.online.relays = Servers::typed(&self.typed_relays);
        choice
    }

    /// The room whose code or link has been typed. A link brings its own relays.
    fn typed_room(&self, services: &Services) -> anyhow::Result<RoomPlan> {
        let link = Link::find(&self.typed_code)
            .transpose()
            .map_err(anyhow::Error::msg)?;
        match link {
            Some(Link::Room { room, spectates }) => {
                Ok(RoomPlan::from_link(&room, spectates, &services.settings)?)
            }
            _ => room_on_own_relays(Some(&self.typed_code), services),
        }
    }

    /// `None` for a choice that leads to no room.
    fn room_for(
        &mut self,
        choice: Choice,
        services: &Services,
    ) -> anyhow::Result<Option<RoomPlan>> {
        let plan = match choice {
            #[cfg(not(target_family = "wasm"))]
            Choice::Host => self.host.new_room(&services.settings)?,
            Choice::Create => {
                let mut plan = room_on_own_relays(Some(&Address::new_code()), services)?;
                plan.is_new = true;
                plan
            }
            Choice::QuickMatch => {
                let mut plan = room_on_own_relays(None, services)?;
                plan.starts_ready = true;
                plan
            }
            Choice::Join => self.typed_room(services)?,
            Choice::Watch => {
                let mut plan = self.typed_room(services)?;
                plan.spectates = true;
                plan
            }
            Choice::Test | Choice::Back => return Ok(None),
        };
        Ok(Some(plan))
    }
}

/// With no code, a quick match.
fn room_on_own_relays(code: Option<&str>, services: &Services) -> anyhow::Result<RoomPlan> {
    Ok(RoomPlan::new(
        &services.relays(),
        services.settings.ice(),
        code,
    )?)
}

/// What is said beside the menu while the row with this label is selected.
fn explanation(label: &str, services: &Services) -> String {
    let text = match (label, services.settings.online.via) {
        (FIRST_TO, _) => {
            "The rounds that win a match in a room that you create.\n\n\
             Quick match pairs you only with someone who asks for the same."
        }
        (ROUTE, Via::Direct) => {
            "The match goes straight from one player to the other, who sees your address.\n\n\
             Some routers and firewalls do not allow that."
        }
        (ROUTE, Via::Relay) => {
            "The match goes through the relay, so no other player sees your address.\n\n\
             This needs a Twinwell relay, and may add to your ping."
        }
        (ROUTE, _) => {
            "The match goes straight from one player to the other whenever it can.\n\n\
             Otherwise a Twinwell relay carries it."
        }
        _ if services.link_base().is_some() => return format!("{WITH_LINKS}\n\n{HELP}"),
        _ => return format!("{WITH_CODES}\n\n{HELP}"),
    };
    text.into()
}

fn draw_help(view: &mut View, panel: Rect) {
    let label = view.selected_row.as_ref().map_or("", |row| &row.label);
    let text = explanation(label, view.services);
    let inside = view.side_panel(panel);
    let style = Text::regular(19.0, theme::MUTED)
        .anchored(Align2::LEFT_TOP)
        .within(inside.width(), 20);
    view.canvas.text(inside.left_top(), &text, &style);
}

impl Screen for OnlineMenu {
    fn title(&self) -> &'static str {
        "Online"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page(
            "Online",
            "Your keys act at once, however far away your opponent is",
        );
        let menu_area = page
            .with_max_x(page.left() + 540.0)
            .with_max_y(page.top() + 550.0);
        let choice = self.draw_menu(view, menu_area);
        draw_help(
            view,
            page.with_min_x(page.right() - 420.0)
                .with_max_y(page.top() + 194.0),
        );

        let choice = choice?;
        if matches!(choice, Choice::Test) {
            return Some(Navigation::Push(Route::Doctor));
        }
        match self.room_for(choice, view.services) {
            Ok(Some(plan)) => Some(Navigation::Push(Route::room(plan))),
            Ok(None) => Some(Navigation::Back),
            Err(error) => {
                view.services.warn(format!("{error:#}"));
                None
            }
        }
    }

    fn close(&mut self, services: &mut Services) -> Closing {
        services.served_page = None;
        Closing::Done
    }
}
