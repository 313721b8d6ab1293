//! Storing the result of a duel or a run, exactly once.

use futures_util::future::join_all;
use twinwell_league::{
    Options,
    store::{Board, FinishedDuel, FinishedRun},
};
use twinwell_league_api::http::{Ended, HeadToHead, Match, RatingPoint};
use twinwell_sim::Mode;

use crate::common::{
    Node,
    samples::{duel, run},
};

#[test]
fn a_duel_changes_both_ratings_and_keeps_its_replay() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    let finished = FinishedDuel {
        winner: Some(1),
        rounds: [2, 3],
        is_bot: [true, false],
        ended: Ended::TimedOut,
        ..duel(&alice, &bob)
    };
    let stored = node.finish_duel(finished.clone());
    assert_eq!((stored.ended, stored.winner), (Ended::TimedOut, Some(1)));
    assert_eq!(
        node.get(&format!("/api/matches/{}", stored.id))
            .json::<Match>(),
        stored
    );
    assert_eq!(
        node.get(&format!("/api/replays/{}", stored.id)).body,
        finished.replay
    );

    for (seat, name, rating) in [(0, "alice", 1338.0), (1, "bob", 1662.0)] {
        let player = node.player(name);
        let in_match = &stored.players[seat];
        assert_eq!(
            (player.rating.round(), player.deviation.round()),
            (rating, 290.0)
        );
        assert_eq!((player.wins, player.losses), (seat as u32, 1 - seat as u32));
        assert_eq!((player.is_bot, in_match.is_bot), (seat == 0, seat == 0));
        assert_eq!(
            (in_match.name.as_str(), in_match.rounds),
            (name, 2 + seat as u8)
        );
        assert_eq!(in_match.rating_before, 1500.0);
        assert!((in_match.rating_after - player.rating).abs() < 1e-9);
    }
}

#[test]
fn a_void_duel_changes_nothing_and_may_have_no_replay() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    let stored = node.finish_duel(FinishedDuel {
        ended: Ended::Void,
        replay: Vec::new(),
        ..duel(&alice, &bob)
    });
    assert_eq!((stored.ended, stored.winner), (Ended::Void, None));
    let player = node.player("alice");
    assert_eq!((player.rating, player.wins), (1500.0, 0));
    let replay = node.get(&format!("/api/replays/{}", stored.id));
    replay.assert_problem(404, "not_found");
}

#[test]
fn a_failure_midway_stores_no_part_of_a_duel() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    let finished = duel(&alice, &bob);
    // The replay is written last.
    node.execute("ALTER TABLE replays RENAME TO elsewhere");
    assert!(
        node.block_on(node.store().finish_duel(finished.clone()))
            .is_err()
    );
    assert_eq!(node.player("alice").wins, 0);
    assert_eq!(node.count("SELECT COUNT(*) FROM matches"), 0);

    node.execute("ALTER TABLE elsewhere RENAME TO replays");
    node.finish_duel(finished);
    assert_eq!(node.player("alice").wins, 1);
}

#[test]
fn two_nodes_that_store_the_same_duels_at_once_count_each_once() {
    let node = Node::start();
    let other = Node::on(&node.database, Options::default());
    let players = ["a", "b", "c"].map(|name| node.register(name));
    // Both orders of seats, and a ring of players, as would deadlock locks on rows.
    let pairs = [(0, 1), (1, 2), (2, 0), (1, 0), (2, 1), (0, 2)].repeat(4);
    let mut storing = Vec::new();
    for (winner, loser) in pairs {
        let finished = duel(&players[winner], &players[loser]);
        let mut contrary = finished.clone();
        contrary.rounds = [3, 2];
        storing.push(node.store().finish_duel(finished));
        storing.push(other.store().finish_duel(contrary));
    }
    let stored = node.block_on(join_all(storing));
    for twice in stored.chunks(2) {
        assert_eq!(twice[0].as_ref().unwrap(), twice[1].as_ref().unwrap());
    }

    for name in ["a", "b", "c"] {
        let player = node.player(name);
        assert_eq!((player.wins, player.losses), (8, 8));
        // Each match starts from the rating that the one before gave, so no update was lost.
        let mut rating = player.rating;
        for played in node.all::<Match>(&format!("/api/players/{name}/matches"), 5) {
            let seat = played.players.iter().find(|it| it.name == name).unwrap();
            assert_eq!(seat.rating_after, rating);
            rating = seat.rating_before;
        }
        assert_eq!(rating, 1500.0);
    }
}

