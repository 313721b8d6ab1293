use twinwell_launch::{Link, RoomPlan};
use twinwell_netplay::Address;
use twinwell_render::theme;
use twinwell_settings::{Name, Servers};

use super::enter_room;
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

#[derive(Default)]
pub(super) struct OnlineMenu {
    menu: Menu,
    code: String,
    /// The list of relays as it is being typed.
    relays: Option<String>,
    /// Kept while this menu is open, which outlasts the rooms that it leads to.
    #[cfg(not(target_family = "wasm"))]
    hosting: Option<twinwell_launch::Hosting>,
}

const WITH_LINKS: &str =
    "Create a room and send your friend its link. They need to install nothing.";
const WITH_CODES: &str =
    "Create a room and send your friend its code, to paste into their Twinwell.";
const HELP: &str = "\
    A relay only introduces you: the game goes straight from one player to the other.\n\n\
    With a room's code alone, you must both have the same relays.";

impl OnlineMenu {
    #[cfg(not(target_family = "wasm"))]
    fn host(&mut self, services: &mut Services) -> anyhow::Result<RoomPlan> {
        use anyhow::Context;
        use twinwell_relay::{DEFAULT_PORT, Options, Relay};

        let hosting = match &mut self.hosting {
            Some(hosting) => hosting,
            empty => {
                let web = twinwell_launch::Hosting::find_web_folder();
                let options = || Options {
                    web: web.clone(),
                    ..Options::default()
                };
                let start = |port| Relay::start(("0.0.0.0", port), options());
                // The usual port saves typing, but any will do.
                let relay = start(DEFAULT_PORT)
                    .or_else(|_| start(0))
                    .context("cannot host")?;
                empty.insert(twinwell_launch::Hosting {
                    relay,
                    serves_web: web.is_some(),
                })
            }
        };
        Ok(hosting.room(services.settings.ice(), &Address::new_code())?)
    }
}

/// With no code, a quick match. A pasted link brings its own relays.
fn plan(code: Option<&str>, services: &Services) -> Result<RoomPlan, String> {
    let plan = match code.and_then(Link::find).transpose()? {
        Some(Link::Room { room, spectates }) => {
            RoomPlan::from_link(&room, spectates, &services.settings)
        }
        _ => {
            let (settings, own) = (&services.settings, services.own_relay());
            let relays = if settings.relays().is_empty() {
                own.as_slice()
            } else {
                settings.relays()
            };
            RoomPlan::new(relays, settings.ice(), code)
        }
    };
    plan.map_err(|error| error.to_string())
}

impl Screen for OnlineMenu {
    fn title(&self) -> &'static str {
        "Online"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page(
            "Online",
            "Your keys act at once, however far away your opponent is",
        );
        let panel = page
            .with_min_x(page.right() - 420.0)
            .with_max_y(page.top() + 294.0);
        view.canvas
            .panel(panel, 14.0, theme::INK.gamma_multiply(0.7));
        let invitation = if view.services.link_base().is_some() {
            WITH_LINKS
        } else {
            WITH_CODES
        };
        let style =
            twinwell_render::Text::regular(19.0, theme::MUTED).anchored(egui::Align2::LEFT_TOP);
        view.canvas.text(
            panel.shrink(26.0).left_top(),
            &format!("{invitation}\n\n{HELP}"),
            &style.within(panel.width() - 52.0, 20),
        );

        let mut settings = view.services.settings.clone();
        let mut rows = self.menu.show(view, page.with_max_x(page.left() + 540.0));
        #[cfg(not(target_family = "wasm"))]
        let hosts = rows.entry("Host", || "For a friend on this network".into());
        let (creates, is_quick) = (
            rows.entry("Create a room", || "For a friend anywhere".into()),
            rows.entry("Quick match", || "Needs a Twinwell relay".into()),
        );
        let joins = rows.field("Room code", &mut self.code, "Or paste a link", 4096)
            | rows.button("Join the room");
        let spectates = rows.button("Watch the room");
        rows.field("Your name", &mut settings.name.0, "", Name::MAX_CHARACTERS);
        let relays = self
            .relays
            .get_or_insert_with(|| settings.relays().join(" "));
        let usual = rows
            .view
            .services
            .own_relay()
            .unwrap_or("Public Nostr relays".into());
        rows.field("Relays", relays, &usual, 1000);
        settings.online.relays = Servers::typed(relays);
        let leaves = rows.button("Back") || rows.view.went_back();
        drop(rows);
        view.services.settings = settings;

        #[cfg(not(target_family = "wasm"))]
        if hosts {
            let plan = self
                .host(view.services)
                .map_err(|it| view.services.warn(format!("{it:#}")));
            return enter_room(plan.ok()?, view.services);
        }
        let code = if creates {
            Address::new_code()
        } else {
            self.code.clone()
        };
        if !(creates || is_quick || joins || spectates) {
            return leaves.then_some(Go::Back);
        }
        let plan = plan((!is_quick).then_some(&code), view.services);
        let plan = plan.map_err(|error| view.services.warn(error)).ok()?;
        let spectates = spectates || plan.spectates;
        enter_room(
            RoomPlan {
                spectates,
                starts_ready: is_quick,
                ..plan
            },
            view.services,
        )
    }

    fn close(&mut self, services: &mut Services) -> bool {
        services.served_page = None;
        true
    }
}
