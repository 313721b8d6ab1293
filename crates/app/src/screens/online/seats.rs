//! The side of a lobby that shows its two seats and its rules.

use egui::{Color32, Pos2, Rect, vec2};
use twinwell_launch::RoomPlan;
use twinwell_netplay::Member;
use twinwell_play::Online;
use twinwell_render::{Text, theme};
use twinwell_sim::Game;
use twinwell_text::printable;

use super::rules::Rules;
use crate::ui::View;

const CARD_HEIGHT: f32 = 88.0;
const CARD_PITCH: f32 = 100.0;
const NAME_WIDTH: f32 = 230.0;
const TAG_PITCH: f32 = 54.0;

/// The local player comes first. Returns the space under the seats.
pub(super) fn draw_seats(view: &mut View, area: Rect, plan: &RoomPlan, online: &Online) -> Rect {
    let mut members = online.room.members();
    members.sort_by_key(|member| !member.is_local);
    for (side, color) in theme::SIDES.into_iter().enumerate() {
        let corner = area.left_top() + vec2(0.0, CARD_PITCH * side as f32);
        let card = Rect::from_min_size(corner, vec2(area.width(), CARD_HEIGHT));
        draw_seat(view, card, plan, members.get(side), color);
    }
    area.with_min_y(area.top() + 2.0 * CARD_PITCH)
}

fn draw_seat(
    view: &mut View,
    card: Rect,
    plan: &RoomPlan,
    member: Option<&Member<Game>>,
    color: Color32,
) {
    let canvas = &mut *view.canvas;
    canvas.panel(card, 14.0, theme::INK.gamma_multiply(0.75));
    let Some(member) = member else {
        canvas.outline(card, 14.0, 1.5, theme::LINE);
        let style = Text::regular(21.0, theme::MUTED).centered();
        canvas.text(card.center(), "Empty seat", &style);
        return;
    };
    canvas.outline(card, 14.0, 1.5, color);

    let has_two_tags = member.is_local && member.is_bot;
    let name_width = NAME_WIDTH - if has_two_tags { TAG_PITCH } else { 0.0 };
    let style = Text::bold(28.0, color).within(name_width, 1);
    let at = card.left_center() + vec2(26.0, -13.0);
    let name = canvas.text(at, &printable(&member.name), &style);
    let mut at = name.right_center() + vec2(36.0, 1.0);
    if member.is_local {
        canvas.tag(at, "YOU", 13.0, color);
        at.x += TAG_PITCH;
    }
    if member.is_bot {
        canvas.tag(at, "BOT", 13.0, theme::MUTED);
    }
    let role = if plan.is_quick_match() {
        &format!("Asks for first to {}", member.setup.first_to)
    } else if member.is_creator {
        "Sets the rules"
    } else {
        "Guest"
    };
    let at = card.left_center() + vec2(26.0, 20.0);
    canvas.text(at, role, &Text::regular(17.0, theme::MUTED));

    let (key, color) = match member.key {
        Some(key) => (format!("Key {}", key.fingerprint()), theme::MUTED),
        None => ("No key: unsigned".into(), theme::DANGER),
    };
    let at = card.right_center() + vec2(-24.0, 20.0);
    canvas.text(at, &key, &Text::regular(17.0, color).right());

    let at = card.right_center() - vec2(24.0, 13.0);
    if member.ready {
        canvas.text(at, "READY", &Text::caption(17.0, theme::GOOD).right());
    } else {
        canvas.text(at, "NOT READY", &Text::caption(17.0, theme::MUTED).right());
    }
}

/// Whatever differs from the `replaced` rules is marked.
pub(super) fn draw_rules(view: &mut View, area: Rect, online: &Online, replaced: Option<Rules>) {
    let members = online.room.members();
    let Some(creator) = members.iter().find(|member| member.is_creator) else {
        return;
    };
    let rules = Rules::of_member(creator);
    let old = replaced.unwrap_or(rules);

    let corner = area.left_top() + vec2(26.0, 22.0);
    let (rounds, old_rounds) = (rules.first_to.to_string(), old.first_to.to_string());
    draw_rule(view, corner, "FIRST TO", &rounds, &old_rounds);
    let label = match rules.seed {
        Some(_) => "CHOSEN SEED",
        None => "SEED",
    };
    let at = corner + vec2(120.0, 0.0);
    draw_rule(view, at, label, &rules.seed_text(), &old.seed_text());

    if members.iter().any(|member| member.is_local) {
        let spectators = online.room.spectators().to_string();
        view.figure(corner + vec2(310.0, 0.0), "WATCHING", &spectators);
    }
}

fn draw_rule(view: &mut View, at: Pos2, label: &str, value: &str, old_value: &str) {
    if value == old_value {
        return view.figure(at, label, value);
    }
    view.caption(at, label);
    let style = Text::bold(26.0, theme::EMBER);
    view.canvas.text(at + vec2(0.0, 27.0), value, &style);
    let was = format!("was {}", old_value.to_lowercase());
    let style = Text::regular(17.0, theme::EMBER);
    view.canvas.text(at + vec2(0.0, 55.0), &was, &style);
}
