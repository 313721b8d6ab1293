//! The Tetris Bot Protocol: our bot served to a frontend, and shell scripts in our seats.

use serde_json::{Value, json};
use twinwell_bot::{Bot, tbp::serve};

fn served(messages: &[Value]) -> Result<Vec<Value>, String> {
    let input = messages
        .iter()
        .map(|message| format!("{message}\n"))
        .collect::<String>();
    let mut output = vec![];
    serve(Bot::Hard, input.as_bytes(), &mut output).map_err(|error| error.to_string())?;
    Ok(serde_json::Deserializer::from_slice(&output)
        .into_iter()
        .map(Result::unwrap)
        .collect())
}

/// With the rows highest first.
fn start(queue: &str, rows: &[&str]) -> Value {
    let cells = |row: &&str| {
        row.chars()
            .map(|letter| (letter == '#').then_some('G'))
            .collect::<Vec<_>>()
    };
    let mut board: Vec<_> = rows.iter().rev().map(cells).collect();
    board.resize(40, vec![None; 10]);
    let queue: Vec<_> = queue.chars().collect();
    json!({ "type": "start", "hold": null, "queue": queue, "combo": 0, "back_to_back": false, "board": board })
}

fn a_move(piece: &str, orientation: &str, x: i32, y: i32, spin: &str) -> Value {
    json!({ "location": { "type": piece, "orientation": orientation, "x": x, "y": y }, "spin": spin })
}

#[test]
fn a_frontend_gets_moves_in_the_protocols_coordinates() {
    let suggest = json!({ "type": "suggest" });
    let slot = ["##........", "#...######", "##.#######"];
    let answers = served(&[
        json!({ "type": "rules", "randomizer": "seven_bag" }),
        json!({ "type": "from the future" }),
        start("T", &slot),
        suggest.clone(),
        json!({ "type": "stop" }),
        // The O is held for nothing, played as if turned, and leaves the right column for an I.
        start(
            "SO",
            &["..#######."; 2]
                .into_iter()
                .chain(["#########."; 2])
                .collect::<Vec<_>>(),
        ),
        json!({ "type": "play", "move": a_move("O", "south", 1, 3, "none") }),
        suggest.clone(),
        json!({ "type": "new_piece", "piece": "I" }),
        suggest.clone(),
        json!({ "type": "quit" }),
        suggest,
    ]);
    let answers = answers.unwrap();
    assert_eq!(
        [&answers[0]["name"], &answers[1]["type"]],
        ["Twinwell hard", "ready"]
    );
    let moves: Vec<_> = answers[2..]
        .iter()
        .map(|message| message["moves"].clone())
        .collect();
    let expected = [
        a_move("T", "south", 2, 1, "full"),
        a_move("I", "east", 9, 2, "none"),
    ];
    assert_eq!(
        moves,
        [json!([expected[0]]), json!([]), json!([expected[1]])]
    );
}

