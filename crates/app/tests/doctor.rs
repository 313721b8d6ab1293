//! "Test my connection", against a relay that is not there.

mod common;

use std::fs;

use common::{Player, ms};
use twinwell_app::Start;
use twinwell_settings::PadButton;

fn in_online_menu(ice: &str) -> Player {
    let home = tempfile::tempdir().unwrap();
    let settings = format!("[online]\nrelays = '127.0.0.1:1'\nice = '{ice}'");
    fs::write(home.path().join("settings.toml"), settings).unwrap();
    let mut player = Player::in_home(Start::Title, home);
    player.choose("Online");
    player
}

#[test]
fn a_gamepad_runs_the_test_and_copies_its_report() {
    let mut player = in_online_menu("none");
    player.select_by_pad("Test my connection");
    player.tap_pad(PadButton::South);
    assert_eq!(player.app.title(), "Connection test");
    while !player.app.description().contains("No relay works") {
        assert!(player.app.description().ends_with("Testing"));
        player.wait(ms(10));
    }

    player.select_by_pad("Copy the report");
    player.tap_pad(PadButton::South);
    assert!(player.clipboard().contains("ws://127.0.0.1:1"));
    player.choose("Test again");
    player.choose("Back");
    assert_eq!(player.app.title(), "Online");
}

#[test]
fn a_malformed_server_starts_no_test() {
    let mut player = in_online_menu("tcp:x");
    player.choose("Test my connection");
    assert_eq!(player.app.title(), "Online");
}
