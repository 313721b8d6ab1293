//! Short messages at the top of the window, which show over any screen and go away by themselves.

use std::time::Duration;

use egui::{Rect, StrokeKind, pos2, vec2};
use twinwell_render::{Canvas, Text, theme};
use twinwell_text::capitalized;

const MAX_NOTICES: usize = 3;
const WARNING_TIME: Duration = Duration::from_secs(10);
const LEAST_INFO_TIME: Duration = Duration::from_secs(4);
const READING_TIME_PER_LETTER: Duration = Duration::from_millis(60);

#[derive(Clone, Copy)]
pub(crate) enum Severity {
    Info,
    Warning,
}

struct Notice {
    text: String,
    severity: Severity,
    expires: Duration,
}

/// Oldest first.
#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    /// A notice that is already showing starts its time again.
    pub(crate) fn post(&mut self, text: &str, severity: Severity, now: Duration) {
        let reading_time = READING_TIME_PER_LETTER * text.len() as u32;
        let lifetime = match severity {
            Severity::Info => reading_time.max(LEAST_INFO_TIME),
            Severity::Warning => WARNING_TIME,
        };

        let text = capitalized(text);
        self.0.retain(|notice| notice.text != text);
        if self.0.len() == MAX_NOTICES {
            self.0.remove(0);
        }
        self.0.push(Notice {
            text,
            severity,
            expires: now + lifetime,
        });
    }

    pub(crate) fn prolong(&mut self, extra_time: Duration) {
        for notice in &mut self.0 {
            notice.expires += extra_time;
        }
    }

    pub(crate) fn remove_expired(&mut self, now: Duration) {
        self.0.retain(|notice| now < notice.expires);
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|notice| notice.text.as_str())
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let style = Text::regular(18.0, theme::TEXT).centered().within(900.0, 3);
        let mut top = area.top() + 10.0;
        for notice in &self.0 {
            let size = canvas.measure(&notice.text, &style) + vec2(36.0, 18.0);
            let rect = Rect::from_center_size(pos2(area.center().x, top + size.y / 2.0), size);
            let border = match notice.severity {
                Severity::Info => (1.5, theme::TIDE),
                Severity::Warning => (1.5, theme::DANGER),
            };
            canvas
                .painter
                .rect(rect, 10.0, theme::PANEL, border, StrokeKind::Inside);
            canvas.text(rect.center(), &notice.text, &style);
            top += size.y + 6.0;
        }
    }
}
