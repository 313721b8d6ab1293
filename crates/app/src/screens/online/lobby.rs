//! A room between matches: who is in it, its rules, and the player's readiness.

use twinwell_launch::{RoomLink, RoomPlan};
use twinwell_play::Online;
use twinwell_settings::Name;

use super::{
    progress::Status,
    rules::RulesWatch,
    seats::{draw_rules, draw_seats},
};
use crate::{
    route::{Navigation, Route},
    screens::local::parse_seed,
    sharing::{self, Invitee},
    ui::{Menu, NameField, Rows, View},
};

const USUAL_SUBTITLE: &str = "The match starts when both players are ready";
const MAX_FIRST_TO: u8 = 99;
const MAX_SEED_DIGITS: usize = 10;

#[derive(Default)]
pub(super) struct Lobby {
    menu: Menu,
    /// `None` until the seed's row is first drawn.
    typed_seed: Option<String>,
    name: NameField,
}

impl Lobby {
    pub(super) fn draw(
        &mut self,
        view: &mut View,
        plan: &mut RoomPlan,
        online: &mut Online,
        rules: &mut RulesWatch,
        status: &Status,
    ) -> Option<Navigation> {
        let page = view.page(
            &plan.title(),
            plan.invitation.as_deref().unwrap_or(USUAL_SUBTITLE),
        );
        let below = draw_seats(view, page.with_min_x(page.right() - 460.0), plan, online);
        status.draw(view, below);
        let below = below.with_min_y(below.top() + Status::HEIGHT + 10.0);
        draw_rules(view, below, online, rules.replaced());

        let members = online.room.members();
        let own = members.iter().find(|member| member.is_local)?;
        let mut rows = Rows::new(&mut self.menu, view, page.with_max_x(page.left() + 500.0));
        let mut navigation = None;
        let note = match rules.replaced() {
            Some(_) => "Accepts the new rules",
            None => "",
        };
        if rows.button_with_note(if own.ready { "Cancel ready" } else { "Ready" }, note) {
            if own.ready || rules.try_to_accept(rows.view.services.now) {
                online.room.set_ready(!own.ready);
            } else {
                let services = &mut *rows.view.services;
                services.tell("The rules have just changed. Look at them, then choose Ready");
            }
        }
        if let Some(room) = &plan.room {
            invitation_rows(&mut rows, room);
        }
        if own.is_creator {
            first_to_row(&mut rows, plan);
            seed_row(&mut rows, plan, &mut self.typed_seed);
        }
        name_row(&mut rows, plan, &mut self.name);
        if rows.button_with_note("Keys and handling", "Change and try them") {
            // A match must not start while the player is in the settings.
            online.room.set_ready(false);
            navigation = Some(Navigation::Push(Route::Settings));
        }
        if rows.back_button("Leave") {
            navigation = Some(Navigation::Back);
        }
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

fn name_row(rows: &mut Rows, plan: &mut RoomPlan, field: &mut NameField) {
    let name = plan.entrant(&rows.view.services.settings).name;
    if let Some(typed) = field.row(rows, &name) {
        // A name from the command line gives way, and may be longer than the settings allow.
        plan.name = None;
        rows.view.services.settings.name.0 = typed.chars().take(Name::MAX_CHARACTERS).collect();
    }
}
