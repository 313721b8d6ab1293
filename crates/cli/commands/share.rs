//! `twinwell share`: puts a replay on a league, for a short link.

use std::fmt;

use serde::Serialize;
use twinwell_league_api::http::Shared;
use twinwell_league_client::{Account, Paging, ShortLink};
use twinwell_replay::Source;
use twinwell_settings::Settings;
use twinwell_text::printable;

use crate::{
    failure::{Result, bad_input},
    league::{self, LeagueFlag},
    output::OutputFormat,
    replays, values,
};

/// The most that a league gives at once.
const PAGE_LENGTH: usize = 100;
/// Far more links than a league lets one player keep.
const MAX_PAGES: usize = 1000;

/// Upload a replay to your league, and print its short link
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("what").args(["file", "list", "delete"]).required(true))]
pub(crate) struct Share {
    /// A replay, a link, or - for standard input
    file: Option<Source>,
    /// Make the link open paused at this frame
    #[arg(long, value_name = "N", conflicts_with_all = ["list", "delete"])]
    frame: Option<u32>,
    /// List your short links, newest first
    #[arg(long)]
    list: bool,
    /// Delete one of your short links, and the league's copy of its replay
    #[arg(long, value_name = "LINK")]
    delete: Option<String>,
    /// What to register as, if the league does not know you yet [default: from the settings]
    #[arg(long, value_parser = values::name)]
    name: Option<String>,
    #[command(flatten)]
    pub(crate) league: LeagueFlag,
    #[command(flatten)]
    format: OutputFormat,
}

#[derive(Serialize)]
struct Upload {
    link: String,
    id: String,
    date: String,
}

#[derive(Serialize)]
struct Uploads {
    links: Vec<Upload>,
}

#[derive(Serialize)]
struct Deleted {
    deleted: String,
}

impl Share {
    pub(crate) fn run(self) -> Result {
        let settings = self.league.settings();
        if let Some(link) = &self.delete {
            return self.format.print(&delete(link, &settings)?);
        }
        let league = league::joined(&settings)?;
        let account = league::account(league, self.name.as_deref(), &settings)?;
        if self.name.is_some() {
            // Otherwise a name that cannot be had would give way to a stand-in, unsaid.
            account.named_session().wait()?;
        }
        match &self.file {
            Some(file) => self.format.print(&upload(file, self.frame, &account)?),
            None => self.format.print(&list(&account)?),
        }
    }
}

fn upload(file: &Source, frame: Option<u32>, account: &Account) -> Result<Upload> {
    let opened = replays::open(file)?;
    replays::frame_or_last(&opened.replay, frame)?;
    let shared = account.share(opened.replay.to_bytes()?).wait()?;
    Ok(Upload::new(shared, frame.or(opened.frame), account))
}

fn list(account: &Account) -> Result<Uploads> {
    let mut links = Vec::new();
    let mut paging = Paging::first(PAGE_LENGTH);
    for _ in 0..MAX_PAGES {
        let page = account.shared(&paging).wait()?;
        for shared in page.items {
            links.push(Upload::new(shared, None, account));
        }
        paging.after = page.next;
        if paging.after.is_none() {
            break;
        }
    }
    Ok(Uploads { links })
}

/// A link names its own league, which need not be the one in the settings.
fn delete(text: &str, settings: &Settings) -> Result<Deleted> {
    let Some(link) = ShortLink::find(text) else {
        return Err(bad_input(
            "--delete takes a short link, such as `twinwell share --list` prints",
        ));
    };
    let league = league::at(link.league.clone(), settings)?;
    let account = league::account(league, None, settings)?;
    account.unshare(&link.id).wait()?;
    let deleted = account.league().short_link(&link.id, None).to_string();
    Ok(Deleted { deleted })
}

impl Upload {
    fn new(shared: Shared, frame: Option<u32>, account: &Account) -> Self {
        Self {
            link: account.league().short_link(&shared.id, frame).to_string(),
            id: shared.id,
            date: shared.date,
        }
    }
}

impl fmt::Display for Upload {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.link)
    }
}

impl fmt::Display for Uploads {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.links.is_empty() {
            return out.write_str("You have no short links");
        }
        for upload in &self.links {
            writeln!(out, "{}  {}", upload.link, printable(&upload.date))?;
        }
        Ok(())
    }
}

impl fmt::Display for Deleted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Deleted {}", self.deleted)
    }
}
