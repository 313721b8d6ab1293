//! What every screen shares.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use twinwell_audio::Speaker;
use twinwell_play::Destination;

use crate::{
    records::Records,
    settings::{Settings, SettingsFile},
};

const MAX_NOTICES: usize = 3;

pub(crate) struct Services {
    /// Since the game started.
    pub(crate) now: Duration,
    pub(crate) settings: Settings,
    pub(crate) records: Records,
    pub(crate) speaker: Speaker,
    /// Each with the time at which it goes, and whether it is bad news.
    pub(crate) notices: Vec<(String, Duration, bool)>,
    saved_settings: Settings,
    settings_file: SettingsFile,
    data_folder: PathBuf,
}

impl Services {
    pub(crate) fn new(config_folder: &Path, data_folder: &Path, speaker: Speaker) -> Self {
        let settings_file = SettingsFile::in_folder(config_folder);
        let (settings, settings_problem) = settings_file.load();
        let mut services = Self {
            now: Duration::ZERO,
            saved_settings: settings.clone(),
            settings,
            records: Records::default(),
            speaker,
            notices: Vec::new(),
            settings_file,
            data_folder: data_folder.into(),
        };
        settings_problem.into_iter().for_each(|problem| services.warn(problem));
        match Records::load(&services.records_path()) {
            Ok(records) => services.records = records,
            Err(problem) => services.warn(problem),
        }
        services
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    pub(crate) fn replay_folder(&self) -> PathBuf {
        self.data_folder.join("replays")
    }

    pub(crate) fn library(&self) -> Destination {
        Destination::Folder(self.replay_folder())
    }

    pub(crate) fn tell(&mut self, news: impl ToString) {
        self.post(news.to_string(), Duration::from_secs(4), false);
    }

    pub(crate) fn warn(&mut self, problem: impl ToString) {
        log::warn!("{}", problem.to_string());
        self.post(problem.to_string(), Duration::from_secs(10), true);
    }

    /// Writes the settings if they have changed.
    pub(crate) fn save_settings(&mut self) {
        if self.settings != self.saved_settings {
            let before = std::mem::replace(&mut self.saved_settings, self.settings.clone());
            self.settings_file
                .save(&before, &self.settings)
                .unwrap_or_else(|problem| self.warn(problem));
        }
    }

    pub(crate) fn update_records(&mut self, change: impl FnOnce(&mut Records)) {
        match Records::update(&self.records_path(), change) {
            Ok(records) => self.records = records,
            Err(problem) => self.warn(problem),
        }
    }

    fn records_path(&self) -> PathBuf {
        self.data_folder.join("records.json")
    }

    fn post(&mut self, text: String, lasts: Duration, is_bad: bool) {
        let text = crate::scene::capitalized(&text);
        self.notices.retain(|(shown, ..)| *shown != text);
        self.notices.drain(..self.notices.len().saturating_sub(MAX_NOTICES - 1));
        self.notices.push((text, self.now + lasts, is_bad));
    }
}
