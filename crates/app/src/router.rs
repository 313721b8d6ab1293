//! Builds the screen that a route describes. A new screen needs a `Route`, and a line here.

use twinwell_launch::RoomPlan;
use twinwell_play::Online;

use crate::{
    route::{LeagueRoute, Route},
    screen::Screen,
    screens::{
        BlockedPlayers, DoctorScreen, Download, HandlingScreen, JoinLeague, KeysScreen, Ladder,
        LeagueHome, Library, LiveMatches, LocalGame, NameQuestion, NewGame, OnlineDuel, OnlineMenu,
        OwnLinks, PlayerKeyScreen, Profile, RankedDuel, SettingsMenu, ShareCard, Spectating,
        Viewer, WatchLive,
    },
    services::Services,
};

/// `None` if the screen cannot open. The player has then been told why.
pub(crate) fn build(route: Route, services: &mut Services) -> Option<Box<dyn Screen>> {
    Some(match route {
        Route::NewGame(mode) => Box::new(NewGame::new(mode)),
        Route::Play(plan) => Box::new(LocalGame::start(plan, services)?),
        Route::Resume(path) => Box::new(LocalGame::resume(&path, services)?),
        Route::TakeOver(takeover) => Box::new(LocalGame::take_over(takeover, services)?),
        Route::OnlineMenu => Box::new(OnlineMenu::new(services)),
        Route::Doctor => Box::new(DoctorScreen::start(services)?),
        Route::Room(plan) => enter_room(*plan, services)?,
        Route::League(route) => league_screen(route, services)?,
        Route::Library => Box::new(Library::new(services)),
        Route::Viewer { replay, paused_at } => Box::new(Viewer::new(replay, paused_at, services)),
        Route::Settings => Box::new(SettingsMenu::default()),
        Route::Handling => Box::new(HandlingScreen::new(services)?),
        Route::Keys => Box::new(KeysScreen::default()),
        Route::PlayerKey => Box::new(PlayerKeyScreen::new(services)),
    })
}

fn league_screen(route: LeagueRoute, services: &mut Services) -> Option<Box<dyn Screen>> {
    Some(match route {
        LeagueRoute::Join(invitation) => Box::new(JoinLeague::new(invitation, services)),
        LeagueRoute::Home => Box::new(LeagueHome::new(services)?),
        LeagueRoute::Duel(plan) => Box::new(RankedDuel::new(*plan, services)?),
        LeagueRoute::Ladder => Box::new(Ladder::new(&services.account()?)),
        LeagueRoute::Profile(name) => Box::new(Profile::new(services.account()?, name)),
        LeagueRoute::BlockedPlayers => Box::new(BlockedPlayers::new(services.account()?)),
        LeagueRoute::LiveMatches => Box::new(LiveMatches::new(services.league()?, services.now)),
        LeagueRoute::Live(link, file) => Box::new(WatchLive::new(link, file, services)?),
        LeagueRoute::Replay(link) => Box::new(Download::start(link, services)?),
        LeagueRoute::Share(replay, frame) => Box::new(ShareCard::upload(replay, frame, services)?),
        LeagueRoute::OwnLinks => Box::new(OwnLinks::new(services.account()?)),
        LeagueRoute::OwnLink(shared) => Box::new(ShareCard::existing(services.account()?, shared)),
    })
}

fn enter_room(mut plan: RoomPlan, services: &mut Services) -> Option<Box<dyn Screen>> {
    if plan.lacks_name(&services.settings) {
        return Some(Box::new(NameQuestion::new(plan)));
    }
    services.served_page.clone_from(&plan.served_page);
    let entry = plan.entry(&services.settings, &services.platform.storage, services.now);
    let online = entry.and_then(&mut services.platform.connect);
    let online = services.or_warn(online)?;
    Some(room_screen(plan, online))
}

/// The screen for a room that has been entered.
pub(crate) fn room_screen(plan: RoomPlan, online: Online) -> Box<dyn Screen> {
    if plan.spectates {
        Box::new(Spectating::new(plan, online))
    } else {
        Box::new(OnlineDuel::new(plan, online))
    }
}
