//! A room between matches: who is in it, its rules, and the player's readiness.

use egui::{Color32, Pos2, Rect, vec2};
use twinwell_launch::{RoomLink, RoomPlan};
use twinwell_netplay::Member;
use twinwell_play::Online;
use twinwell_render::{Text, theme};
use twinwell_settings::Name;
use twinwell_sim::Game;
use twinwell_text::printable;

use crate::{
    route::{Navigation, Route},
    screens::local::parse_seed,
    sharing::{self, Invitee},
    ui::{Menu, Rows, View},
};

const USUAL_SUBTITLE: &str = "The match starts when both players are ready";
const MAX_FIRST_TO: u8 = 99;
const MAX_SEED_DIGITS: usize = 10;

#[derive(Default)]
pub(super) struct Lobby {
    menu: Menu,
    /// `None` until the seed's row is first drawn.
    typed_seed: Option<String>,
}

impl Lobby {
    pub(super) fn draw(
        &mut self,
        view: &mut View,
        plan: &mut RoomPlan,
        online: &mut Online,
    ) -> Option<Navigation> {
        let members = online.room.members();
        let page = view.page(
            &plan.title(),
            plan.invitation.as_deref().unwrap_or(USUAL_SUBTITLE),
        );
        draw_attendance(
            view,
            page.with_min_x(page.right() - 460.0),
            &members,
            online.room.spectators(),
        );
        let own = members.iter().find(|member| member.is_local)?;

        let mut rows = Rows::new(&mut self.menu, view, page.with_max_x(page.left() + 500.0));
        let mut navigation = None;
        if rows.button(if own.ready { "Cancel ready" } else { "Ready" }) {
            online.room.set_ready(!own.ready);
        }
        if let Some(room) = &plan.room {
            invitation_rows(&mut rows, room);
        }
        if own.is_creator {
            first_to_row(&mut rows, plan);
            seed_row(&mut rows, plan, &mut self.typed_seed);
        }
        name_row(&mut rows, plan);
        if rows.button_with_note("Keys and handling", "Change and try them") {
            // A match must not start while the player is in the settings.
            online.room.set_ready(false);
            navigation = Some(Navigation::Push(Route::Settings));
        }
        if rows.back_button("Leave") {
            navigation = Some(Navigation::Back);
        }

        let services = &mut *rows.view.services;
        let profile = plan.entrant(&services.settings).profile(services.now);
        services.or_warn(online.room.set_profile(&profile));
        navigation
    }
}

fn invitation_rows(rows: &mut Rows, room: &RoomLink) {
    if rows.button_with_note("Copy the link", "For your opponent") {
        sharing::copy_room_link(room, Invitee::Opponent, rows.view.services);
    }
    if rows.button_with_note("Copy a link to watch", "For spectators") {
        sharing::copy_room_link(room, Invitee::Spectator, rows.view.services);
    }
    if rows.button("Copy the room code") {
        sharing::copy_room_code(room, rows.view.services);
    }
}

fn first_to_row(rows: &mut Rows, plan: &mut RoomPlan) {
    let first_to = plan.entrant(&rows.view.services.settings).first_to;
    let step = rows.stepper("First to", &first_to.to_string());
    plan.first_to = Some(first_to.saturating_add_signed(step).clamp(1, MAX_FIRST_TO));
}

/// Typing that is no seed is taken back at once, since the opponent sees the seed as it is typed.
fn seed_row(rows: &mut Rows, plan: &mut RoomPlan, typed: &mut Option<String>) {
    let present = plan.seed.map(|seed| seed.to_string()).unwrap_or_default();
    let typed = typed.get_or_insert_with(|| present.clone());
    rows.field("Seed", typed, "Drawn by both players", MAX_SEED_DIGITS);
    match parse_seed(typed) {
        Ok(seed) => plan.seed = seed,
        Err(problem) => {
            *typed = present;
            rows.view.services.tell(problem);
        }
    }
}

fn name_row(rows: &mut Rows, plan: &mut RoomPlan) {
    let name = plan.entrant(&rows.view.services.settings).name;
    let mut typed = name.clone();
    rows.field("Your name", &mut typed, "", Name::MAX_CHARACTERS);
    if typed != name {
        // A name from the command line gives way, and may be longer than the settings allow.
        plan.name = None;
        rows.view.services.settings.name.0 = typed.chars().take(Name::MAX_CHARACTERS).collect();
    }
}

/// Draws the local player's seat, the opponent's, and the rules.
fn draw_attendance(view: &mut View, area: Rect, members: &[Member<Game>], spectators: usize) {
    let own = members.iter().find(|member| member.is_local);
    let opponent = members.iter().find(|member| !member.is_local);
    let card = Rect::from_min_size(area.left_top(), vec2(area.width(), 96.0));
    draw_seat(view, card, own, theme::SIDES[0]);
    draw_seat(
        view,
        card.translate(vec2(0.0, 110.0)),
        opponent,
        theme::SIDES[1],
    );

    if let Some(creator) = members.iter().find(|member| member.is_creator) {
        draw_rules(
            view,
            area.left_top() + vec2(24.0, 250.0),
            creator,
            spectators,
        );
    }
}

fn draw_seat(view: &mut View, card: Rect, member: Option<&Member<Game>>, color: Color32) {
    let canvas = &mut *view.canvas;
    canvas.panel(card, 14.0, theme::INK.gamma_multiply(0.75));
    let Some(member) = member else {
        canvas.outline(card, 14.0, 1.5, theme::LINE);
        let style = Text::regular(21.0, theme::MUTED).centered();
        canvas.text(card.center(), "Waiting for an opponent", &style);
        return;
    };
    canvas.outline(card, 14.0, 1.5, color);

    let style = Text::bold(28.0, color).within(290.0, 1);
    canvas.text(
        card.left_center() + vec2(24.0, -13.0),
        &printable(&member.name),
        &style,
    );
    let role = if member.is_creator {
        "Sets the rules"
    } else {
        "Guest"
    };
    canvas.text(
        card.left_center() + vec2(24.0, 21.0),
        role,
        &Text::regular(17.0, theme::MUTED),
    );

    let at = card.right_center() - vec2(24.0, 0.0);
    if member.ready {
        canvas.text(at, "READY", &Text::caption(17.0, theme::GOOD).right());
    } else {
        canvas.text(at, "NOT READY", &Text::caption(17.0, theme::MUTED).right());
    }
}

fn draw_rules(view: &mut View, corner: Pos2, creator: &Member<Game>, spectators: usize) {
    view.figure(corner, "FIRST TO", &creator.setup.first_to.to_string());
    let at = corner + vec2(120.0, 0.0);
    match creator.seed {
        Some(seed) => view.figure(at, "CHOSEN SEED", &seed.to_string()),
        None => view.figure(at, "SEED", "Drawn"),
    }
    view.figure(
        corner + vec2(310.0, 0.0),
        "WATCHING",
        &spectators.to_string(),
    );
}

/// Who is in the room, in words.
pub(super) fn attendance(online: &Online) -> String {
    let members = online.room.members();
    if members.is_empty() {
        return "Nobody is here yet".into();
    }
    let names: Vec<_> = members
        .iter()
        .map(|member| printable(&member.name))
        .collect();
    format!("Here: {}", names.join(" and "))
}
