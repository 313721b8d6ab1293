//! What a command prints: its result as text or as JSON, and progress bars.
//!
//! A result can hold other people's text, such as a name in a replay. So all that is printed here
//! is first cleared of the characters that could control a terminal.

use std::{
    fmt::Display,
    io::{self, BufWriter, ErrorKind, Write},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use twinwell_text::printable;

use crate::failure::{Result, bad_input};

#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct OutputFormat {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl OutputFormat {
    /// Prints the command's result.
    pub(crate) fn print(self, result: &(impl Serialize + Display)) -> Result {
        if !self.json {
            return print(result);
        }
        print_json(result)
    }

    /// Prints a remark for the user. With `--json` it goes to standard error, since standard output
    /// must then hold only JSON.
    pub(crate) fn announce(self, text: impl Display) -> Result {
        if !self.json {
            return print(text);
        }
        tracing::info!("{text}");
        Ok(())
    }
}

pub(crate) fn print(text: impl Display) -> Result {
    let text = printable_lines(text.to_string().trim_end());
    write_stdout(|out| writeln!(out, "{text}"))
}

pub(crate) fn print_json(result: &impl Serialize) -> Result {
    write_stdout(|out| {
        result.serialize(&mut Serializer::with_formatter(&mut *out, PrintableJson))?;
        writeln!(out)
    })
}

pub(crate) fn write_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.or_else(on_stdout_error)
}

/// A reader such as `head` may close the pipe early, which is no failure.
pub(crate) fn on_stdout_error(error: io::Error) -> Result {
    if error.kind() == ErrorKind::BrokenPipe {
        return Ok(());
    }
    Err(bad_input(format!("cannot write the output: {error}")))
}

pub(crate) fn is_printable(text: &str) -> bool {
    printable(text) == text
}

/// Like [`printable`], but keeps the line breaks.
pub(crate) fn printable_lines(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(printable).collect();
    lines.join("\n")
}

/// Compact JSON that also escapes the unprintable characters which JSON allows in a string.
/// A program that parses it gets the same strings.
struct PrintableJson;

impl Formatter for PrintableJson {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        if is_printable(fragment) {
            return out.write_all(fragment.as_bytes());
        }
        for unit in fragment.encode_utf16() {
            write!(out, "\\u{unit:04x}")?;
        }
        Ok(())
    }
}

/// A bar on standard error. It shows only on a terminal, and is cleared when it is dropped.
pub(crate) fn progress_bar(steps: u64, label: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
