//! Bots that play ranked matches, cheaply enough for hundreds to share a core.
//!
//! The game's own client rolls back, which would take most of that core and delay the measurements.
//! Here both players of a match share one copy of the game instead, and write their ticks by hand.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use twinwell_analysis::next_hole;
use twinwell_bot::{Bot, Cpu};
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    live::{Reply, ReplyReader, Request, SOCKET_PATH, Seated},
};
use twinwell_netplay::Witnessed;
use twinwell_replay::{
    Replay,
    signing::{Secret, SecretKey, Signatures},
};
use twinwell_sim::{Game, Input};

use crate::{
    common::{SignedIn, duelist::entry},
    network::Network,
};

const PIECES_PER_SECOND: f64 = 2.5;

pub(crate) struct Players {
    players: Vec<Player>,
    tables: Vec<Table>,
    /// By match id.
    table_indices: HashMap<String, usize>,
    pub(crate) stalled_frames: u32,
}

struct Player {
    key: SecretKey,
    match_id: String,
    place: Option<Place>,
    sent_frames: u32,
    received_frames: u32,
}

struct Place {
    table: usize,
    seat: usize,
    start: Instant,
}

struct Table {
    replay: Replay<Game>,
    game: Game,
    signatures: Signatures,
    /// For each seat that has been taken: its player's index, bot and secret.
    seats: [Option<(usize, Cpu, Secret)>; 2],
}

impl Players {
    /// Each player's index is that of its end of the network.
    pub(crate) fn queue(accounts: &[SignedIn], network: &mut Network) -> Self {
        let mut players = Vec::new();
        for account in accounts {
            let index = network.open(&account.socket_url(SOCKET_PATH));
            let hello = Request::Hello {
                protocol: PROTOCOL_VERSION,
                rules_version: Game::VERSION,
                token: Some(account.token.clone()),
            };
            let queue = Request::Queue {
                entry: entry(),
                waited_seconds: 0,
            };
            network.send(index, hello.to_bytes());
            network.send(index, queue.to_bytes());
            players.push(Player {
                key: account.key.clone(),
                match_id: String::new(),
                place: None,
                sent_frames: 0,
                received_frames: 0,
            });
        }
        Self {
            players,
            tables: Vec::new(),
            table_indices: HashMap::new(),
            stalled_frames: 0,
        }
    }

    pub(crate) fn are_all_playing(&self) -> bool {
        self.players.iter().all(|player| player.sent_frames > 0)
    }

    /// Reads one player's replies, and sends its next input.
    pub(crate) fn take_turn(&mut self, index: usize, network: &mut Network) {
        while let Some(message) = network.ends[index].unread.pop_front() {
            match ReplyReader::default().read(&message).unwrap() {
                Reply::Ping(number) => network.send(index, Request::Pong(number).to_bytes()),
                Reply::GoTo { match_id, .. } => {
                    self.players[index].match_id.clone_from(&match_id);
                    let has_match = false;
                    network.send(
                        index,
                        Request::Enter {
                            match_id,
                            has_match,
                        }
                        .to_bytes(),
                    );
                }
                Reply::Seated(seated) => self.sit_down(index, &seated, network),
                // Each of the opponent's ticks has one input, and leads to one of these.
                Reply::Tick(_) => self.players[index].received_frames += 1,
                Reply::Queued(_) | Reply::Hold(_) => {}
                _ => panic!("a match has ended early"),
            }
        }

        let player = &mut self.players[index];
        let Some(place) = &player.place else {
            return;
        };
        let table = &mut self.tables[place.table];
        if Instant::now() < place.start || table.seats.iter().any(Option::is_none) {
            return;
        }
        if player.sent_frames >= player.received_frames + Game::WINDOW_FRAMES {
            self.stalled_frames += 1;
            return;
        }
        if table.replay.frames() == player.sent_frames {
            table.play_frame();
        }
        let tick = player.tick(table.replay.input(place.seat, player.sent_frames));
        network.send_timed(index, Request::Tick(tick).to_bytes());
        player.sent_frames += 1;

        if player.sent_frames.is_multiple_of(Game::FRAMES_PER_SECOND) {
            let frames = player.sent_frames.min(player.received_frames);
            let signed = table
                .signatures
                .sign(&table.replay, place.seat, frames, &player.key);
            network.send(index, Request::Endorse(signed).to_bytes());
        }
    }

    fn sit_down(&mut self, index: usize, seated: &Seated, network: &mut Network) {
        let game =
            Witnessed::<Game>::enter(&seated.handover, Duration::ZERO, Duration::ZERO).unwrap();
        let (session, player) = (game.session(), &mut self.players[index]);
        let table = self.table_indices.entry(player.match_id.clone());
        let table = *table.or_insert_with(|| {
            self.tables.push(Table {
                replay: session.replay().clone(),
                game: *session.state(),
                signatures: Signatures::read(session.replay()).unwrap().unwrap(),
                seats: [None, None],
            });
            self.tables.len() - 1
        });
        player.place = Some(Place {
            table,
            seat: session.seat(),
            start: Instant::now() + session.next_frame().end,
        });

        let seats = &mut self.tables[table].seats;
        let cpu = Cpu::new(Bot::Classic, PIECES_PER_SECOND, index as u32);
        seats[session.seat()] = Some((index, cpu, seated.secret));
        if let [Some((first, ..)), Some((second, ..))] = seats {
            network.ends[*first].opponent = Some(*second);
            network.ends[*second].opponent = Some(*first);
        }
    }
}

impl Player {
    /// A tick with one input, laid out as in `docs/protocol.md`.
    fn tick(&self, input: Input) -> Vec<u8> {
        let [low, high] = (self.sent_frames as u16).to_le_bytes();
        let acknowledged = self.received_frames.wrapping_sub(self.sent_frames) as u8;
        let mut tick = vec![0x80, low, high, acknowledged];
        if input == Input::default() {
            tick.push(1);
        } else {
            tick.push(0x80);
            twinwell_codec::append(&input, &mut tick).unwrap();
            tick.push(0);
        }
        tick
    }
}

impl Table {
    fn play_frame(&mut self) {
        let header = self.replay.header();
        let inputs = [0, 1].map(|seat| {
            let (_, cpu, secret) = self.seats[seat].as_mut().unwrap();
            let mut input = cpu.input(&header.setup, &self.game, seat);
            if !input.edges().is_empty() {
                input.set_hole(next_hole(secret, header.seed, &self.game, seat));
            }
            input
        });
        self.game.step(&header.setup, &inputs, &mut |_| {});
        self.replay.push(&inputs, &self.game);
    }
}
