//! The operator's commands, run while the league serves.

use std::{
    fs,
    process::Command,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use twinwell_league::Options;
use twinwell_league_api::http::{Ended, HeadToHead, Match, Player, RatingPoint, Shared};
use twinwell_sim::Mode;

use crate::common::{
    Database, Node, command, new_key,
    samples::{duel, idle_replay, run},
};

/// What it printed, or its error.
fn operate(database: &Database, arguments: &[&str]) -> Result<String, String> {
    let output = command(database).args(arguments).output().unwrap();
    if output.status.success() {
        Ok(String::from_utf8(output.stdout).unwrap())
    } else {
        Err(String::from_utf8(output.stderr).unwrap())
    }
}

#[test]
fn migrate_makes_a_league_and_refuses_a_newer_one() {
    let database = Database::new();
    if !database.is_postgres() {
        let error = operate(&database, &["backup", "copy"]).unwrap_err();
        assert!(error.contains("there is no league at"), "{error}");
    }
    for _ in 0..2 {
        assert!(
            operate(&database, &["migrate"])
                .unwrap()
                .contains("up to date")
        );
    }
    let node = Node::on(&database, Options::default());
    let key = operate(&database, &["key"]).unwrap();
    assert_eq!(key.trim(), node.league().key.public().to_string());

    node.execute("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1");
    let error = operate(&database, &["migrate"]).unwrap_err();
    assert!(error.contains("a newer twinwell-league"), "{error}");
}

#[test]
fn a_backup_taken_while_results_arrive_is_a_whole_league() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    node.finish_duel(duel(&alice, &bob));
    let restored = Database::new();
    let file = restored.folder().join("league.db");
    let backup = ["backup", file.to_str().unwrap()];
    let is_done = AtomicBool::new(false);
    let written = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                node.finish_duel(duel(&alice, &bob));
            }
        });
        let written = operate(&node.database, &backup);
        is_done.store(true, Ordering::Relaxed);
        written
    });
    written.unwrap();
    assert!(
        operate(&node.database, &backup)
            .unwrap_err()
            .contains("exists")
    );
    assert_eq!(fs::read_dir(restored.folder()).unwrap().count(), 1);

    if restored.is_postgres() {
        let mut restore = Command::new("pg_restore");
        restore
            .args(["--no-owner", "--dbname", restored.url()])
            .arg(&file);
        assert!(restore.status().unwrap().success());
    }
    let copy = Node::on(&restored, Options::default());
    assert_eq!(copy.league().key.public(), node.league().key.public());
    let wins = i64::from(copy.player("alice").wins);
    assert!(wins > 0);
    assert_eq!(copy.count("SELECT COUNT(*) FROM matches"), wins);
    assert_eq!(copy.count("SELECT COUNT(*) FROM replays"), wins);
}

