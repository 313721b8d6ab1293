use serde::{Deserialize, Serialize};
use twinwell_sim::Handling;

use crate::{Bindings, Frames, Name, Servers, SoftDrop, Within};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub name: Name,
    pub handling: HandlingSettings,
    pub sound: Sound,
    pub display: Display,
    pub online: Online,
    pub keys: Bindings,
    pub left_player: Bindings,
    pub right_player: Bindings,
    #[serde(skip)]
    pub(crate) is_stand_in: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandlingSettings {
    pub das: Frames,
    pub arr: Frames,
    pub dcd: Frames,
    pub sdf: SoftDrop,
    pub guard: Frames,
    pub milliseconds: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sound {
    pub effects: Within<0, 100>,
    pub music: Within<0, 100>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Display {
    pub fullscreen: bool,
    pub patterns: bool,
    pub reduced_motion: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Online {
    pub relays: Servers,
    pub ice: Servers,
    pub first_to: Within<1, 99>,
    pub link_base: String,
}

impl Settings {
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
}