#[test]
fn history_and_head_to_head_follow_the_matches() {
    let node = Node::start();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| node.register(name));
    let played = [
        (&alice, &bob),
        (&carol, &alice),
        (&alice, &carol),
        (&carol, &alice),
    ]
    .map(|(winner, loser)| node.finish_duel(duel(winner, loser)));

    let ratings: Vec<RatingPoint> = node.all("/api/players/alice/ratings", 3);
    let ids: Vec<_> = ratings.iter().rev().map(|point| &point.match_id).collect();
    assert_eq!(ids, played.each_ref().map(|it| &it.id));
    assert_eq!(ratings[0].rating, node.player("alice").rating);

    let record = |opponent: &str, wins, losses| HeadToHead {
        opponent: opponent.into(),
        wins,
        losses,
    };
    let opponents: Vec<HeadToHead> = node.all("/api/players/alice/opponents", 1);
    assert_eq!(opponents, [record("carol", 1, 2), record("bob", 1, 0)]);
    let against = |name| node.get(&format!("/api/players/carol/opponents/{name}"));
    assert_eq!(against("ALICE").json::<HeadToHead>(), record("alice", 2, 1));
    assert_eq!(against("bob").json::<HeadToHead>(), record("bob", 0, 0));
}

#[test]
fn a_players_best_run_takes_their_place_and_a_tie_goes_to_the_earlier() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    for (player, mode, result, is_best, rank) in [
        (&alice, Mode::Sprint, 60_000, true, 1),
        (&bob, Mode::Sprint, 50_000, true, 1),
        (&alice, Mode::Sprint, 70_000, false, 2),
        (&alice, Mode::Sprint, 50_000, true, 2),
        (&alice, Mode::Sprint, 50_000, false, 2),
        (&bob, Mode::Ultra, 1000, true, 1),
        (&alice, Mode::Ultra, 2000, true, 1),
        (&bob, Mode::Ultra, 900, false, 2),
    ] {
        let record = node.finish_run(run(player, mode, result));
        assert_eq!(
            (record.is_personal_best, record.rank),
            (is_best, Some(rank))
        );
    }
    assert_eq!(node.board("sprint"), ["bob", "alice"]);
    assert_eq!(node.board("ultra"), ["alice", "bob"]);
    let size = node.block_on(node.store().leaderboard_size(Board::Ultra));
    assert_eq!(size.unwrap(), 2);
    let alice = node.player("alice");
    assert_eq!(alice.best_sprint.unwrap().time_ms, Some(50_000));
    assert_eq!(alice.best_ultra.unwrap().score, 2000);
}

#[test]
fn a_run_is_stored_once_and_an_unfinished_sprint_has_no_place() {
    let node = Node::start();
    let alice = node.register("alice");
    let unfinished = node.finish_run(FinishedRun {
        time_ms: None,
        is_bot: true,
        ..run(&alice, Mode::Sprint, 0)
    });
    assert_eq!(
        (unfinished.is_personal_best, unfinished.rank),
        (false, None)
    );
    assert!(node.player("alice").is_bot);

    let finished = run(&alice, Mode::Sprint, 60_000);
    assert_eq!(
        node.finish_run(finished.clone()),
        node.finish_run(finished.clone())
    );
    assert_eq!(node.count("SELECT COUNT(*) FROM runs"), 2);
    assert_eq!(
        node.get(&format!("/api/replays/{}", finished.id)).body,
        finished.replay
    );
}
