//! Clients that cheat in a ranked duel. None gains by it, and the honest opponent wins.

use twinwell_analysis::Provenance;
use twinwell_core::Simulation;
use twinwell_league::Options;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    http::{Ended, LiveMatch, Match, Page},
    live::{Reply, ReplyReader, Request, SOCKET_PATH},
};
use twinwell_league_client::live::{Connector, DuelStage, Socket, SocketEvent};
use twinwell_replay::Ending;
use twinwell_sim::Game;

use crate::common::{
    Client, Node, SignedIn,
    duelist::{Duelist, Style, entry, play_until, wait_until},
    wire::Link,
};

fn strict_league() -> Node {
    Node::with(Options {
        grace_seconds: 2.0,
        ..Options::default()
    })
}

fn start_match(node: &Node, cheating: Style) -> [Duelist; 2] {
    let mut players = [
        node.sign_in("Honest").queue(Style::Idle),
        node.sign_in("Cheater").queue(cheating),
    ];
    play_until(&mut players, |players| {
        players.iter().all(Duelist::is_playing)
    });
    players
}

#[track_caller]
fn assert_honest_player_wins(node: &Node, players: &mut [Duelist], ended: Ended) {
    play_until(&mut &mut *players, |players| players[0].is_over());
    let seat = players[0].seat();
    let (record, replay) = players[0].duel.verdict().unwrap();
    assert_eq!((record.ended, record.winner), (ended, Some(seat)));
    assert_eq!(replay.ending(), Some(Ending::Forfeit(1 - seat as u8)));
    replay.verify().unwrap();
    assert_eq!(Provenance::of(replay).problem(), None);
    let (honest, cheater) = (node.player("Honest"), node.player("Cheater"));
    assert_eq!(
        [honest.wins, honest.losses, cheater.wins, cheater.losses],
        [1, 0, 0, 1]
    );
}

/// Speaks the protocol by hand.
struct Raw(Box<dyn Socket>);

impl Raw {
    fn connect(league: &Client, token: Option<&str>) -> Self {
        let mut raw = Self(Link::default().connect(&league.socket_url(SOCKET_PATH)));
        raw.send(&Request::Hello {
            protocol: PROTOCOL_VERSION,
            rules_version: Game::VERSION,
            token: token.map(String::from),
        });
        raw
    }

    fn queue(player: &SignedIn) -> Self {
        let mut raw = Self::connect(player, Some(&player.token));
        raw.send(&Request::Queue {
            entry: entry(),
            waited_seconds: 0,
        });
        raw
    }

    fn send(&mut self, request: &Request) {
        self.0.send(request.to_bytes());
    }

    /// An error once the connection has ended.
    fn poll(&mut self) -> Result<Option<Reply>, String> {
        match self.0.poll() {
            Some(SocketEvent::Closed(reason)) => Err(reason),
            Some(SocketEvent::Message(message)) => {
                let reply = ReplyReader::default().read(&message);
                if let Some(Reply::Ping(number)) = reply {
                    self.send(&Request::Pong(number));
                }
                Ok(reply)
            }
            Some(SocketEvent::Opened) | None => Ok(None),
        }
    }

    fn refusal(&mut self) -> String {
        let mut code = None;
        wait_until(|| {
            if let Some(Reply::Refused(problem)) = self.poll().unwrap() {
                code = Some(problem.code);
            }
            code.is_some()
        });
        code.unwrap()
    }
}

#[test]
fn picking_a_hole_loses() {
    let node = strict_league();
    let mut players = start_match(&node, Style::PicksHoles);
    assert_honest_player_wins(&node, &mut players, Ended::Cheated);
}

#[test]
fn an_impossible_input_loses() {
    let node = strict_league();
    let mut players = start_match(&node, Style::FakesGarbage);
    assert_honest_player_wins(&node, &mut players, Ended::Cheated);
}

#[test]
fn stalling_loses_even_if_the_opponent_then_gives_up_waiting() {
    let node = strict_league();
    let mut players = start_match(&node, Style::Idle);
    play_until(&mut players, |[honest, _]| honest.frames() > 30);
    players[1].is_frozen = true;
    play_until(&mut players, |[honest, _]| honest.duel.hold().is_some());
    wait_until(|| node.player("Cheater").losses == 1);
    assert_honest_player_wins(&node, &mut players, Ended::TimedOut);
}

#[test]
fn leaving_on_seeing_the_seed_loses() {
    let node = strict_league();
    let [honest, cheater] = start_match(&node, Style::Idle);
    assert_eq!(cheater.frames(), 0);
    drop(cheater);
    assert_honest_player_wins(&node, &mut [honest], Ended::TimedOut);
}

