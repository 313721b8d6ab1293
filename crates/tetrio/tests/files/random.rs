//! Seeded tests of what must hold for any keys, any inputs and any edit of a file.

use std::process::ExitCode;

use serde_json::{Value, json};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Playhead, Replay, SectionTag, tool};
use twinwell_tetrio::{Action, Event, Game, Happening, Incoming, Input, Key, Setup, check, import};

use crate::{NEW, OLD, open, parsed};

fn pick<T: Clone>(random: &mut Mulberry32, choices: &[T]) -> T {
    choices[random.below(choices.len() as u32) as usize].clone()
}

fn random_action(random: &mut Mulberry32) -> Action {
    let key = pick(random, &Key::ALL);
    let tenth = f64::from(random.below(10)) / 10.0;
    let subframe = match random.below(8) {
        0 => pick(
            random,
            &[tenth + 3.0 - 3.0, -1.0, 1.0, 1e300, f64::INFINITY],
        ),
        _ => tenth,
    };
    let id = random.below(4);
    match random.below(40) {
        0 => Action::OtherKey { subframe },
        1 => Action::Garbage(Incoming {
            id,
            rows: pick(random, &[0, 1, 2, 3, 4, u32::MAX]),
            acknowledged: pick(random, &[None, Some(0), Some(u32::MAX)]),
            hole: pick(random, &[None, Some(4), Some(255)]),
        }),
        2 | 3 => Action::Confirm { id },
        4..22 => Action::Release { key, subframe },
        roll => Action::Press {
            key,
            subframe,
            is_hoisted: roll == 22,
        },
    }
}

/// Two rounds under options from the ends of their ranges.
fn random_setup(random: &mut Mulberry32) -> Setup {
    let mut options = json!({"seed": random.next_u32(), "hasgarbage": true, "handling": {}});
    let choices = json!({
        "version": [15, 18, 19], "boardheight": [1, 20, 20, 100], "g": [0, 0.02, 1, 1e6],
        "gincrease": [0, 1e6], "locktime": [0, 30], "lockresets": [0, 15, u32::MAX],
        "garbagespeed": [0, 20, u32::MAX], "garbagecap": [0, 8, 999], "garbagecapmax": [40, 999],
        "garbageentry": ["instant", "continuous"], "garbageare": [0, 5, u32::MAX],
        "garbagemultiplier": [1, 1e6], "openerphase": [0, 14], "spinbonuses": ["all-mini+", null],
        "levels": [false, false, true], "startinglevel": [0, 1, u32::MAX], "levelspeed": [0, 1],
        "allow180": [true, false], "nolockout": [true, false], "b2bchaining": [true, false],
    });
    for (name, values) in choices.as_object().unwrap() {
        options[name] = pick(random, values.as_array().unwrap());
    }
    let choices = json!({
        "das": [0, 5.1], "arr": [0, 0.001, 2], "dcd": [0, 1e6], "sdf": [0, 6, 41, 1e6],
        "may20g": [true, false], "irs": ["hold", "off"], "ihs": ["hold", "off"],
    });
    for (name, values) in choices.as_object().unwrap() {
        options["handling"][name] = pick(random, values.as_array().unwrap());
    }
    let part = json!({"replay": {"frames": 300, "events": [], "options": options}});
    let file = json!({"replay": {"rounds": [[part, part], [part, part]]}});
    open(&file).header().setup.clone()
}

#[test]
fn any_actions_come_back_from_an_input_of_at_most_64_bytes() {
    let mut random = Mulberry32::new(1);
    let mut setup = Setup::default();
    for count in (0..40).cycle().take(2000) {
        let actions: Vec<_> = (0..count).map(|_| random_action(&mut random)).collect();
        let bytes = twinwell_codec::encode(&Input::new(&actions, &mut setup)).unwrap();
        assert!(bytes.len() <= twinwell_codec::MAX_INPUT_BYTES);
        let input: Input = twinwell_codec::decode(&bytes).unwrap();
        assert!(input.actions(&setup).eq(actions));
    }
    assert!((1..2000).contains(&setup.crowded_frames.len()));
}