#[test]
fn rename_takes_a_name_or_a_key_and_keeps_the_rules_for_names() {
    let node = Node::start();
    let key = node.register("rude").key;
    node.register("bob");
    operate(&node.database, &["rename", "RUDE", "Polite"]).unwrap();
    operate(&node.database, &["rename", &key.to_string(), "双子"]).unwrap();
    assert_eq!(node.player("双子").id, key);
    for (arguments, reason) in [
        (["rename", "双子", "B0B"], "taken"),
        (["rename", "双子", "a\u{1B}b"], "U+001B"),
        (["rename", "\u{1B}[2J", "x"], "no player \u{FFFD}[2J"),
    ] {
        let error = operate(&node.database, &arguments).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_ban_shuts_a_player_out_and_off_the_boards_until_it_is_lifted() {
    let node = Node::start();
    let eve = node.sign_in("eve");
    let others = node.fill_ladder(["a", "b", "c", "d"]);
    let account = node.account("eve");
    for other in others.iter().chain(&others) {
        node.finish_duel(duel(&account, other));
        node.finish_duel(duel(other, &account));
    }
    node.finish_run(run(&account, Mode::Sprint, 1000));
    let ladder = node.board("duel");
    assert_eq!(ladder.len(), 5);

    operate(&node.database, &["ban", "eve"]).unwrap();
    eve.get("/api/me").assert_problem(403, "banned");
    node.try_sign_in("eve", &eve.key)
        .assert_problem(403, "banned");
    assert!(node.player("eve").is_banned);
    assert_eq!(
        (node.board("duel").len(), node.board("sprint").len()),
        (4, 0)
    );
    // A match and a run that were under way.
    assert_eq!(
        node.finish_duel(duel(&account, &others[0])).ended,
        Ended::Void
    );
    assert_eq!(node.finish_run(run(&account, Mode::Sprint, 900)).rank, None);

    operate(&node.database, &["unban", "eve"]).unwrap();
    eve.get("/api/me").json::<Player>();
    assert_eq!(node.board("duel"), ladder);
    assert_eq!(node.board("sprint"), ["eve"]);
}

#[test]
fn voiding_a_match_or_a_run_takes_it_back_once() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    node.finish_duel(duel(&alice, &bob));
    let before = node.player("alice");
    let id = node.finish_duel(duel(&bob, &alice)).id;
    let link = format!("{}/r/{id}?frame=3", node.url);
    assert!(
        operate(&node.database, &["void", &link])
            .unwrap()
            .contains("Voided")
    );
    assert!(
        operate(&node.database, &["void", &id])
            .unwrap()
            .contains("already")
    );

    let after = node.player("alice");
    assert!((after.rating - before.rating).abs() < 1e-9);
    assert_eq!(
        (after.wins, after.losses, node.player("bob").wins),
        (1, 0, 0)
    );
    let voided: Match = node.get(&format!("/api/matches/{id}")).json();
    assert_eq!((voided.ended, voided.winner), (Ended::Void, None));
    assert_eq!(
        voided.players[0].rating_after,
        voided.players[0].rating_before
    );
    assert_eq!(
        node.all::<RatingPoint>("/api/players/bob/ratings", 9).len(),
        1
    );
    assert_eq!(node.get(&format!("/api/replays/{id}")).status, 200);

    let honest = node.finish_run(run(&alice, Mode::Ultra, 1000)).run;
    let best = node.finish_run(run(&alice, Mode::Ultra, 9000)).run;
    operate(&node.database, &["void", &best.id]).unwrap();
    assert_eq!(node.player("alice").best_ultra, Some(honest));
    assert!(
        operate(&node.database, &["void", "alice"])
            .unwrap_err()
            .contains("--player")
    );
}

#[test]
fn voiding_a_player_gives_each_opponent_their_points_back() {
    let node = Node::start();
    let names = ["a", "b", "c", "d"];
    let honest = node.fill_ladder(names);
    let before = names.map(|name| node.player(name));
    let cheat = node.register("cheat");
    for victim in honest.iter().chain(&honest) {
        node.finish_duel(duel(&cheat, victim));
    }
    node.finish_run(run(&cheat, Mode::Sprint, 1));

    let report = operate(&node.database, &["void", "--player", "cheat"]).unwrap();
    assert!(report.contains("matches: 8, runs: 1"), "{report}");
    for before in before {
        let after = node.player(&before.name);
        assert!((after.rating - before.rating).abs() < 1e-9);
        assert_eq!((after.losses, after.rank), (before.losses, before.rank));
    }
    let cheat = node.player("cheat");
    assert_eq!(
        (cheat.rating, cheat.deviation, cheat.wins),
        (1500.0, 350.0, 0)
    );
    assert_eq!(
        node.all::<HeadToHead>("/api/players/a/opponents", 9).len(),
        3
    );
    assert!(node.board("sprint").is_empty());

    // The other three had too few opponents without this one.
    operate(&node.database, &["void", "--player", "d"]).unwrap();
    assert!(node.board("duel").is_empty());
}

#[test]
fn deleting_a_player_leaves_only_their_opponents_matches() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.sign_in(name));
    let played = node.finish_duel(duel(&node.account("bob"), &node.account("alice")));
    let sprint = node
        .finish_run(run(&node.account("alice"), Mode::Sprint, 1))
        .run;
    let [kept, reported] = [7, 8].map(|seed| {
        let file = idle_replay(Mode::Sprint, seed, 10).to_bytes().unwrap();
        alice.send("POST", "/api/replays", &file).json::<Shared>()
    });
    bob.send("PUT", "/api/blocks/alice", &[]);
    node.execute("INSERT INTO walkouts (player, date) SELECT id, joined FROM players");
    let rating = node.player("bob").rating;

    operate(&node.database, &["delete", "--share", &reported.id]).unwrap();
    operate(&node.database, &["delete", "--share", &played.id]).unwrap_err();
    assert_eq!(alice.all::<Shared>("/api/replays", 9).len(), 1);
    operate(&node.database, &["delete", "alice"]).unwrap();
    alice.get("/api/me").assert_problem(401, "signed_out");
    node.get("/api/players/alice")
        .assert_problem(404, "not_found");
    for id in [kept.id, sprint.id] {
        assert_eq!(node.get(&format!("/api/replays/{id}")).status, 404);
    }
    assert!(node.board("sprint").is_empty());
    assert_eq!(node.count("SELECT COUNT(*) FROM blocks"), 0);
    assert_eq!(node.count("SELECT COUNT(*) FROM walkouts"), 1);

    let matches: Vec<Match> = node.all("/api/players/bob/matches", 9);
    let gone = &matches[0].players[1];
    assert_eq!(
        (gone.name.as_str(), gone.is_deleted),
        ("Deleted player", true)
    );
    assert_eq!(node.player("bob").rating, rating);
    assert_eq!(node.try_sign_in("alice", &alice.key).status, 200);
    assert_eq!(node.player("alice").losses, 0);
}

#[test]
fn a_banned_key_stays_banned_when_its_data_is_deleted() {
    let node = Node::start();
    let eve = node.sign_in("eve");
    operate(&node.database, &["ban", "eve"]).unwrap();
    operate(&node.database, &["delete", "eve"]).unwrap();
    node.try_sign_in("eve", &eve.key)
        .assert_problem(403, "banned");
    assert_eq!(node.try_sign_in("eve", &new_key()).status, 200);
}
