//! What every screen shares.

use std::{path::PathBuf, time::Duration};

use twinwell_audio::Speaker;
use twinwell_launch::relay_of;
use twinwell_play::Replay;
use twinwell_settings::{Settings, SettingsFile};
use twinwell_storage::{Destination, SharedStorage, file_stem};

use crate::records::Records;

const MAX_NOTICES: usize = 3;
/// For each letter of a notice.
const READING_TIME: Duration = Duration::from_millis(60);

/// The web page that the game runs in.
pub struct Page {
    pub address: String,
    /// Whether a relay served it, which then stands in for the public ones.
    pub is_on_relay: bool,
}

/// What only the browser can do.
pub enum FileRequest {
    Download { name: String, bytes: Vec<u8> },
    Pick,
}

pub(crate) struct Services {
    /// Since the game started.
    pub(crate) now: Duration,
    pub(crate) settings: Settings,
    pub(crate) records: Records,
    pub(crate) speaker: Speaker,
    /// Each with the time at which it goes, and whether it is bad news.
    pub(crate) notices: Vec<(String, Duration, bool)>,
    /// `None` on the desktop.
    pub(crate) page: Option<Page>,
    /// Where this machine serves the browser version, while it hosts.
    pub(crate) served_page: Option<String>,
    pub(crate) file_request: Option<FileRequest>,
    saved_settings: Settings,
    refused_settings: Option<Settings>,
    settings_file: SettingsFile,
    pub(crate) storage: SharedStorage,
}

impl Services {
    pub(crate) fn new(storage: SharedStorage, speaker: Speaker) -> Self {
        let settings_file = SettingsFile::new(storage.clone());
        let (settings, settings_problem) = settings_file.load();
        let mut services = Self {
            now: Duration::ZERO,
            saved_settings: settings.clone(),
            refused_settings: None,
            settings,
            records: Records::default(),
            speaker,
            notices: Vec::new(),
            page: None,
            served_page: None,
            file_request: None,
            settings_file,
            storage,
        };
        settings_problem
            .into_iter()
            .for_each(|problem| services.warn(problem));
        match Records::load(&*services.storage) {
            Ok(records) => services.records = records,
            Err(problem) => services.warn(problem),
        }
        services
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    pub(crate) fn replay_folder(&self) -> PathBuf {
        self.storage.replay_folder()
    }

    pub(crate) fn library(&self) -> Destination {
        Destination::library(&self.storage)
    }

    /// The web address that links start with, if one is known.
    pub(crate) fn link_base(&self) -> Option<&str> {
        let page = self.page.as_ref().map(|page| page.address.as_str());
        self.settings
            .link_base(page.or(self.served_page.as_deref()))
    }

    /// The relay that an empty `relays` setting means, if not the public ones.
    pub(crate) fn own_relay(&self) -> Option<String> {
        relay_of(&self.page.as_ref().filter(|page| page.is_on_relay)?.address)
    }

    pub(crate) fn download(&mut self, replay: &Replay) {
        let name = format!("{}.twr", file_stem(replay));
        match replay.to_bytes() {
            Ok(bytes) => self.file_request = Some(FileRequest::Download { name, bytes }),
            Err(error) => self.warn(error),
        }
    }

    pub(crate) fn tell(&mut self, news: impl ToString) {
        let news = news.to_string();
        self.post(
            news.clone(),
            Duration::from_secs(4).max(READING_TIME * news.len() as u32),
            false,
        );
    }

    pub(crate) fn warn(&mut self, problem: impl ToString) {
        tracing::warn!("{}", problem.to_string());
        self.post(problem.to_string(), Duration::from_secs(10), true);
    }

    /// Writes the settings if they have changed. A failure is tried again, but told only once.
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
        self.records
            .update(&*self.storage, change)
            .unwrap_or_else(|problem| self.warn(problem));
    }

    fn post(&mut self, text: String, lasts: Duration, is_bad: bool) {
        let text = twinwell_text::capitalized(&text);
        self.notices.retain(|(shown, ..)| *shown != text);
        self.notices
            .drain(..self.notices.len().saturating_sub(MAX_NOTICES - 1));
        self.notices.push((text, self.now + lasts, is_bad));
    }
}
