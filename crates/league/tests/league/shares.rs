//! Sharing a replay, and the limits on that.

use twinwell_core::{Mulberry32, Simulation};
use twinwell_league::Options;
use twinwell_league_api::http::Shared;
use twinwell_replay::{
    Ending, Header, Replay, SectionTag,
    signing::{Secret, Signatures, Signer},
};
use twinwell_sim::{Action, Edge, Game, Input, Mode, Setup};

use crate::common::{
    Answer, Client, Node, new_key,
    samples::{duel, idle_replay, run},
};

const FRAMES_PER_HOUR: u32 = 60 * 60 * 60;

fn file(seed: u32) -> Vec<u8> {
    idle_replay(Mode::Sprint, seed, 10).to_bytes().unwrap()
}

fn upload(client: &Client, file: &[u8]) -> Answer {
    client.send("POST", "/api/replays", file)
}

/// Both players press the same keys, so every round is a draw and the set goes on.
fn long_set(frames: u32, frames_per_key: u32) -> Vec<u8> {
    let setup = Setup::new(Mode::Duel);
    let mut replay = Replay::<Game>::new(Header::new(setup.clone(), 1)).unwrap();
    let mut game = replay.header().start();
    let mut random = Mulberry32::new(1);
    for frame in 0..frames {
        let mut input = Input::default();
        if frame % frames_per_key == 0 {
            let action = Action::ALL[random.below(Action::ALL.len() as u32) as usize];
            input.push(Edge::new(random.below(10), action));
        }
        game.step(&setup, &[input; 2], &mut |_| {});
        replay.push(&[input; 2], &game);
    }
    replay.finish(Ending::Interrupted, &game);
    replay.to_bytes().unwrap()
}

#[test]
fn anyone_can_fetch_a_share_and_only_its_owner_can_delete_it() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.sign_in(name));
    upload(&node, &file(1)).assert_problem(401, "signed_out");
    let shared: Shared = upload(&alice, &file(1)).json();
    let path = format!("/api/replays/{}", shared.id);
    assert_eq!(node.get(&path).body, file(1));

    assert_eq!(upload(&alice, &file(1)).json::<Shared>().id, shared.id);
    let bobs: Shared = upload(&bob, &file(1)).json();
    assert_ne!(bobs.id, shared.id);
    upload(&alice, &file(2)).json::<Shared>();
    assert_eq!(alice.all::<Shared>("/api/replays", 1).len(), 2);

    node.send("DELETE", &path, &[])
        .assert_problem(401, "signed_out");
    bob.send("DELETE", &path, &[])
        .assert_problem(403, "not_yours");
    assert_eq!(alice.send("DELETE", &path, &[]).status, 204);
    node.get(&path).assert_problem(404, "not_found");
    assert_eq!(node.get(&format!("/api/replays/{}", bobs.id)).status, 200);
}

#[test]
fn a_ranked_replay_is_shared_under_its_own_id_and_cannot_be_deleted() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    let duel = duel(&node.account("alice"), &node.register("bob"));
    let run = run(&node.account("alice"), Mode::Sprint, 1);
    node.finish_duel(duel.clone());
    node.finish_run(run.clone());
    for (id, file) in [(duel.id, duel.replay), (run.id, run.replay)] {
        assert_eq!(upload(&alice, &file).json::<Shared>().id, id);
        let refusal = alice.send("DELETE", &format!("/api/replays/{id}"), &[]);
        refusal.assert_problem(403, "ranked");
    }
    assert!(alice.all::<Shared>("/api/replays", 10).is_empty());
}

#[test]
fn a_file_that_does_not_play_or_whose_signatures_are_anothers_is_refused() {
    let node = Node::start();
    let alice = node.sign_in("alice");

    let mut wrong_result = Replay::<Game>::new(Header::new(Setup::new(Mode::Sprint), 1)).unwrap();
    let other_game = idle_replay(Mode::Sprint, 2, 0).header().start();
    wrong_result.push(&[Input::default()], &other_game);
    wrong_result.finish(Ending::Interrupted, &other_game);

    let key = new_key();
    let secret = Secret::from_bytes([1; 32]);
    let mut signed = idle_replay(Mode::Sprint, 1, 20);
    let signer = Signer::new(key.public(), false, &secret);
    let mut signatures = Signatures::new(signed.header(), vec![signer]).unwrap();
    signatures.reveal(0, secret).unwrap();
    let endorsement = signatures.sign(&signed, 0, 20, &key);
    signatures.accept(&signed, 0, endorsement).unwrap();
    signatures.attach(&mut signed).unwrap();
    let mut moved = idle_replay(Mode::Sprint, 1, 30);
    signatures.attach(&mut moved).unwrap();

    for (file, reason) in [
        (Vec::new(), "replay"),
        (b"<html>".to_vec(), "not a replay"),
        (wrong_result.to_bytes().unwrap(), "frame"),
        (moved.to_bytes().unwrap(), "signature"),
    ] {
        let message = upload(&alice, &file).assert_problem(400, "bad_replay");
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!(node.count("SELECT COUNT(*) FROM replays"), 0);
    upload(&alice, &signed.to_bytes().unwrap()).json::<Shared>();
}

#[test]
fn a_set_of_hours_is_taken_and_one_past_the_limits_is_not() {
    let node = Node::start();
    let alice = node.sign_in("alice");
    let hours = long_set(3 * FRAMES_PER_HOUR, 4);
    assert!(hours.len() > 200_000, "{}", hours.len());
    let shared: Shared = upload(&alice, &hours).json();
    assert_eq!(node.get(&format!("/api/replays/{}", shared.id)).body, hours);

    let too_long = long_set(12 * FRAMES_PER_HOUR + 1, 600);
    let message = upload(&alice, &too_long).assert_problem(413, "too_large");
    assert!(message.contains("12 hours"), "{message}");
    // The client is still sending when it is refused, and must learn why all the same.
    let message = upload(&alice, &vec![0; 12 << 20]).assert_problem(413, "too_large");
    assert!(message.contains("4 MiB"), "{message}");
}

#[test]
fn a_player_has_a_quota_and_a_rate() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.sign_in(name));
    let first: Shared = upload(&alice, &file(1)).json();
    node.execute("UPDATE replays SET size = 32 * 1024 * 1024");
    upload(&alice, &file(2)).assert_problem(409, "quota_full");
    upload(&bob, &file(2)).json::<Shared>();
    alice.send("DELETE", &format!("/api/replays/{}", first.id), &[]);
    upload(&alice, &file(2)).json::<Shared>();

    let refusal = (0..60)
        .map(|_| upload(&alice, &[]))
        .find(|it| it.status != 400);
    let refusal = refusal.unwrap();
    refusal.assert_problem(429, "rate_limited");
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() <= 11);
    upload(&bob, &file(3)).json::<Shared>();
}

#[test]
fn a_league_that_is_full_of_shares_still_stores_results() {
    let node = Node::with(Options {
        max_shared_mib: 1,
        ..Options::default()
    });
    let [alice, bob] = ["alice", "bob"].map(|name| node.sign_in(name));
    let mut padded = idle_replay(Mode::Sprint, 1, 10);
    padded
        .set_section(SectionTag::game(63), vec![0; 1 << 20])
        .unwrap();
    upload(&alice, &padded.to_bytes().unwrap()).json::<Shared>();
    upload(&bob, &file(1)).assert_problem(507, "league_full");
    let stored = node.finish_duel(duel(&node.account("alice"), &node.account("bob")));
    assert_eq!(node.get(&format!("/api/replays/{}", stored.id)).status, 200);
}
