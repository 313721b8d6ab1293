//! The player's settings, kept in a commented TOML file. `default.toml` is both the defaults and
//! the file that a new player gets.

mod file;
mod values;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use twinwell_render::Look;
use twinwell_sim::Handling;

pub(crate) use self::{
    file::SettingsFile,
    values::{Frames, Name, Servers, SoftDrop, Within},
};
use crate::controls::{Button, Control};

pub(crate) type Bindings = BTreeMap<Control, Vec<Button>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(crate) name: Name,
    pub(crate) handling: HandlingSettings,
    pub(crate) sound: Sound,
    pub(crate) display: Display,
    pub(crate) online: Online,
    pub(crate) keys: Bindings,
    pub(crate) left_player: Bindings,
    pub(crate) right_player: Bindings,
    #[serde(skip)]
    is_stand_in: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HandlingSettings {
    pub(crate) das: Frames,
    pub(crate) arr: Frames,
    pub(crate) dcd: Frames,
    pub(crate) sdf: SoftDrop,
    pub(crate) guard: Frames,
    pub(crate) milliseconds: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sound {
    pub(crate) effects: Within<0, 100>,
    pub(crate) music: Within<0, 100>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Display {
    pub(crate) fullscreen: bool,
    pub(crate) patterns: bool,
    pub(crate) reduced_motion: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Online {
    pub(crate) relays: Servers,
    pub(crate) ice: Servers,
    pub(crate) first_to: Within<1, 99>,
    pub(crate) link_base: String,
}

impl Settings {
    /// The player's settings. If the file is bad, a warning is logged and the defaults are used.
    pub fn load() -> Self {
        let (settings, problem) =
            SettingsFile::in_folder(&twinwell_play::storage::config_folder()).load();
        problem
            .iter()
            .for_each(|problem| tracing::warn!("{problem}"));
        Self {
            is_stand_in: problem.is_some(),
            ..settings
        }
    }

    /// Whether these are the defaults, in place of a file that could not be read.
    pub fn is_stand_in(&self) -> bool {
        self.is_stand_in
    }

    pub fn name(&self) -> &str {
        &self.name.0
    }

    pub fn relays(&self) -> &[String] {
        &self.online.relays.0
    }

    pub fn ice(&self) -> &[String] {
        &self.online.ice.0
    }

    pub fn first_to(&self) -> u8 {
        self.online.first_to.0
    }

    /// The web address that links start with: the setting, else `at_hand`, else the one built in.
    pub fn link_base<'a>(&'a self, at_hand: Option<&'a str>) -> Option<&'a str> {
        let choices = [
            Some(self.online.link_base.trim()),
            at_hand,
            option_env!("TWINWELL_LINK_BASE"),
        ];
        choices.into_iter().flatten().find(|base| !base.is_empty())
    }

    pub fn handling(&self) -> Handling {
        let (mut handling, chosen) = (Handling::default(), &self.handling);
        (handling.das_ticks, handling.arr_ticks) = (chosen.das.ticks, chosen.arr.ticks);
        (handling.dcd_ticks, handling.guard_ticks) = (chosen.dcd.ticks, chosen.guard.ticks);
        handling.sdf_tenths = chosen.sdf.tenths;
        handling
    }

    pub fn look(&self) -> Look {
        Look {
            patterns: self.display.patterns,
            reduced_motion: self.display.reduced_motion,
        }
    }
}
