//! "Test my connection": the doctor's checks as they come in, and what they mean.

use egui::{Align2, Color32, Rect, vec2};
use twinwell_launch::start_doctor;
use twinwell_netplay::doctor::{Check, Doctor, Report, Status, Verdict};
use twinwell_render::{Text, theme};

use crate::{
    route::Navigation,
    screen::Screen,
    services::Services,
    sharing,
    ui::{Menu, Rows, View},
};

const SIDE_WIDTH: f32 = 380.0;
const MENU_HEIGHT: f32 = 150.0;
/// Where a check's columns start.
const NAME_X: f32 = 78.0;
const ADDRESS_X: f32 = 134.0;
const LINE_HEIGHT: f32 = 19.0;
const MAX_GAP: f32 = 14.0;
const MAX_FINDING_LINES: usize = 3;

pub(crate) struct DoctorScreen {
    /// `None` once the report is final.
    doctor: Option<Doctor>,
    report: Report,
    menu: Menu,
}

impl DoctorScreen {
    /// `None` if the settings allow no room at all. The player has then been told.
    pub(crate) fn start(services: &mut Services) -> Option<Self> {
        let doctor = start_doctor(&services.relays(), None, &services.settings);
        let mut doctor = services.or_warn(doctor)?;
        Some(Self {
            report: services.or_warn(doctor.poll())?,
            doctor: Some(doctor),
            menu: Menu::default(),
        })
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Navigation> {
        let mut rows = Rows::new(&mut self.menu, view, area);
        if rows.button("Test again")
            && let Some(again) = Self::start(rows.view.services)
        {
            self.doctor = again.doctor;
            self.report = again.report;
        }
        if rows.button("Copy the report") {
            sharing::copy(self.report.to_string(), "Report", rows.view.services);
        }
        rows.back_button("Back").then_some(Navigation::Back)
    }
}

impl Screen for DoctorScreen {
    fn title(&self) -> &'static str {
        "Connection test"
    }

    fn detail(&self) -> Option<String> {
        Some(match &self.report.verdict {
            Some(verdict) => format!("{}. {}", verdict.headline, paragraphs(verdict).join(" ")),
            None => "Testing".into(),
        })
    }