#[test]
fn a_malformed_tick_loses_and_never_reaches_the_opponent() {
    let node = strict_league();
    let mut players = [node.sign_in("Honest").queue(Style::Idle)];
    let mut cheater = Raw::queue(&node.sign_in("Cheater"));
    play_until(&mut players, |_| match cheater.poll().unwrap() {
        Some(Reply::GoTo { match_id, .. }) => {
            let has_match = false;
            cheater.send(&Request::Enter {
                match_id,
                has_match,
            });
            false
        }
        reply => matches!(reply, Some(Reply::Seated(_))),
    });
    cheater.send(&Request::Tick(vec![0x80, 0, 0, 0, 0x81, 1, 0xFF, 0]));
    assert_honest_player_wins(&node, &mut players, Ended::Cheated);
    assert_eq!(players[0].duel.session().unwrap().stats().rollbacks, 0);
}

#[test]
fn asking_for_the_match_again_and_again_ends_the_connection() {
    let node = Node::start();
    let mut players = [node.sign_in("Honest").queue(Style::Idle)];
    let mut cheater = Raw::queue(&node.sign_in("Cheater"));
    let mut enter = None;
    let mut handovers = 0;
    play_until(&mut players, |_| {
        match cheater.poll() {
            Err(_) => return true,
            Ok(Some(Reply::GoTo { match_id, .. })) => {
                let has_match = false;
                enter = Some(Request::Enter {
                    match_id,
                    has_match,
                });
            }
            Ok(Some(Reply::Seated(_))) => handovers += 1,
            Ok(_) => return false,
        }
        cheater.send(enter.as_ref().unwrap());
        false
    });
    assert!(handovers <= 2, "{handovers}");
}

#[test]
fn not_turning_up_shows_no_seed_and_puts_the_opponent_back_in_the_queue() {
    let node = Node::start();
    let mut players = [node.sign_in("Honest").queue(Style::Idle)];
    let mut dodger = Raw::queue(&node.sign_in("Dodger"));
    let mut was_paired = false;
    play_until(&mut players, |[honest]| {
        assert!(!matches!(dodger.poll().unwrap(), Some(Reply::Seated(_))));
        was_paired |= honest.duel.stage() == DuelStage::Paired;
        was_paired && matches!(honest.duel.stage(), DuelStage::Queued(_))
    });
    assert!(
        node.get("/api/matches")
            .json::<Page<Match>>()
            .items
            .is_empty()
    );
}

#[test]
fn walking_out_a_third_time_bars_the_queue_for_a_while() {
    let node = strict_league();
    let accounts = [node.sign_in("Honest"), node.sign_in("Cheater")];
    for _ in 0..3 {
        let mut players = [
            accounts[0].queue(Style::Idle),
            accounts[1].queue(Style::FakesGarbage),
        ];
        play_until(&mut players, |players| players.iter().all(Duelist::is_over));
    }
    assert_eq!(Raw::queue(&accounts[1]).refusal(), "timed_out");
    let mut players = [accounts[0].queue(Style::Idle)];
    play_until(&mut players, |[honest]| {
        matches!(honest.duel.stage(), DuelStage::Queued(_))
    });
}

#[test]
fn nobody_takes_another_players_seat() {
    let node = Node::start();
    let mut players = start_match(&node, Style::Idle);
    let live: Page<LiveMatch> = node.get("/api/live").json();
    let stranger = node.sign_in("Stranger");
    let cases = [
        (Some(&stranger.token[..]), "not_yours"),
        (Some("guessed"), "signed_out"),
        (None, "signed_out"),
    ];
    for (token, code) in cases {
        let mut raw = Raw::connect(&node, token);
        raw.send(&Request::Resign);
        raw.send(&Request::Enter {
            match_id: live.items[0].id.clone(),
            has_match: false,
        });
        raw.send(&Request::Resign);
        assert_eq!(raw.refusal(), code);
    }
    play_until(&mut players, |players| {
        players[0].frames() > 30 || players[0].is_over()
    });
    assert!(players.iter().all(Duelist::is_playing));
}

#[test]
fn a_flood_or_an_oversize_message_ends_the_connection() {
    let node = Node::start();
    for (count, bytes) in [(5000, 10), (1, 9000)] {
        let mut raw = Raw::connect(&node, None);
        for _ in 0..count {
            raw.send(&Request::Tick(vec![0; bytes]));
        }
        wait_until(|| raw.poll().is_err());
    }
}
