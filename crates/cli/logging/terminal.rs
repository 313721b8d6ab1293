//! How an event reads on the terminal: as a plain message for the user, with no time or colour.

use std::fmt;

use tracing::{Event, Level, Subscriber};
use tracing_log::NormalizeEvent;
use tracing_subscriber::{
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

use crate::output::printable_lines;

pub(super) struct TerminalFormat {
    filter: Targets,
}

impl TerminalFormat {
    /// Events that `filter` refuses are written as nothing.
    pub(super) fn new(filter: Targets) -> Self {
        Self { filter }
    }
}

impl<S, N> FormatEvent<S, N> for TerminalFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        // An event from a library that uses the `log` crate keeps its true target in its fields.
        let normalized = event.normalized_metadata();
        let metadata = normalized.as_ref().unwrap_or(event.metadata());
        if !self
            .filter
            .would_enable(metadata.target(), metadata.level())
        {
            return Ok(());
        }

        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        let message = printable_lines(&message);
        match *metadata.level() {
            Level::INFO => writeln!(out, "{message}"),
            Level::WARN => writeln!(out, "warning: {message}"),
            level => writeln!(out, "{level} {}: {message}", metadata.target()),
        }
    }
}
