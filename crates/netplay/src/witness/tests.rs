//! Whole witnessed matches over simulated TCP, with players who stall, lie and leave.

use std::{collections::VecDeque, time::Duration};

use proptest::prelude::*;
use twinwell_core::Mulberry32;
use twinwell_replay::{Ending, Header, Replay};

use super::{Verdict, Witness};
use crate::{
    Witnessed,
    test_game::Tally,
    wire::{Tick, WITNESSED_MATCH},
};

const STEP: Duration = Duration::from_millis(4);
const GRACE: Duration = Duration::from_secs(10);
/// The game's own rule, in these tests.
const IMPOSSIBLE_INPUT: u16 = 666;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// One direction of a TCP connection: a lost packet comes late, and holds up those behind it.
struct Line {
    one_way: Duration,
    loss_percent: u32,
    rng: Mulberry32,
    packets: VecDeque<(Duration, Vec<u8>)>,
}

impl Line {
    fn send(&mut self, now: Duration, packet: Vec<u8>) {
        let mut arrival = now + self.one_way;
        // A fast retransmit, and then time-outs that double.
        let mut wait = self.one_way * 2 + ms(50);
        while self.rng.below(100) < self.loss_percent {
            arrival += wait;
            wait = (wait * 2).min(ms(1000));
        }
        self.packets.push_back((arrival, packet));
    }

    fn receive(&mut self, now: Duration) -> Vec<Vec<u8>> {
        let mut arrived = Vec::new();
        while let Some((_, packet)) = self.packets.pop_front_if(|(at, _)| *at <= now) {
            arrived.push(packet);
        }
        arrived
    }
}

struct Player {
    game: Witnessed<Tally>,
    up: Line,
    down: Line,
    /// Its own clock, which a cheater slows or stops.
    clock: Duration,
    clock_rate: f64,
    input: u16,
}

struct Table {
    witness: Witness<Tally>,
    players: [Player; 2],
    now: Duration,
}

impl Table {
    /// Each link is a one-way time in milliseconds, and a loss in percent.
    fn new(frames: u32, links: [(u64, u32); 2], seed: u32) -> Self {
        let now = ms(1000);
        let replay = Replay::new(Header::new(frames, seed)).unwrap();
        let mut witness = Witness::new(
            replay,
            now,
            now + ms(500),
            GRACE,
            links.map(|(one_way, _)| ms(2 * one_way)),
        );
        let players = [0, 1].map(|seat| {
            let (one_way, loss_percent) = links[seat];
            let line = |direction: u32| Line {
                one_way: ms(one_way),
                loss_percent,
                rng: Mulberry32::new(seed ^ (seat as u32 * 2 + direction) << 20),
                packets: VecDeque::new(),
            };
            let handover = witness.hand_over(seat, now).unwrap();
            Player {
                game: Witnessed::enter(&handover, Duration::ZERO, now).unwrap(),
                up: line(0),
                down: line(1),
                clock: now,
                clock_rate: 1.0,
                input: seat as u16 + 1,
            }
        });
        Self {
            witness,
            players,
            now,
        }
    }

    fn step(&mut self) {
        self.now += STEP;
        for seat in 0..2 {
            let player = &mut self.players[seat];
            if player.clock_rate > 0.0 {
                player.clock += STEP.mul_f64(player.clock_rate);
                let received = player.down.receive(self.now);
                let input = player.input;
                let is_pressed = self.now.as_millis().is_multiple_of(5);
                let ticks =
                    player.game.update(
                        player.clock,
                        &received,
                        |_| {
                            if is_pressed { input } else { 0 }
                        },
                    );
                for tick in ticks {
                    player.up.send(self.now, tick);
                }
            }
            for tick in self.players[seat].up.receive(self.now) {
                self.deliver(seat, &tick);
            }
        }
        self.witness.update(self.now);
    }

    fn deliver(&mut self, seat: usize, tick: &[u8]) {
        let is_due = self.witness.on_tick(seat, tick, self.now, |frame| {
            match frame
                .inputs
                .iter()
                .position(|&input| input == IMPOSSIBLE_INPUT)
            {
                Some(seat) => Err((seat, "no such key")),
                None => Ok(()),
            }
        });
        if is_due {
            let tick = self.witness.tick_for(1 - seat, self.now);
            self.players[1 - seat].down.send(self.now, tick);
        }
    }

