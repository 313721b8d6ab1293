//! What a room is doing between matches, in words and as a row of steps.

use std::{cmp::Ordering, time::Duration};

use egui::{Align2, Color32, Rect, pos2, vec2};
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Route, Stage};
use twinwell_play::Online;
use twinwell_render::{Text, theme};
use twinwell_text::printable;

use crate::ui::View;

const STEPS: [&str; 4] = ["RELAYS", "WAITING", "CONNECTING", "CONNECTED"];

/// What has happened in the room so far.
#[derive(Default)]
pub(super) struct Progress {
    company: Company,
    waiting_since: Option<Duration>,
    has_waited_long: bool,
}

/// The players other than the local one.
#[derive(Clone, Copy, Default, PartialEq)]
enum Company {
    #[default]
    NoneYet,
    Present,
    Gone,
}

pub(crate) struct Status {
    pub(crate) headline: String,
    pub(super) advice: String,
    steps: [&'static str; 4],
    /// An index into `steps`.
    step: usize,
    color: Color32,
}

impl Progress {
    /// Returns whether another player has just arrived.
    pub(super) fn update(&mut self, online: &Online, now: Duration) -> bool {
        if online.room.stage() == Stage::Waiting {
            let since = *self.waiting_since.get_or_insert(now);
            self.has_waited_long = now >= since + RoomPlan::UNTIL_ROOM_SEEMS_EMPTY;
        } else {
            self.waiting_since = None;
        }

        let had_company = self.has_company();
        if online.room.members().iter().any(|member| !member.is_local) {
            self.company = Company::Present;
        } else if had_company {
            self.company = Company::Gone;
        }
        self.has_company() && !had_company
    }

    pub(super) fn has_company(&self) -> bool {
        self.company == Company::Present
    }

    pub(super) fn status(&self, online: &Online, plan: &RoomPlan) -> Status {
        if let Some(opponent) = online.rejoining_against() {
            let advice = format!("Asking {} for your seat back.", printable(opponent));
            let step = match online.room.stage() {
                Stage::FindingRelays | Stage::Reconnecting => 0,
                Stage::Waiting => 1,
                _ => 2,
            };
            return Status::new(step, "Rejoining your match", advice);
        }
        match online.room.stage() {
            Stage::FindingRelays => Status::new(
                0,
                "Finding relays",
                "A relay introduces the players to each other.",
            ),
            Stage::Reconnecting => Status::new(
                0,
                "The relay has stopped answering",
                "Trying again. You keep your place if it comes back.",
            )
            .colored(theme::DANGER),
            _ if self.has_company() => connected(online, plan),
            Stage::Connecting => {
                Status::new(2, "Connecting", "Someone is here. Finding a route to them.")
            }
            _ if plan.is_quick_match() => queueing(online),
            _ => self.waiting(plan),
        }
    }

    fn waiting(&self, plan: &RoomPlan) -> Status {
        match self.company {
            Company::Gone if plan.spectates => Status::new(
                1,
                "The players have left",
                "You will see the next match that is played here.",
            )
            .colored(theme::EMBER),
            Company::Gone => Status::new(
                1,
                "Your opponent has left",
                "The room stays open, for them or anyone with its code.",
            )
            .colored(theme::EMBER),
            _ if plan.is_new => Status::new(
                1,
                "Waiting for an opponent",
                "Send them the room's link or its code.",
            ),
            _ if self.has_waited_long => Status::new(
                1,
                "Nobody else is in this room",
                "If they should be here by now, compare your codes and your relays.",
            )
            .colored(theme::EMBER),
            _ => Status::new(1, "Waiting", "Looking for others in this room."),
        }
    }
}

fn connected(online: &Online, plan: &RoomPlan) -> Status {
    let members = online.room.members();
    let headline = match members.iter().find_map(|member| member.route) {
        Some(Route::Relay) => "Connected through the relay",
        Some(_) => "Connected directly",
        None => "Connected",
    };
    let is_ready = |is_local| {
        let mut members = members.iter();
        members.any(|member| member.is_local == is_local && member.ready)
    };
    let advice = match (is_ready(true), is_ready(false)) {
        _ if plan.spectates => "The match starts when both players are ready.",
        (true, true) => "The match is starting.",
        (true, false) => "Your opponent is not ready yet.",
        (false, true) => "Your opponent is ready, and waits for you.",
        (false, false) => "Choose Ready when you are.",
    };
    Status::new(3, headline, advice).colored(theme::GOOD)
}

fn queueing(online: &Online) -> Status {
    let members = online.room.members();
    if !members.iter().any(|own| own.is_local && own.ready) {
        let advice = "No match starts until you look for an opponent.";
        return Status::new(1, "You are not ready", advice).colored(theme::EMBER);
    }
    let advice = match online.room.queue().and_then(|queue| queue.waiting) {
        None => "This relay does not say how many are waiting.".into(),
        Some(0 | 1) => "You are the only one waiting on this relay.".into(),
        Some(count) => format!(
            "{count} players are waiting on this relay, you included. They may want other rounds."
        ),
    };
    Status::new(1, "Looking for an opponent", advice)
}

impl Status {
    pub(crate) const HEIGHT: f32 = 168.0;

