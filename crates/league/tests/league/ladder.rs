//! Who gets on the duel leaderboard, and the limits on what playing oneself can earn.

use twinwell_league::{
    clock::{self, DAY},
    store::{Account, Board, FinishedDuel, MAX_BLOCKS},
};
use twinwell_league_api::http::Blocked;

use crate::common::{Node, samples::duel};

fn gain(node: &Node, winner: &Account, loser: &Account) -> f64 {
    let winner = &node.finish_duel(duel(winner, loser)).players[0];
    winner.rating_after - winner.rating_before
}

#[test]
fn four_players_fill_a_new_leagues_board_in_an_evening() {
    let node = Node::start();
    let names = ["d", "c", "b", "a"];
    node.fill_ladder(names);
    assert_eq!(node.board("duel"), names);
    for (index, name) in names.into_iter().enumerate() {
        let player = node.player(name);
        assert_eq!(
            (player.rank, player.lacks()),
            (Some(index as u32 + 1), None)
        );
    }
    let size = node.block_on(node.store().leaderboard_size(Board::Duel));
    assert_eq!(size.unwrap(), 4);
}

#[test]
fn equal_ratings_have_the_same_ranks_on_the_board_and_in_profiles() {
    let node = Node::start();
    node.fill_ladder(["a", "b", "c", "d"]);
    node.execute("UPDATE players SET rating = 1500");
    for (index, name) in node.board("duel").iter().enumerate() {
        assert_eq!(node.player(name).rank, Some(index as u32 + 1));
    }
}

#[test]
fn beating_one_opponent_gains_ever_less_and_never_reaches_the_board() {
    let node = Node::start();
    let [farmer, puppet] = ["farmer", "puppet"].map(|name| node.register(name));
    let gains: Vec<f64> = (0..30).map(|_| gain(&node, &farmer, &puppet)).collect();
    assert!(gains.is_sorted_by(|earlier, later| later < earlier));
    assert!(gains[15..].iter().sum::<f64>() < 3.0, "{gains:?}");

    let player = node.player("farmer");
    assert_eq!((player.rank, player.established_opponents), (None, 0));
    assert!(
        player
            .lacks()
            .unwrap()
            .contains("3 more established opponents")
    );
    // Only that pairing is worn out.
    assert!(gain(&node, &farmer, &node.register("stranger")) > 5.0);
}

#[test]
fn beating_many_fresh_keys_never_reaches_the_board() {
    let node = Node::start();
    let farmer = node.register("farmer");
    node.execute("UPDATE players SET deviation = 60");
    for number in 0..6 {
        let puppet = node.register(&format!("puppet {number}"));
        for _ in 0..5 {
            gain(&node, &farmer, &puppet);
        }
    }
    let player = node.player("farmer");
    assert!(!player.is_provisional);
    assert_eq!(
        player.lacks().unwrap(),
        "Needs 3 more established opponents."
    );
    assert!(node.board("duel").is_empty());
}

#[test]
fn a_newcomer_is_told_what_they_lack_until_they_have_a_rank() {
    let node = Node::start();
    let [a, b, c, _] = node.fill_ladder(["a", "b", "c", "d"]);
    let newcomer = node.register("new");
    for (opponent, lacks) in [
        (&a, "Needs more matches, and 2 more established opponents."),
        (&b, "Needs more matches, and 1 more established opponent."),
        (
            &c,
            "Needs more matches, until the rating is not provisional.",
        ),
    ] {
        gain(&node, &newcomer, opponent);
        assert_eq!(node.player("new").lacks().unwrap(), lacks);
    }
    for opponent in [&a, &b, &c] {
        gain(&node, opponent, &newcomer);
        gain(&node, &newcomer, opponent);
    }
    assert!(node.player("new").rank.is_some());
}

#[test]
fn an_opponent_who_becomes_established_later_counts_for_earlier_matches() {
    let node = Node::start();
    let [a, b, ..] = node.fill_ladder(["a", "b", "c", "d"]);
    let [waiting, late] = ["waiting", "late"].map(|name| node.register(name));
    node.execute("UPDATE players SET deviation = 60 WHERE name = 'waiting'");
    for opponent in [&a, &b, &late] {
        gain(&node, &waiting, opponent);
    }
    for opponent in [&a, &b, &a] {
        gain(&node, &late, opponent);
        assert_eq!(node.player("waiting").rank, None);
    }
    gain(&node, &late, &b);
    assert!(node.player("waiting").rank.is_some());
}

#[test]
fn a_player_who_has_been_idle_for_long_is_provisional_and_off_the_board() {
    let node = Node::start();
    let players = node.fill_ladder(["a", "b", "c", "d"]);
    let idle = node.register("idle");
    node.execute("UPDATE players SET deviation = 60, rating = 2000 WHERE id = 5");
    node.execute("UPDATE players SET last_played = joined - 200 * 86400 WHERE id = 5");
    for opponent in &players {
        node.finish_duel(FinishedDuel {
            date: clock::now() - 200 * DAY,
            ..duel(&idle, opponent)
        });
    }
    assert_eq!(node.count("SELECT COUNT(listed_until) FROM players"), 5);

    let player = node.player("idle");
    assert!(player.is_provisional && player.rank.is_none());
    assert!(!node.board("duel").contains(&player.name));
    assert_eq!(node.player(&node.board("duel")[0]).rank, Some(1));
}

#[test]
fn blocks_are_private_and_capped() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    let bob = node.sign_in("bob");
    let change = |method, name: &str| alice.send(method, &format!("/api/blocks/{name}"), &[]);
    for number in 0..MAX_BLOCKS {
        let name = node.register(&format!("p{number}")).name;
        assert_eq!(change("PUT", &name).status, 204);
    }
    assert_eq!(change("PUT", "p0").status, 204);
    change("PUT", "bob").assert_problem(409, "too_many_blocks");
    change("PUT", "alice").assert_problem(400, "bad_request");
    change("PUT", "nobody").assert_problem(404, "not_found");

    assert_eq!(change("DELETE", "p0").status, 204);
    assert_eq!(change("PUT", "bob").status, 204);
    assert_eq!(bob.send("DELETE", "/api/blocks/p1", &[]).status, 204);
    let blocked: Vec<Blocked> = alice.all("/api/blocks", 7);
    assert_eq!((blocked.len(), blocked[0].name.as_str()), (20, "bob"));
    assert_eq!(bob.all::<Blocked>("/api/blocks", 7), []);
    node.get("/api/blocks").assert_problem(401, "signed_out");
}
