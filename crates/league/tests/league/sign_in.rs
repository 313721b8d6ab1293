//! Signing in, and players' names.

use std::thread;

use twinwell_league::Options;
use twinwell_league_api::http::{Player, Rename, Session, SignIn};

use crate::common::{Answer, Client, Node, SignedIn, new_key};

fn send(client: &Client, answer: &SignIn) -> Answer {
    client.send_json("POST", "/api/sessions", answer)
}

fn rename(player: &SignedIn, name: &str) -> Answer {
    player.send_json("PATCH", "/api/me", &Rename { name: name.into() })
}

#[test]
fn a_key_registers_once_and_keeps_its_name() {
    let node = Node::start();
    let alice = node.sign_in("Alice");
    let me: Player = alice.get("/api/me").json();
    assert_eq!((me.name.as_str(), me.id), ("Alice", alice.key.public()));
    assert_eq!((me.rating, me.deviation, me.wins), (1500.0, 350.0, 0));
    assert!(me.is_provisional);

    for other_name in ["Bob", ""] {
        let again: Session = node.try_sign_in(other_name, &alice.key).json();
        assert_eq!(again.player.name, "Alice");
    }
    assert_eq!(node.player("aLICE").id, alice.key.public());
}

#[test]
fn another_program_can_sign_in_as_the_openapi_document_says() {
    let node = Node::start();
    let key = new_key();
    let challenge = node.challenge();
    let mut message = hex::decode(challenge.league.to_string()).unwrap();
    for text in ["localhost", &challenge.challenge, "双子"] {
        message.push(text.len() as u8);
        message.extend(text.as_bytes());
    }
    let answer = serde_json::json!({
        "key": key.public().to_string(),
        "name": "双子",
        "host": "localhost",
        "challenge": challenge.challenge,
        "signature": key.sign("twinwell league 1, sign-in", &message),
    });
    node.send_json("POST", "/api/sessions", &answer)
        .json::<Session>();
}

#[test]
fn an_answer_is_good_once_even_when_sent_to_two_nodes_at_once() {
    let first = Node::start();
    let second = Node::on(&first.database, Options::default());
    let answer = SignIn::answer(&first.challenge(), "localhost", "alice", &new_key());
    let statuses = thread::scope(|scope| {
        let answer = &answer;
        let nodes = [&first, &second, &first, &second];
        let sending = nodes.map(|node| scope.spawn(move || send(node, answer).status));
        sending.map(|thread| thread.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|it| **it == 200).count(), 1);
    send(&second, &answer).assert_problem(401, "bad_challenge");
}

#[test]
fn a_used_challenge_is_still_used_in_capitals() {
    let node = Node::start();
    let key = new_key();
    let mut challenge = node.challenge();
    send(&node, &SignIn::answer(&challenge, "localhost", "a", &key)).json::<Session>();
    challenge.challenge.make_ascii_uppercase();
    let again = SignIn::answer(&challenge, "localhost", "a", &key);
    send(&node, &again).assert_problem(401, "bad_challenge");
}

#[test]
fn an_answer_for_another_key_name_host_or_league_is_refused() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    let key = new_key();
    let answer = || SignIn::answer(&node.challenge(), "localhost", "bob", &key);

    let mut as_alice = answer();
    as_alice.key = alice.key.public();
    let mut renamed = answer();
    renamed.name = "carol".into();
    let mut moved = SignIn::answer(&node.challenge(), "other.example", "bob", &key);
    let message = send(&node, &moved).assert_problem(403, "wrong_host");
    assert!(message.contains("--url"), "{message}");
    moved.host = "localhost".into();
    let mut challenge = node.challenge();
    challenge.league = new_key().public();
    let for_other_league = SignIn::answer(&challenge, "localhost", "bob", &key);
    for changed in [as_alice, renamed, moved, for_other_league] {
        send(&node, &changed).assert_problem(401, "bad_signature");
    }

    send(&Node::start(), &answer()).assert_problem(401, "bad_challenge");
    send(&node, &answer()).json::<Session>();
}

