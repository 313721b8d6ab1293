//! The fake league's websocket. It pairs the first two who ask, and netplay's witness does the rest.

use std::{cell::RefCell, collections::VecDeque, mem, rc::Rc, time::Duration};

use serde_json::{from_value, json};
use twinwell_league_api::{
    http::{Ended, LivePlayer, Match},
    live::{Entry, Hold, QueueStatus, Reply, Request, Seated},
    ranked::duel_setup,
};
use twinwell_league_client::live::{Connector, Socket, SocketEvent};
use twinwell_netplay::{Verdict, Witness};
use twinwell_play::{Header, Replay};
use twinwell_replay::signing::{Secret, Signatures, Signer};
use twinwell_sim::Game;

use super::{
    api::{DATE, Records},
    run::Run,
};

const MATCH_ID: &str = "m7h2d5rw";
const GRACE: Duration = Duration::from_secs(20);
const STAKE: f64 = 17.0;

#[derive(Default)]
pub(super) struct Duels {
    now: Duration,
    connections: Vec<Connection>,
    /// Each is an index into the league's players, and their entry.
    queue: Vec<(usize, Entry)>,
    duel: Option<Duel>,
}

#[derive(Default)]
struct Connection {
    /// `None` for a spectator.
    player: Option<usize>,
    requests: Vec<Request>,
    replies: VecDeque<Vec<u8>>,
    /// For a spectator: how many frames they have.
    watched_frames: Option<u32>,
    run: Option<Run>,
}

struct Duel {
    players: [usize; 2],
    witness: Witness<Game>,
    signatures: Signatures,
}

impl Duels {
    pub(super) fn advance(&mut self, step: Duration, records: &mut Records) {
        self.now += step;
        if records.is_down {
            return;
        }
        for index in 0..self.connections.len() {
            self.connections[index].send(Reply::Ping(0));
            for request in mem::take(&mut self.connections[index].requests) {
                self.on_request(index, request, records);
            }
        }
        if let [first, second] = self.queue[..] {
            self.queue.clear();
            self.duel = Some(Duel::new([first, second], records, self.now));
            for player in [first.0, second.0] {
                self.send_to(player, go_to_match());
            }
        }
        self.follow_duel(records);
    }

    fn on_request(&mut self, index: usize, request: Request, records: &mut Records) {
        let connection = &mut self.connections[index];
        let seat = self.duel.as_ref().and_then(|duel| {
            let mut players = duel.players.iter();
            players.position(|&player| Some(player) == connection.player)
        });
        match (request, self.duel.as_mut(), seat) {
            (Request::Hello { token, .. }, ..) => {
                connection.player = token.as_ref().and_then(|token| records.owner_of(token));
                if token.is_some() && connection.player.is_none() {
                    let problem = json!({ "code": "signed_out", "message": "sign in again" });
                    connection.send(Reply::Refused(from_value(problem).unwrap()));
                }
            }
            (
                Request::StartRun {
                    number,
                    mode,
                    entry,
                },
                ..,
            ) => {
                if let Some(player) = connection.player {
                    let (run, ticket) = Run::issue(number, mode, entry, &records.players[player]);
                    connection.run = Some(run);
                    connection.send(ticket);
                }
            }
            (
                Request::RunInputs {
                    inputs,
                    endorsement,
                },
                ..,
            ) => {
                let run = connection.run.as_mut().unwrap();
                if let Some(verdict) = run.play(&inputs, endorsement, records) {
                    connection.send(verdict);
                }
            }
            (Request::Queue { .. }, _, Some(_)) => connection.send(go_to_match()),
            (Request::Queue { entry, .. }, ..) => {
                self.queue.push((connection.player.unwrap(), entry));
                connection.send(Reply::Queued(QueueStatus {
                    players: 3,
                    rating_range: Some(140),
                    ping_ms: 24,
                }));
            }
            (
                Request::Enter {
                    has_match: false, ..
                },
                Some(duel),
                Some(seat),
            ) => {
                connection.send(Reply::Seated(Seated {
                    handover: duel.witness.hand_over(seat, self.now).unwrap(),
                    secret: secret(seat),
                    players: duel.live_players(records),
                    round_trip_ms: 20,
                }));
            }
            (Request::Tick(tick), Some(duel), Some(seat)) => {
                let has_news = duel.witness.on_tick(seat, &tick, self.now, |_| Ok(()));
                let opponent = duel.players[1 - seat];
                if has_news {
                    let tick = duel.witness.tick_for(1 - seat, self.now);
                    self.send_to(opponent, Reply::Tick(tick));
                }
            }
            (Request::Resign, Some(duel), Some(seat)) => {
                duel.witness.decide(Verdict::Resigned(seat))
            }
            (Request::Watch { .. }, Some(duel), _) => {
                connection.watched_frames = Some(duel.witness.replay().frames());
                connection.send(Reply::Snapshot {
                    replay: duel.witness.replay().to_bytes().unwrap(),
                    players: duel.live_players(records),
                });
            }
            _ => {}
        }
    }