    /// For a cheater, who needs no game.
    fn send_blank_inputs(&mut self, seat: usize, count: u32) {
        let tick = Tick::<u16> {
            received_frames: self.witness.seats[1 - seat].inputs.frames(),
            first_frame: self.witness.seats[seat].inputs.frames(),
            inputs: vec![vec![None; count as usize]],
            timing: None,
            checksum: None,
        };
        self.deliver(seat, &tick.encode(WITNESSED_MATCH));
    }

    fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end && self.witness.verdict().is_none() {
            self.step();
        }
    }

    fn verdict(&mut self) -> Verdict {
        self.run(Duration::from_secs(900));
        self.witness.verdict().expect("the match ends")
    }

    fn charged(&self, seat: usize) -> Duration {
        GRACE - self.witness.clock.grace_left(seat)
    }
}

#[test]
fn an_honest_match_costs_nobody_any_grace_and_never_stalls() {
    let mut table = Table::new(1800, [(20, 0), (110, 0)], 1);
    table.players[0].clock_rate = 1.01;
    table.players[1].clock_rate = 0.99;
    assert_eq!(table.verdict(), Verdict::Finished);

    let replay = table.witness.replay().clone();
    replay.verify().unwrap();
    for seat in 0..2 {
        assert_eq!(table.charged(seat), Duration::ZERO);
        let game = &mut table.players[seat].game;
        assert_eq!(game.session().stats().stalled_frames, 0);
        assert!(game.agrees_with(&replay));
        assert_eq!(game.session().replay().ending(), None);
        game.conclude(replay.clone());
        assert_eq!(game.session().replay().ending(), Some(Ending::Finished));
        assert_eq!(game.session().state(), table.witness.state());
    }
}

#[test]
fn a_player_does_not_agree_with_a_replay_that_changes_their_inputs() {
    let mut honest = Table::new(120, [(20, 0); 2], 1);
    let mut other = Table::new(120, [(20, 0); 2], 1);
    other.players[0].input = 9;
    honest.verdict();
    other.verdict();
    assert!(!honest.players[0].game.agrees_with(other.witness.replay()));
}

#[test]
fn a_stall_is_charged_to_its_player_alone_and_adds_up() {
    let mut table = Table::new(100_000, [(30, 0), (150, 0)], 2);
    table.run(ms(3000));
    table.players[0].clock_rate = 0.0;
    table.run(ms(6000));
    assert_eq!(table.witness.hold().unwrap().seat, 0);
    table.players[0].clock_rate = 1.0;
    table.run(ms(20_000));
    assert_eq!(table.witness.hold(), None);

    table.players[0].clock_rate = 0.0;
    table.run(ms(7000));
    assert_eq!(table.witness.verdict(), Some(Verdict::TimedOut(0)));
    assert_eq!(table.witness.replay().ending(), Some(Ending::Forfeit(0)));
    assert_eq!(table.charged(1), Duration::ZERO);
}

#[test]
fn slow_motion_uses_up_the_grace_too() {
    let mut table = Table::new(100_000, [(30, 0), (30, 0)], 3);
    table.players[1].clock_rate = 0.8;
    assert_eq!(table.verdict(), Verdict::TimedOut(1));
    assert_eq!(table.charged(0), Duration::ZERO);
}

#[test]
fn whoever_stopped_first_loses_even_if_both_go() {
    for first in 0..2 {
        let mut table = Table::new(100_000, [(40, 0); 2], 4);
        table.run(ms(2000));
        table.players[first].clock_rate = 0.0;
        table.run(ms(100));
        table.players[1 - first].clock_rate = 0.0;
        assert_eq!(table.verdict(), Verdict::TimedOut(first));
    }
}

/// The cheater waits until its distant opponent is blocked, and then sends all that it may at once.
#[test]
fn stalling_in_bursts_cannot_put_the_blame_on_a_distant_opponent() {
    let mut table = Table::new(100_000, [(0, 0), (240, 0)], 5);
    table.run(ms(3000));
    table.players[0].clock_rate = 0.0;
    for _ in 0..20 {
        table.step();
        while table.witness.hold().is_none_or(|hold| hold.seat != 0) {
            assert_eq!(table.witness.verdict(), None);
            table.step();
        }
        let own_frames = table.witness.seats[0].inputs.frames();
        let their_frames = table.witness.seats[1].inputs.frames();
        table.send_blank_inputs(0, their_frames + 21 - own_frames);
    }
    assert_eq!(table.charged(1), Duration::ZERO);
}

