//! Ranked duels between honest players, from the queue to the stored result.

use std::time::Instant;

use twinwell_analysis::Provenance;
use twinwell_league::Options;
use twinwell_league_api::{
    http::{Ended, LiveMatch, Match, Page},
    live::Entry,
};
use twinwell_league_client::live::{DuelStage, Watching};
use twinwell_replay::{Ending, signing::Signatures};

use crate::common::{
    Node,
    duelist::{Duelist, Style, entry, play_until, wait_until},
    wire::Link,
};

#[test]
fn a_whole_match_is_signed_by_all_stored_rated_and_watched() {
    let node = Node::start();
    let accounts = [node.sign_in("Winner"), node.sign_in("Loser")];
    let mut players = [
        accounts[0].queue(Style::Attacks),
        accounts[1].queue(Style::Idle),
    ];
    play_until(&mut players, |[winner, _]| {
        let session = winner.duel.session();
        session.is_some_and(|it| it.confirmed_state().player(it.seat()).stats().attacks >= 2)
    });
    players[1].style = Style::Reckless;

    let live: Page<LiveMatch> = node.get("/api/live").json();
    let id = &live.items[0].id;
    let mut watching = Watching::new(Box::new(Link::default()), &node.url, id);
    let started = Instant::now();
    let mut frames_seen_live = Vec::new();
    play_until(&mut players, |players| {
        watching.update(started.elapsed()).unwrap();
        if let Some((replay, state)) = watching.confirmed()
            && replay.ending().is_none()
            && frames_seen_live
                .last()
                .is_none_or(|(frames, _)| *frames < replay.frames())
        {
            frames_seen_live.push((replay.frames(), *state));
        }
        players.iter().all(Duelist::is_over) && watching.verdict().is_some()
    });

    let (record, replay) = players[0].duel.verdict().unwrap();
    let seat = players[0].seat();
    assert_eq!((record.ended, record.winner), (Ended::Finished, Some(seat)));
    assert_eq!(record.players[seat].rounds, 3);
    assert_eq!(
        *record,
        node.get(&format!("/api/matches/{id}")).json::<Match>()
    );
    let (winner, loser) = (node.player("Winner"), node.player("Loser"));
    assert_eq!(
        [winner.wins, winner.losses, loser.wins, loser.losses],
        [1, 0, 0, 1]
    );
    assert_eq!(record.players[seat].rating_after, winner.rating);
    assert!(winner.rating > 1500.0 && loser.rating < 1500.0);

    let file = node.get(&format!("/api/replays/{id}")).body;
    for copy in [
        players[1].duel.session().unwrap().replay(),
        watching.confirmed().unwrap().0,
    ] {
        assert_eq!(copy.to_bytes().unwrap(), file);
    }
    replay.verify().unwrap();
    assert_eq!(Provenance::of(replay).problem(), None);
    let signatures = Signatures::read(replay).unwrap().unwrap();
    assert_eq!(signatures.witness(), Some(node.league().key.public()));
    assert_eq!(signatures.signers()[seat].key, accounts[0].key.public());
    assert!(signatures.is_signed_to_end(0) && signatures.is_signed_to_end(1));

    assert!(frames_seen_live.len() > 10);
    let mut playhead = twinwell_replay::Playhead::new(replay);
    for (frames, state) in frames_seen_live {
        playhead.seek(replay, frames);
        assert_eq!(*playhead.state(), state);
    }
    assert!(
        node.get("/api/live")
            .json::<Page<LiveMatch>>()
            .items
            .is_empty()
    );
    assert!(
        node.get("/metrics")
            .text()
            .contains("duels_ended_total{ended=\"finished\"} 1")
    );
}

#[test]
fn a_lossy_link_that_breaks_twice_is_not_blamed() {
    let node = Node::with(Options {
        grace_seconds: 6.0,
        ..Options::default()
    });
    let link = Link::lossy(40, 4);
    let mut players = [
        Duelist::new(
            node.sign_in("Far").credentials(),
            entry(),
            link.clone(),
            Style::Idle,
        ),
        node.sign_in("Near").queue(Style::Idle),
    ];
    for frames in [100, 250] {
        play_until(&mut players, |[far, _]| far.frames() > frames);
        link.cut();
    }
    play_until(&mut players, |[far, _]| far.frames() > 450 || far.is_over());
    players[1].duel.resign();
    play_until(&mut players, |players| players.iter().all(Duelist::is_over));

    let record = players[0].record();
    assert_eq!(
        (record.ended, record.winner),
        (Ended::Resigned, Some(players[0].seat()))
    );
}

