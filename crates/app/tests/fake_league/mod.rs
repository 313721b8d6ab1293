//! A league in memory, on a simulated clock. `api` answers its HTTP, and `duel` and `run` its websocket.
//! `season` fills it with results.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

mod api;
mod duel;
mod run;
mod season;

use std::{
    cell::{RefCell, RefMut},
    fs,
    rc::Rc,
    time::Duration,
};

use tempfile::TempDir;
use twinwell_app::{Page, Start};
use twinwell_league_client::{
    live::Connector,
    network::{Fetch, Network, Request},
};

use self::duel::{Dial, Duels};
#[allow(unused_imports, reason = "each test file uses its own part")]
pub use self::{api::Records, run::RUN_SEED, season::add_a_season};
use crate::common::{Hub, Player, ms, rooms::home_of};

pub const ADDRESS: &str = "https://league.test";

/// Clones are the same league.
#[derive(Clone, Default)]
pub struct FakeLeague {
    records: Rc<RefCell<Records>>,
    duels: Rc<RefCell<Duels>>,
}

impl FakeLeague {
    pub fn records(&self) -> RefMut<'_, Records> {
        self.records.borrow_mut()
    }

    /// A game at its title, for a player who has joined and chosen this name.
    pub fn member(&self, name: &str) -> Player {
        let home = home_of(name);
        let path = home.path().join("settings.toml");
        let settings = fs::read_to_string(&path).unwrap();
        fs::write(path, format!("{settings}\nonline.league = '{ADDRESS}'")).unwrap();
        self.window(home, Start::Title, None)
    }

    /// A game whose network has only this league on it.
    pub fn window(&self, home: Rc<TempDir>, start: Start, page: Option<Page>) -> Player {
        let network = Rc::new(self.clone());
        Player::on_networks(start, home, page, &Hub::default(), Some(network), None)
    }

    /// A game that was started with `--league`.
    pub fn window_by_flag(&self, home: Rc<TempDir>, start: Start) -> Player {
        let (hub, network) = (Hub::default(), Rc::new(self.clone()));
        Player::on_networks(start, home, None, &hub, Some(network), Some(ADDRESS))
    }

    /// Lets time pass for the league and these players, and then draws a picture for each.
    pub fn wait(&self, players: &mut [&mut Player], time_ms: u64) {
        for _ in 0..time_ms / 10 {
            let step = Duration::from_millis(10);
            self.duels.borrow_mut().advance(step, &mut self.records());
            for player in players.iter_mut() {
                player.wait(ms(10));
            }
        }
        for player in players {
            player.draw();
        }
    }

    /// Chooses a row, and lets the screen that it leads to get its answers.
    pub fn choose(&self, player: &mut Player, label: &str) {
        player.choose(label);
        self.settle(player);
    }

    /// Lets a bot's solo game run until its results show.
    pub fn play_out(&self, player: &mut Player) {
        while player.app.title() != "Results" {
            assert!(player.now < Duration::from_secs(600), "it never ends");
            self.wait(&mut [player], 1000);
        }
    }

    pub fn settle(&self, player: &mut Player) {
        // One picture may lead to another screen, which then asks for more.
        self.wait(&mut [player], 10);
        self.wait(&mut [player], 30);
    }
}

impl Network for FakeLeague {
    fn fetch(&self, request: Request) -> Fetch {
        Box::pin(std::future::ready(self.records().answer(&request)))
    }

    fn connector(&self) -> Box<dyn Connector> {
        Box::new(Dial(self.duels.clone()))
    }
}
