//! A league's screens: joining it, ranked duels, the ladder, profiles and short links.

mod blocking;
mod download;
mod duel;
mod halt;
mod home;
mod join;
mod ladder;
mod live_matches;
mod name;
mod outcome;
mod own_links;
mod problem;
mod profile;
mod queue;
mod remote;
mod share;
mod standing;
mod watch;
mod words;

pub(crate) use self::{
    blocking::BlockedPlayers, download::Download, duel::RankedDuel, home::LeagueHome,
    join::JoinLeague, ladder::Ladder, live_matches::LiveMatches, own_links::OwnLinks,
    profile::Profile, share::ShareCard, watch::WatchLive,
};
