//! The settings, with a struct for each section of the file. `default.toml` explains each value.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use twinwell_netplay::{Error, Via};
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
    pub(crate) is_fallback: bool,
    /// Whether the file could not be read, but seems to ask for the route `relay`.
    #[serde(skip)]
    pub(crate) is_via_in_doubt: bool,
    /// `online.certificate_authority`, found from the folder of the settings file.
    #[serde(skip)]
    pub(crate) authority_file: Option<PathBuf>,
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
    #[serde(deserialize_with = "printable_text")]
    pub league: String,
    pub relays: Servers,
    pub ice: Servers,
    pub(crate) certificate_authority: String,
    #[serde(deserialize_with = "via_in_any_case")]
    pub via: Via,
    pub first_to: Within<1, 99>,
    #[serde(deserialize_with = "printable_text")]
    pub link_base: String,
}

/// Links are printed to terminals, which would obey an escape code. The value is cleaned rather
/// than refused, since a refusal would cost every other setting too.
fn printable_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    Ok(twinwell_text::printable(text.trim()))
}

fn via_in_any_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Via, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.parse().map_err(serde::de::Error::custom)
}

impl Settings {
    /// The value of `online.league` that also turns down a league that is built in.
    pub const NO_LEAGUE: &str = "none";

    /// Whether these are the defaults, in place of a file that could not be read.
    pub fn is_fallback(&self) -> bool {
        self.is_fallback
    }

    pub fn name(&self) -> &str {
        if Name::is_blank(&self.name.0) {
            Name::DEFAULT
        } else {
            &self.name.0
        }
    }

    /// A new settings file holds the default name, so that one was never chosen.
    pub fn has_chosen_name(&self) -> bool {
        self.name() != Name::DEFAULT
    }

    pub fn chosen_name(&self) -> Option<&str> {
        self.has_chosen_name().then(|| self.name())
    }

    pub fn relays(&self) -> &[String] {
        &self.online.relays.0
    }

    pub fn ice(&self) -> &[String] {
        &self.online.ice.0
    }

    /// It fails if the default route would show an address that an unreadable file asks to hide.
    pub fn via(&self) -> Result<Via, Error> {
        if self.is_via_in_doubt {
            return Err(Error::BadAddress(
                "settings.toml has a mistake, and may ask to hide your address; \
                 fix it and start again, or give --via"
                    .into(),
            ));
        }
        Ok(self.online.via)
    }

    /// The PEM file of an authority to trust for `wss://` relays.
    pub fn certificate_authority(&self) -> Option<&Path> {
        self.authority_file.as_deref()
    }

    pub fn first_to(&self) -> u8 {
        self.online.first_to.0
    }

    /// The web address that links start with: the setting, else the `page` that this program is
    /// running in or serving, else the one built in.
    pub fn link_base<'a>(&'a self, page: Option<&'a str>) -> Option<&'a str> {
        let choices = [
            Some(self.online.link_base.as_str()),
            page,
            option_env!("TWINWELL_LINK_BASE"),
        ];
        choices.into_iter().flatten().find(|base| !base.is_empty())
    }

    /// The league's address as it was written: the setting, else the league that `serves` this
    /// page, else the one built in.
    pub fn league<'a>(&'a self, serves: Option<&'a str>) -> Option<&'a str> {
        let choices = [
            Some(self.online.league.as_str()),
            serves,
            option_env!("TWINWELL_LEAGUE_URL"),
        ];
        let chosen = choices.into_iter().flatten().find(|it| !it.is_empty())?;
        (!chosen.eq_ignore_ascii_case(Self::NO_LEAGUE)).then_some(chosen)
    }

    pub fn handling(&self) -> Handling {
        let mut handling = Handling::default();
        handling.das_ticks = self.handling.das.ticks;
        handling.arr_ticks = self.handling.arr.ticks;
        handling.dcd_ticks = self.handling.dcd.ticks;
        handling.guard_ticks = self.handling.guard.ticks;
        handling.sdf_tenths = self.handling.sdf.tenths;
        handling
    }
}
