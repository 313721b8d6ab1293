//! The results card: its layout and its menu.

use std::time::Duration;

use egui::{Rect, vec2};
use twinwell_analysis::Summary;
use twinwell_audio::Sound;
use twinwell_play::Replay;
use twinwell_render::{Text, theme};

use super::{
    table::Table,
    verdict::{self, Headline},
};
use crate::{
    route::{Navigation, Route},
    screens::provenance_line::ProvenanceLine,
    services::Services,
    sharing,
    ui::{Menu, Rows, View},
};

/// The last moment stays in view this long, and keys that are still being mashed do nothing.
const DELAY: Duration = Duration::from_millis(1100);

pub(crate) struct Results {
    headline: Headline,
    detail: String,
    table: Table,
    provenance: ProvenanceLine,
    /// Something that the player should know before playing again.
    pub(crate) remark: Option<String>,
    state: State,
}

enum State {
    Hidden { until: Duration },
    Shown(Menu),
}

pub(crate) enum Choice {
    PlayAgain,
    Navigate(Navigation),
}

impl Results {
    /// Also plays the sound of a win or a loss.
    pub(crate) fn new(
        replay: &Replay,
        own_seat: Option<usize>,
        is_best: bool,
        services: &mut Services,
    ) -> Self {
        let summary = Summary::of(replay);
        let went_well = is_best || verdict::went_well(&summary, own_seat);
        let sound = if went_well { Sound::Win } else { Sound::Loss };
        services.platform.speaker.play(sound);
        let left_seat = own_seat.unwrap_or(0);
        Self {
            provenance: ProvenanceLine::new(
                replay,
                &summary.provenance,
                services.own_id(),
                left_seat,
            ),
            headline: Headline::of(&summary, own_seat),
            detail: verdict::detail(&summary, is_best),
            table: Table::new(replay, &summary, own_seat),
            remark: None,
            state: State::Hidden {
                until: services.now + DELAY,
            },
        }
    }

    pub(crate) fn title(&self) -> &'static str {
        match self.state {
            State::Hidden { .. } => "Game over",
            State::Shown(_) => "Results",
        }
    }

    /// For a screen reader.
    pub(crate) fn description(&self) -> String {
        let mut sentences = vec![self.headline.text.as_str(), &self.detail];
        sentences.extend(self.remark.as_deref());
        sentences.push(&self.provenance.description);
        sentences.join(". ")
    }

    pub(crate) fn draw(
        &mut self,
        view: &mut View,
        replay: &Replay,
        again_label: &str,
    ) -> Option<Choice> {
        if matches!(self.state, State::Hidden { until } if until <= view.services.now) {
            self.state = State::Shown(Menu::default());
        }
        let State::Shown(menu) = &mut self.state else {
            return None;
        };

        let card = view.card(900.0, 556.0);
        let style = Text::bold(54.0, self.headline.color).within(card.width(), 1);
        view.canvas.text(
            card.left_top() + vec2(0.0, 26.0),
            &self.headline.text,
            &style,
        );
        let style = Text::regular(20.0, theme::MUTED);
        view.canvas
            .text(card.left_top() + vec2(2.0, 78.0), &self.detail, &style);

        if let Some(remark) = &self.remark {
            let style = Text::bold(19.0, theme::EMBER).right().within(450.0, 2);
            view.canvas
                .text(card.right_top() + vec2(0.0, 78.0), remark, &style);
        }

        let footer = card.with_min_y(card.bottom() - 36.0);
        let rule = (1.0, theme::LINE);
        view.canvas
            .painter
            .hline(card.x_range(), footer.top() - 14.0, rule);
        self.provenance.draw(view.canvas, footer);

        let body = card
            .with_min_y(card.top() + 126.0)
            .with_max_y(footer.top() - 20.0);
        self.table.draw(view, body.with_max_x(body.right() - 350.0));
        draw_menu(
            menu,
            view,
            body.with_min_x(body.right() - 310.0),
            replay,
            again_label,
        )
    }
}

fn draw_menu(
    menu: &mut Menu,
    view: &mut View,
    area: Rect,
    replay: &Replay,
    again_label: &str,
) -> Option<Choice> {
    let mut rows = Rows::new(menu, view, area);
    let mut choice = None;
    if rows.button(again_label) {
        choice = Some(Choice::PlayAgain);
    }
    if rows.button("Watch the replay") {
        let viewer = Route::watch(replay.clone(), None);
        choice = Some(Choice::Navigate(Navigation::Push(viewer)));
    }
    if rows.button("Copy a replay link") {
        sharing::copy_replay_link(replay, None, rows.view.services);
    }
    if rows.view.services.has_file_picker() && rows.button("Download the replay") {
        sharing::download_replay(replay, rows.view.services);
    }

    let header = replay.header();
    let follows_from_seed =
        header.setup.queue().is_empty() && header.setup.board == Default::default();
    if follows_from_seed && rows.button("Copy a seed link") {
        sharing::copy_seed_link(header.seed, header.setup.mode, rows.view.services);
    }
    if rows.back_button("Leave") {
        choice = Some(Choice::Navigate(Navigation::Back));
    }
    choice
}