    /// Its steps are a room's.
    pub(crate) fn new(step: usize, headline: &str, advice: impl Into<String>) -> Self {
        Self {
            headline: headline.into(),
            advice: advice.into(),
            steps: STEPS,
            step,
            color: theme::TIDE,
        }
    }

    pub(crate) fn among(self, steps: [&'static str; 4]) -> Self {
        Self { steps, ..self }
    }

    pub(crate) fn colored(self, color: Color32) -> Self {
        Self { color, ..self }
    }

    /// Fills [`HEIGHT`](Self::HEIGHT) from the top of `area`.
    pub(crate) fn draw(&self, view: &mut View, area: Rect) {
        let inside = view.side_panel(area.with_max_y(area.top() + Self::HEIGHT));
        let style = Text::bold(24.0, self.color).within(inside.width(), 1);
        let at = inside.left_top() + vec2(0.0, 8.0);
        view.canvas.text(at, &self.headline, &style);
        let style = Text::regular(18.0, theme::MUTED)
            .anchored(Align2::LEFT_TOP)
            .within(inside.width(), 2);
        let at = inside.left_top() + vec2(0.0, 29.0);
        view.canvas.text(at, &self.advice, &style);
        self.draw_steps(view, inside.with_min_y(inside.bottom() - 20.0));
    }

    fn draw_steps(&self, view: &mut View, area: Rect) {
        const GAP: f32 = 6.0;
        let pitch = (area.width() + GAP) / self.steps.len() as f32;
        let is_done = self.step == self.steps.len() - 1;
        let pulse = if is_done || view.canvas.look.reduced_motion {
            1.0
        } else {
            0.7 + 0.3 * (4.0 * view.services.seconds()).cos() as f32
        };

        for (step, label) in self.steps.into_iter().enumerate() {
            let (bar_color, label_color) = match step.cmp(&self.step) {
                Ordering::Less => (self.color.gamma_multiply(0.45), theme::MUTED),
                Ordering::Equal => (self.color.gamma_multiply(pulse), theme::TEXT),
                Ordering::Greater => (theme::LINE.gamma_multiply(0.6), theme::LINE),
            };
            let corner = pos2(area.left() + pitch * step as f32, area.top());
            let bar = Rect::from_min_size(corner, vec2(pitch - GAP, 4.0));
            view.canvas.panel(bar, 2.0, bar_color);
            let style = Text::caption(11.5, label_color);
            view.canvas.text(corner + vec2(0.0, 18.0), label, &style);
        }
    }
}

/// Who is in the room and what it is doing, for a screen reader.
pub(super) fn description(online: &Online, status: &Status) -> String {
    let members = online.room.members();
    let names: Vec<_> = members
        .iter()
        .map(|member| printable(&member.name))
        .collect();
    let advice = status.advice.trim_end_matches('.');
    if names.is_empty() {
        return format!("{}. {advice}", status.headline);
    }
    format!(
        "Here: {}. {}. {advice}",
        names.join(" and "),
        status.headline
    )
}
