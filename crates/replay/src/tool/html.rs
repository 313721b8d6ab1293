//! Verdicts as one web page, which needs no other file and runs no script.

use std::fmt::{self, Write};

use twinwell_core::Simulation;
use twinwell_text::printable;

use super::{
    signed::Required,
    verdict::{Checks, Verdict},
};
use crate::{Difference, Failure};

const STYLE: &str = include_str!("report.css");

/// Text that stays text in a page, whoever wrote it.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&quick_xml::escape::escape(printable(self.0)))
    }
}

pub(super) fn report<G: Simulation>(verdicts: &[Verdict], checks: &Checks) -> String {
    let mut page = Page {
        html: String::new(),
        frames_per_second: G::FRAMES_PER_SECOND.max(1),
    };
    page.write_all(G::NAME, verdicts, checks)
        .expect("writing to a string cannot fail");
    page.html
}

struct Page {
    html: String,
    frames_per_second: u32,
}

impl Page {
    fn write_all(&mut self, game: &str, verdicts: &[Verdict], checks: &Checks) -> fmt::Result {
        let (passed, failed): (Vec<_>, Vec<_>) = verdicts.iter().partition(|verdict| verdict.ok);
        let (class, headline) = match failed.len() {
            0 => ("passed", format!("{} verified", replays(verdicts.len()))),
            count => (
                "failed",
                format!("{count} of {} failed", replays(verdicts.len())),
            ),
        };
        let mut command = String::from("verify");
        if checks.rollback {
            command += " --rollback";
        }
        if let Required::PlayersOr { leagues } = &checks.required {
            command += " --signed";
            for league in leagues {
                write!(command, " --league {league}")?;
            }
        }
        let frames: u64 = verdicts.iter().map(|each| u64::from(each.frames)).sum();
        let game = Text(game);
        write!(
            self.html,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{game}: {headline}</title>
<style>
{STYLE}</style>
<header class="{class}">
<h1>{headline}</h1>
<p>{game} · <code>{command}</code> · {frames} frames</p>
</header>
<main>
"#
        )?;
        for verdict in &failed {
            self.write_failure(verdict)?;
        }
        if !passed.is_empty() {
            self.write_passed(&passed, failed.is_empty())?;
        }
        writeln!(self.html, "</main>\n</html>")
    }

    fn write_failure(&mut self, verdict: &Verdict) -> fmt::Result {
        let path = Text(&verdict.path);
        let kind = verdict.kind;
        writeln!(
            self.html,
            r#"<section><h2><span class="kind">{kind}</span> {path}</h2>"#
        )?;
        if let Some(frame) = verdict.frame {
            self.write_position(frame, verdict.frames)?;
        }
        match verdict.failure.as_deref() {
            Some(Failure::NotDeterministic {
                when, differences, ..
            }) if !differences.is_empty() => {
                writeln!(self.html, "<p>This frame differs {}.</p>", Text(when))?;
                self.write_differences(differences)?;
            }
            Some(failure @ (Failure::Panic { .. } | Failure::Invariant { .. })) => {
                writeln!(self.html, "<pre>")?;
                for line in failure.to_string().lines() {
                    writeln!(self.html, "{}", Text(line))?;
                }
                writeln!(self.html, "</pre>")?;
            }
            _ => {
                let error = verdict.error.as_deref().unwrap_or_default();
                writeln!(self.html, "<p>{}</p>", Text(error))?;
            }
        }
        if verdict.signed.is_some() {
            writeln!(self.html, "<p>{}</p>", signatures_of(verdict))?;
        }
        if let Some(cut) = &verdict.cut_replay {
            writeln!(
                self.html,
                "<p>A replay up to this frame is in <code>{}</code>.</p>",
                Text(cut)
            )?;
        }
        writeln!(self.html, "</section>")
    }

    fn write_position(&mut self, frame: u32, frames: u32) -> fmt::Result {
        let time = self.clock(frame);
        let percent = 100.0 * f64::from(frame) / f64::from(frames.max(1));
        writeln!(
            self.html,
            r#"<p class="position"><b>Frame {frame}</b> of {frames}, at {time}</p>
<div class="bar"><div style="width: {percent:.1}%"></div></div>"#
        )
    }

    fn write_differences(&mut self, differences: &[Difference]) -> fmt::Result {
        writeln!(
            self.html,
            "<table><tr><th>Field<th>In straight playback<th>Found"
        )?;
        for difference in differences {
            writeln!(
                self.html,
                r#"<tr><td>{}<td class="passed">{}<td class="failed">{}"#,
                Text(&difference.path),
                Text(&difference.expected),
                Text(&difference.found)
            )?;
        }
        writeln!(self.html, "</table>")?;
        if differences.len() == Difference::MAX_LISTED {
            let count = differences.len();
            writeln!(self.html, "<p>Only the first {count} are listed.</p>")?;
        }
        Ok(())
    }

    fn write_passed(&mut self, passed: &[&Verdict], is_open: bool) -> fmt::Result {
        let open = if is_open { " open" } else { "" };
        writeln!(
            self.html,
            "<details{open}><summary>{} verified</summary>\n\
             <table><tr><th>Replay<th>Frames<th>Length<th>Signatures",
            replays(passed.len())
        )?;
        for verdict in passed {
            let path = Text(&verdict.path);
            let length = self.clock(verdict.frames);
            writeln!(
                self.html,
                "<tr><td>{path}<td>{}<td>{length}<td>{}",
                verdict.frames,
                signatures_of(verdict)
            )?;
        }
        writeln!(self.html, "</table></details>")
    }

    /// The game's time after so many frames, such as `1:02.50`.
    fn clock(&self, frames: u32) -> String {
        let hundredths = 100 * u64::from(frames) / u64::from(self.frames_per_second);
        let seconds = hundredths / 100;
        format!(
            "{}:{:02}.{:02}",
            seconds / 60,
            seconds % 60,
            hundredths % 100
        )
    }
}

/// As HTML.
fn signatures_of(verdict: &Verdict) -> String {
    if verdict.signed.is_none() {
        return "unsigned".into();
    }
    let lines = verdict.signature_lines().iter();
    let lines: Vec<String> = lines.map(|line| Text(line).to_string()).collect();
    lines.join("<br>")
}

fn replays(count: usize) -> String {
    match count {
        1 => "1 replay".into(),
        _ => format!("{count} replays"),
    }
}
