//! What is made from a replay: rounds, takeovers and fumens; and how one is saved.

mod common;

use std::time::Duration;

use common::{states, stormy_duel};
use twinwell_analysis::Analysis;
use twinwell_bot::PacedBot;
use twinwell_bot::{Bot, Cpu};
use twinwell_core::Mulberry32;
use twinwell_formats::{fumen, script};
use twinwell_input::{Key, Keyboard};
use twinwell_play::{Header, Holes, LocalMatch, Opponent, Replay, Seat, started_with_hold};
use twinwell_replay::Origin;
use twinwell_sim::{Board, Mode, Piece, Setup};
use twinwell_storage::Destination;

fn script_of(replay: &Replay) -> String {
    let mut bytes = Vec::new();
    script::write(replay, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn fumen_of(replay: &Replay, frames: std::ops::Range<u32>) -> String {
    let mut bytes = Vec::new();
    fumen::write(replay, 0, frames, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().trim_end().into()
}

#[test]
fn each_round_cut_out_plays_exactly_as_it_did() {
    let mut carried_keys = 0;
    for seed in 0..20 {
        let replay = stormy_duel(seed);
        let whole = states(&replay);
        for round in Analysis::of(&replay).rounds {
            let cut = round.extract(&replay).unwrap();
            assert_eq!(
                cut.verify().unwrap().last_round(),
                round.outcome,
                "seed {seed}"
            );
            carried_keys += u32::from(cut.header().setup.held != [Default::default(); 2]);
            for (original, copy) in whole[round.frames.start as usize..round.frames.end as usize]
                .iter()
                .zip(states(&cut))
            {
                let shown = |player: &twinwell_sim::Player| (*player.board(), player.piece());
                assert!(
                    original
                        .players()
                        .iter()
                        .map(shown)
                        .eq(copy.players().iter().map(shown)),
                    "seed {seed}"
                );
            }
        }
    }
    assert!(carried_keys > 5);
}

#[test]
fn a_takeover_starts_from_the_replays_state_and_a_recorded_opponent_plays_as_it_did() {
    let mut garbage_received = 0;
    for seed in 0..12 {
        let replay = stormy_duel(seed);
        let seat = seed as usize % 2;
        let whole = states(&replay);
        let frame = 3 * seed;
        let take_over = |opponent| {
            LocalMatch::take_over(&replay, frame, seat, opponent, Destination::Nowhere).unwrap()
        };
        assert_eq!(
            take_over(Opponent::Cpu(PacedBot {
                bot: Bot::Classic,
                pps: 2.0
            }))
            .game(),
            &whole[frame as usize]
        );

        let mut game = take_over(Opponent::Recording);
        game.play_until(u32::MAX);
        let taken = game.replay();
        let other = 1 - seat;
        for (played, recorded) in states(taken)
            .iter()
            .zip(&whole)
            .take(taken.frames() as usize)
        {
            assert_eq!(played.player(other), recorded.player(other), "seed {seed}");
            garbage_received += played.player(other).garbage().len();
        }
        assert_eq!(taken.header().origin, Origin::Takeover);
        assert_eq!(
            script::run(script_of(taken).as_bytes()).unwrap().verify(),
            taken.verify()
        );
    }
    assert!(garbage_received > 0);
}

#[test]
fn a_fumen_has_a_page_for_each_piece_and_each_page_leads_to_the_next() {
    let mut header = Header::new(Setup::new(Mode::Sprint), 5);
    header.setup.handling[0] = Cpu::handling();
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Classic, 10.0, 1))];
    let mut game = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere).unwrap();
    game.play_until(u32::MAX);
    let code = fumen_of(game.replay(), 0..u32::MAX);
    let pages = ::fumen::Fumen::decode(&code).unwrap().pages;
    assert_eq!(pages.len() as u32, game.game().player(0).stats().pieces);
    assert!(
        pages
            .windows(2)
            .all(|pair| pair[0].next_page().field == pair[1].field)
    );

    let from_halfway = fumen_of(game.replay(), 300..330);
    let setup = fumen::Practice::from_text(&format!(
        "https://fumen.example/?{}&x=1",
        from_halfway.replace('@', "%40")
    ))
    .unwrap()
    .setup;
    assert_eq!(&setup.board, states(game.replay())[300].player(0).board());
    assert!(setup.board != Board::default() && setup.queue().len() >= 4);
}

/// Of the `moves`, `h` holds, `d` drops, `b` does both in one frame, and `u` undoes.
fn play_with_starting_hold(queue: &[Piece], moves: &str) -> LocalMatch {
    let mut setup = Setup::new(Mode::Practice);
    setup.countdown_frames = 3;
    setup.set_queue(queue).unwrap();
    let seats = vec![Seat::Keys(Keyboard::default())];
    let header = Header::new(setup, 1);
    let mut game = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere).unwrap();
    game.starts_with_hold = true;

    let mut now = Duration::ZERO;
    game.update(now, &mut |_| {});
    for letter in " ".chars().chain(moves.chars()) {
        let keys: &[Key] = match letter {
            'h' => &[Key::Hold],
            'd' => &[Key::Hard],
            'b' => &[Key::Hold, Key::Hard],
            _ => &[],
        };
        for &key in keys {
            let keyboard = game.seats[0].keyboard().unwrap();
            keyboard.key(key, true, now);
            keyboard.key(key, false, now);
        }
        if letter == 'u' {
            assert!(game.undo());
            game.update(now, &mut |_| {});
        }
        now += Duration::from_millis(300);
        game.update(now, &mut |_| {});
    }
    game
}

