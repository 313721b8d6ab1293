//! `kill -9` of real nodes, alone and beside others.

use std::time::{Duration, Instant};

use twinwell_core::Mulberry32;
use twinwell_league_api::http::{Ended, LiveMatch, Match, Page};
use twinwell_league_client::live::DuelStage;
use twinwell_replay::Ending;

use crate::common::{
    Database, Process,
    duelist::{Duelist, Style, entry, play_until, wait_until},
    wire::Link,
};

/// Players resign as soon as they are seated, so a kill may land at any step of storing a result.
#[test]
fn no_acknowledged_result_is_lost_and_none_counts_twice() {
    let database = Database::new();
    let mut node = Process::start(&database, &[]);
    let mut rng = Mulberry32::new(15);
    let mut names = Vec::new();
    let mut acknowledged = Vec::new();
    for life in 0..4 {
        // The last life's players may be seated until their matches are voided.
        let new_names: Vec<_> = "abcdefgh"
            .chars()
            .map(|it| format!("Life{life}{it}"))
            .collect();
        let accounts: Vec<_> = new_names.iter().map(|name| node.sign_in(name)).collect();
        names.extend(new_names);
        let mut players: Vec<_> = accounts.iter().map(|it| it.queue(Style::Idle)).collect();
        let enough = acknowledged.len() + 3;
        let mut kill_at = None;
        play_until(&mut players, |players| {
            for (player, account) in players.iter_mut().zip(&accounts) {
                player.duel.resign();
                if player.is_over() {
                    acknowledged.push(player.record().clone());
                    *player = account.queue(Style::Idle);
                }
            }
            if acknowledged.len() >= enough && players.iter().any(Duelist::is_playing) {
                kill_at.get_or_insert(Instant::now() + Duration::from_millis(rng.below(20).into()));
            }
            kill_at.is_some_and(|time| Instant::now() >= time)
        });
        drop(node);
        node = Process::start(&database, &[]);
    }

    wait_until(|| {
        node.get("/api/live")
            .json::<Page<LiveMatch>>()
            .items
            .is_empty()
    });
    let stored: Page<Match> = node.get("/api/matches?limit=100").json();
    assert_eq!(stored.next, None);
    for record in &acknowledged {
        assert_eq!(record.ended, Ended::Resigned);
        assert_eq!(stored.items.iter().filter(|it| *it == record).count(), 1);
    }
    for name in names {
        let mut rating = 1500.0;
        let mut results = 0;
        for record in stored
            .items
            .iter()
            .rev()
            .filter(|it| it.ended != Ended::Void)
        {
            if let Some(seat) = record.players.iter().find(|seat| seat.name == name) {
                assert_eq!(seat.rating_before, rating);
                rating = seat.rating_after;
                results += 1;
            }
        }
        let player = node.player(&name);
        assert_eq!(
            (player.wins + player.losses, player.rating),
            (results, rating)
        );
    }
}

#[test]
fn two_nodes_pair_across_each_other_and_killing_one_voids_only_its_own_matches() {
    let database = Database::new();
    let mut nodes = vec![
        Process::start(&database, &[]),
        Process::start(&database, &[]),
    ];
    let hosts_a_match = |node: &Process| node.get("/metrics").text().contains("live_matches 1");

    // Both sign in on the first node, and the second's token works on the other.
    let mut players = vec![nodes[0].sign_in("Left").queue(Style::Idle)];
    let mut credentials = nodes[0].sign_in("Right").credentials();
    credentials.league.clone_from(&nodes[1].url);
    players.push(Duelist::new(
        credentials,
        entry(),
        Link::default(),
        Style::Idle,
    ));
    play_until(&mut players, |players| {
        players.iter().all(|it| it.frames() > 30)
    });

    let doomed = nodes.iter().position(hosts_a_match).unwrap();
    let survivor = nodes.remove(1 - doomed);
    players.extend(["Third", "Fourth"].map(|name| survivor.sign_in(name).queue(Style::Idle)));
    play_until(&mut players, |players| {
        players.iter().all(|it| it.frames() > 30)
    });
    assert!(hosts_a_match(&survivor));
    drop(nodes);

    // The player who knows only the dead node's address waits on.
    let told = 1 - doomed;
    play_until(&mut players, |players| players[told].is_over());
    let (record, replay) = players[told].duel.verdict().unwrap();
    assert_eq!((record.ended, record.winner), (Ended::Void, None));
    assert_eq!(replay.ending(), Some(Ending::Interrupted));
    replay.verify().unwrap();
    assert_eq!(players[doomed].duel.stage(), DuelStage::Playing);
    assert_eq!(players[doomed].error, None);
    assert_eq!(survivor.player("Left").rating, 1500.0);

    assert!(players[2].is_playing() && players[2].frames() > 300);
    players[3].duel.resign();
    play_until(&mut players, |players| players[2].is_over());
    assert_eq!(survivor.player("Third").wins, 1);
}
