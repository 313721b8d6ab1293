//! `twinwell doctor`: tests whether online play will work from this machine.

use std::{thread, time::Duration};

use twinwell_launch::start_doctor;
use twinwell_netplay::{Via, doctor::Status};
use twinwell_settings::Settings;

use crate::{
    failure::{Result, bad_input, failed},
    output::{OutputFormat, progress_bar},
    paths::user_storage,
};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Test the relays, the clock, NAT, STUN and TURN, and say what online play will work
#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// A Twinwell relay, or Nostr relays [default: from the settings]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    /// stun:HOST:PORT, turn:USER:PASSWORD@HOST:PORT or none
    /// [default: from the settings, else public STUN unless every relay is local]
    #[arg(long, value_name = "URL")]
    ice: Vec<String>,
    /// The route to judge by: auto, direct or relay [default: from the settings, at first auto]
    #[arg(long, value_name = "ROUTE")]
    via: Option<Via>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Doctor {
    pub(crate) fn run(self) -> Result {
        let mut settings = Settings::load(&user_storage());
        if !self.relay.is_empty() {
            settings.online.relays.0 = self.relay;
        } else if settings.is_fallback() {
            // The unreadable file may name a private relay, and the defaults are public ones.
            return Err(bad_input(
                "fix settings.toml first, or name a relay with --relay",
            ));
        }
        if !self.ice.is_empty() {
            settings.online.ice.0 = self.ice;
        }

        let mut doctor = start_doctor(
            &twinwell_launch::usual_relays(&settings),
            self.via,
            &settings,
        )
        .map_err(bad_input)?;
        let mut report = doctor.poll()?;
        let progress = progress_bar(report.checks.len() as u64, "Testing");
        while report.verdict.is_none() {
            thread::sleep(POLL_INTERVAL);
            report = doctor.poll()?;
            let done = report
                .checks
                .iter()
                .filter(|check| check.status != Status::Running);
            progress.set_position(done.count() as u64);
        }
        drop(progress);

        self.format.print(&report)?;
        match report.verdict {
            Some(verdict) if !verdict.can_play => Err(failed("online play cannot work")),
            _ => Ok(()),
        }
    }
}
