//! Whole rooms over a simulated network, each test named for its scenario.

mod hostile;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Prediction, Simulation};
use twinwell_replay::{Ending, Replay};

use crate::{Certainty, Conditions, Error, Impaired, Profile, Room, Session, transport::Memory};

/// Adds up its inputs until it has lasted as many frames as its setup says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tally<const VERSION: u32 = 1> {
    frames_left: u32,
    total: u32,
}

thread_local!(static IS_FAULTY_MACHINE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

impl<const V: u32> Simulation for Tally<V> {
    type Setup = u32;
    type Input = u16;
    type Event = u16;
    const NAME: &'static str = "tally";
    const VERSION: u32 = V;
    const PREDICTION: Prediction = Prediction::Nothing;
    const WINDOW_FRAMES: u32 = 20;

    fn players(_: &u32) -> usize {
        2
    }

    fn check(frames: &u32) -> Result<(), &'static str> {
        if *frames == 0 {
            Err("no frames")
        } else {
            Ok(())
        }
    }

    fn start(frames: &u32, seed: u32) -> Self {
        Self {
            frames_left: *frames,
            total: seed,
        }
    }

    fn step(&mut self, _: &u32, inputs: &[u16], events: &mut dyn FnMut(u16)) {
        self.frames_left -= 1;
        self.total = inputs.iter().fold(self.total, |total, &it| {
            total.wrapping_mul(3).wrapping_add(it.into())
        });
        self.total ^= u32::from(IS_FAULTY_MACHINE.get() && self.frames_left == 777);
        inputs
            .iter()
            .copied()
            .filter(|&input| input != 0)
            .for_each(events);
    }

    fn is_over(&self) -> bool {
        self.frames_left == 0
    }
}

struct Peer {
    /// `None` once its process has died.
    room: Option<Room<Tally>>,
    clock_rate: f64,
    is_faulty: bool,
    error: Option<Error>,
    /// Every input that it was asked for, and every confirmed event.
    offered: Vec<u16>,
    heard: Vec<u16>,
}

struct Network {
    peers: Vec<Peer>,
    now: Duration,
    rng: Mulberry32,
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

fn link(delay_ms: u64, cut: Option<(f64, f64)>) -> Conditions {
    Conditions {
        delay: Duration::from_millis(delay_ms),
        jitter: Duration::from_millis(10),
        loss: 0.05,
        duplication: 0.05,
        cuts: cut
            .iter()
            .map(|&(start, end)| seconds(start)..seconds(end))
            .collect(),
        ..Conditions::default()
    }
}

impl Network {
    /// In order of arrival: `P` is a ready player and `S` a spectator. Links past those given are plain.
    fn new(roles: &str, frames: u32, links: &[Conditions]) -> Self {
        let peers = Memory::mesh(roles.len())
            .into_iter()
            .zip(roles.chars())
            .enumerate()
            .map(|(index, (memory, role))| {
                let transport = Impaired::new(
                    memory,
                    links.get(index).cloned().unwrap_or(link(40, None)),
                    index as u32,
                );
                let mut room = match role {
                    'P' => Room::join(
                        transport,
                        &Profile::new(format!("p{index}"), frames + index as u32),
                    )
                    .unwrap(),
                    _ => Room::spectate(transport),
                };
                room.set_ready(true);
                Peer {
                    room: Some(room),
                    clock_rate: 1.0,
                    is_faulty: false,
                    error: None,
                    offered: vec![],
                    heard: vec![],
                }
            });
        Self {
            peers: peers.collect(),
            now: Duration::ZERO,
            rng: Mulberry32::new(1),
        }
    }

    fn run_until(&mut self, time: f64) {
        while self.now < seconds(time) {
            self.now += Duration::from_millis(4);
            for peer in &mut self.peers {
                let Some(room) = &mut peer.room else { continue };
                IS_FAULTY_MACHINE.set(peer.is_faulty);
                let updated = room.update(self.now.mul_f64(peer.clock_rate), |_| {
                    peer.offered.push(if self.rng.below(3) == 0 {
                        self.rng.below(999) as u16
                    } else {
                        0
                    });
                    peer.offered[peer.offered.len() - 1]
                });
                let events = room.session().into_iter().flat_map(Session::events);
                peer.heard.extend(
                    events
                        .filter(|event| event.1 == Certainty::Confirmed)
                        .map(|event| event.0),
                );
                peer.error = updated.err();
            }
        }
        IS_FAULTY_MACHINE.set(false);
    }

    fn room(&mut self, index: usize) -> &mut Room<Tally> {
        self.peers[index].room.as_mut().unwrap()
    }

    fn session(&self, index: usize) -> &Session<Tally> {
        self.peers[index].room.as_ref().unwrap().session().unwrap()
    }

    fn replay(&self, index: usize) -> &Replay<Tally> {
        let room = self.peers[index].room.as_ref().unwrap();
        room.broadcast().map_or_else(
            || self.session(index).replay(),
            |broadcast| broadcast.replay(),
        )
    }

