//! What the commands that use a league share: the `--league` flag, and opening short links.

use std::io;

use twinwell_launch::{joined_league, league_network};
use twinwell_league_client::{Account, League, LeagueAddress, ShortLink};
use twinwell_replay::Download;
use twinwell_settings::Settings;
use twinwell_storage::PlayerKey;

use crate::{
    failure::{Result, bad_input},
    paths::user_storage,
};

#[derive(clap::Args, Clone, Default)]
pub(crate) struct LeagueFlag {
    /// The league to use this time [default: from the settings]
    #[arg(long = "league", value_name = "URL")]
    pub(crate) address: Option<LeagueAddress>,
}

impl LeagueFlag {
    /// The user's settings, with the flag's league in place of their own.
    pub(crate) fn settings(&self) -> Settings {
        let mut settings = Settings::load(&user_storage());
        if let Some(address) = &self.address {
            settings.online.league = address.to_string();
        }
        settings
    }
}

/// The league that the settings name.
pub(crate) fn joined(settings: &Settings) -> Result<League> {
    match joined_league(settings, None).map_err(bad_input)? {
        Some(address) => at(address, settings),
        None => Err(bad_input(
            "this needs a league: give --league URL, or set league in settings.toml",
        )),
    }
}

pub(crate) fn at(address: LeagueAddress, settings: &Settings) -> Result<League> {
    let network = league_network(settings).map_err(bad_input)?;
    Ok(League::new(address, network))
}

/// The user's own account. With no `name`, it registers under the one in the settings.
pub(crate) fn account(league: League, name: Option<&str>, settings: &Settings) -> Result<Account> {
    let key = PlayerKey::load_or_create(&*user_storage()).map_err(bad_input)?;
    Ok(Account::new(league, key, name.or(settings.chosen_name())))
}

/// Fetches a short link's replay, for every command that opens one.
pub(crate) fn download(address: &str) -> Option<io::Result<Download>> {
    Some(fetch(ShortLink::find(address)?))
}

fn fetch(link: ShortLink) -> io::Result<Download> {
    let network = league_network(&Settings::load(&user_storage())).map_err(io::Error::other)?;
    let league = League::new(link.league, network);
    let file = league.replay(&link.id).wait();
    if file.is_ok() && league.is_void(&link.id).wait().unwrap_or(false) {
        tracing::warn!(
            "the league says that match {} is void, and counts for nobody",
            link.id
        );
    }
    Ok(Download {
        bytes: file.map_err(io::Error::other)?,
        frame: link.frame,
    })
}