#[test]
fn challenges_store_nothing_and_a_player_has_at_most_32_sessions() {
    let node = Node::start();
    for _ in 0..20 {
        node.challenge();
    }
    assert_eq!(node.count("SELECT COUNT(*) FROM used_challenges"), 0);

    let alice = node.sign_in("alice");
    for _ in 0..33 {
        node.try_sign_in("", &alice.key).json::<Session>();
    }
    assert_eq!(node.count("SELECT COUNT(*) FROM sessions"), 32);
    node.execute("UPDATE used_challenges SET expires = expires - 4000");
    node.sign_in("bob");
    assert_eq!(node.count("SELECT COUNT(*) FROM used_challenges"), 1);
}

#[test]
fn a_token_expires_and_what_is_stored_of_it_signs_nobody_in() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    let query = sqlx::query_scalar("SELECT token_hash FROM sessions");
    let stored: String = node.block_on(query.fetch_one(node.store().pool())).unwrap();
    assert_ne!(stored, alice.token);
    for header in [&format!("Bearer {stored}"), "Bearer", "Basic x"] {
        let client = node.with_header("authorization", header);
        client.get("/api/me").assert_problem(401, "signed_out");
    }

    node.execute("UPDATE sessions SET expires = expires - 6 * 86400");
    alice.get("/api/me").json::<Player>();
    node.execute("UPDATE sessions SET expires = expires - 86400");
    alice.get("/api/me").assert_problem(401, "signed_out");
}

#[test]
fn a_name_that_is_taken_or_looks_taken_or_is_bad_is_refused() {
    let node = Node::start();
    node.sign_in("Bill0");
    for name in ["bill0", "BIILO", "\u{412}ill0", " Bill0 "] {
        let refusal = node.try_sign_in(name, &new_key());
        refusal.assert_problem(409, "name_taken");
    }
    for (name, reason) in [("a\u{202E}b", "U+202E"), (&"x".repeat(25), "24")] {
        let refusal = node.try_sign_in(name, &new_key());
        assert!(refusal.assert_problem(400, "bad_name").contains(reason));
    }
    assert_eq!(node.count("SELECT COUNT(*) FROM players"), 1);
}

#[test]
fn any_allowed_name_stays_text_and_works_in_a_path() {
    let node = Node::start();
    for name in [
        "<b>x</b>",
        "'; DROP--",
        "双子 🧱",
        "a/b?c#d",
        "1%20+",
        "../x",
    ] {
        let player = node.sign_in(name);
        let found = node.player(name);
        assert_eq!((found.name.as_str(), found.id), (name, player.key.public()));
    }
}

#[test]
fn a_player_renames_themselves_once_a_day_and_a_refusal_costs_no_turn() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    node.sign_in("bob");
    rename(&alice, "B0B").assert_problem(409, "name_taken");
    rename(&alice, "\n").assert_problem(400, "bad_name");
    assert_eq!(rename(&alice, "Alice").json::<Player>().name, "Alice");
    assert_eq!(rename(&alice, "Alice").json::<Player>().name, "Alice");
    rename(&alice, "carol").assert_problem(429, "renamed_recently");

    node.execute("UPDATE players SET renamed = renamed - 86400");
    rename(&alice, "carol").json::<Player>();
    assert_eq!(node.player("carol").id, alice.key.public());
    node.sign_in("alice");
}

#[test]
fn one_address_can_register_only_so_many_players_but_they_can_still_sign_in() {
    let node = Node::behind_proxy();
    let school = node.with_header("x-forwarded-for", "192.0.2.1");
    let first = school.sign_in("first");
    for number in 1..100 {
        school.sign_in(&format!("pupil {number}"));
    }
    let refusal = school.try_sign_in("late", &new_key());
    assert!(
        refusal
            .assert_problem(429, "rate_limited")
            .contains("new players")
    );
    school.try_sign_in("", &first.key).json::<Session>();
    node.with_header("x-forwarded-for", "192.0.2.2")
        .sign_in("late");
}