    fn kill(&mut self, index: usize) {
        std::mem::forget(self.peers[index].room.take());
    }

    #[track_caller]
    fn assert_same_replay(&self, peers: &[usize], ending: Ending) {
        for &index in peers {
            assert_eq!(self.replay(index).ending(), Some(ending), "peer {index}");
            assert_eq!(
                self.replay(index).to_bytes().unwrap(),
                self.replay(peers[0]).to_bytes().unwrap()
            );
            assert!(self.replay(index).verify().is_ok());
        }
    }
}

#[test]
fn the_first_to_arrive_sets_the_rules_and_each_match_draws_a_new_seed() {
    let mut network = Network::new("PP", 100, &[]);
    network.run_until(4.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    let first = network.replay(1).header().clone();
    assert_eq!(
        (first.setup, &first.names[..], first.seed_chosen),
        (100, &["p0".to_owned(), "p1".into()][..], false)
    );

    network.room(0).set_ready(true);
    network.run_until(5.0);
    assert_eq!(network.room(0).matches(), 1, "a rematch needs both");
    network.room(1).set_ready(true);
    network.run_until(9.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_ne!(network.replay(0).header().seed, first.seed);
}

#[test]
fn only_the_creators_chosen_seed_counts_and_the_guest_is_told() {
    let mut network = Network::new("PP", 100, &[]);
    for (index, seed) in [(0, 7), (1, 8)] {
        network
            .room(index)
            .set_profile(&Profile {
                seed: Some(seed),
                ..Profile::new("", 50)
            })
            .unwrap();
    }
    network.run_until(1.0);
    assert_eq!(
        (
            network.replay(1).header().seed,
            network.replay(1).header().seed_chosen
        ),
        (7, true)
    );
}

#[test]
fn past_the_window_it_slows_but_loses_no_input_and_repeats_no_event() {
    let mut network = Network::new("PP", 600, &[link(400, None), link(400, None)]);
    network.run_until(20.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    let replay = network.replay(0);
    let played = (0..600).flat_map(|frame| [0, 1].map(|seat| replay.input(seat, frame)));
    let events: Vec<_> = played.filter(|&input| input != 0).collect();
    for (seat, peer) in network.peers.iter().enumerate() {
        assert!(network.session(seat).stats().stalled_frames > 50);
        assert!((0..600).all(|frame| replay.input(seat, frame) == peer.offered[frame as usize]));
        assert_eq!(peer.heard, events);
    }
}

#[test]
fn skewed_clocks_and_a_late_start_level_out() {
    let mut network = Network::new("PP", 9000, &[link(75, None), link(75, None)]);
    network.peers[0].clock_rate = 1.01;
    network.run_until(1.0);
    let sleeper = network.peers[1].room.take();
    network.run_until(1.6);
    network.peers[1].room = sleeper;
    network.run_until(25.0);
    let [fast, slow] = [0, 1].map(|index| network.session(index).stats());
    assert!(
        (fast.mean_rollback - slow.mean_rollback).abs() < 1.0,
        "{fast:?} {slow:?}"
    );
    assert!(
        fast.mean_rollback < 7.0 && (140..170).contains(&fast.ping_ms),
        "{fast:?}"
    );
}

#[test]
fn a_cut_of_fifteen_seconds_pauses_both_and_then_the_match_resumes() {
    let cut = link(40, Some((2.0, 17.0)));
    for links in [
        [cut.clone(), cut.clone()],
        [cut.clone(), link(40, None)],
        [link(40, None), cut],
    ] {
        let mut network = Network::new("PP", 300, &links);
        network.run_until(10.0);
        assert!([0, 1].iter().all(|&it| {
            network
                .session(it)
                .paused()
                .is_some_and(|left| (9..=11).contains(&left.as_secs()))
        }));
        network.run_until(23.0);
        network.assert_same_replay(&[0, 1], Ending::Finished);
    }
}

#[test]
fn a_longer_cut_or_a_killed_peer_interrupts_with_no_winner() {
    let mut network = Network::new("PP", 9000, &[link(40, Some((2.0, 99.0)))]);
    network.run_until(21.0);
    let [a, b] = [0, 1].map(|index| network.replay(index));
    assert_eq!([a.ending(), b.ending()], [Some(Ending::Interrupted); 2]);
    assert!(
        (0..a.frames().min(b.frames()))
            .all(|frame| (0..2).all(|seat| a.input(seat, frame) == b.input(seat, frame)))
    );
    assert!(a.frames() > 90 && a.verify().is_ok() && b.verify().is_ok());

    let mut network = Network::new("PPS", 9000, &[]);
    network.run_until(2.0);
    network.kill(1);
    network.run_until(21.0);
    network.assert_same_replay(&[0, 2], Ending::Interrupted);
}

#[test]
fn resigning_forfeits_at_once_but_two_resignations_name_no_winner() {
    let mut network = Network::new("PP", 9000, &[]);
    network.run_until(2.0);
    network.room(1).resign();
    network.run_until(2.4);
    network.assert_same_replay(&[0, 1], Ending::Forfeit(1));

    for cut in [None, Some((1.9, 99.0))] {
        let mut network = Network::new("PP", 9000, &[link(40, cut), link(40, cut)]);
        network.run_until(2.0);
        (0..2).for_each(|index| network.room(index).resign());
        network.run_until(6.0);
        assert_eq!(
            [0, 1].map(|index| network.replay(index).ending()),
            [Some(Ending::Interrupted); 2]
        );
    }
}

#[test]
fn resigning_as_the_game_ends_gives_both_the_same_verdict() {
    let endings: Vec<_> = (0..24)
        .map(|step| {
            let mut network = Network::new("PP", 60, &[link(100, None), link(100, None)]);
            network.run_until(1.1 + 0.04 * f64::from(step));
            network.room(0).resign();
            network.run_until(4.0);
            let ending = network.replay(0).ending().unwrap();
            network.assert_same_replay(&[0, 1], ending);
            ending
        })
        .collect();
    assert!(
        endings.contains(&Ending::Finished) && endings.contains(&Ending::Forfeit(0)),
        "{endings:?}"
    );
}

#[test]
fn a_third_player_is_turned_away_and_spectators_take_no_seat() {
    let mut network = Network::new("SPSPP", 200, &[]);
    network.run_until(6.0);
    assert_eq!(network.peers[4].error, Some(Error::RoomFull));
    network.assert_same_replay(&[1, 3, 0, 2], Ending::Finished);
}

#[test]
fn a_late_spectator_catches_up_and_a_dead_one_costs_nothing() {
    let mut network = Network::new(
        "PPSS",
        9000,
        &[link(40, None), link(40, None), link(40, Some((0.0, 8.0)))],
    );
    network.run_until(3.0);
    network.kill(3);
    network.run_until(7.9);
    assert!(network.room(2).broadcast().is_none());
    network.run_until(30.0);
    assert!(network.replay(2).frames() + 30 > network.replay(0).frames());
    assert_eq!(
        (
            network.session(0).stats().stalled_frames,
            network.room(0).spectators()
        ),
        (0, 1)
    );

    network.room(0).resign();
    network.run_until(31.0);
    network.assert_same_replay(&[0, 1, 2], Ending::Forfeit(0));
    (0..2).for_each(|index| network.room(index).set_ready(true));
    network.run_until(33.0);
    assert_eq!(
        (network.room(2).matches(), network.replay(2).header().seed),
        (2, network.replay(0).header().seed)
    );
}

#[test]
fn a_desync_stops_the_match_and_both_reports_hold_both_views() {
    let mut network = Network::new("PP", 900, &[]);
    network.peers[1].is_faulty = true;
    network.run_until(5.0);
    for index in 0..2 {
        assert_eq!(
            (
                network.replay(index).ending(),
                network.session(index).stats().desyncs
            ),
            (Some(Ending::Desync), 1)
        );
        let report: serde_json::Value =
            serde_json::from_str(&network.session(index).desync_report().unwrap()).unwrap();
        let [own, other] = [0, 1].map(|peer| report["peers"][peer]["moments"].as_array().unwrap());
        let (first, _) = own
            .iter()
            .zip(other)
            .find(|(own, other)| own["state"] != other["state"])
            .unwrap();
        assert_eq!(
            (&first["frame"], &report["peers"][0]["seat"]),
            (&123.into(), &index.into())
        );
    }
}

#[test]
fn another_version_stops_the_newcomer_and_only_warns_the_creator() {
    for delays_ms in [[0, 0], [500, 0], [0, 500]] {
        let mut ends = Memory::mesh(2)
            .into_iter()
            .zip(delays_ms)
            .map(|(memory, delay_ms)| {
                Impaired::new(
                    memory,
                    Conditions {
                        loss: 0.0,
                        ..link(delay_ms, None)
                    },
                    1,
                )
            });
        let [first, second] = [(); 2].map(|()| ends.next().unwrap());
        let mut creator = Room::<Tally<1>>::join(first, &Profile::new("", 9)).unwrap();
        let mut newcomer = Room::<Tally<2>>::join(second, &Profile::new("", 9)).unwrap();
        let refused = (0..100).map(|step| seconds(0.05) * step).find_map(|now| {
            assert_eq!(creator.update(now, |_| 0), Ok(()));
            newcomer.update(now, |_| 0).err()
        });
        let refused = refused.expect("the newcomer was never told").to_string();
        assert!(
            refused.contains("another version (rules 1; this one has 2)"),
            "{refused}"
        );
        assert!(
            creator
                .take_notice()
                .unwrap()
                .to_string()
                .contains("rules 2")
        );
    }
}

#[test]
fn a_spectator_who_leaves_ends_its_replay_as_interrupted() {
    let mut network = Network::new("PPS", 200, &[]);
    network.run_until(2.0);
    network.room(2).resign();
    assert_eq!(network.replay(2).ending(), Some(Ending::Interrupted));
    assert!(network.room(2).can_leave() && network.replay(2).verify().is_ok());
    network.run_until(6.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_eq!(network.replay(2).ending(), Some(Ending::Interrupted));
}
