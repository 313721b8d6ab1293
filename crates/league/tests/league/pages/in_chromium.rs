//! Every kind of page in Chromium, on a phone's screen and a desktop's. The screenshots are left in
//! `target/tmp`, as `browser-league-*.png`.

#![cfg(target_os = "linux")]

#[path = "../../../../../tests/common"]
#[allow(dead_code, unreachable_pub, reason = "the game's tests use more")]
mod shared {
    pub mod devtools;
    pub mod namespace;
    pub mod process;
}

use std::{collections::BTreeSet, process::Command};

use serde_json::json;
use tempfile::TempDir;
use twinwell_league::{
    clock,
    store::{FinishedDuel, FinishedRun},
};
use twinwell_replay::Origin;
use twinwell_sim::Mode;

use self::shared::{
    devtools::{self, DevTools},
    namespace::with_no_network,
    process::wait_for,
};
use super::fixtures::{HOSTILE, Played, RankedMatch, list_as_live, node_with_web, share};
use crate::common::{Node, encoded, samples};

const WIDTHS: [u32; 2] = [390, 1280];
const WIDEST_NAME: &str = "WWWWWWWWWWWWWWWWWWWWWWWW";
/// From the strongest down. The first two are those of the match that is really played.
const NAMES: [&str; 12] = [
    "Ember",
    "tidewalker",
    "quadqueen",
    "Zoë",
    WIDEST_NAME,
    "downstack_99",
    "Жук",
    HOSTILE,
    "علی",
    "spin doctor",
    "双子",
    "misdrop",
];

/// What is wrong with the page, as a list of sentences.
const FAULTS: &str = r#"
    const faults = [];
    const all = selector => [...document.querySelectorAll(selector)];
    const width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push('it scrolls sideways');
    for (const card of all('.card')) {
        if (card.scrollWidth > card.clientWidth) faults.push('a card cuts off ' + card.innerText);
    }
    if (all('h1').length != 1) faults.push('it needs one h1');
    if (all('img').length != 1 || all('script').length) faults.push('a name became markup');
    for (const control of all('a, button, input')) {
        if (!control.textContent.trim() && !control.ariaLabel) faults.push('no label: ' + control.outerHTML);
    }
    if (![...document.fonts].every(font => font.status == 'loaded')) faults.push('a font is missing');
    faults"#;

struct Browser {
    devtools: DevTools,
    links: BTreeSet<String>,
    _profile: TempDir,
}

impl Browser {
    fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let mut command = Command::new(devtools::program());
        let devtools = DevTools::start(command.arg("--hide-scrollbars").current_dir(&profile));
        devtools.call("Log.enable", json!({}));
        Self {
            devtools,
            links: BTreeSet::new(),
            _profile: profile,
        }
    }

    fn wait_for_page(&self, address: &str) {
        // Ask the browser first, since a script fails if its page is left while it runs.
        wait_for(address, || {
            let tabs = self.devtools.call("Target.getTargets", json!({}));
            let mut tabs = tabs["targetInfos"].as_array().unwrap().iter();
            tabs.any(|tab| tab["url"] == address).then_some(())
        });
        let state = "document.readyState == 'complete' && location.href";
        wait_for(address, || {
            (self.devtools.eval(state) == address).then_some(())
        });
        self.devtools.eval("document.fonts.ready.then(() => 0)");
    }

    fn check(&mut self, node: &Node, name: &str, path: &str) {
        let address = format!("{}{path}", node.url);
        self.devtools.open(&address);
        self.wait_for_page(&address);
        for width in WIDTHS {
            self.devtools.resize(width, 800);
            let height = self.devtools.eval("document.documentElement.scrollHeight");
            self.devtools.resize(width, height.as_u64().unwrap() as u32);
            self.devtools.screenshot(&format!("league-{name}-{width}"));
            let faults = self.devtools.eval(&format!("{{ {FAULTS} }}"));
            assert_eq!(faults, json!([]), "{path} at {width} px");
        }
        let links = self.devtools.eval("[...document.links].map(it => it.href)");
        self.links
            .extend(serde_json::from_value::<Vec<String>>(links).unwrap());
    }

    /// Chromium logs each breach of the Content-Security-Policy, and each file that failed to load.
    fn logged(&self) -> Vec<String> {
        let events = self.devtools.events("Log.entryAdded");
        events.iter().map(|it| it["entry"].to_string()).collect()
    }
}

