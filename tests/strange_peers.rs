//! Peers in this process, over real WebRTC: against the real binary, with a slightly different
//! game, and against each other.

mod common;

use std::time::{Duration, Instant};

use common::{Home, in_own_network, wait_for};
use serde::{Deserialize, Serialize};
use twinwell_core::{Prediction, Simulation};
use twinwell_netplay::{Address, Incoming, PeerId, Profile, Room, Transport, WebRtc};
use twinwell_sim::{Action, Edge, Event, Game, Input, Mode, Setup};

/// Twinwell with a bug: it adds a hard drop in frame 200.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Diverging<const VERSION: u32>(Game);

impl<const V: u32> Simulation for Diverging<V> {
    type Setup = Setup;
    type Input = Input;
    type Event = Event;
    const NAME: &'static str = Game::NAME;
    const VERSION: u32 = V;
    const PREDICTION: Prediction = Game::PREDICTION;
    const WINDOW_FRAMES: u32 = Game::WINDOW_FRAMES;

    fn players(setup: &Setup) -> usize {
        setup.mode.players()
    }

    fn start(setup: &Setup, seed: u32) -> Self {
        Self(Game::start(setup, seed))
    }

    fn step(&mut self, setup: &Setup, inputs: &[Input], events: &mut dyn FnMut(Event)) {
        let mut inputs = inputs.to_vec();
        if self.0.frame() == 200 {
            inputs[0].push(Edge::new(0, Action::HardDrop));
        }
        self.0.step(setup, &inputs, events);
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn agree(proposals: &[Setup]) -> Result<Setup, &'static str> {
        Game::agree(proposals)
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }
}

/// Creates the room, lets the binary join, and plays until `is_done`.
fn host<const V: u32>(
    home: &Home,
    is_done: impl Fn(&mut Room<Diverging<V>>) -> bool,
) -> common::Ended {
    let (relay, address) = home.relay();
    let mut setup = Setup::new(Mode::Duel);
    setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
    let transport = WebRtc::join(&Address::room(&[&address], "x").unwrap()).unwrap();
    let mut room = Room::join(transport, &Profile::new("Diverging", setup)).unwrap();
    let clock = Instant::now();
    room.set_ready(true);
    relay.wait_for_line("a peer joined");
    std::thread::sleep(Duration::from_millis(300));
    let guest = home.start(&format!(
        "duel x --relay {address} --headless --json --out game.twr"
    ));
    wait_for("the guest", || {
        room.update(clock.elapsed(), |_| Input::default()).unwrap();
        is_done(&mut room).then_some(())
    });
    guest.end()
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_desync_stops_the_match_and_diff_explains_the_report() {
    in_own_network(|| {
        let home = Home::new();
        let ended = host::<1>(&home, |room| room.session().is_some() && room.can_leave());
        let ended = ended.says(1, "Diverging has no key, so the match is unsigned");
        let result = ended.says(1, "twinwell diff game.desync.json").json();
        assert_eq!(result["ended"], "desync");
        assert!(result["winner"].is_null());
        assert_eq!(result["net"]["desyncs"], 1);
        home.run("diff game.desync.json")
            .says(1, "seat 1 and seat 0 first differ at frame 201")
            .says(1, "players[0].stats.pieces: 0 != 1");
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn another_rules_version_is_named_on_both_sides() {
    in_own_network(|| {
        let ended = host::<2>(&Home::new(), |room| room.take_notice().is_some());
        ended.says(1, "another version (rules 2; this one has 1)");
    });
}

fn wait_until_connected(transport: &mut WebRtc) -> PeerId {
    wait_for("a connection", || match transport.poll(Duration::ZERO)? {
        Incoming::Connected(peer) => Some(peer),
        _ => None,
    })
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn disconnecting_a_peer_closes_its_connection() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        let address = Address::room(&[&address], "x").unwrap();
        let mut first = WebRtc::join(&address).unwrap();
        let mut second = WebRtc::join(&address).unwrap();
        let second_id = wait_until_connected(&mut first);
        let first_id = wait_until_connected(&mut second);

        first.disconnect(second_id);
        let left = wait_for("the end of the connection", || {
            match second.poll(Duration::ZERO)? {
                Incoming::Left(peer) => Some(peer),
                _ => None,
            }
        });
        assert_eq!(left, first_id);
    });
}