#[test]
fn a_frontends_nonsense_is_named() {
    let play = |piece, x| json!({ "type": "play", "move": a_move(piece, "north", x, 0, "none") });
    for (messages, cause) in [
        (vec![json!({ "type": "suggest" })], "before `start`"),
        (vec![json!({ "type": "start" })], "missing field"),
        (
            vec![start("T", &[]), play("I", 4)],
            "neither in play nor in hold",
        ),
        (
            vec![start("", &[]), play("I", 4)],
            "neither in play nor in hold",
        ),
        (
            vec![start("T", &[]), play("T", -128)],
            "overlaps the stack or a wall",
        ),
        (vec![start(&"T".repeat(4097), &[])], "more than 4096 pieces"),
        (vec![json!("x".repeat(300_000))], "more than 262144 bytes"),
    ] {
        let error = served(&messages).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn any_board_gets_an_answer() {
    for (rows, has_move) in [(["##########"; 40], false), (["#........#"; 40], true)] {
        let messages = [
            start(&"TISZ".repeat(100), &rows),
            json!({ "type": "suggest" }),
        ];
        assert_eq!(
            served(&messages).unwrap()[1]["moves"] != json!([]),
            has_move
        );
    }
}

#[cfg(unix)]
mod seated {
    use std::{fs, path::Path, time::Duration};

    use twinwell_bot::{Cpu, tbp::Allowance};
    use twinwell_core::Simulation;
    use twinwell_sim::{Bag, Cell, Game, Input, Mode, Piece, Setup};

    use super::*;

    const GREETS: &str = r#"echo '{"type":"info"}'; read -r rules; echo '{"type":"ready"}'"#;
    const AT_ONCE: Allowance = Allowance {
        think: Duration::ZERO,
        patience: Duration::from_secs(60),
    };

    fn script(text: &str) -> Bot {
        format!("tbp:sh -c {}", shlex::try_quote(text).unwrap())
            .parse()
            .unwrap()
    }

    /// Copies what it hears to `log`, and answers each `suggest` with the next of these.
    fn answering(log: &str, moves: &[Value]) -> Bot {
        let answers = moves
            .iter()
            .map(|moves| format!("'{}'", json!({ "type": "suggestion", "moves": moves })));
        script(&format!(
            r#"{GREETS}; set -- {}; while read -r line; do echo "$line" >> '{log}'
                case $line in *suggest*) echo "$1"; [ $# = 1 ] || shift;; esac; done"#,
            answers.collect::<Vec<_>>().join(" ")
        ))
    }

    /// The messages in a log, and their types.
    fn heard(log: &Path) -> (Vec<Value>, String) {
        let text = fs::read_to_string(log).unwrap();
        let messages: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        let types = messages
            .iter()
            .map(|message| message["type"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ");
        (messages, types)
    }

    fn play(setup: &Setup, cpu: &mut Cpu, pieces: u32) -> Game {
        let mut game = Game::start(setup, 1);
        while cpu.fault().is_none() && game.player(0).stats().pieces < pieces {
            game.step(setup, &[cpu.input(setup, &game, 0)], &mut |_| {});
        }
        game
    }

    #[test]
    fn a_bot_that_crashes_hangs_or_talks_nonsense_forfeits() {
        let hasty = Allowance {
            patience: Duration::from_millis(200),
            ..AT_ONCE
        };
        let in_the_air = json!([
            a_move("T", "north", 4, 9, "none"),
            a_move("I", "west", 127, -128, "full")
        ]);
        for (bot, allowance, why) in [
            (script("kill -9 $$"), AT_ONCE, "it ended (signal: 9"),
            (script("sleep 600"), hasty, "it sent no `info` within 200ms"),
            (
                script(r#"yes '{"type":"chat"}'"#),
                hasty,
                "it sent no `info` within 200ms",
            ),
            (
                script(r"printf '\033[2Jhi\n'; cat"),
                AT_ONCE,
                "it sent `\u{fffd}[2Jhi`, which is no TBP",
            ),
            (
                script("yes | tr -d '\n'"),
                AT_ONCE,
                "it sent a line of more than 262144 bytes",
            ),
            (
                script(r#"yes '{"type":"info"}'"#),
                AT_ONCE,
                "another message where `ready` was due",
            ),
            (
                script(r#"echo '{"type":"error","reason":"unsupported_rules"}'"#),
                AT_ONCE,
                "error: unsupported_rules",
            ),
            (
                answering("/dev/null", &[in_the_air]),
                AT_ONCE,
                "only impossible moves, such as {",
            ),
            (
                answering("/dev/null", &[json!([])]),
                AT_ONCE,
                "it has no move to suggest",
            ),
        ] {
            let mut cpu = Cpu::new(bot, 2.5, 1).allowed(allowance);
            play(&Setup::new(Mode::Practice), &mut cpu, 1);
            let fault = cpu.fault().unwrap().to_string();
            assert!(fault.contains(why), "{fault}");
        }
    }

    #[test]
    fn a_program_that_cannot_run_is_found_out_without_starting_it() {
        let folder = tempfile::tempdir().unwrap();
        let notes = folder.path().join("notes");
        fs::write(&notes, "not a program").unwrap();
        for program in [Path::new("./missing"), &notes, folder.path()] {
            let bot: Bot = format!("tbp:{} --fast", program.display()).parse().unwrap();
            let error = bot.check_installed().unwrap_err();
            let start = format!("{bot} cannot be started: {}: ", program.display());
            assert!(error.starts_with(&start), "{error}");
        }

        let trace = folder.path().join("started");
        let bot = script(&format!("touch '{}'", trace.display()));
        assert_eq!(bot.check_installed(), Ok(()));
        assert!(!trace.exists());
        assert_eq!(Bot::Expert.check_installed(), Ok(()));
    }

    #[test]
    fn live_frames_go_on_while_a_bot_is_silent() {
        let setup = Setup::new(Mode::Practice);
        let mut cpu = Cpu::live(script(&format!("{GREETS}; sleep 600")), 2.5, 1).allowed(AT_ONCE);
        // Had any frame waited for it, its patience would have run out.
        let game = play(&setup, &mut cpu, 2);
        assert!(cpu.fault().is_none() && game.frame() > 1000);
        let mut cpu = cpu.allowed(Allowance {
            patience: Duration::ZERO,
            ..AT_ONCE
        });
        while cpu.fault().is_none() {
            assert_eq!(cpu.input(&setup, &game, 0), Input::default());
        }
        assert!(
            cpu.fault()
                .unwrap()
                .to_string()
                .starts_with("forfeits: it sent no")
        );
    }

    #[test]
    fn a_bot_is_sent_its_own_move_back_whatever_name_it_gives_the_cells() {
        let suggestions = [
            (Piece::Z, a_move("Z", "west", 1, 1, "none")),
            (Piece::S, a_move("S", "south", 1, 1, "none")),
            (Piece::I, a_move("I", "west", 0, 1, "none")),
            (Piece::O, a_move("O", "east", 0, 1, "none")),
            // No keys make this a spin.
            (Piece::T, a_move("T", "north", 1, 0, "mini")),
        ];
        for (piece, suggested) in suggestions {
            let folder = tempfile::tempdir().unwrap();
            let log = folder.path().join("log");
            let mut setup = Setup::new(Mode::Practice);
            setup.set_queue(&[piece]).unwrap();
            let bot = answering(log.to_str().unwrap(), &[json!([suggested])]);
            let mut cpu = Cpu::new(bot, 2.5, 1).allowed(AT_ONCE);
            let game = play(&setup, &mut cpu, 1);
            // Its next answer shows that it has read all that came before.
            cpu.input(&setup, &game, 0);

            let (messages, types) = heard(&log);
            assert_eq!(types, "start suggest play new_piece suggest");
            assert_eq!(messages[2]["move"], suggested);
        }
    }

    #[test]
    fn a_bot_is_stopped_while_nobody_plays() {
        let folder = tempfile::tempdir().unwrap();
        let setup = Setup::new(Mode::Practice);
        let log = folder.path().join("log");
        let first = Bag::new(1).next().unwrap().letter().to_string();
        let bot = answering(
            log.to_str().unwrap(),
            &[json!([a_move(&first, "north", 1, 0, "none")])],
        );
        let mut cpu = Cpu::new(bot, 2.5, 1).allowed(AT_ONCE);
        let game = play(&setup, &mut cpu, 1);
        cpu.rest();
        cpu.input(&setup, &game, 0);
        assert_eq!(heard(&log).1, "start suggest play stop start suggest");
    }

    #[test]
    fn a_bot_keeps_its_search_until_the_game_departs_from_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut setup = Setup::new(Mode::Practice);
        let log = folder.path().join("log");
        let dealt: Vec<_> = Bag::new(1).take(14).collect();
        // A sealed cave, under a flat roof at row 3.
        for x in 0..9 {
            setup.board.fill(x, 3, Cell::Garbage);
        }
        for y in 0..3 {
            setup.board.fill(8, y, Cell::Garbage);
        }
        setup.countdown_frames = 10;
        let flat = |piece: Piece, y| a_move(&piece.letter().to_string(), "north", 1, y, "none");
        let first = json!([flat(dealt[0], 30), flat(dealt[1], 4)]);
        let moves = [json!([]), first, json!([flat(dealt[2], 0)]), json!("stop")];
        let mut cpu = Cpu::new(answering(log.to_str().unwrap(), &moves), 2.5, 1).allowed(AT_ONCE);
        let game = play(&setup, &mut cpu, 3);
        assert_eq!(game.player(0).stats().pieces, 2);

        let (heard, types) = heard(&log);
        let expected = "start suggest suggest play new_piece new_piece suggest stop start suggest";
        assert_eq!(types, expected);
        assert_eq!(
            [&heard[4]["piece"], &heard[5]["piece"]],
            [&json!(dealt[6]), &json!(dealt[7])]
        );
        assert_eq!(&heard[0]["board"][3][8], &json!("G"));
        assert_eq!(&heard[0]["board"][3][9], &Value::Null);
        for (start, left) in [(&heard[0], &dealt[6..7]), (&heard[8], &dealt[9..])] {
            let bag: Vec<_> = Piece::ALL
                .into_iter()
                .filter(|piece| left.contains(piece))
                .collect();
            assert_eq!(
                start["randomizer"],
                json!({ "type": "seven_bag", "bag_state": bag })
            );
        }
    }
}
