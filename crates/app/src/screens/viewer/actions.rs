//! The viewer's card: each round's figures, taking over, and sharing.

use egui::{Rect, pos2, vec2};
use twinwell_analysis::Round;
use twinwell_bot::Bot;
use twinwell_bot::PacedBot;
use twinwell_launch::Plan;
use twinwell_play::{LocalMatch, Opponent, Replay};
use twinwell_render::{Text, theme};
use twinwell_sim::{Mode, Outcome};
use twinwell_storage::file_stem;
use twinwell_text::{printable, printable_path};

use super::Viewer;
use crate::{
    menu::Menu,
    screen::{Go, View},
    screens::Playing,
    services::Services,
};

#[derive(Default)]
pub(super) struct Actions {
    menu: Menu,
    seat: usize,
    against_recording: bool,
    skips_to_links: bool,
}

impl Actions {
    pub(super) fn at_links() -> Self {
        Self {
            skips_to_links: true,
            ..Self::default()
        }
    }
}

impl Viewer {
    pub(super) fn draw_actions(&mut self, view: &mut View) -> Option<Go> {
        let (frame, replay) = (self.frame(), self.replay.clone());
        let Actions {
            menu,
            seat,
            against_recording,
            skips_to_links,
        } = self.actions.as_mut()?;
        let (card, analysis) = (view.card(980.0, 570.0), &self.playback.analysis);
        let (round, mode) = (analysis.round_at(frame), replay.header().setup.mode);
        draw_round(view, card.with_max_x(card.left() + 400.0), &replay, round);

        let (mut go, mut round_step) = (None, 0);
        let mut rows = menu.show(view, card.with_min_x(card.right() - 470.0));
        if rows.entry("Take over", || format!("From frame {frame}")) {
            let (source, seat, against_recording) = (replay.clone(), *seat, *against_recording);
            // The CPU keeps the pace of the player whose seat it takes.
            let pps = if mode == Mode::Duel {
                round.rates(1 - seat).pps.clamp(0.6, 6.0)
            } else {
                1.0
            };
            let start = move |services: &Services| {
                let cpu = Opponent::Cpu(PacedBot {
                    bot: Bot::Medium,
                    pps,
                });
                let opponent = if against_recording {
                    Opponent::Recording
                } else {
                    cpu
                };
                LocalMatch::take_over(&source, frame, seat, opponent, services.library())
            };
            go = Playing::take_over(Box::new(start), rows.view.services);
        }
        if mode == Mode::Duel {
            rows.choice(
                "Play as",
                &printable(&replay.header().names[*seat]),
                seat,
                2,
            );
            *against_recording ^= rows.stepper(
                "Against",
                if *against_recording {
                    "Recorded attacks"
                } else {
                    "The CPU"
                },
            ) != 0;
            round_step = rows.stepper(
                "Round",
                &format!("{} of {}", round.number, analysis.rounds.len()),
            );
        } else if mode == Mode::Sprint
            && rows.entry("Race this sprint", || "On the same pieces".into())
        {
            go = Playing::start(Plan::race(&replay), rows.view.services);
        }
        if std::mem::take(skips_to_links) {
            rows.select_next();
        }
        if rows.button("Copy a replay link") {
            rows.view.copy_replay_link(&replay, None);
        }
        if rows.entry("Copy a link to this moment", || format!("Frame {frame}")) {
            rows.view.copy_replay_link(&replay, Some(frame));
        }
        if rows.view.services.page.is_some() && rows.button("Download the replay") {
            rows.view.services.download(&replay);
        }
        if mode == Mode::Duel {
            let (links, saves) = (
                rows.button("Copy a link to this round"),
                rows.button("Save this round as a replay"),
            );
            match (links || saves).then(|| round.extract(&replay)) {
                Some(Ok(cut)) if links => rows.view.copy_replay_link(&cut, None),
                Some(Ok(cut)) => save(&cut, round.number, rows.view.services),
                Some(Err(error)) => rows.view.services.warn(error),
                None => {}
            }
        }
        let closes = rows.button("Keep watching") || rows.view.went_back();
        drop(rows);
        let picked = (round.number as usize - 1)
            .checked_add_signed(round_step.into())
            .filter(|_| round_step != 0);
        if let Some(start) = picked
            .and_then(|index| analysis.rounds.get(index))
            .map(|round| round.frames.start)
        {
            self.seek(start);
        }
        self.actions.take_if(|_| closes || go.is_some());
        go
    }
}

fn save(cut: &Replay, number: u32, services: &mut Services) {
    let stem = format!("{}-round-{number}", file_stem(cut));
    match services
        .storage
        .create_journal_in(&services.replay_folder(), &stem, cut)
        .and_then(|journal| journal.finish(cut))
    {
        Ok(path) => services.tell(format!("Saved {}", printable_path(&path))),
        Err(error) => services.warn(format!("Cannot save the round: {error}")),
    }
}

fn draw_round(view: &mut View, area: Rect, replay: &Replay, round: &Round) {
    let (header, names) = (replay.header(), &replay.header().names);
    let title = if names.len() == 2 {
        format!("Round {}", round.number)
    } else {
        twinwell_text::capitalized(header.setup.mode.name())
    };
    view.canvas.text(
        area.left_top() + vec2(0.0, 20.0),
        &title,
        &Text::bold(40.0, theme::TEXT),
    );
    let result = match round.outcome {
        Some(Outcome::Won(seat)) => format!("Won by {}  ·  ", printable(&names[usize::from(seat)])),
        Some(Outcome::Drawn) => "A draw  ·  ".into(),
        _ => String::new(),
    };
    let detail = format!("{result}Seed {}", header.seed);
    view.canvas.text(
        area.left_top() + vec2(0.0, 62.0),
        &detail,
        &Text::regular(19.0, theme::MUTED).within(area.width(), 1),
    );
    for (seat, name) in names.iter().enumerate() {
        let (corner, rates) = (
            pos2(area.left(), area.top() + 130.0 + 140.0 * seat as f32),
            round.rates(seat),
        );
        view.canvas.text(
            corner,
            &printable(name),
            &Text::bold(24.0, theme::SIDES[seat]).within(area.width(), 1),
        );
        let figures = [
            ("PPS", rates.pps, 2),
            ("APM", rates.apm, 1),
            ("VS", rates.vs, 1),
            ("KPP", rates.kpp, 2),
        ];
        for (index, (label, value, decimals)) in figures.into_iter().enumerate() {
            view.figure(
                corner + vec2(104.0 * index as f32, 40.0),
                label,
                &format!("{value:.decimals$}"),
            );
        }
    }
}