    fn follow_duel(&mut self, records: &mut Records) {
        let Some(duel) = &mut self.duel else {
            return;
        };
        duel.witness.update(self.now);
        let verdict = duel
            .witness
            .verdict()
            .map(|verdict| duel.record(verdict, records));
        let hold = duel.witness.hold().map(|hold| Hold {
            seat: hold.seat,
            grace_left_ms: hold.grace_left.as_millis() as u64,
        });
        let replay = duel.witness.replay();
        for connection in &mut self.connections {
            if let Some(watched) = &mut connection.watched_frames {
                let new = mem::replace(watched, replay.frames())..replay.frames();
                let frames = new.map(|frame| [0, 1].map(|seat| replay.input(seat, frame)));
                connection.send(Reply::Frames(frames.collect()));
            }
            connection.send(verdict.clone().unwrap_or(Reply::Hold(hold)));
        }
        if verdict.is_some() {
            self.duel = None;
        }
    }

    fn send_to(&mut self, player: usize, reply: Reply) {
        let mut newest_first = self.connections.iter_mut().rev();
        let connection = newest_first.find(|it| it.player == Some(player));
        connection.unwrap().send(reply);
    }
}

impl Duel {
    fn new(pair: [(usize, Entry); 2], records: &Records, now: Duration) -> Self {
        let players = pair.map(|(player, _)| &records.players[player]);
        let mut header = Header::new(duel_setup(pair.map(|(_, entry)| entry.handling)), 7);
        header.names = players.map(|player| player.name.clone()).into();
        let signers =
            [0, 1].map(|seat| Signer::new(players[seat].id, pair[seat].1.is_bot, &secret(seat)));
        let signatures = Signatures::new(&header, signers.into()).unwrap();
        let mut replay = Replay::new(header).unwrap();
        signatures.attach(&mut replay).unwrap();
        Self {
            players: pair.map(|(player, _)| player),
            witness: Witness::new(
                replay,
                now,
                now + Duration::from_millis(200),
                GRACE,
                [Duration::ZERO; 2],
            ),
            signatures,
        }
    }

    fn live_players(&self, records: &Records) -> Vec<LivePlayer> {
        let players = self.players.map(|player| LivePlayer {
            is_bot: false,
            name: records.players[player].name.clone(),
            rating: records.players[player].rating,
            rounds: 0,
        });
        players.into()
    }

    fn record(&mut self, verdict: Verdict, records: &mut Records) -> Reply {
        let (ended, loser) = match verdict {
            Verdict::Resigned(loser) => (Ended::Resigned, loser),
            Verdict::TimedOut(loser) => (Ended::TimedOut, loser),
            other => panic!("no test ends a match as {other:?}"),
        };
        let players = [0, 1].map(|seat| {
            self.signatures.reveal(seat, secret(seat)).unwrap();
            let player = &mut records.players[self.players[seat]];
            let before = player.rating;
            player.rating += if seat == loser { -STAKE } else { STAKE };
            json!({ "name": player.name, "rounds": 0, "rating_before": before, "rating_after": player.rating })
        });
        let mut replay = self.witness.replay().clone();
        self.signatures
            .countersign(&replay, &records.key())
            .unwrap();
        self.signatures.attach(&mut replay).unwrap();
        let record = json!({
            "id": MATCH_ID, "date": DATE, "frames": replay.frames(), "ended": ended,
            "winner": 1 - loser, "players": players,
        });

        let (record, replay): (Match, _) =
            (from_value(record).unwrap(), replay.to_bytes().unwrap());
        records.matches.insert(0, record.clone());
        records.replays.insert(MATCH_ID.into(), replay.clone());
        Reply::Verdict { record, replay }
    }
}

fn secret(seat: usize) -> Secret {
    Secret::from_bytes([seat as u8; 32])
}

fn go_to_match() -> Reply {
    Reply::GoTo {
        match_id: MATCH_ID.into(),
        node: None,
    }
}

impl Connection {
    fn send(&mut self, reply: Reply) {
        self.replies.extend(reply.to_messages());
    }
}

pub(super) struct Dial(pub(super) Rc<RefCell<Duels>>);

impl Connector for Dial {
    fn connect(&mut self, url: &str) -> Box<dyn Socket> {
        assert_eq!(url, "wss://league.test/api/socket");
        let connections = &mut self.0.borrow_mut().connections;
        connections.push(Connection::default());
        Box::new(Wire {
            duels: self.0.clone(),
            index: connections.len() - 1,
        })
    }
}

struct Wire {
    duels: Rc<RefCell<Duels>>,
    index: usize,
}

impl Socket for Wire {
    fn send(&mut self, message: Vec<u8>) {
        let connection = &mut self.duels.borrow_mut().connections[self.index];
        connection.requests.extend(Request::from_bytes(&message));
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        let connection = &mut self.duels.borrow_mut().connections[self.index];
        connection.replies.pop_front().map(SocketEvent::Message)
    }
}
