//! What the doctor tells the player. Its JSON is what `twinwell doctor --json` prints.

use std::fmt;

use serde::Serialize;

/// It holds no password, and none of this machine's addresses.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// `None` while a check is still running.
    #[serde(flatten)]
    pub verdict: Option<Verdict>,
    /// Always the same ones, in the same order.
    pub checks: Vec<Check>,
}

/// What the checks mean together.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether any online match can be played.
    pub can_play: bool,
    /// `Warning` if some opponents may be out of reach.
    pub status: Status,
    /// One short sentence.
    pub headline: &'static str,
    /// What will work, and why.
    pub explanation: String,
    /// What to do, most important first.
    pub advice: Vec<&'static str>,
}

/// One line of the report.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// `WebRTC`, `Relay`, `Clock`, `STUN`, `NAT` or `TURN`.
    pub name: &'static str,
    /// The server that was tested.
    pub address: Option<String>,
    /// How it went.
    pub status: Status,
    /// The finding, as a word for programs.
    pub result: &'static str,
    /// How long the server took to answer.
    pub milliseconds: Option<u64>,
    /// The finding, for people.
    pub detail: String,
}

/// How a check went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has not finished.
    Running,
    /// All is well.
    Ok,
    /// It works, but not in every case.
    Warning,
    /// It does not work.
    Failed,
    /// There was nothing to test, or no way to tell.
    Skipped,
}

impl Status {
    /// A word that says as much as a colour would.
    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "...",
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

impl Check {
    /// The detail, with the time if there is one.
    pub fn finding(&self) -> String {
        match self.milliseconds {
            Some(time) => format!("{} ({time} ms)", self.detail),
            None => self.detail.clone(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for check in &self.checks {
            write!(out, "{:<8} {:<7}", check.status.label(), check.name)?;
            if let Some(address) = &check.address {
                write!(out, "{address}: ")?;
            }
            writeln!(out, "{}", check.finding())?;
        }
        if let Some(verdict) = &self.verdict {
            writeln!(out, "\n{}. {}", verdict.headline, verdict.explanation)?;
            for advice in &verdict.advice {
                writeln!(out, "- {advice}")?;
            }
        }
        Ok(())
    }
}
