//! The wait for a ranked opponent, with a well to warm up in.

use egui::{Align2, Rect, vec2};
use twinwell_league_api::{
    http::Player,
    live::QueueStatus,
    ranked::{FIRST_TO, MAX_PING_MS},
};
use twinwell_league_client::live::DuelStage;
use twinwell_render::{Text, theme};
use twinwell_text::printable;

use super::words;
use crate::{
    route::Navigation,
    screens::online::{Status, WarmUp},
    ui::{Menu, Rows, View},
};

const STEPS: [&str; 4] = ["SIGNING IN", "CONNECTING", "SEARCHING", "FOUND"];
const RULES: [&str; 3] = [
    "The league draws the seed, watches the match and signs its replay.",
    "Once the match has begun, leaving is losing.",
    "If the game crashes, come straight back here to go on with it.",
];

#[derive(Default)]
pub(super) struct Queue {
    menu: Menu,
    pub(super) warm_up: WarmUp,
}

impl Queue {
    /// `entered` is `None` while the player is being signed in.
    pub(super) fn draw(
        &mut self,
        view: &mut View,
        entered: Option<(&Player, DuelStage)>,
    ) -> Option<Navigation> {
        let subtitle = format!("First to {FIRST_TO}, against someone near your rating");
        let page = view.page("Ranked duel", &subtitle);
        let left = page.with_max_x(page.left() + 460.0);
        let stage = entered.map(|(_, stage)| stage);
        status(stage).draw(view, left);

        self.warm_up
            .draw(view, page, stage == Some(DuelStage::Paired));
        if !self.warm_up.is_on() {
            let panel = page.with_min_x(page.right() - 460.0);
            let player = entered.map(|(player, _)| player);
            draw_briefing(view, panel.with_max_y(page.top() + 326.0), player);
        }

        let area = left.with_min_y(left.top() + Status::HEIGHT + 16.0);
        let mut rows = Rows::new(&mut self.menu, view, area);
        self.warm_up.draw_row(&mut rows);
        rows.back_button("Leave").then_some(Navigation::Back)
    }
}

pub(super) fn status(stage: Option<DuelStage>) -> Status {
    let status = match stage {
        None => Status::new(0, "Signing in", "Your key shows the league who you are."),
        Some(DuelStage::Connecting) => Status::new(1, "Connecting", "Joining the league's queue."),
        Some(DuelStage::Queued(queue)) => Status::new(2, "Looking for an opponent", advice(queue)),
        Some(_) => Status::new(3, "Opponent found", "The match is starting.").colored(theme::GOOD),
    };
    status.among(STEPS)
}

fn advice(queue: QueueStatus) -> String {
    let waiting = match queue.players {
        0 | 1 => "Only you are waiting".into(),
        players => format!("{players} are waiting"),
    };
    let range = match queue.rating_range {
        Some(range) => format!("Within {range} of your rating, and widening"),
        None => "Any rating will do now".into(),
    };
    if queue.ping_ms > MAX_PING_MS {
        return format!(
            "Your ping is {} ms.\nNobody is paired until it is {MAX_PING_MS} ms or less.",
            queue.ping_ms
        );
    }
    format!("{range}.\n{waiting}. Your ping is {} ms.", queue.ping_ms)
}

fn draw_briefing(view: &mut View, panel: Rect, player: Option<&Player>) {
    let inside = view.side_panel(panel);
    let (name, rating) = match player {
        Some(player) => (printable(&player.name), words::rating(player)),
        None => (printable(view.services.settings.name()), String::new()),
    };
    let style = Text::bold(28.0, theme::TEXT).within(inside.width() - 150.0, 1);
    view.canvas
        .text(inside.left_top() + vec2(0.0, 22.0), &name, &style);
    let style = Text::bold(46.0, theme::EMBER).right();
    view.canvas
        .text(inside.right_top() + vec2(0.0, 22.0), &rating, &style);

    let style = Text::regular(19.0, theme::MUTED)
        .anchored(Align2::LEFT_TOP)
        .within(inside.width(), 3);
    let mut top = inside.top() + 68.0;
    for rule in RULES {
        let line = (1.0, theme::LINE.gamma_multiply(0.5));
        view.canvas.painter.hline(inside.x_range(), top, line);
        let text = view
            .canvas
            .text(egui::pos2(inside.left(), top + 18.0), rule, &style);
        top = text.bottom() + 18.0;
    }
}
