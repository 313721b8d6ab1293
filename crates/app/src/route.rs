//! Where a screen can lead. A route only describes a screen, and `router` builds it. That lets two
//! screens open each other, as the viewer and the game do, without importing each other.

use std::{path::PathBuf, rc::Rc};

use twinwell_launch::{Plan, RankedPlan, RoomPlan};
use twinwell_league_api::http::Shared;
use twinwell_league_client::{LeagueAddress, LiveLink, ShortLink};
use twinwell_play::Replay;
use twinwell_sim::Mode;

use crate::takeover::Takeover;

/// A change to the stack of screens.
pub(crate) enum Navigation {
    /// Opens a screen over this one. If it cannot open, this one stays.
    Push(Route),
    /// Closes this screen, and opens another in its place.
    Replace(Route),
    /// Closes this screen.
    Back,
}

impl Navigation {
    /// Leaves a room and enters it afresh. For a quick match, that means the queue.
    pub(crate) fn enter_again(plan: &RoomPlan) -> Self {
        let mut plan = plan.clone();
        plan.starts_ready |= plan.is_quick_match();
        Self::Replace(Route::room(plan))
    }
}

pub(crate) enum Route {
    /// The choices before a game on this machine.
    NewGame(Mode),
    Play(Box<Plan>),
    /// The unfinished solo game in this file.
    Resume(PathBuf),
    TakeOver(Takeover),
    OnlineMenu,
    /// The test of the connection.
    Doctor,
    Room(Box<RoomPlan>),
    League(LeagueRoute),
    Library,
    Viewer {
        replay: Rc<Replay>,
        /// `None` plays from the start.
        paused_at: Option<u32>,
    },
    Settings,
    Handling,
    Keys,
    /// The fingerprint and recovery code.
    PlayerKey,
}

pub(crate) enum LeagueRoute {
    /// With an address, it asks whether to join that league.
    Join(Option<LeagueAddress>),
    /// The joined league's menu.
    Home,
    Duel(Box<RankedPlan>),
    Ladder,
    /// A player's, by their name.
    Profile(String),
    BlockedPlayers,
    LiveMatches,
    /// With a file, the match is saved there.
    Live(LiveLink, Option<PathBuf>),
    Replay(ShortLink),
    /// Makes a short link, which may point at a frame.
    Share(Rc<Replay>, Option<u32>),
    OwnLinks,
    OwnLink(Shared),
}

impl Route {
    pub(crate) fn share(replay: Rc<Replay>, frame: Option<u32>) -> Self {
        Self::League(LeagueRoute::Share(replay, frame))
    }

    pub(crate) fn play(plan: Plan) -> Self {
        Self::Play(Box::new(plan))
    }

    pub(crate) fn room(plan: RoomPlan) -> Self {
        Self::Room(Box::new(plan))
    }

    pub(crate) fn watch(replay: Replay, paused_at: Option<u32>) -> Self {
        Self::Viewer {
            replay: Rc::new(replay),
            paused_at,
        }
    }
}
