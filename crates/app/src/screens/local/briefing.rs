//! The panel beside a new game's menu, which shows its first pieces and its keys.

use egui::{Pos2, Rect, vec2};
use twinwell_launch::Plan;
use twinwell_render::{Text, theme};
use twinwell_settings::{Bindings, Button, Control};
use twinwell_sim::{Bag, Mode};

use crate::ui::View;

const PIECES_A_ROW: usize = 7;

/// `plan` is an error while something in the menu is mistyped.
pub(super) fn draw_pieces(view: &mut View, area: Rect, plan: Result<Plan, String>) {
    view.caption(area.left_top() + vec2(0.0, 6.0), "PIECES");
    let body = area.with_min_y(area.top() + 28.0);
    let plan = match plan {
        Ok(plan) => plan,
        Err(problem) => {
            view.paragraph(body, &problem, theme::DANGER);
            return;
        }
    };
    let Some(seed) = plan.seed else {
        let text = "A fresh seed each game. Type one to see what it deals.";
        view.paragraph(body, text, theme::TEXT);
        return;
    };

    let pieces = plan.setup.queue().iter().copied().chain(Bag::new(seed));
    let dealt = pieces.skip(plan.starts_with_hold.into());
    for (index, piece) in dealt.take(2 * PIECES_A_ROW).enumerate() {
        let x = 28.0 + 58.0 * (index % PIECES_A_ROW) as f32;
        let y = 16.0 + 38.0 * (index / PIECES_A_ROW) as f32;
        view.canvas
            .piece(body.left_top() + vec2(x, y), 13.0, piece, None);
    }
    let note = format!("Seed {seed}. A chosen seed sets no record.");
    let style = Text::regular(17.0, theme::MUTED);
    view.canvas
        .text(body.left_top() + vec2(0.0, 92.0), &note, &style);
}

pub(super) fn draw_keys(view: &mut View, corner: Pos2, mode: Mode, is_two_player: bool) {
    view.caption(corner, "KEYS");
    let settings = &view.services.settings;
    let players = if is_two_player {
        vec![&settings.left_player, &settings.right_player]
    } else {
        vec![&settings.keys]
    };

    let controls = players[0]
        .keys()
        .copied()
        .filter(|&control| is_used(control, mode));
    for (row, control) in controls.enumerate() {
        let at = corner + vec2(0.0, 32.0 + 28.0 * row as f32);
        view.canvas
            .text(at, control.label(), &Text::regular(18.0, theme::MUTED));
        for (side, bindings) in players.iter().enumerate() {
            let color = if is_two_player {
                theme::SIDES[side]
            } else {
                theme::TEXT
            };
            let style = Text::bold(18.0, color).within(250.0, 1);
            let at = at + vec2(150.0 + 130.0 * side as f32, 0.0);
            view.canvas.text(at, &key_names(bindings, control), &style);
        }
    }
}

fn is_used(control: Control, mode: Mode) -> bool {
    match control {
        Control::Play(_) => true,
        Control::Restart => mode != Mode::Duel,
        Control::Undo => mode == Mode::Practice,
    }
}

/// Leaves a gamepad's buttons out.
fn key_names(bindings: &Bindings, control: Control) -> String {
    let buttons = bindings.get(&control).into_iter().flatten();
    let keys = buttons.filter(|button| matches!(button, Button::Key(_)));
    let names: Vec<_> = keys.map(Button::to_string).collect();
    names.join(",  ")
}
