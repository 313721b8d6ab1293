//! What a ranked player is told while their match stands still. Only the league decides whose
//! time is being counted, so this repeats what it says.

use egui::vec2;
use twinwell_play::Ranked;
use twinwell_render::{Text, theme};
use twinwell_text::printable;

use crate::{
    screens::online::Interruption,
    ui::{Menu, View},
};

const CUT_OFF: &str = "Reconnecting to the league";
const WHAT_A_CUT_MEANS: &str = "If it is your link that is cut, the wait counts against you.\nIf the league has failed, the match is void.";

pub(super) enum Halt {
    CutOff,
    Waiting(Interruption),
}

impl Halt {
    pub(super) fn of(ranked: &Ranked) -> Option<Self> {
        if ranked.duel.is_cut_off() {
            return Some(Self::CutOff);
        }
        let (seat, time_left) = ranked.waiting_for()?;
        let (headline, consequence) = waiting_words(ranked, seat)?;
        Some(Self::Waiting(Interruption::Waiting {
            headline,
            consequence,
            time_left,
            can_stop: false,
        }))
    }

    /// For a screen reader.
    pub(super) fn description(&self) -> String {
        match self {
            Self::CutOff => CUT_OFF.into(),
            Self::Waiting(interruption) => interruption.description(),
        }
    }

    pub(super) fn draw(&self, view: &mut View) {
        if let Self::Waiting(interruption) = self {
            interruption.draw(view, &mut Menu::default());
            return;
        }
        let top = view.card(640.0, 176.0).center_top();
        let style = Text::bold(32.0, theme::DANGER).centered();
        view.canvas.text(top + vec2(0.0, 18.0), CUT_OFF, &style);
        let style = Text::regular(19.0, theme::MUTED)
            .centered()
            .within(576.0, 2);
        view.canvas
            .text(top + vec2(0.0, 84.0), WHAT_A_CUT_MEANS, &style);
    }
}

/// The headline, and what follows if the time runs out.
fn waiting_words(ranked: &Ranked, seat: usize) -> Option<(String, &'static str)> {
    if seat == ranked.duel.session()?.seat() {
        let consequence = "Your inputs are late. You forfeit if this time runs out.";
        return Some(("The league is waiting for you".into(), consequence));
    }
    let opponent = printable(&ranked.duel.players()[seat].name);
    let consequence = "You win by forfeit unless they are back in time.";
    Some((format!("Waiting for {opponent}"), consequence))
}
