//! The page that sets how keys move a piece, with a well to try that in.

use egui::{Key, Rect, vec2};
use twinwell_core::Simulation;
use twinwell_input::Keyboard;
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::{Effects, Stage, theme};
use twinwell_scene::Scene;
use twinwell_settings::{Frames, SoftDrop};
use twinwell_sim::{Game, Handling, Mode, Setup};
use twinwell_storage::Destination;

use crate::{
    route::Navigation,
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

/// The soft drop factors on offer, in tenths. After the last comes an instant drop.
const SOFT_DROP_TENTHS: [u16; 11] = [10, 20, 40, 60, 80, 100, 150, 200, 250, 300, 400];

const TRY: &str = "Try it in the well";
const STOP_TRYING: &str = "Stop trying";
const DAS: &str = "DAS";
const ARR: &str = "ARR";
const DCD: &str = "DCD";
const SDF: &str = "SDF";
const DROP_GUARD: &str = "Drop guard";
const UNITS: &str = "Units";

/// What is said under the menu while the row with this label is selected.
fn explanation(label: &str) -> &'static str {
    match label {
        TRY | STOP_TRYING => "Play with your own keys. The mouse can change values meanwhile.",
        DAS => {
            "How long you hold left or right before it repeats. Hold an arrow to change it quickly."
        }
        ARR => "The time between repeats. At 0 the piece slides to the wall at once.",
        DCD => "How long repeats pause after a new piece or a turn.",
        SDF => "How many times faster a piece falls while you hold soft drop.",
        DROP_GUARD => {
            "How long hard drop is ignored after a piece locks by itself, so that a late press \
             spares the next."
        }
        UNITS => "A frame is a sixtieth of a second.",
        _ => "",
    }
}

pub(crate) struct HandlingScreen {
    menu: Menu,
    well: LocalMatch,
    effects: Effects,
    state: State,
}

/// The game's keys are also the menu's, so only one of the two has them at a time.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Choosing,
    Trying,
}

impl HandlingScreen {
    pub(crate) fn new(services: &mut Services) -> Option<Self> {
        Some(Self {
            menu: Menu::default(),
            well: new_well(services)?,
            effects: Effects::default(),
            state: State::Choosing,
        })
    }

    fn draw_well(&self, view: &mut View, area: Rect) {
        let game = self.well.preview();
        let mut well = Scene::new(self.well.replay(), &game, Default::default()).well(0);
        well.figures.clear();
        well.name = match self.state {
            State::Choosing => String::new(),
            State::Trying => "Esc returns to the menu".into(),
        };
        let stage = Stage {
            wells: vec![well],
            scoreboard: None,
        };
        stage.draw(view.canvas, area, &self.effects, view.services.seconds());
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Navigation> {
        let mut handling = view.services.settings.handling.clone();
        let in_ms = handling.milliseconds;
        let mut rows = Rows::new(&mut self.menu, view, area);

        self.state = match self.state {
            State::Choosing if rows.button(TRY) => State::Trying,
            State::Trying if rows.button(STOP_TRYING) => State::Choosing,
            unchanged => unchanged,
        };
        time_row(&mut rows, DAS, &mut handling.das, in_ms);
        time_row(&mut rows, ARR, &mut handling.arr, in_ms);
        time_row(&mut rows, DCD, &mut handling.dcd, in_ms);
        soft_drop_row(&mut rows, &mut handling.sdf);
        time_row(&mut rows, DROP_GUARD, &mut handling.guard, in_ms);
        let units = if in_ms { "Milliseconds" } else { "Frames" };
        rows.choice(UNITS, units, &mut handling.milliseconds, &[false, true]);

        rows.view.services.settings.handling = handling;
        rows.back_button("Back").then_some(Navigation::Back)
    }
}

/// A practice game with the present handling. It has no gravity, so it waits for the player.
fn new_well(services: &mut Services) -> Option<LocalMatch> {
    let mut header = Header::new(Setup::new(Mode::Practice), 1);
    header.setup.handling[0] = services.settings.handling();
    header.setup.rules.gravity = 0;
    let seats = vec![Seat::Keys(Keyboard::default())];
    services.or_warn(LocalMatch::new(
        header,
        seats,
        Holes::Secret,
        Destination::Nowhere,
    ))
}

fn time_row(rows: &mut Rows, label: &str, time: &mut Frames, in_ms: bool) {
    let frames = f64::from(*time);
    let text = if in_ms {
        format!(
            "{:.0} ms",
            frames * 1000.0 / f64::from(Game::FRAMES_PER_SECOND)
        )
    } else {
        format!("{frames:.1} frames")
    };
    let step = rows.stepper(label, &text);
    time.ticks = time
        .ticks
        .saturating_add_signed(step.into())
        .min(Handling::MAX);
}

fn soft_drop_row(rows: &mut Rows, drop: &mut SoftDrop) {
    let text = match drop.tenths {
        Some(tenths) => format!("{}x", f64::from(tenths) / 10.0),
        None => "Instant".into(),
    };
    let present = drop.tenths.unwrap_or(u16::MAX);
    let mut offered = SOFT_DROP_TENTHS.into_iter();
    match rows.stepper(SDF, &text) {
        1 => drop.tenths = offered.find(|&tenths| tenths > present),
        -1 => drop.tenths = Some(offered.rfind(|&tenths| tenths < present).unwrap_or(present)),
        _ => {}
    }
}

impl Screen for HandlingScreen {
    fn title(&self) -> &'static str {
        "Handling"
    }

    fn update(&mut self, services: &mut Services) {
        let is_outdated = self.well.setup().handling[0] != services.settings.handling();
        if (is_outdated || self.well.has_ended())
            && let Some(well) = new_well(services)
        {
            self.well = well;
        }
        let seconds = services.seconds();
        self.well.update(services.now, &mut |event| {
            self.effects.add(0, event.what, seconds);
            services.platform.speaker.event(&event, Some(0));
        });
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page("Handling", "");
        let well_area = Rect::from_min_max(
            page.right_top() - vec2(510.0, 110.0),
            page.right_bottom() + vec2(40.0, 10.0),
        );
        self.draw_well(view, well_area);
        if self.state == State::Trying && view.take_key(Key::Escape) {
            self.state = State::Choosing;
        }

        let area = page
            .translate(vec2(0.0, -30.0))
            .with_max_x(page.left() + 460.0);
        let navigation = self.draw_menu(view, area);
        if let Some(row) = &view.selected_row {
            let text = explanation(&row.label);
            view.paragraph(area.with_min_y(area.top() + 416.0), text, theme::MUTED);
        }
        navigation
    }

    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        match self.state {
            State::Choosing => Vec::new(),
            State::Trying => self
                .well
                .seats
                .iter_mut()
                .filter_map(Seat::keyboard)
                .collect(),
        }
    }
}
