//! The promises that let a duel run with no input delay.

mod common;

use std::time::Duration;

use common::{mash, states, stormy_duel};
use ggrs::{GgrsRequest, SessionBuilder};
use twinwell_analysis::{Analysis, MarkKind, has_right_hole};
use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_netplay::{Conditions, Impaired, MemoryNetwork, soak};
use twinwell_play::{Entrant, Holes, Online, Replay, Seat};
use twinwell_replay::signing::{SecretKey, Signatures};
use twinwell_sim::{Event, Game, Input, Setup};
use twinwell_storage::Destination;

/// How many frames would show a player another well than the true one, if the opponent's last
/// `window` inputs were guessed wrongly.
fn rewritten_frames(replay: &Replay, window: usize, rng: &mut Mulberry32) -> usize {
    let truth = states(replay);
    let setup = &replay.header().setup;
    let is_rewritten = |&frames: &usize| {
        let local = rng.below(2) as usize;
        let known = frames.saturating_sub(window);
        let mut guess = truth[known];
        let guesses_nothing = rng.below(2) == 0;
        for frame in known..frames {
            let mut inputs = [if guesses_nothing {
                Input::default()
            } else {
                mash(rng)
            }; 2];
            inputs[local] = replay.input(local, frame as u32);
            guess.step(setup, &inputs, &mut |_| {});
        }
        let shown = |game: &Game| {
            let player = game.player(local);
            (
                *player.board(),
                player.piece(),
                player.hold(),
                player.previews().to_vec(),
                game.round(),
                game.is_over(),
            )
        };
        shown(&guess) != shown(&truth[frames])
            || guess.own_checksum(local) != truth[frames].own_checksum(local)
    };
    (1..truth.len()).filter(is_rewritten).count()
}

#[test]
fn wrong_predictions_inside_the_window_never_change_your_own_well() {
    let mut rng = Mulberry32::new(1);
    let mut rounds = 0;
    let mut attacks = 0;
    let mut past_the_window = 0;
    for seed in 0..25 {
        let replay = stormy_duel(seed);
        assert_eq!(
            rewritten_frames(&replay, Game::WINDOW_FRAMES as usize, &mut rng),
            0,
            "seed {seed}"
        );
        past_the_window += rewritten_frames(&replay, Game::WINDOW_FRAMES as usize + 1, &mut rng);
        let analysis = Analysis::of(&replay);
        rounds += analysis
            .rounds
            .iter()
            .filter(|round| round.outcome.is_some())
            .count();
        attacks += analysis
            .marks
            .iter()
            .filter(|mark| matches!(mark.kind, MarkKind::Attack(_)))
            .count();
    }
    assert!(
        rounds > 40 && attacks > 200 && past_the_window > 0,
        "{rounds} {attacks} {past_the_window}"
    );
}

#[test]
fn swapping_seats_mirrors_the_game() {
    for seed in 0..25 {
        let replay = stormy_duel(seed);
        let mut mirror = replay.header().start();
        for (frame, game) in states(&replay).iter().skip(1).enumerate() {
            let swapped = [1, 0].map(|seat| replay.input(seat, frame as u32));
            mirror.step(&replay.header().setup, &swapped, &mut |_| {});
            assert!(
                game.players().iter().eq(mirror.players().iter().rev()),
                "seed {seed}, frame {frame}"
            );
        }
        assert_eq!(
            mirror.is_over(),
            replay.verify_with_rollback().unwrap().is_over()
        );
    }
}

struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = ggrs::PredictDefault;
    type State = Game;
    type Address = ();
}

#[test]
fn ggrs_sync_test_passes_at_the_full_window() {
    for seed in 0..3 {
        let replay = stormy_duel(seed);
        let window = Game::WINDOW_FRAMES as usize;
        // ggrs wants the distance to be below its window.
        let builder = SessionBuilder::<Config>::new().with_max_prediction_window(window + 1);
        let mut session = builder
            .with_check_distance(window)
            .start_synctest_session()
            .unwrap();
        let mut game = replay.header().start();
        let mut loads = 0;
        for frame in 0..replay.frames() {
            for seat in 0..2 {
                session
                    .add_local_input(seat, replay.input(seat, frame))
                    .unwrap()
            }
            for request in session.advance_frame().unwrap() {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        cell.save(frame, Some(game), Some(game.checksum().into()))
                    }
                    GgrsRequest::LoadGameState { cell, .. } => {
                        (game, loads) = (cell.load().unwrap(), loads + 1)
                    }
                    GgrsRequest::AdvanceFrame { inputs } => {
                        game.step(
                            &replay.header().setup,
                            &[inputs[0].0, inputs[1].0],
                            &mut |_| {},
                        );
                    }
                }
            }
        }
        assert!(loads + 25 > replay.frames());
        assert_eq!(game, replay.verify().unwrap());
    }
}

