//! Whose ticket is whose. Two bots, or two names, that share a data folder are two players.

use twinwell_bot::Bot;
use twinwell_play::{PlayedBy, TicketFile};
use twinwell_settings::Settings;

/// A player who may have a ticket, as `--name` and `--bot` describe them.
pub struct Claimant {
    pub name: Option<String>,
    pub bot: Option<Bot>,
}

impl Claimant {
    pub fn owns(&self, ticket: &TicketFile, settings: &Settings) -> bool {
        match (self.played_by(), ticket.venue().played_by) {
            // The name in the settings may have changed since.
            (PlayedBy::User, PlayedBy::User) => true,
            (own, theirs) => {
                let is_same_kind = (own == PlayedBy::Bot) == (theirs == PlayedBy::Bot);
                is_same_kind && self.shown_name(settings) == ticket.own_name()
            }
        }
    }

    pub(crate) fn played_by(&self) -> PlayedBy {
        match (&self.bot, &self.name) {
            (Some(_), _) => PlayedBy::Bot,
            (None, Some(_)) => PlayedBy::NamedPerson,
            (None, None) => PlayedBy::User,
        }
    }

    pub(crate) fn shown_name(&self, settings: &Settings) -> String {
        match (&self.name, &self.bot) {
            (Some(name), _) => name.clone(),
            (None, Some(bot)) => bot.to_string(),
            (None, None) => settings.name().into(),
        }
    }
}
