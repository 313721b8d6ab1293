//! Keeps a websocket to a league up: says hello, answers pings, and connects again when it is lost.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    live::{Reply, ReplyReader, Request, SOCKET_PATH},
};
use twinwell_replay::signing::SecretKey;
use twinwell_sim::Game;

use super::{
    error::LiveError,
    socket::{Connector, Socket, SocketEvent},
};

/// The league pings once a second, so a connection that is silent for this long is lost.
const SILENCE: Duration = Duration::from_secs(4);
/// A player is shown that the league cannot be heard.
const NOTICEABLE_SILENCE: Duration = Duration::from_millis(1500);
const PAUSE_BEFORE_RETRY: Duration = Duration::from_millis(500);
/// With nothing at stake, we give up on a league that is silent for this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// A player who has signed in to a league.
#[derive(Clone)]
pub struct Credentials {
    /// The league's address, such as `https://league.example`.
    pub league: String,
    pub token: String,
    pub key: SecretKey,
}

pub(super) struct Line {
    connector: Box<dyn Connector>,
    token: Option<String>,
    /// The league's address, and then that of the node that has our match, if that is another.
    addresses: Vec<String>,
    /// Which of those we use now, or try next.
    current: usize,
    state: State,
    /// When we last heard the league, or first tried to.
    last_heard: Option<Duration>,
    last_poll: Duration,
    last_problem: String,
}

enum State {
    Down { retry_at: Duration },
    Up(Connection),
}

struct Connection {
    socket: Box<dyn Socket>,
    reader: ReplyReader,
    lost_at: Duration,
}

pub(super) enum Event {
    /// There is a new connection, on which the league knows nothing of what we want.
    Connected,
    Reply(Reply),
}

impl Line {
    pub(super) fn new(connector: Box<dyn Connector>, league: &str, token: Option<String>) -> Self {
        Self {
            connector,
            token,
            addresses: vec![league.into()],
            current: 0,
            state: State::Down {
                retry_at: Duration::ZERO,
            },
            last_heard: None,
            last_poll: Duration::ZERO,
            last_problem: "it does not answer".into(),
        }
    }

    /// A request that is made while the line is down is dropped.
    pub(super) fn send(&mut self, request: &Request) {
        if let State::Up(connection) = &mut self.state {
            connection.socket.send(request.to_bytes());
        }
    }

    /// Connects to one node. If that fails, the league's own address gets every other try.
    pub(super) fn move_to(&mut self, node: String) {
        self.addresses.truncate(1);
        self.addresses.push(node);
        self.current = 1;
        self.hang_up();
    }

    /// Closes the connection. The next poll makes another.
    fn hang_up(&mut self) {
        self.state = State::Down {
            retry_at: Duration::ZERO,
        };
    }

    /// Hangs up, and forgets how long the league has been silent.
    pub(super) fn reset(&mut self) {
        self.hang_up();
        self.last_heard = None;
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.silence() > NOTICEABLE_SILENCE
    }

    /// Fails if the league has been silent for too long to wait any longer.
    pub(super) fn check_patience(&self) -> Result<(), LiveError> {
        if self.silence() > PATIENCE {
            return Err(LiveError::Unreachable(self.last_problem.clone()));
        }
        Ok(())
    }

    pub(super) fn poll(&mut self, now: Duration) -> Result<Option<Event>, LiveError> {
        self.last_heard.get_or_insert(now);
        self.last_poll = now;
        let connection = match &mut self.state {
            State::Down { retry_at } if now < *retry_at => return Ok(None),
            State::Down { .. } => {
                self.connect(now);
                return Ok(Some(Event::Connected));
            }
            State::Up(connection) => connection,
        };

        let problem = loop {
            match connection.socket.poll() {
                None if now < connection.lost_at => return Ok(None),
                None => break "it does not answer".into(),
                Some(SocketEvent::Closed(reason)) => break reason,
                Some(SocketEvent::Opened) => connection.lost_at = now + SILENCE,
                Some(SocketEvent::Message(message)) => {
                    connection.lost_at = now + SILENCE;
                    self.last_heard = Some(now);
                    match connection.reader.read(&message) {
                        None => {}
                        Some(Reply::Ping(number)) => {
                            connection.socket.send(Request::Pong(number).to_bytes());
                        }
                        Some(Reply::Refused(problem)) => return Err(problem.into()),
                        Some(reply) => return Ok(Some(Event::Reply(reply))),
                    }
                }
            }
        };
        debug!(problem, "the connection to the league is lost");
        self.last_problem = problem;
        self.current = (self.current + 1) % self.addresses.len();
        self.state = State::Down {
            retry_at: now + PAUSE_BEFORE_RETRY,
        };
        Ok(None)
    }

    fn connect(&mut self, now: Duration) {
        let address = self.addresses[self.current].trim_end_matches('/');
        // `http` becomes `ws`, and `https` becomes `wss`.
        let url = address.replacen("http", "ws", 1) + SOCKET_PATH;
        self.state = State::Up(Connection {
            socket: self.connector.connect(&url),
            reader: ReplyReader::default(),
            lost_at: now + SILENCE,
        });
        self.send(&Request::Hello {
            protocol: PROTOCOL_VERSION,
            rules_version: Game::VERSION,
            token: self.token.clone(),
        });
    }

    fn silence(&self) -> Duration {
        let last_heard = self.last_heard.unwrap_or(self.last_poll);
        self.last_poll.saturating_sub(last_heard)
    }
}
