//! The game's screens. Each implements `Screen`, and is built by the `router`.

mod league;
mod library;
mod local;
mod online;
mod provenance_line;
mod results;
mod settings;
mod title;
mod viewer;

pub(crate) use self::{
    league::{
        BlockedPlayers, Download, JoinLeague, Ladder, LeagueHome, LiveMatches, OwnLinks, Profile,
        RankedDuel, ShareCard, WatchLive,
    },
    library::Library,
    local::{LocalGame, NewGame},
    online::{DoctorScreen, NameQuestion, OnlineDuel, OnlineMenu, Spectating},
    settings::{HandlingScreen, KeysScreen, PlayerKeyScreen, SettingsMenu},
    title::Title,
    viewer::Viewer,
};
