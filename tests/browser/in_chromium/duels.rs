//! Duels with a browser on one side or both.

use std::{thread::sleep, time::Duration};

use twinwell_input::Key;
use twinwell_play::Replay;

use crate::{
    LAN,
    chromium::{Chromium, WEBGL},
    common::{
        Home, TWINWELL, in_own_network,
        nostr::{DEAD_NOSTR_RELAY, NostrRelay},
        presses, wait_for,
    },
    relay_host, static_host, web_folder,
};

const HOSTILE_NAME: &str = "<script>alert(1)</script>";

/// Tries each key, and then drops pieces until the match is over.
fn play_and_lose(browser: &Chromium) {
    browser.says("Playing");
    browser.keys("ArrowLeft KeyZ KeyC ArrowRight ArrowUp KeyA ArrowDown Space");
    wait_for("the match to end", || {
        browser.keys("Space");
        browser.status().starts_with("Results").then_some(())
    });
}

/// Returns the one replay that the browser saved.
fn saved_with_those_keys(browser: &Chromium, seat: usize) -> Vec<u8> {
    use Key::*;
    let [saved] = browser.stored("replays/").try_into().unwrap();
    let replay = Replay::from_bytes(&saved).unwrap();
    assert!(replay.verify().is_ok());
    assert_eq!(
        presses(&replay, seat)[..9],
        [Left, Ccw, Hold, Right, Cw, Flip, Soft, Hard, Hard]
    );
    saved
}

fn against_native(link: &str, browser_is_first: bool) {
    let home = Home::new();
    let browser = Chromium::with_settings("name = 'Ann'\nonline.first_to = 1");
    let start_native = || {
        let words = format!(
            "duel {link} --headless --bot classic --first-to 1 --json --out cpu.twr --name {HOSTILE_NAME}"
        );
        let native = home.start(&words);
        native.wait_for_line("Waiting in room");
        native
    };
    // The creator is whoever the others find in the room, so each gets time to settle there.
    let enter_by_browser = || {
        browser.open(link);
        browser.says("Lobby. Here:");
    };
    let native;
    if browser_is_first {
        enter_by_browser();
        sleep(Duration::from_secs(3));
        native = start_native();
    } else {
        native = start_native();
        sleep(Duration::from_secs(3));
        enter_by_browser();
    }
    browser.says(HOSTILE_NAME);
    assert_eq!(
        browser.eval("document.scripts.length"),
        1,
        "only the page's own"
    );
    browser.screenshot("lobby");
    browser.keys("Enter");
    play_and_lose(&browser);

    let result = native.end().succeeded().json();
    let seat = usize::from(!browser_is_first);
    assert_eq!(result["winner"], 1 - seat);
    assert_eq!(result["net"]["desyncs"], 0);
    assert_eq!(saved_with_those_keys(&browser, seat), home.read("cpu.twr"));
    assert!(browser.events("Page.javascriptDialogOpening").is_empty());
}

fn between_browsers(link: &str) {
    let first = Chromium::with_settings("name = 'Ann'\nonline.first_to = 1");
    let second = Chromium::with_settings("name = 'Bob'");
    let watcher = Chromium::start(WEBGL);
    for (browser, link, here) in [
        (&first, link.into(), "Ann"),
        (&second, link.into(), "Ann and Bob"),
        (&watcher, format!("{link}&watch"), "Ann and Bob"),
    ] {
        browser.open(&link);
        browser.says(&format!("Here: {here}"));
    }
    for player in [&first, &second] {
        player.keys("Enter");
    }
    first.says("Playing");
    first.keys("ArrowRight Space");
    play_and_lose(&second);
    first.says("Results");

    let saved = saved_with_those_keys(&second, 1);
    assert_eq!(
        presses(&Replay::from_bytes(&saved).unwrap(), 0),
        [Key::Right, Key::Hard]
    );
    assert_eq!(first.stored("replays/"), std::slice::from_ref(&saved));
    watcher.says("Watching the match");
    wait_for("the spectator's replay", || {
        watcher.stored("replays/").contains(&saved).then_some(())
    });
}

fn in_every_pairing(link: impl Fn(&str) -> String) {
    against_native(&link("one"), true);
    against_native(&link("two"), false);
    between_browsers(&link("three"));
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn every_pairing_finishes_a_duel_through_our_relay() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, page) = relay_host(&home);
        in_every_pairing(|code| format!("{page}#room={code}&here"));
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn every_pairing_finishes_a_duel_through_nostr_with_a_relay_dead() {
    in_own_network(|| {
        let home = Home::new();
        let relay = NostrRelay::start();
        let (_server, page) = static_host(&home, LAN);
        let relays = format!("relay={DEAD_NOSTR_RELAY}&relay={}", relay.address);
        in_every_pairing(|code| format!("{page}#room={code}&{relays}&ice=none"));
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_friend_joins_by_the_hosts_address_and_a_hidden_tab_does_not_stall_the_match() {
    in_own_network(|| {
        let home = Home::new();
        let browser = Chromium::with_settings("name = 'Ann'");
        // So slow that it sends no garbage meanwhile.
        let words =
            "host --headless --bot classic --pps 0.2 --first-to 1 --json --out host.twr --web";
        let host = home.spawn(home.command(TWINWELL, words).arg(web_folder()));
        browser.open(&host.wait_for_line(&format!("http://{LAN}")));
        browser.says(" and Ann");
        browser.keys("Enter");
        browser.says("Playing");
        browser.hide();
        let frames = || Replay::open(home.path("host.twr")).unwrap().frames();
        let before = frames();
        sleep(Duration::from_secs(30));
        // A stalled match would stop within its window, and one on slowed timers would crawl.
        let played = frames() - before;
        assert!(played > 27 * 60, "{played} frames were played");
        browser.show();
        play_and_lose(&browser);

        let ended = host.end().succeeded();
        assert!(
            !ended.stderr.contains("The link is cut"),
            "{}",
            ended.stderr
        );
        println!("{}", ended.json()["net"]);
        assert_eq!(saved_with_those_keys(&browser, 1), home.read("host.twr"));
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_copied_room_link_leads_to_the_room_on_the_relay_that_served_the_page() {
    in_own_network(|| {
        let home = Home::new();
        let browser = Chromium::with_settings("name = 'Ann'");
        let (_relay, page) = relay_host(&home);
        browser.prepare(
            "addEventListener('copy', () => window.copied = document.activeElement.value)",
        );
        browser.open(&page);
        browser.says("Menu");
        browser.choose("Online");
        browser.says("Online");
        browser.choose("Create a room");
        browser.says("Lobby");
        browser.choose("Copy the link");
        browser.says("Room link copied");
        let link = browser.eval("copied").as_str().unwrap().to_owned();
        assert!(
            link.starts_with(&format!("{page}#room=")) && link.ends_with("&here"),
            "{link}"
        );
        let _friend = home.start(&format!("duel {link} --headless --name Friend"));
        browser.says("Ann and Friend");
    });
}
