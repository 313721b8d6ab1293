//! How to start a game on this machine, the first time and at each restart.

use twinwell_launch::{Plan, Rival};
use twinwell_play::LocalMatch;

use super::race::Race;
use crate::{services::Services, takeover::Takeover};

pub(super) enum Recipe {
    Plan(Box<Plan>),
    Takeover(Takeover),
}

impl Recipe {
    /// `None` if it cannot start. The player has then been told why.
    pub(super) fn start(&self, services: &mut Services) -> Option<LocalMatch> {
        match self {
            Self::Plan(plan) => {
                services.or_warn(plan.start(&services.settings, services.library()))
            }
            Self::Takeover(takeover) => services.or_warn(takeover.start(services.library())),
        }
    }

    pub(super) fn race(&self) -> Option<Race> {
        if let Self::Plan(plan) = self
            && let Rival::Replay(sprint) = &plan.rival
        {
            return Some(Race::new(sprint.clone()));
        }
        None
    }
}