    fn update(&mut self, services: &mut Services) {
        let Some(doctor) = &mut self.doctor else {
            return;
        };
        let report = services.or_warn(doctor.poll());
        if report
            .as_ref()
            .is_none_or(|report| report.verdict.is_some())
        {
            self.doctor = None;
        }
        if let Some(report) = report {
            self.report = report;
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page(
            "Connection test",
            "Whether you can meet other players, and connect to them",
        );
        let side = page.with_min_x(page.right() - SIDE_WIDTH);
        let menu = side.with_min_y(side.bottom() - MENU_HEIGHT);

        let list = view.side_panel(page.with_max_x(side.left() - 20.0));
        draw_checks(view, list.expand2(vec2(0.0, 8.0)), &self.report.checks);
        let panel = view.side_panel(side.with_max_y(menu.top() - 14.0));
        draw_verdict(view, panel, self.report.verdict.as_ref());
        self.draw_menu(view, menu)
    }
}

/// Findings get fewer lines when there are many checks. The copied report always has them whole.
fn draw_checks(view: &mut View, area: Rect, checks: &[Check]) {
    let width = area.width() - ADDRESS_X;
    let height_with = |view: &View, lines| -> f32 {
        let height = |check| Layout::of(view, check, width, lines).height;
        checks.iter().map(height).sum()
    };
    let lines = (1..=MAX_FINDING_LINES).rfind(|&lines| height_with(view, lines) <= area.height());
    let lines = lines.unwrap_or(0);
    let spare = (area.height() - height_with(view, lines)).max(0.0);
    let gap = (spare / checks.len() as f32).min(MAX_GAP);

    let mut at = area.left_top();
    for (index, check) in checks.iter().enumerate() {
        let layout = Layout::of(view, check, width, lines);
        let left = checks.len() - index;
        if lines == 0 && left > 1 && at.y + 2.0 * LINE_HEIGHT > area.bottom() {
            let more = format!("Copy the report to read {left} more");
            view.canvas.text(at, &more, &small(theme::MUTED));
            return;
        }

        let label = check.status.label().to_uppercase();
        let style = Text::caption(11.0, color_of(check.status));
        view.canvas
            .text(at + vec2(0.0, LINE_HEIGHT / 2.0), &label, &style);
        let style = Text::bold(15.0, theme::TEXT).anchored(Align2::LEFT_TOP);
        view.canvas.text(at + vec2(NAME_X, 0.0), check.name, &style);
        let column = at + vec2(ADDRESS_X, 0.0);
        view.canvas.text(
            column,
            address_of(check),
            &small(theme::TEXT).within(width, 1),
        );
        if let Some((offset, style)) = &layout.finding {
            view.canvas.text(column + *offset, &check.finding(), style);
        }
        at.y += layout.height + gap;
    }
}

/// Where a check's finding goes: after its address if it fits there, and else under it.
struct Layout {
    finding: Option<(egui::Vec2, Text)>,
    height: f32,
}

impl Layout {
    /// `lines` is how many the finding may take under the address.
    fn of(view: &View, check: &Check, width: f32, lines: usize) -> Self {
        let measure = |text: &str, style: &Text| view.canvas.measure(text, style);
        let finding = check.finding();
        let style = small(theme::MUTED);
        let after_address = match &check.address {
            Some(_) => measure(address_of(check), &style).x + 12.0,
            None => 0.0,
        };
        let room = width - after_address;

        let (offset, style) = if lines == 0 || measure(&finding, &style).x <= room {
            (vec2(after_address, 0.0), style.within(room, 1))
        } else if check.address.is_some() {
            (vec2(0.0, LINE_HEIGHT), style.within(width, lines))
        } else {
            (vec2(0.0, 0.0), style.within(width, lines + 1))
        };
        let height = (offset.y + measure(&finding, &style).y).max(LINE_HEIGHT);
        let has_room = offset.x < width - 60.0;
        Self {
            finding: has_room.then_some((offset, style)),
            height,
        }
    }
}

/// With no scheme, which would take a quarter of the line.
fn address_of(check: &Check) -> &str {
    let address = check.address.as_deref().unwrap_or_default();
    let (_, rest) = address.split_once(':').unwrap_or_default();
    rest.trim_start_matches('/')
}

fn draw_verdict(view: &mut View, area: Rect, verdict: Option<&Verdict>) {
    let (headline, color, paragraphs) = match verdict {
        Some(verdict) => (
            verdict.headline,
            color_of(verdict.status),
            paragraphs(verdict),
        ),
        None => (
            "Testing",
            theme::TEXT,
            vec!["This takes up to 10 seconds.".into()],
        ),
    };
    let style = Text::bold(24.0, color)
        .anchored(Align2::LEFT_TOP)
        .within(area.width(), 2);
    let headline = view.canvas.text(area.left_top(), headline, &style);

    let body = area.with_min_y(headline.bottom() + 12.0);
    let text = paragraphs.join("\n\n");
    let style_of = |size| {
        Text::regular(size, theme::TEXT)
            .anchored(Align2::LEFT_TOP)
            .within(body.width(), 20)
    };
    let fits = |&size: &f32| view.canvas.measure(&text, &style_of(size)).y <= body.height();
    let size = [17.0, 15.0, 13.0].into_iter().find(fits).unwrap_or(11.0);
    view.canvas.text(body.left_top(), &text, &style_of(size));
}

/// The explanation, and then each piece of advice.
fn paragraphs(verdict: &Verdict) -> Vec<String> {
    let advice = verdict.advice.iter().map(|advice| advice.replace('`', ""));
    [verdict.explanation.clone()]
        .into_iter()
        .chain(advice)
        .collect()
}

fn small(color: Color32) -> Text {
    Text::regular(15.0, color).anchored(Align2::LEFT_TOP)
}

fn color_of(status: Status) -> Color32 {
    match status {
        Status::Ok => theme::GOOD,
        Status::Warning => theme::EMBER,
        Status::Failed => theme::DANGER,
        Status::Running | Status::Skipped => theme::MUTED,
    }
}
