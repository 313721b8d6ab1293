//! The viewer's card: a round's figures, beside a menu for taking over and sharing.

use std::rc::Rc;

use egui::{Pos2, Rect, vec2};
use twinwell_analysis::{Rates, Round};
use twinwell_launch::Plan;
use twinwell_play::Replay;
use twinwell_render::{Text, theme};
use twinwell_scene::Playback;
use twinwell_sim::{Mode, Outcome};
use twinwell_storage::file_stem;
use twinwell_text::{capitalized, printable, printable_path};

use crate::{
    route::Route,
    services::Services,
    sharing,
    takeover::{Against, Takeover},
    ui::{Menu, Rows, View},
};

/// The CPU keeps the pace of the player whose seat it takes, within these pieces a second.
const SLOWEST_CPU_PPS: f64 = 0.6;
const FASTEST_CPU_PPS: f64 = 6.0;

#[derive(Default)]
pub(super) struct Actions {
    menu: Menu,
    seat: usize,
    against: Against,
    /// Set until the first picture has moved the selection there.
    selects_links: bool,
}

pub(super) enum Action {
    Seek(u32),
    Open(Route),
    Close,
}

impl Actions {
    /// Opens with the first row that copies a link selected.
    pub(super) fn at_links() -> Self {
        Self {
            selects_links: true,
            ..Self::default()
        }
    }

    pub(super) fn draw(
        &mut self,
        view: &mut View,
        replay: &Rc<Replay>,
        playback: &Playback,
    ) -> Option<Action> {
        let frame = playback.playhead.frame();
        let round = playback.analysis.round_at(frame);
        let mode = replay.header().setup.mode;
        let card = view.card(980.0, 570.0);
        draw_round(view, card.with_max_x(card.left() + 400.0), replay, round);

        let mut rows = Rows::new(&mut self.menu, view, card.with_min_x(card.right() - 470.0));
        let mut action = None;
        if rows.button_with_note("Take over", &format!("From frame {frame}")) {
            action = Some(Action::Open(Route::TakeOver(Takeover {
                replay: replay.clone(),
                frame,
                seat: self.seat,
                against: self.against,
                cpu_pps: round
                    .rates(1 - self.seat)
                    .pps
                    .clamp(SLOWEST_CPU_PPS, FASTEST_CPU_PPS),
            })));
        }
        if mode == Mode::Duel {
            let name = printable(&replay.header().names[self.seat]);
            rows.choice("Play as", &name, &mut self.seat, &[0, 1]);
            against_row(&mut rows, &mut self.against);
            if let Some(chosen) = round_row(&mut rows, round, &playback.analysis.rounds) {
                action = Some(Action::Seek(chosen.frames.start));
            }
        }
        if mode == Mode::Sprint && rows.button_with_note("Race this sprint", "On the same pieces") {
            action = Some(Action::Open(Route::play(Plan::race(replay))));
        }

        if self.selects_links {
            self.selects_links = false;
            rows.select_next();
        }
        if let Some(route) = replay_sharing_rows(&mut rows, replay, frame) {
            action = Some(Action::Open(route));
        }
        if mode == Mode::Duel {
            round_sharing_rows(&mut rows, replay, round);
        }
        if rows.back_button("Keep watching") {
            action = Some(Action::Close);
        }
        action
    }
}

fn against_row(rows: &mut Rows, against: &mut Against) {
    let name = match against {
        Against::Cpu => "The CPU",
        Against::Recording => "Recorded attacks",
    };
    rows.choice(
        "Against",
        name,
        against,
        &[Against::Cpu, Against::Recording],
    );
}

/// Returns the round that the player has stepped to.
fn round_row<'a>(rows: &mut Rows, present: &Round, rounds: &'a [Round]) -> Option<&'a Round> {
    let step = rows.stepper("Round", &format!("{} of {}", present.number, rounds.len()));
    if step == 0 {
        return None;
    }
    let number = present.number.saturating_add_signed(step.into());
    rounds.iter().find(|round| round.number == number)
}

/// With a league the links are short ones, which a card of their own makes.
fn replay_sharing_rows(rows: &mut Rows, replay: &Rc<Replay>, frame: u32) -> Option<Route> {
    let has_league = rows.view.services.joined_league().is_some();
    let (whole, moment) = if has_league {
        ("Share the replay", "Share this moment")
    } else {
        ("Copy a replay link", "Copy a link to this moment")
    };
    let is_whole = rows.button(whole);
    let is_moment = rows.button_with_note(moment, &format!("Frame {frame}"));
    let mut route = None;
    if is_whole || is_moment {
        route = sharing::share(
            replay.clone(),
            is_moment.then_some(frame),
            rows.view.services,
        );
    }
    if rows.view.services.has_file_picker() && rows.button("Download the replay") {
        sharing::download_replay(replay, rows.view.services);
    }
    route
}

fn round_sharing_rows(rows: &mut Rows, replay: &Replay, round: &Round) {
    if rows.button("Copy a link to this round")
        && let Some(cut) = rows.view.services.or_warn(round.extract(replay))
    {
        sharing::copy_replay_link(&cut, None, rows.view.services);
    }
    if rows.button("Save this round as a replay")
        && let Some(cut) = rows.view.services.or_warn(round.extract(replay))
    {
        save_round(&cut, round.number, rows.view.services);
    }
}

fn save_round(cut: &Replay, number: u32, services: &mut Services) {
    let storage = &services.platform.storage;
    let stem = format!("{}-round-{number}", file_stem(cut));
    let journal = storage.create_journal_in(&storage.replay_folder(), &stem, cut);
    match journal.and_then(|journal| journal.finish(cut)) {
        Ok(path) => services.tell(format!("Saved {}", printable_path(&path))),
        Err(error) => services.warn(format!("Cannot save the round: {error}")),
    }
}

fn draw_round(view: &mut View, area: Rect, replay: &Replay, round: &Round) {
    let header = replay.header();
    let title = match header.setup.mode {
        Mode::Duel => format!("Round {}", round.number),
        mode => capitalized(mode.name()),
    };
    view.canvas.text(
        area.left_top() + vec2(0.0, 20.0),
        &title,
        &Text::bold(40.0, theme::TEXT),
    );

    let result = match round.outcome {
        Some(Outcome::Won(seat)) => format!(
            "Won by {}  ·  ",
            printable(&header.names[usize::from(seat)])
        ),
        Some(Outcome::Drawn) => "A draw  ·  ".into(),
        _ => String::new(),
    };
    let detail = format!("{result}Seed {}", header.seed);
    let style = Text::regular(19.0, theme::MUTED).within(area.width(), 1);
    view.canvas
        .text(area.left_top() + vec2(0.0, 62.0), &detail, &style);

    for (seat, name) in header.names.iter().enumerate() {
        let corner = area.left_top() + vec2(0.0, 130.0 + 140.0 * seat as f32);
        let style = Text::bold(24.0, theme::SIDES[seat]).within(area.width(), 1);
        view.canvas.text(corner, &printable(name), &style);
        draw_rates(view, corner + vec2(0.0, 40.0), round.rates(seat));
    }
}

fn draw_rates(view: &mut View, corner: Pos2, rates: Rates) {
    let column = |index: u8| corner + vec2(104.0 * f32::from(index), 0.0);
    view.figure(column(0), "PPS", &format!("{:.2}", rates.pps));
    view.figure(column(1), "APM", &format!("{:.1}", rates.apm));
    view.figure(column(2), "VS", &format!("{:.1}", rates.vs));
    view.figure(column(3), "KPP", &format!("{:.2}", rates.kpp));
}
