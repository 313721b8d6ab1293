//! What every screen shares: the clock, the settings, the records, notices and the platform.

use std::{fmt::Display, rc::Rc, time::Duration};

use twinwell_launch::{joined_league, relay_of};
use twinwell_league_client::{Account, BadAddress, League, LeagueAddress, network::Network};
use twinwell_replay::signing::{PublicKey, SecretKey};
use twinwell_settings::{Settings, SettingsFile};
use twinwell_storage::{Destination, PlayerKey};

use crate::{
    notices::{Notices, Severity},
    platform::{PageServer, Platform},
    records::Records,
};

pub(crate) struct Services {
    /// The time since the game started.
    pub(crate) now: Duration,
    pub(crate) platform: Platform,
    /// Screens change these freely. They are written when the screen changes.
    pub(crate) settings: Settings,
    pub(crate) records: Records,
    pub(crate) notices: Notices,
    /// Where this machine serves the browser version, while it hosts a room.
    pub(crate) served_page: Option<String>,
    /// Opened when a league is first used.
    league_network: Option<Rc<dyn Network>>,
    /// The last one that was asked for, so that its session is used again.
    account: Option<Account>,
    settings_file: SettingsFile,
    saved_settings: Settings,
    /// The last settings that could not be written, so that the player is warned only once.
    refused_settings: Option<Settings>,
}

impl Services {
    pub(crate) fn new(platform: Platform) -> Self {
        let settings_file = SettingsFile::new(platform.storage.clone());
        let (mut settings, settings_problem) = settings_file.load();
        // Only changes from here on are written, so this one is not.
        if let Some(league) = &platform.league {
            settings.online.league = league.to_string();
        }
        let records = Records::load(&*platform.storage);
        let mut services = Self {
            now: Duration::ZERO,
            platform,
            saved_settings: settings.clone(),
            settings,
            records: Records::default(),
            notices: Notices::default(),
            served_page: None,
            league_network: None,
            account: None,
            settings_file,
            refused_settings: None,
        };

        if let Some(problem) = settings_problem {
            services.warn(problem);
        }
        services.or_warn(services.league_setting());
        if let Some(records) = services.or_warn(records) {
            services.records = records;
        }
        services
    }

    /// The clock as animations read it.
    pub(crate) fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    /// Where new games are saved.
    pub(crate) fn library(&self) -> Destination {
        Destination::library(&self.platform.storage)
    }

    /// The player's key. `None` if it is damaged or cannot be stored; they have then been told why.
    ///
    /// It is read each time, since another window or tab may have made or replaced it.
    pub(crate) fn key(&mut self) -> Option<SecretKey> {
        self.or_warn(PlayerKey::load_or_create(&*self.platform.storage))
    }

    /// The public half of the player's key, if they have one. It makes none, and warns of nothing.
    pub(crate) fn own_id(&self) -> Option<PublicKey> {
        Some(PlayerKey::load(&*self.platform.storage).ok()??.public())
    }

    pub(crate) fn is_in_browser(&self) -> bool {
        self.platform.page.is_some()
    }

    pub(crate) fn has_file_picker(&self) -> bool {
        self.platform.file_picker.is_some()
    }

    /// The web address that links start with, if one is known.
    pub(crate) fn link_base(&self) -> Option<&str> {
        let page = match &self.platform.page {
            Some(page) => Some(page.address.as_str()),
            None => self.served_page.as_deref(),
        };
        self.settings.link_base(page)
    }

    /// The relay that served this page, or else the joined league's. An empty `relays` setting
    /// means this one.
    pub(crate) fn own_relay(&self) -> Option<String> {
        match &self.platform.page {
            Some(page) if page.server == PageServer::Relay => relay_of(&page.address),
            _ => Some(self.joined_league()?.relay()),
        }
    }

    /// The relays for a room of our own. Empty for the public ones.
    pub(crate) fn relays(&self) -> Vec<String> {
        match self.settings.relays() {
            [] => self.own_relay().into_iter().collect(),
            chosen => chosen.into(),
        }
    }

    pub(crate) fn joined_league(&self) -> Option<LeagueAddress> {
        self.league_setting().ok()?
    }

    /// The joined league. For `None`, the player has been told why.
    pub(crate) fn league(&mut self) -> Option<League> {
        let address = self.or_warn(self.joined_league().ok_or("Join a league first"))?;
        self.league_at(address)
    }

    /// Any league. For `None`, the player has been told why.
    pub(crate) fn league_at(&mut self, address: LeagueAddress) -> Option<League> {
        if self.league_network.is_none() {
            self.league_network = self.or_warn((self.platform.league_network)(&self.settings));
        }
        Some(League::new(address, self.league_network.clone()?))
    }

    /// The player's account in the joined league. For `None`, they have been told why.
    pub(crate) fn account(&mut self) -> Option<Account> {
        self.account_as(None)
    }

    /// With a `name`, a new account registers under it, rather than the one in the settings.
    pub(crate) fn account_as(&mut self, name: Option<&str>) -> Option<Account> {
        let (league, key) = (self.league()?, self.key()?);
        let name = name.or(self.settings.chosen_name());
        let is_same = |account: &Account| {
            account.league().address() == league.address()
                && account.key().public() == key.public()
                && account.chosen_name() == name
        };
        if !self.account.as_ref().is_some_and(is_same) {
            self.account = Some(Account::new(league, key, name));
        }
        self.account.clone()
    }

    fn league_setting(&self) -> Result<Option<LeagueAddress>, BadAddress> {
        let page = self.platform.page.as_ref();
        let page = page.filter(|page| page.server == PageServer::League);
        joined_league(&self.settings, page.map(|page| page.address.as_str()))
    }

    pub(crate) fn tell(&mut self, message: impl Display) {
        self.notices
            .post(&message.to_string(), Severity::Info, self.now);
    }

    pub(crate) fn warn(&mut self, problem: impl Display) {
        tracing::warn!("{problem}");
        self.notices
            .post(&problem.to_string(), Severity::Warning, self.now);
    }

    pub(crate) fn warn_of_each(&mut self, problems: Vec<String>) {
        for problem in problems {
            self.warn(problem);
        }
    }

    /// Returns the value, or shows the error to the player.
    pub(crate) fn or_warn<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.warn(error);
                None
            }
        }
    }

    /// Writes the settings if they have changed. After a failure, the next call tries again.
    pub(crate) fn save_settings(&mut self) {
        if self.settings == self.saved_settings {
            return;
        }
        match self
            .settings_file
            .save(&self.saved_settings, &self.settings)
        {
            Ok(()) => self.saved_settings = self.settings.clone(),
            Err(_) if self.refused_settings.as_ref() == Some(&self.settings) => {}
            Err(problem) => {
                self.refused_settings = Some(self.settings.clone());
                self.warn(problem);
            }
        }
    }

    pub(crate) fn update_records(&mut self, change: impl FnOnce(&mut Records)) {
        if let Err(problem) = self.records.update(&*self.platform.storage, change) {
            self.warn(problem);
        }
    }
}
