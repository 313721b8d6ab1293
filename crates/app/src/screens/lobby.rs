//! A room between matches.

use egui::{Rect, vec2};
use twinwell_launch::RoomPlan;
use twinwell_netplay::Member;
use twinwell_play::Online;
use twinwell_render::{Text, theme};
use twinwell_settings::Name;
use twinwell_sim::Game;
use twinwell_text::printable;

use super::{options::Options, prepare::parse_seed};
use crate::{
    menu::Menu,
    screen::{Go, View},
};

#[derive(Default)]
pub(super) struct Lobby {
    menu: Menu,
    seed: Option<String>,
}

impl Lobby {
    pub(super) fn draw(
        &mut self,
        view: &mut View,
        plan: &mut RoomPlan,
        online: &mut Online,
    ) -> Option<Go> {
        let members = online.room.members();
        let page = view.page(
            &plan.title(),
            plan.invitation
                .as_deref()
                .unwrap_or("The match starts when both players are ready"),
        );
        draw_seats(
            view,
            page.with_min_x(page.right() - 460.0),
            &members,
            online.room.spectators(),
        );
        let own = members.iter().find(|member| member.is_local)?;

        let mut entrant = plan.entrant(&view.services.settings);
        let mut rows = self.menu.show(view, page.with_max_x(page.left() + 500.0));
        let mut is_ready =
            own.ready ^ rows.button(if own.ready { "Cancel ready" } else { "Ready" });
        if let Some(room) = &plan.room {
            let (invites, shows) = (
                rows.entry("Copy the link", || "For your opponent".into()),
                rows.entry("Copy a link to watch", || "For spectators".into()),
            );
            if invites || shows {
                rows.view.copy_room_link(room, shows);
            }
            if rows.button("Copy the room code") {
                rows.view.copy(room.code.clone(), "Room code");
            }
        }
        if own.is_creator {
            let step = rows.stepper("First to", &entrant.first_to.to_string());
            plan.first_to = Some(entrant.first_to.saturating_add_signed(step).clamp(1, 99));
            let seed = self
                .seed
                .get_or_insert_with(|| plan.seed.map(|seed| seed.to_string()).unwrap_or_default());
            rows.field("Seed", seed, "Drawn by both players", 10);
            match parse_seed(seed) {
                Ok(parsed) => plan.seed = parsed,
                Err(problem) => {
                    *seed = plan.seed.map(|seed| seed.to_string()).unwrap_or_default();
                    rows.view.services.tell(problem);
                }
            }
        }
        let name = entrant.name.clone();
        rows.field("Your name", &mut entrant.name, "", Name::MAX_CHARACTERS);
        if entrant.name != name {
            // One from the command line may be longer than the settings allow.
            let name = entrant.name.chars().take(Name::MAX_CHARACTERS).collect();
            (plan.name, rows.view.services.settings.name.0) = (None, name);
        }
        let mut go = None;
        if rows.entry("Keys and handling", || "Change and try them".into()) {
            (go, is_ready) = (Go::to(Options::default()), false);
        }
        if rows.button("Leave") || rows.view.went_back() {
            go = Some(Go::Back);
        }
        drop(rows);

        let profile = plan
            .entrant(&view.services.settings)
            .profile(view.services.now);
        online
            .room
            .set_profile(&profile)
            .unwrap_or_else(|error| view.services.warn(error));
        online.room.set_ready(is_ready);
        go
    }
}

fn draw_seats(view: &mut View, area: Rect, members: &[Member<Game>], spectators: usize) {
    let local_first = [
        members.iter().find(|it| it.is_local),
        members.iter().find(|it| !it.is_local),
    ];
    for (side, member) in local_first.into_iter().enumerate() {
        let card = Rect::from_min_size(
            area.left_top() + vec2(0.0, 110.0 * side as f32),
            vec2(area.width(), 96.0),
        );
        view.canvas
            .panel(card, 14.0, theme::INK.gamma_multiply(0.75));
        view.canvas.outline(
            card,
            14.0,
            1.5,
            member.map_or(theme::LINE, |_| theme::SIDES[side]),
        );
        let Some(member) = member else {
            view.canvas.text(
                card.center(),
                "Waiting for an opponent",
                &Text::regular(21.0, theme::MUTED).centered(),
            );
            continue;
        };
        let style = Text::bold(28.0, theme::SIDES[side]).within(290.0, 1);
        view.canvas.text(
            card.left_center() + vec2(24.0, -13.0),
            &printable(&member.name),
            &style,
        );
        let role = if member.is_creator {
            "Sets the rules"
        } else {
            "Guest"
        };
        view.canvas.text(
            card.left_center() + vec2(24.0, 21.0),
            role,
            &Text::regular(17.0, theme::MUTED),
        );
        let (state, color) = if member.ready {
            ("READY", theme::GOOD)
        } else {
            ("NOT READY", theme::MUTED)
        };
        view.canvas.text(
            card.right_center() - vec2(24.0, 0.0),
            state,
            &Text::caption(17.0, color).right(),
        );
    }
    if let Some(creator) = members.iter().find(|member| member.is_creator) {
        let corner = area.left_top() + vec2(24.0, 250.0);
        view.figure(corner, "FIRST TO", &creator.setup.first_to.to_string());
        let seed = creator.seed.map_or(("SEED", "Drawn".into()), |seed| {
            ("CHOSEN SEED", seed.to_string())
        });
        view.figure(corner + vec2(120.0, 0.0), seed.0, &seed.1);
        view.figure(
            corner + vec2(310.0, 0.0),
            "WATCHING",
            &spectators.to_string(),
        );
    }
}

/// Who is in the room, in words.
pub(super) fn attendance(online: &Online) -> String {
    let names: Vec<_> = online
        .room
        .members()
        .iter()
        .map(|it| printable(&it.name))
        .collect();
    if names.is_empty() {
        "Nobody is here yet".into()
    } else {
        format!("Here: {}", names.join(" and "))
    }
}

/// What ended a stay in a room, with the way out.
pub(super) fn draw_failure(
    view: &mut View,
    menu: &mut Menu,
    failure: &twinwell_netplay::Error,
) -> Option<Go> {
    let card = view.card(640.0, 330.0);
    view.canvas.text(
        card.left_top() + vec2(0.0, 16.0),
        "Cannot go on",
        &Text::bold(32.0, theme::DANGER),
    );
    let message = format!("{}.", twinwell_text::capitalized(&failure.to_string()));
    view.paragraph(card.with_min_y(card.top() + 56.0), &message, theme::TEXT);
    let mut rows = menu.show(view, card.with_min_y(card.bottom() - 50.0));
    (rows.button("Back") || rows.view.went_back()).then_some(Go::Back)
}