/// Some weeks of results among all the players.
fn play_a_season(node: &Node) {
    const MATCHES: usize = 132;
    let players = NAMES.map(
        |name| match node.block_on(node.store().account_by_name(name)) {
            Ok(Some(account)) => account,
            _ => node.register(name),
        },
    );
    for number in 0..MATCHES {
        let first = number % NAMES.len();
        let second = (first + 1 + number * 5 % 11) % NAMES.len();
        let (better, worse) = (&players[first.min(second)], &players[first.max(second)]);
        let is_upset = number % 7 < 2;
        let (winner, loser) = if is_upset {
            (worse, better)
        } else {
            (better, worse)
        };
        node.finish_duel(FinishedDuel {
            rounds: [3, (number % 3) as u8],
            date: clock::now() - ((MATCHES - number).pow(2) * 50) as i64,
            ..samples::duel(winner, loser)
        });
    }
    for (index, player) in players.iter().enumerate().skip(1) {
        let index = index as u64;
        node.finish_run(samples::run(player, Mode::Sprint, 44_000 + 2_731 * index));
        node.finish_run(samples::run(player, Mode::Ultra, 98_000 - 5_210 * index));
    }
}

#[test]
#[ignore = "needs Chromium and user namespaces"]
fn every_page_fits_both_screens_logs_no_error_and_has_no_dead_link() {
    with_no_network(|| {
        let mut browser = Browser::start();
        let new_league = Node::start();
        browser.check(&new_league, "new-front", "/");
        browser.check(&new_league, "new-leaderboard", "/leaderboards/sprint");
        browser.check(&new_league, "new-live", "/live");
        let first = RankedMatch::between(&new_league, [WIDEST_NAME, HOSTILE]);
        browser.check(&new_league, "new-match", &format!("/r/{}?f=1500", first.id));
        new_league.register("Newcomer");
        browser.check(&new_league, "new-player", "/players/Newcomer");

        let (node, _folder) = node_with_web();
        let game = RankedMatch::between(&node, [NAMES[0], NAMES[1]]);
        play_a_season(&node);
        let sprint = Played::run(Mode::Sprint, NAMES[0]);
        let sprint = sprint.signed(&[&game.players[0].key], Some(&node.league().key));
        let run = node.finish_run(FinishedRun {
            time_ms: twinwell_analysis::Summary::of(&sprint).time_ms,
            replay: sprint.to_bytes().unwrap(),
            ..samples::run(&node.account(NAMES[0]), Mode::Sprint, 0)
        });
        let takeover = Played::duel(["双子", HOSTILE]).copy(2000, Origin::Takeover);
        let upload = share(&game.players[0], &takeover);
        let live = [[2, 3], [4, 7], [5, 9]].map(|pair| {
            let [first, second] = pair.map(|index| node.account(NAMES[index]));
            list_as_live(&node, [&first, &second])
        });
        for (name, path) in [
            ("front", "/"),
            ("duel", "/leaderboards/duel"),
            ("sprint", "/leaderboards/sprint"),
            ("matches", "/matches"),
            ("live", "/live"),
            ("live-match", &format!("/live/{}", live[1])),
            ("search", "/players"),
            ("player", "/players/Ember"),
            ("widest", &format!("/players/{WIDEST_NAME}")),
            ("hostile", &format!("/players/{}", encoded(HOSTILE))),
            ("match", &format!("/matches/{}", game.id)),
            ("run", &format!("/replays/{}", run.run.id)),
            ("upload", &format!("/replays/{upload}")),
        ] {
            browser.check(&node, name, path);
        }
        assert_eq!(browser.logged(), [""; 0]);
        browser.check(&node, "not-found", "/r/nothing");

        for link in &browser.links {
            if let Some(path) = link.strip_prefix(&node.url) {
                let path = path.split('#').next().unwrap();
                let status = node.get(path).status;
                assert!(status < 400 || path == "/r/nothing", "{link}: {status}");
            }
        }

        let devtools = &browser.devtools;
        devtools.eval(
            "document.forms[0].q.value = 'TIDE'; setTimeout(() => document.forms[0].submit())",
        );
        browser.wait_for_page(&format!("{}/players?q=TIDE", node.url));
        assert_eq!(
            devtools.eval("document.querySelector('main .name').innerText"),
            "tidewalker"
        );

        devtools.open(&format!("{}/r/{}?f=1500", node.url, game.id));
        browser.wait_for_page(&format!("{}/play/#s={}&f=1500", node.url, game.id));

        for (name, node, path) in [
            ("match", &node, format!("/r/{}/picture.png", game.id)),
            ("run", &node, format!("/r/{}/picture.png?f=900", run.run.id)),
            ("upload", &node, format!("/r/{upload}/picture.png")),
            (
                "long",
                &new_league,
                format!("/r/{}/picture.png?f=1500", first.id),
            ),
        ] {
            let file = format!(
                "{}/browser-league-picture-{name}.png",
                env!("CARGO_TARGET_TMPDIR")
            );
            std::fs::write(file, node.get(&path).body).unwrap();
        }
    });
}