#[test]
fn a_player_who_crashes_is_taken_back_to_their_match() {
    let node = Node::start();
    let accounts = [node.sign_in("Crashes"), node.sign_in("Waits")];
    let mut players = accounts
        .each_ref()
        .map(|account| account.queue(Style::Idle));
    play_until(&mut players, |[first, _]| first.frames() > 30);
    let seat = players[0].seat();
    players[0] = accounts[0].queue(Style::Idle);
    players[0].is_frozen = true;
    play_until(&mut players, |[_, waits]| {
        waits.duel.hold().is_some_and(|hold| hold.seat == seat)
    });

    players[0].is_frozen = false;
    play_until(&mut players, |[first, waits]| {
        first.frames() > 130 && waits.duel.hold().is_none()
    });
    players[1].duel.resign();
    play_until(&mut players, |players| players.iter().all(Duelist::is_over));
    let (record, replay) = players[0].duel.verdict().unwrap();
    assert_eq!(record.winner, Some(seat));
    assert!(
        Signatures::read(replay)
            .unwrap()
            .unwrap()
            .is_signed_to_end(seat)
    );
}

#[test]
fn a_player_gets_back_in_while_the_database_fails() {
    let node = Node::start();
    let link = Link::default();
    let mut players = [
        Duelist::new(
            node.sign_in("Cut").credentials(),
            entry(),
            link.clone(),
            Style::Idle,
        ),
        node.sign_in("Other").queue(Style::Idle),
    ];
    play_until(&mut players, |[cut, _]| cut.frames() > 10);
    node.execute("ALTER TABLE sessions RENAME TO out_of_reach");
    link.cut();
    play_until(&mut players, |[cut, _]| cut.frames() > 100 || cut.is_over());
    assert!(players[0].is_playing());
}

/// As when the proxy in front of it dies.
#[test]
fn nobody_loses_when_every_connection_breaks_at_once() {
    let node = Node::with(Options {
        grace_seconds: 3.0,
        ..Options::default()
    });
    let mut players =
        ["North", "East", "South", "West"].map(|name| node.sign_in(name).queue(Style::Idle));
    play_until(&mut players, |players| {
        players.iter().all(|it| it.frames() > 10)
    });
    drop(players);

    let stored = || node.get("/api/matches").json::<Page<Match>>().items;
    wait_until(|| stored().len() == 2);
    assert!(stored().iter().all(|record| record.ended == Ended::Void));
}

#[test]
fn a_blocked_player_is_passed_over_for_someone_else() {
    let node = Node::start();
    let accounts = ["Blocker", "Blocked", "Third"].map(|name| node.sign_in(name));
    assert_eq!(
        accounts[0].send("PUT", "/api/blocks/Blocked", &[]).status,
        204
    );
    let mut players = accounts
        .each_ref()
        .map(|account| account.queue(Style::Idle));
    players[2].is_frozen = true;
    play_until(&mut players, |players| {
        assert!(!players[0].is_playing());
        matches!(players[0].duel.stage(), DuelStage::Queued(status) if status.players == 2)
    });

    players[2].is_frozen = false;
    play_until(&mut players, |players| players[2].is_playing());
    assert!(!(players[0].is_playing() && players[1].is_playing()));
}

#[test]
fn a_bot_queues_only_where_bots_are_allowed() {
    let bot = Entry {
        is_bot: true,
        ..entry()
    };
    for allow_bots in [false, true] {
        let node = Node::with(Options {
            allow_bots,
            ..Options::default()
        });
        let credentials = node.sign_in("Bot").credentials();
        let mut players = [Duelist::new(credentials, bot, Link::default(), Style::Idle)];
        play_until(&mut players, |[bot]| {
            bot.error.is_some() || bot.duel.stage() != DuelStage::Connecting
        });
        assert_eq!(players[0].refusal(), (!allow_bots).then_some("no_bots"));
    }
}

#[test]
fn a_league_that_is_stopped_voids_its_matches_and_keeps_their_replays() {
    let node = Node::start();
    let database = node.database.clone();
    let mut players = ["One", "Two"].map(|name| node.sign_in(name).queue(Style::Idle));
    play_until(&mut players, |[one, _]| one.frames() > 30);
    let stopping = std::thread::spawn(|| drop(node));
    play_until(&mut players, |players| players.iter().all(Duelist::is_over));
    stopping.join().unwrap();

    let (record, replay) = players[0].duel.verdict().unwrap();
    assert_eq!(
        (record.ended, replay.ending()),
        (Ended::Void, Some(Ending::Interrupted))
    );
    assert!(replay.frames() > 30);
    let node = Node::on(&database, Options::default());
    let file = node.get(&format!("/api/replays/{}", record.id)).body;
    assert_eq!(file, replay.to_bytes().unwrap());
    assert_eq!(node.player("One").rating, 1500.0);
}