/// The cheater has claimed a long round trip, and sends each input at the last moment that is free.
#[test]
fn lagging_to_the_limit_slows_the_match_by_no_more_than_the_allowance() {
    let mut table = Table::new(100_000, [(150, 0), (100, 0)], 11);
    table.players[0].clock_rate = 0.0;
    let start = table.now;
    while table.now < start + ms(60_000) {
        table.step();
        if table.witness.hold().is_some_and(|hold| hold.seat == 0) {
            table.send_blank_inputs(0, 1);
        }
        assert_eq!(table.witness.verdict(), None);
    }
    let played = ms(u64::from(table.witness.replay().frames()) * 1000 / 60);
    assert!(played + table.charged(0) > ms(53_000), "{played:?}");
    assert_eq!(table.charged(1), Duration::ZERO);
}

#[test]
fn the_servers_own_stall_costs_nobody_anything() {
    let mut table = Table::new(600, [(30, 0); 2], 6);
    table.run(ms(2000));
    table.now += GRACE * 2;
    assert_eq!(table.verdict(), Verdict::Finished);
    assert!(table.charged(0) + table.charged(1) < ms(100));
}

#[test]
fn a_player_who_crashed_enters_again_and_the_match_ends_as_usual() {
    let mut table = Table::new(900, [(30, 0); 2], 7);
    table.run(ms(4000));
    table.players[1].clock_rate = 0.0;
    table.run(ms(3000));

    let handover = table.witness.hand_over(1, table.now).unwrap();
    let player = &mut table.players[1];
    player.down.packets.clear();
    player.clock = ms(50);
    player.clock_rate = 1.0;
    player.game = Witnessed::enter(&handover, ms(60), player.clock).unwrap();
    assert_eq!(table.verdict(), Verdict::Finished);
    assert!(table.players[1].game.agrees_with(table.witness.replay()));
    assert_eq!(table.charged(0), Duration::ZERO);
}

#[test]
fn an_impossible_input_forfeits_and_stays_out_of_the_replay() {
    let mut table = Table::new(900, [(30, 0); 2], 8);
    table.run(ms(2000));
    table.players[1].input = IMPOSSIBLE_INPUT;
    assert_eq!(table.verdict(), Verdict::Cheated(1, "no such key"));
    let replay = table.witness.replay();
    assert!((0..replay.frames()).all(|frame| replay.input(1, frame) != IMPOSSIBLE_INPUT));
    replay.verify().unwrap();
}

#[test]
fn a_tick_that_no_game_could_send_forfeits() {
    let tick = |received_frames, first_frame, frames| {
        let tick = Tick::<u16> {
            received_frames,
            first_frame,
            inputs: vec![vec![None; frames]],
            timing: None,
            checksum: None,
        };
        tick.encode(WITNESSED_MATCH)
    };
    let cases = [
        (vec![1, 2, 3], "a tick is malformed"),
        (
            tick(5, 0, 1),
            "a tick acknowledges inputs that were never given",
        ),
        (tick(0, 3, 1), "a tick skips frames"),
        (tick(0, 0, 22), "its inputs outrun the window"),
    ];
    for (bytes, problem) in cases {
        let mut table = Table::new(900, [(30, 0); 2], 9);
        table.deliver(0, &bytes);
        assert_eq!(table.witness.verdict(), Some(Verdict::Cheated(0, problem)));
    }
}

#[test]
fn two_who_agree_cannot_play_at_full_speed() {
    let mut table = Table::new(100_000, [(0, 0); 2], 10);
    table.players[0].clock_rate = 3.0;
    table.players[1].clock_rate = 3.0;
    assert!(matches!(
        table.verdict(),
        Verdict::Cheated(_, "its inputs outrun the clock")
    ));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        max_shrink_iters: 0,
        rng_seed: proptest::test_runner::RngSeed::Fixed(15),
        ..ProptestConfig::default()
    })]

    /// A sixth of the real grace, for a sixth of a long match.
    #[test]
    fn a_lossy_link_keeps_most_of_its_grace_and_costs_its_opponent_none(
        seed: u32,
        one_way in 5_u64..80,
        loss_percent in 1_u32..=5,
        opponents_one_way in 5_u64..150,
    ) {
        let links = [(one_way, loss_percent), (opponents_one_way, 0)];
        let mut table = Table::new(6000, links, seed);
        prop_assert_eq!(table.verdict(), Verdict::Finished);
        prop_assert!(table.charged(0) < GRACE / 2, "{:?}", table.charged(0));
        prop_assert_eq!(table.charged(1), Duration::ZERO);
    }
}
