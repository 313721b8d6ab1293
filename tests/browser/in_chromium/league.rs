//! The browser version as a league serves it.

use crate::{
    chromium::{Chromium, WEBGL},
    common::{Home, in_own_network, league::League},
    web_folder,
};

#[test]
#[ignore = "needs Chromium, TWINWELL_LEAGUE, `cargo xtask web` and Linux network namespaces"]
fn a_leagues_page_has_joined_plays_ranked_and_opens_the_short_link() {
    in_own_network(|| {
        let league = League::start(&format!("--allow-bots --web {}", web_folder().display()));
        let browser = Chromium::with_settings("name = 'Tide'");
        browser.open(&format!("{}/play/", league.address));
        browser.says("Menu");
        browser.choose("Ranked");
        browser.says("Tide, rated 1500");
        browser.choose("Ranked duel");
        browser.says("Looking for an opponent");

        let home = Home::new();
        let bot = league.enter(&home, "Ember", "--bot hard --json --out match.twr");
        bot.wait_for_line("The match begins");
        browser.says("Playing");
        bot.signal("INT");
        browser.says("You win");
        let report = bot.end().succeeded().json();
        home.run(&format!("verify --league {} match.twr", league.key))
            .succeeded();
        let players = report["players"].as_array().unwrap();
        assert!(players.iter().all(|player| player["id"].is_string()));

        drop(browser);
        let newcomer = Chromium::start(WEBGL);
        let link = report["ranked"]["link"].as_str().unwrap();
        newcomer.open(&format!("{link}?f=0"));
        newcomer.says("Witness 127.0.0.1");
        assert_eq!(newcomer.eval("location.pathname"), "/play/");
    });
}