#[test]
fn under_any_options_and_actions_cells_are_conserved_and_a_match_ends_on_time() {
    let mut locks = 0;
    for seed in 0..300 {
        let mut random = Mulberry32::new(seed);
        let mut setup = random_setup(&mut random);
        let mut game = Game::start(&setup, 0);
        // For each seat, the cells that the events account for.
        let mut cells = [0; 2];
        while !game.is_over() {
            let inputs = [0, 1].map(|_| {
                let count = pick(&mut random, &[0, 0, 0, 1, 1, 2, 9]);
                let actions: Vec<_> = (0..count).map(|_| random_action(&mut random)).collect();
                Input::new(&actions, &mut setup)
            });
            game.step(&setup, &inputs, &mut |event| match event {
                Event::Well(seat, Happening::Locked(lock)) => {
                    cells[seat] += 4 - 10 * i32::from(lock.clear.lines);
                    locks += 1;
                }
                Event::Well(seat, Happening::GarbageRose(rows)) => {
                    cells[seat] += 9 * i32::from(rows)
                }
                Event::RoundStarted => cells = [0; 2],
                _ => {}
            });
            assert_eq!(game.invariant(&setup), Ok(()), "seed {seed}");
            for (player, expected) in game.players().iter().zip(cells) {
                let grid = player.grid();
                let squares = (0..grid.height()).flat_map(|y| (0..10).map(move |x| (x, y)));
                let filled = squares.filter_map(|(x, y)| grid.cell(x, y)).count() as i32;
                // Garbage that would push the stack off the grid does not rise.
                assert!(
                    filled == expected || grid.height() == grid.rows(),
                    "seed {seed}"
                );
            }
        }
        assert_eq!(game.frame(), setup.frames());
    }
    assert!(locks > 10_000, "only {locks} pieces locked");
}

#[test]
fn the_platforms_fuzz_finds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut arguments = [
        "tetrio", "fuzz", "--runs", "200", "--frames", "400", "--out",
    ]
    .map(String::from)
    .to_vec();
    arguments.push(folder.path().display().to_string());
    for seed in 0..8 {
        let setup = random_setup(&mut Mulberry32::new(seed));
        arguments.extend(["--setup".into(), serde_json::to_string(&setup).unwrap()]);
    }
    assert_eq!(tool::run::<Game>(arguments), ExitCode::SUCCESS);
}

/// Replaces a value somewhere inside this one.
fn edit(value: &mut Value, random: &mut Mulberry32) {
    let mut inside: Vec<&mut Value> = match value {
        Value::Array(items) if !items.is_empty() && random.below(12) > 0 => {
            items.iter_mut().collect()
        }
        Value::Object(fields) if random.below(12) > 0 => fields.values_mut().collect(),
        _ => {
            let others = json!([
                null,
                true,
                -1,
                0,
                0.5,
                255,
                5000,
                1e300,
                "",
                "\u{1B}",
                [],
                [[]],
                {}
            ]);
            *value = pick(random, others.as_array().unwrap());
            return;
        }
    };
    if !inside.is_empty() {
        let index = random.below(inside.len() as u32) as usize;
        edit(inside.swap_remove(index), random);
    }
}

#[test]
fn any_edit_of_a_file_gives_a_printable_error_or_a_replay_that_verifies() {
    let samples = [parsed(NEW), parsed(OLD)];
    let mut opened = 0;
    for seed in 0..1000 {
        let mut random = Mulberry32::new(seed);
        let mut file = pick(&mut random, &samples);
        for _ in 0..3 {
            edit(&mut file, &mut random);
        }
        let messages = match import(file.to_string().as_bytes()) {
            Ok(replay) => {
                opened += 1;
                let saved = Replay::<Game>::from_bytes(&replay.to_bytes().unwrap()).unwrap();
                saved.verify().unwrap();
                check(&saved)
                    .unwrap()
                    .iter()
                    .map(ToString::to_string)
                    .collect()
            }
            Err(error) => error.to_string(),
        };
        assert!(!messages.contains(char::is_control), "seed {seed}");
    }
    assert!((200..900).contains(&opened), "{opened} opened");
}

#[test]
fn a_damaged_record_never_passes_for_the_whole_one() {
    let mut replay = open(&parsed(NEW));
    let section = replay.section(SectionTag::game(0)).unwrap().to_vec();
    for length in 0..section.len() {
        let cut = section[..length].to_vec();
        replay.set_section(SectionTag::game(0), cut).unwrap();
        assert!(check(&replay).is_err());
    }
}

/// Stored replays hold these checksums. If this fails, raise `Game::VERSION` and keep the old rules.
#[test]
fn the_checksum_has_not_changed() {
    let replay = open(&parsed(NEW));
    let mut playhead = Playhead::new(&replay);
    playhead.seek(&replay, replay.frames());
    assert_eq!(playhead.state().checksum(), 536_397_056_487_044_693);
}
