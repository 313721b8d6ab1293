//! Reloading and closing a page, in a lobby and in a match.

use serde_json::json;
use twinwell_play::Replay;
use twinwell_replay::Ending;

use crate::{
    chromium::{Chromium, WEBGL},
    common::{Home, Process, in_own_network, wait_for},
    relay_host,
};

fn reload(browser: &Chromium) {
    browser.eval("document.getElementById('status').id = 'stale'");
    browser.call("Page.reload", json!({}));
}

/// So slow that it sends no garbage.
fn opponent(home: &Home, link: &str) -> Process {
    let words = format!("duel {link} --headless --bot classic --pps 0.2 --json --out cpu.twr");
    home.start(&words)
}

fn play_a_piece(browser: &Chromium, home: &Home) {
    browser.says("Playing");
    browser.keys("Space");
    let frames = || Replay::open(home.path("cpu.twr")).unwrap().frames();
    let before = frames();
    wait_for("the piece to be saved", || {
        frames().checked_sub(before + 120)
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_reload_keeps_the_room_and_its_rounds_and_then_the_match() {
    in_own_network(|| {
        let home = Home::new();
        let browser = Chromium::start(WEBGL);
        let (_relay, page) = relay_host(&home);
        browser.open(&page);
        browser.says("Menu");
        browser.choose("Online");
        browser.says("Online");
        browser.choose("Create a room");
        browser.says("Choose a name");
        browser.select("Your name");
        browser.type_letters("ann");
        browser.keys("Enter");
        browser.says("Here: ann. Waiting for an opponent");
        browser.select("First to");
        browser.keys("ArrowRight");
        let link = wait_for("the address to hold the rounds", || {
            let address = browser.eval("location.href").as_str()?.to_owned();
            Some(address.strip_suffix("&first_to=3")?.to_owned())
        });

        reload(&browser);
        browser.says("Here: ann. Nobody else");
        let cpu = opponent(&home, &link);
        browser.says("ann and classic");
        browser.choose("Ready");
        assert!(cpu.wait_for_line("The match begins").contains("first to 3"));
        play_a_piece(&browser, &home);

        reload(&browser);
        cpu.wait_for_line("ann has left the page");
        cpu.wait_for_line("The match resumes");
        play_a_piece(&browser, &home);
        cpu.signal("INT");
        browser.says("You win");
        assert_eq!(cpu.end().succeeded().json()["players"][0]["pieces"], 2);
        assert_eq!(browser.stored("replays/"), [home.read("cpu.twr")]);
        assert!(browser.stored("tickets/").is_empty());
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_page_that_stays_closed_forfeits_and_its_list_says_so() {
    in_own_network(|| {
        let home = Home::new();
        let browser = Chromium::with_settings("name = 'Ann'");
        let (_relay, page) = relay_host(&home);
        let link = format!("{page}#room=lunch&here");
        let cpu = opponent(&home, &link);
        cpu.wait_for_line("Reached a relay");
        browser.open(&link);
        browser.says("classic and Ann");
        browser.choose("Ready");
        play_a_piece(&browser, &home);

        browser.open("about:blank");
        let result = cpu.end().says(0, "forfeits unless back in 15").json();
        assert_eq!(result["ended"], "forfeit");

        browser.open(&page);
        browser.says("Menu");
        let [saved] = browser.stored("replays/").try_into().unwrap();
        let ending = Replay::from_bytes(&saved).unwrap().ending();
        assert_eq!(ending, Some(Ending::Forfeit(1)));
        browser.choose("Replays");
        browser.says("Replays");
        browser.select("Duel");
        browser.says("Unsigned forfeit by Ann");
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn two_tabs_play_a_quick_match_and_a_reloaded_one_gets_its_own_seat_back() {
    in_own_network(|| {
        let home = Home::new();
        let mut browser = Chromium::with_settings("name = 'Ann'");
        let (_relay, page) = relay_host(&home);
        let queue = |browser: &Chromium| {
            browser.open(&page);
            browser.says("Menu");
            browser.choose("Online");
            browser.says("Online");
            browser.choose("Quick match");
        };
        queue(&browser);
        browser.says("You are the only one waiting");
        let first = browser.add_tab();
        queue(&browser);
        browser.says("Playing");
        browser.keys("Space");

        let second = browser.add_tab();
        browser.open(&page);
        browser.says("Menu");
        browser.select("Marathon");
        assert_eq!(browser.status(), "Menu", "both seats are in use");
        browser.open("about:blank");

        browser.switch_to(second);
        reload(&browser);
        browser.says("Playing");
        browser.keys("Escape");
        browser.choose("Forfeit");
        browser.says("You lose");
        browser.switch_to(first);
        browser.says("You win");
        let [one, other] = browser.stored("replays/").try_into().unwrap();
        assert_eq!(one, other);
    });
}