/// The real game under another window.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Windowed<const FRAMES: u32>(Game);

impl<const FRAMES: u32> Simulation for Windowed<FRAMES> {
    type Setup = Setup;
    type Input = Input;
    type Event = Event;
    const NAME: &'static str = Game::NAME;
    const PREDICTION: twinwell_core::Prediction = Game::PREDICTION;
    const WINDOW_FRAMES: u32 = FRAMES;

    fn players(setup: &Setup) -> usize {
        setup.mode.players()
    }

    fn start(setup: &Setup, seed: u32) -> Self {
        Self(Game::start(setup, seed))
    }

    fn step(&mut self, setup: &Setup, inputs: &[Input], events: &mut dyn FnMut(Event)) {
        self.0.step(setup, inputs, events);
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn own_checksum(&self, seat: usize) -> u64 {
        self.0.own_checksum(seat)
    }
}

fn fault_at_one_second_of_ping<const WINDOW: u32>() -> Option<String> {
    let mut setup = Entrant::setup(Cpu::handling(), 1);
    setup.handling[1] = Cpu::handling();
    let mut conditions = Conditions::default();
    conditions.delay = Duration::from_millis(500);
    conditions.loss = 0.1;
    let mut trial = soak::Trial::<Windowed<WINDOW>>::new(setup, 3, &conditions);
    trial.frame_limit = 900;
    let mut holes = Holes::Seeded(Mulberry32::new(1));
    let mut seats = [1, 2].map(|seed| Seat::Cpu(Cpu::new(Bot::Medium, 10.0, seed)));
    let outcomes = trial.play(|turn| {
        seats[turn.seat].input(turn.setup, &turn.state.0, turn.seat, &turn.span, &mut holes)
    });
    soak::fault(&outcomes.unwrap()).map(|fault| fault.to_string())
}

#[test]
fn the_rewrite_counter_fires_only_when_the_window_is_too_wide() {
    assert_eq!(fault_at_one_second_of_ping::<20>(), None);
    assert!(
        fault_at_one_second_of_ping::<30>()
            .unwrap()
            .contains("rewrote")
    );
}

#[test]
fn online_holes_follow_from_each_players_secret_whatever_is_rolled_back() {
    let network = MemoryNetwork::new();
    let mut conditions = Conditions::default();
    conditions.delay = Duration::from_millis(150);
    conditions.loss = 0.1;
    let mut players = [1, 2].map(|number| {
        let entrant = Entrant {
            name: String::new(),
            key: SecretKey::from_bytes([number as u8; 32]),
            is_bot: true,
            handling: Cpu::handling(),
            first_to: 99,
            seed: Some(1),
        };
        let transport = Impaired::new(network.enter(), conditions.clone(), number);
        let seat = Seat::Cpu(Cpu::new(Bot::Medium, 10.0, number));
        let profile = entrant.profile(Duration::ZERO);
        let mut player = Online::join(transport, &profile, seat, Destination::Nowhere).unwrap();
        player.room.set_ready(true);
        player
    });
    for step in 0..3500 {
        for player in &mut players {
            player.update(Duration::from_millis(10) * step).unwrap();
        }
        if step == 3000 {
            players[0].room.resign();
        }
    }

    let (replay, last) = players[1].confirmed().unwrap();
    let signatures = Signatures::read(replay).unwrap().unwrap();
    let states = common::states(replay);
    for seat in [0, 1] {
        assert!(last.player(seat).stats().attacks > 10);
        let secret = signatures.secret(seat).unwrap();
        for (frame, pair) in states.windows(2).enumerate() {
            let input = replay.input(seat, frame as u32);
            let is_right = has_right_hole(secret, 1, [&pair[0], &pair[1]], seat, input);
            assert!(is_right, "seat {seat}, frame {frame}");
        }
    }
}
