//! A player's choice of route.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// Which [routes](crate::Route) a match may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Via {
    /// The direct route while there is one, and otherwise the relay, if it carries matches.
    #[default]
    Auto,
    /// Never the relay.
    Direct,
    /// Only the relay, so that no peer learns our address.
    Relay,
}

impl Via {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Auto, Self::Direct, Self::Relay];

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Direct => "direct",
            Self::Relay => "relay",
        }
    }

    /// What two players' choices come to. `None` if they leave no route.
    pub(super) fn combine(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Auto, via) | (via, Self::Auto) => Some(via),
            _ => (self == other).then_some(self),
        }
    }
}

impl fmt::Display for Via {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Via {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_named = |via: &&Self| via.name().eq_ignore_ascii_case(text.trim());
        let via = Self::ALL.iter().find(is_named).copied();
        via.ok_or_else(|| Error::bad_address("the route must be auto, direct or relay"))
    }
}
