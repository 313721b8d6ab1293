//! `perft`, `arena`, `bot`, and outside bots in a seat.

mod common;

use common::{Ended, Home, TWINWELL, in_own_network, with_no_network};
use serde_json::json;

/// Shell commands that open the protocol as a bot must.
const GREETS: &str = r#"echo '{"type":"info"}'; read -r rules; echo '{"type":"ready"}'"#;

const MISSING: &str = "tbp:missing cannot be started: ./missing: ";

/// Runs `words` with one more `--bot`, whose command may hold spaces.
fn with_outsider(home: &Home, words: &str, bot_command: &str) -> Ended {
    let mut command = home.command(TWINWELL, words);
    command.args(["--bot", &format!("tbp:{bot_command}")]);
    home.spawn(&mut command).end()
}

#[test]
fn perft_prints_the_known_counts() {
    let home = Home::new();
    assert_eq!(home.run("perft iol").stdout, "5266\n");
    assert_eq!(
        home.run("perft IOLJS --json").succeeded().json(),
        json!({ "nodes": 3_497_187 })
    );
    for queue in ["IOX", "IIIIIIIIIII"] {
        home.run(&format!("perft {queue}"))
            .says(2, "1 to 10 of the letters");
    }
}

#[test]
fn an_arena_gives_the_first_bots_win_rate() {
    let home = Home::new();
    let standing = home
        .run("arena --bot easy --bot hard --rounds 4 --json")
        .succeeded()
        .json();
    assert_eq!(standing["rounds"], 4);
    assert_eq!(standing["bots"][1]["wins"], 4);
    let text = home.run("arena --bot hard --bot easy --rounds 4").stdout;
    let headline = "hard won 4 of 4 rounds against easy: 100.0% (95% interval 51.0% to 100.0%)";
    assert_eq!(text.lines().next(), Some(headline));
    home.run("arena --bot hard").says(2, "exactly twice");
    home.run("arena --bot hard --bot tbp:")
        .says(2, "put a command after tbp:");
}

#[test]
fn our_own_bot_wins_from_outside() {
    let home = Home::new();
    let served = format!("'{TWINWELL}' bot hard");
    let words = "match --think 0 --seed 1 --hole-seed 1 --out game.twr --json --bot easy";
    let result = with_outsider(&home, words, &served).succeeded().json();
    assert_eq!(result["winner"], 1);
    assert_eq!(result["ended"], "knockout");
    let name = result["players"][1]["name"].as_str().unwrap();
    assert!(name.starts_with("tbp:twinwell"), "{name}");
    home.run("verify game.twr").succeeded();

    let words = "arena --think 0 --rounds 2 --json --bot easy";
    let outsider = &with_outsider(&home, words, &served).succeeded().json()["bots"][1];
    assert_eq!(outsider["wins"], 2);
    assert_eq!(outsider["forfeits"], 0);
    assert_eq!(outsider["missed_moves"], 0);
}

#[test]
fn a_served_bot_names_what_it_cannot_read() {
    let home = Home::new();
    home.write("input", "{\"type\":\"rules\"}\nhello\n");
    let ended = home
        .run_with_input("bot", "input")
        .says(2, "the frontend sent `hello`, which is no TBP message");
    assert!(ended.stdout.contains("Twinwell expert"));
    assert!(ended.stdout.ends_with("\"ready\"}\n"));
    home.run("bot tbp:other").says(2, "run its command itself");
}

#[test]
fn a_missing_program_stops_a_local_game_before_it_starts() {
    for words in [
        "match --bot easy",
        "arena --bot easy",
        "play duel",
        "play sprint",
    ] {
        with_outsider(&Home::new(), words, "./missing").says(1, MISSING);
    }
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_missing_program_stops_an_online_game_before_it_joins_a_room() {
    with_no_network(|| {
        for words in [
            "duel room --relay 127.0.0.1",
            "duel room --relay 127.0.0.1 --headless",
            "duel --quick --relay 127.0.0.1 --headless",
            "host",
            "host --headless",
        ] {
            let ended = with_outsider(&Home::new(), words, "./missing").says(1, MISSING);
            assert_eq!(ended.stdout, "");
            assert_eq!(ended.stderr.lines().count(), 1, "{}", ended.stderr);
        }
    });
}

#[test]
#[cfg(unix)]
fn a_bot_that_crashes_forfeits() {
    let home = Home::new();
    home.write(
        "bot.sh",
        format!("{GREETS}; read -r start; echo 'out of cheese' >&2; exit 3"),
    );
    let why = "tbp:sh forfeits: it ended (exit status: 3), saying: out of cheese";
    let ended = with_outsider(&home, "match --json --bot easy", "sh bot.sh").says(0, why);
    assert_eq!(ended.json()["winner"], 0);

    let ended = with_outsider(&home, "arena --json --bot easy", "sh bot.sh")
        .says(1, &format!("round 3: {why}"));
    assert_eq!(ended.json()["bots"][1]["forfeits"], 3);
    with_outsider(&home, "match", "sh bot.sh").says(1, why);
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn online_an_outside_bot_plays_until_it_breaks_and_then_forfeits() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, address) = home.relay();
        // After forty lines the bot hears no more, and exits.
        home.write("bot.sh", format!("'{TWINWELL}' bot medium < <(sed -u 40q)"));
        let words = format!("duel room --relay {address} --headless --json --pps 5");
        let opponent = home.start(&format!("{words} --bot easy"));
        let ended =
            with_outsider(&home, &words, "bash bot.sh").says(0, "the bot forfeits: it ended");
        let bot_seat = ended.json()["net"]["seat"].as_u64().unwrap() as usize;

        let result = opponent.end().succeeded().json();
        let pieces = result["players"][bot_seat]["pieces"].as_u64();
        assert!(pieces >= Some(10), "{result}");
        assert_eq!(result["winner"], result["net"]["seat"]);
    });
}
