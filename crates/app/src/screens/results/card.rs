//! The results card: its layout and its menu.

use std::time::Duration;

use egui::{Color32, Pos2, vec2};
use twinwell_analysis::{Provenance, Summary};
use twinwell_audio::Sound;
use twinwell_league_client::ShortLink;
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
    /// The line under the headline.
    pub(crate) detail: String,
    table: Table,
    provenance: ProvenanceLine,
    left_seat: usize,
    /// Something that the player should know before playing again.
    pub(crate) remark: Option<String>,
    pub(crate) rating: Option<Rating>,
    /// Set if a league has the replay already.
    pub(crate) short_link: Option<ShortLink>,
    state: State,
}

/// The player's rating after a ranked duel, or their place after a ranked run.
pub(crate) struct Rating {
    /// Such as "Your rating".
    pub(crate) name: &'static str,
    pub(crate) value: String,
    pub(crate) change: String,
    /// The change's.
    pub(crate) color: Color32,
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
            provenance: ProvenanceLine::new(replay, &summary.provenance, left_seat, services),
            left_seat,
            headline: Headline::of(&summary, own_seat),
            detail: verdict::detail(&summary, is_best),
            table: Table::new(replay, &summary, own_seat),
            remark: None,
            rating: None,
            short_link: None,
            state: State::Hidden {
                until: services.now + DELAY,
            },
        }
    }

    /// For a game whose signatures have come since its end.
    pub(crate) fn on_signed(&mut self, replay: &Replay, services: &Services) {
        self.provenance =
            ProvenanceLine::new(replay, &Provenance::of(replay), self.left_seat, services);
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
        let rating = self.rating.as_ref().map(Rating::description);
        sentences.extend(rating.as_deref());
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
        self.draw_with(view, replay, again_label, |rows| seed_row(rows, replay))
    }

    /// `more_rows` draws the menu's last rows before Leave.
    pub(crate) fn draw_with(
        &mut self,
        view: &mut View,
        replay: &Replay,
        again_label: &str,
        more_rows: impl FnOnce(&mut Rows),
    ) -> Option<Choice> {
        if matches!(self.state, State::Hidden { until } if until <= view.services.now) {
            self.state = State::Shown(Menu::default());
        }
        let State::Shown(menu) = &mut self.state else {
            return None;
        };

        let card = view.card(900.0, 556.0);
        let mut headline_width = card.width();
        if let Some(rating) = &self.rating {
            headline_width -= 310.0;
            rating.draw(view, card.right_top());
        }
        let style = Text::bold(54.0, self.headline.color).within(headline_width, 1);
        view.canvas.text(
            card.left_top() + vec2(0.0, 26.0),
            &self.headline.text,
            &style,
        );
        let style = Text::regular(20.0, theme::MUTED).within(headline_width, 1);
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
        let mut rows = Rows::new(menu, view, body.with_min_x(body.right() - 310.0));
        let choice = draw_replay_rows(&mut rows, replay, again_label, self.short_link.as_ref());
        more_rows(&mut rows);
        if rows.back_button("Leave") {
            return Some(Choice::Navigate(Navigation::Back));
        }
        choice
    }
}

impl Rating {
    fn description(&self) -> String {
        let mut text = format!("{} is {}", self.name, self.value);
        if !self.change.is_empty() {
            text += &format!(" ({})", self.change);
        }
        text
    }

    fn draw(&self, view: &mut View, corner: Pos2) {
        let style = Text::bold(30.0, self.color).right();
        let change = view
            .canvas
            .text(corner + vec2(0.0, 33.0), &self.change, &style);
        let at = Pos2::new(change.left() - 14.0, corner.y + 26.0);
        view.canvas
            .text(at, &self.value, &Text::bold(54.0, theme::TEXT).right());
        let style = Text::caption(14.0, theme::MUTED).right();
        view.canvas
            .text(corner + vec2(0.0, 78.0), &self.name.to_uppercase(), &style);
    }
}

fn draw_replay_rows(
    rows: &mut Rows,
    replay: &Replay,
    again_label: &str,
    short_link: Option<&ShortLink>,
) -> Option<Choice> {
    let mut choice = None;
    if rows.button(again_label) {
        choice = Some(Choice::PlayAgain);
    }
    if rows.button("Watch the replay") {
        let viewer = Route::watch(replay.clone(), None);
        choice = Some(Choice::Navigate(Navigation::Push(viewer)));
    }
    if let Some(link) = short_link {
        if rows.button_with_note("Share", "Copy its short link") {
            sharing::copy(link.to_string(), "Short link", rows.view.services);
        }
    } else if rows.view.services.joined_league().is_some() {
        if rows.button_with_note("Share", "As a short link") {
            let card = Route::share(replay.clone().into(), None);
            choice = Some(Choice::Navigate(Navigation::Push(card)));
        }
    } else if rows.button("Copy a replay link") {
        sharing::copy_replay_link(replay, None, rows.view.services);
    }
    if rows.view.services.has_file_picker() && rows.button("Download the replay") {
        sharing::download_replay(replay, rows.view.services);
    }
    choice
}

fn seed_row(rows: &mut Rows, replay: &Replay) {
    let header = replay.header();
    let follows_from_seed =
        header.setup.queue().is_empty() && header.setup.board == Default::default();
    if follows_from_seed && rows.button("Copy a seed link") {
        sharing::copy_seed_link(header.seed, header.setup.mode, rows.view.services);
    }
}
