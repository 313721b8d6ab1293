//! The player's key, and how the screens say what a replay is.

mod common;

use std::{fs, rc::Rc};

use common::{
    COUNTDOWN, Hub, Player, SignedDuel, game,
    rooms::{home_of, tab},
};
use egui::{Event, Key};
use twinwell_app::Start;
use twinwell_play::Replay;
use twinwell_replay::{Ending, Origin, signing::SecretKey};
use twinwell_settings::PadButton;
use twinwell_sim::Mode;
use twinwell_storage::{Disk, PlayerKey};

fn key_of(player: &Player) -> SecretKey {
    let disk = Disk::in_folder(player.home.path());
    PlayerKey::load(&disk).unwrap().unwrap()
}

fn at_key_screen(mut player: Player) -> Player {
    player.choose("Settings");
    player.choose("Your key");
    player
}

/// The player has the key of the duel's first seat.
fn in_library_with(replay: &Replay) -> Player {
    let mut player = Player::new(Start::Title);
    PlayerKey::replace(&Disk::in_folder(player.home.path()), &SignedDuel::key(0)).unwrap();
    let folder = player.home.path().join("replays");
    fs::create_dir(&folder).unwrap();
    replay.save(folder.join("a.twr")).unwrap();
    player.choose("Replays");
    player.draw();
    player
}

#[test]
fn the_library_and_the_viewer_say_whose_keys_signed() {
    let [ember, tide] = [0, 1].map(|seat| SignedDuel::key(seat).public().fingerprint());
    let league = SignedDuel::league_key().public().fingerprint();
    let honest = SignedDuel::default();
    let changed = |change: fn(&mut SignedDuel)| {
        let mut duel = honest.clone();
        change(&mut duel);
        duel
    };
    let witnessed = changed(|duel| {
        duel.signed_frames[1] = None;
        duel.is_witnessed = true;
    });

    for (replay, words) in [
        (
            changed(|duel| duel.is_bot[1] = true).replay(),
            format!("Signed, Ember {ember} (you), Tide {tide} (bot)"),
        ),
        (
            changed(|duel| duel.signed_frames[1] = Some(120)).replay(),
            format!("Partly signed, Ember {ember} (you), Tide {tide} until 0:02"),
        ),
        (
            witnessed.replay(),
            format!("Witnessed, Ember {ember} (you), Tide did not sign, Unknown witness {league}"),
        ),
        (
            changed(|duel| duel.names[1] = "Moss").with_signatures_of(&honest),
            "Broken, Its signatures are for a match with another player's name".into(),
        ),
        (
            changed(|duel| duel.cheat = Some(1)).replay(),
            "Broken, Player 2's garbage hole in frame 41".into(),
        ),
        (honest.unsigned(), "Unsigned".into()),
    ] {
        let mut player = in_library_with(&replay);
        player.says(&words);
        player.choose("Duel");
        player.menu_key(Key::Space);
        assert_eq!(player.app.title(), "Replay, paused");
        player.says(&words);
    }
}

#[test]
fn the_library_lists_no_script_or_takeover_as_a_forfeit() {
    let played = SignedDuel::default().replay();
    in_library_with(&played).says("Forfeit by Tide");
    let stopped_signing = SignedDuel {
        signed_frames: [Some(SignedDuel::FRAMES), Some(120)],
        ..SignedDuel::default()
    };
    in_library_with(&stopped_signing.replay()).says("Unsigned forfeit by Tide");

    for (origin, kind, title) in [
        (Origin::Script, "Scripted", "scripted as Ember"),
        (Origin::Takeover, "Takeover", "taken over from Ember"),
    ] {
        let mut replay = played.branch(played.frames(), origin);
        replay.finish(Ending::Forfeit(1), &played.verify().unwrap());
        let player = in_library_with(&replay);
        player.says(kind);
        assert!(!player.app.description().contains("Forfeit"));
        assert!(player.app.selected_row().unwrap().label.contains(title));
    }
}

#[test]
fn a_duel_against_the_cpu_says_which_seat_was_the_bot() {
    let mut player = Player::new(game(Mode::Duel, Some(1)));
    player.wait(COUNTDOWN);
    player.drop_pieces(2);
    player.quit();
    in_library_with(&player.longest_replay()).says("who played, Medium CPU (bot)");
}

#[test]
fn a_recovery_code_moves_a_key_to_a_browser_by_gamepad_and_back() {
    let mut desktop = at_key_screen(Player::new(Start::Title));
    desktop.says("recovery code is not saved");
    desktop.choose("Copy the recovery code");
    desktop.says("recovery code is saved");
    let code = desktop.clipboard();

    let mut browser = at_key_screen(tab(&Hub::default(), home_of("Tide"), Start::Title));
    let first = key_of(&browser);
    browser.select_by_pad("Import");
    browser.app.menu_event(Event::Paste(code.clone()));
    browser.select_by_pad("Use that key");
    browser.tap_pad(PadButton::South);
    assert_eq!(key_of(&browser).public(), key_of(&desktop).public());
    browser.says("recovery code is saved");
    assert!(!browser.app.description().contains(&code));

    browser.choose("Go back to");
    assert_eq!(key_of(&browser).public(), first.public());
    browser.choose("Download the recovery code");
    let downloaded = PlayerKey::parse(&browser.outbox.contents().downloads[0].bytes);
    assert_eq!(downloaded.unwrap().public(), first.public());
}

#[test]
fn a_mistyped_code_or_a_stray_press_leaves_the_key_alone() {
    let mut player = at_key_screen(Player::new(Start::Title));
    let key = key_of(&player);
    player.select("Import");
    let cut_short = SignedDuel::key(0).recovery_code()[..70].to_owned();
    player.app.menu_event(Event::Paste(cut_short));
    player.menu_key(Key::Enter);
    player.says("cut short or mistyped");
    player.choose("Make a new key");
    assert_eq!(key_of(&player).public(), key.public());

    player.menu_key(Key::Enter);
    assert_ne!(key_of(&player).public(), key.public());
}

#[test]
fn a_damaged_key_is_reported_and_can_be_imported_again() {
    let home = Rc::new(tempfile::tempdir().unwrap());
    fs::write(home.path().join("player.key"), "oops").unwrap();
    let mut player = at_key_screen(Player::in_home(Start::Title, home));
    player.says("is damaged");

    let key = SignedDuel::key(0);
    player.select("Import");
    player.app.menu_event(Event::Paste(key.recovery_code()));
    player.menu_key(Key::Enter);
    player.says(&key.public().fingerprint());
}

#[test]
fn a_recovery_code_that_is_pasted_on_the_title_is_not_quoted() {
    let mut player = Player::new(Start::Title);
    let code = SignedDuel::key(0).recovery_code();
    player.app.menu_event(Event::Paste(code.clone()));
    player.draw();
    assert_eq!(player.app.title(), "Your key");
    assert!(!player.app.description().contains(&code[21..40]));
}
