use egui::{Key, Rect, vec2};
use twinwell_input::Keyboard;
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::{Effects, Stage, theme};
use twinwell_scene::Scene;
use twinwell_settings::{Frames, SoftDrop};
use twinwell_sim::{Handling, Mode, Setup};
use twinwell_storage::Destination;

use crate::{
    menu::{Menu, Rows},
    screen::{Go, Screen, View},
    services::Services,
};

const SOFT_DROPS: [Option<u16>; 12] = [
    Some(10),
    Some(20),
    Some(40),
    Some(60),
    Some(80),
    Some(100),
    Some(150),
    Some(200),
    Some(250),
    Some(300),
    Some(400),
    None,
];

#[derive(Default)]
pub(super) struct HandlingScreen {
    menu: Menu,
    well: Option<LocalMatch>,
    effects: Effects,
    /// The game's keys are also the menu's, so only one has them at a time.
    is_trying: bool,
}

fn time_row(rows: &mut Rows, label: &str, time: &mut Frames, milliseconds: bool) {
    let frames = f64::from(*time);
    let text = if milliseconds {
        format!("{:.0} ms", frames * 1000.0 / 60.0)
    } else {
        format!("{frames:.1} frames")
    };
    time.ticks = time
        .ticks
        .saturating_add_signed(rows.stepper(label, &text).into())
        .min(Handling::MAX);
}

fn soft_drop_row(rows: &mut Rows, drop: &mut SoftDrop) {
    let text = drop.tenths.map_or("Instant".into(), |tenths| {
        format!("{}x", f64::from(tenths) / 10.0)
    });
    let speed = |tenths: Option<u16>| tenths.unwrap_or(u16::MAX);
    let next = match rows.stepper("SDF", &text) {
        1 => SOFT_DROPS
            .into_iter()
            .find(|&it| speed(it) > speed(drop.tenths)),
        -1 => SOFT_DROPS
            .into_iter()
            .rfind(|&it| speed(it) < speed(drop.tenths)),
        _ => None,
    };
    drop.tenths = next.unwrap_or(drop.tenths);
}

impl Screen for HandlingScreen {
    fn title(&self) -> &'static str {
        "Handling"
    }

    fn update(&mut self, services: &mut Services) {
        let (handling, seconds) = (services.settings.handling(), services.seconds());
        if self
            .well
            .as_ref()
            .is_none_or(|well| well.has_ended() || well.setup().handling[0] != handling)
        {
            let mut header = Header::new(Setup::new(Mode::Practice), 1);
            (header.setup.handling[0], header.setup.rules.gravity) = (handling, 0);
            let seats = vec![Seat::Keys(Keyboard::default())];
            self.well = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere).ok();
        }
        if let Some(well) = &mut self.well {
            well.update(services.now, &mut |event| {
                self.effects.add(0, event.what, seconds);
                services.speaker.event(&event, Some(0));
            });
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page("Handling", "");
        if let Some(well) = &self.well {
            let game = well.preview();
            let mut shown = Scene::new(well.replay(), &game, Default::default()).well(0);
            (shown.name, shown.figures) = (
                if self.is_trying {
                    "Esc returns to the menu"
                } else {
                    ""
                }
                .into(),
                Vec::new(),
            );
            let area = Rect::from_min_max(
                page.right_top() - vec2(510.0, 110.0),
                page.right_bottom() + vec2(40.0, 10.0),
            );
            Stage {
                wells: vec![shown],
                scoreboard: None,
            }
            .draw(view.canvas, area, &self.effects, view.services.seconds());
        }
        if self.is_trying && view.took(Key::Escape) {
            self.is_trying = false;
        }

        let (mut chosen, area) = (
            view.services.settings.handling.clone(),
            page.translate(vec2(0.0, -30.0))
                .with_max_x(page.left() + 460.0),
        );
        let hint = HINTS.get(self.menu.selected).copied().unwrap_or_default();
        view.paragraph(area.with_min_y(area.top() + 416.0), hint, theme::MUTED);
        let mut rows = self.menu.show(view, area);
        self.is_trying ^= rows.button(if self.is_trying {
            "Stop trying"
        } else {
            "Try it in the well"
        });
        time_row(&mut rows, "DAS", &mut chosen.das, chosen.milliseconds);
        time_row(&mut rows, "ARR", &mut chosen.arr, chosen.milliseconds);
        time_row(&mut rows, "DCD", &mut chosen.dcd, chosen.milliseconds);
        soft_drop_row(&mut rows, &mut chosen.sdf);
        time_row(
            &mut rows,
            "Drop guard",
            &mut chosen.guard,
            chosen.milliseconds,
        );
        chosen.milliseconds ^= rows.stepper(
            "Units",
            if chosen.milliseconds {
                "Milliseconds"
            } else {
                "Frames"
            },
        ) != 0;
        rows.view.services.settings.handling = chosen;
        (rows.button("Back") || rows.view.went_back()).then_some(Go::Back)
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        let seats = self
            .well
            .iter_mut()
            .filter(|_| self.is_trying)
            .flat_map(|well| &mut well.seats);
        seats.filter_map(Seat::keyboard).collect()
    }
}

/// One for each row.
const HINTS: [&str; 7] = [
    "Play with your own keys. The mouse can change values meanwhile.",
    "How long you hold left or right before it repeats. Hold an arrow to change it quickly.",
    "The time between repeats. At 0 the piece slides to the wall at once.",
    "How long repeats pause after a new piece or a turn.",
    "How many times faster a piece falls while you hold soft drop.",
    "How long hard drop is ignored after a piece locks by itself, so that a late press spares the next.",
    "A frame is a sixtieth of a second.",
];