#[test]
fn a_game_that_starts_with_a_piece_in_hold_plays_as_if_it_had_always_been_there() {
    let mut rng = Mulberry32::new(1);
    for _ in 0..200 {
        let queue: Vec<Piece> = (0..9).map(|_| Piece::ALL[rng.below(7) as usize]).collect();
        let mut moves = ["", "d", "h"][rng.below(3) as usize].to_owned();
        for _ in 0..rng.below(4) {
            moves += ["d", "b"][rng.below(2) as usize];
        }
        let moves = moves.replace("hb", "hd");
        let (mut hold, mut current, mut next) = (queue[0], queue[1], 2);
        for letter in moves.chars() {
            if letter != 'd' {
                (hold, current) = (current, hold);
            }
            if letter != 'h' {
                current = queue[next];
                next += 1;
            }
        }

        let game = play_with_starting_hold(&queue, &moves);
        let player = game.game().player(0);
        assert_eq!(player.hold(), Some(hold), "{queue:?} {moves}");
        assert_eq!(player.piece().unwrap().piece, current, "{queue:?} {moves}");
        assert_eq!(player.previews()[0], queue[next], "{queue:?} {moves}");
        assert_eq!(states(game.replay()).last(), Some(game.game()));
        assert!(started_with_hold(game.replay()));
    }
}

#[test]
fn undo_keeps_the_starting_hold_and_it_can_still_be_swapped() {
    let queue = [Piece::S, Piece::O, Piece::T];
    for (moves, hold) in [("du", Piece::S), ("duh", Piece::O), ("buh", Piece::S)] {
        let game = play_with_starting_hold(&queue, moves);
        assert_eq!(game.game().player(0).hold(), Some(hold), "{moves}");
        assert_eq!(game.game().player(0).stats().pieces, 0, "{moves}");
    }
}

#[test]
fn a_folder_that_cannot_be_written_warns_and_the_game_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let blocked = folder.path().join("a file");
    std::fs::write(&blocked, "").unwrap();
    let header = Header::new(Setup::new(Mode::Practice), 1);
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Classic, 2.0, 1))];
    let mut game = LocalMatch::new(
        header,
        seats,
        Holes::Secret,
        Destination::Folder(
            std::sync::Arc::new(twinwell_storage::Disk::in_folder(&blocked)),
            blocked.join("replays"),
        ),
    )
    .unwrap();
    for step in 0..=30 {
        game.update(Duration::from_millis(100 * step), &mut |_| {});
    }
    assert_eq!(game.replay().frames(), 180);
    assert!(game.saver.take_warnings()[0].starts_with("cannot save the replay in"));
}

#[test]
fn an_exported_script_plays_the_same_game() {
    for seed in 0..10 {
        let whole = stormy_duel(seed);
        let last_round = twinwell_analysis::Analysis::of(&whole)
            .rounds
            .pop()
            .unwrap()
            .extract(&whole)
            .unwrap();
        for replay in [whole, last_round] {
            let again = script::run(script_of(&replay).as_bytes()).unwrap();
            assert_eq!(
                again.verify().unwrap(),
                replay.verify().unwrap(),
                "seed {seed}"
            );
            assert_eq!(again.header().setup, replay.header().setup);
        }
    }
}

#[test]
fn mangled_scripts_never_panic() {
    let round = stormy_duel(1).branch(12, twinwell_replay::Origin::Script);
    let rules = r#""rules": {"gravity": 1, "lock_delay_ticks": 2, "garbage_cap_rows": 3, "garbage_delay_frames": 4}, "mode""#;
    let original = script_of(&round)
        .replace("\"mode\"", rules)
        .replace("\"keys\"", "\"held\": [[\"left\", 1]], \"keys\"");
    let numbers: Vec<_> = original
        .match_indices(|letter: char| letter.is_ascii_digit())
        .map(|(at, _)| at)
        .collect();
    let mut rng = Mulberry32::new(1);
    let mut played = 0;
    for _ in 0..3000 {
        let mut text = original.clone().into_bytes();
        let at = if rng.below(3) > 0 {
            numbers[rng.below(numbers.len() as u32) as usize]
        } else {
            rng.below(text.len() as u32) as usize
        };
        let junk = [
            "0",
            "255",
            "-2147483647",
            "65535",
            "6553",
            "1e99",
            "4294967295",
            "\\",
            "\"",
            "null",
            "é",
        ];
        text.splice(at..=at, junk[rng.below(junk.len() as u32) as usize].bytes());
        played += u32::from(script::run(&text).is_ok_and(|replay| replay.verify().is_ok()));
    }
    assert!(played > 300, "only {played} were valid");
}
