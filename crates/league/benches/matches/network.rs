//! All the players' websockets, read as soon as anything comes, and how long each packet took.

use std::{
    collections::VecDeque,
    net::TcpStream,
    os::fd::AsRawFd,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, unix::SourceFd};
use tungstenite::{Message, WebSocket};

use crate::common::wire;

pub(crate) struct Network {
    poll: Poll,
    events: Events,
    pub(crate) ends: Vec<End>,
    pub(crate) delays: Vec<Duration>,
    /// Whether a message is one that the opponent's packet led to.
    is_timed: fn(&[u8]) -> bool,
}

pub(crate) struct End {
    socket: WebSocket<TcpStream>,
    pub(crate) opponent: Option<usize>,
    /// When each packet was sent that the opponent has yet to get.
    on_the_way: VecDeque<Instant>,
    pub(crate) unread: VecDeque<Vec<u8>>,
}

impl Network {
    pub(crate) fn new(is_timed: fn(&[u8]) -> bool) -> Self {
        Self {
            poll: Poll::new().unwrap(),
            events: Events::with_capacity(1024),
            ends: Vec::new(),
            delays: Vec::new(),
            is_timed,
        }
    }

    /// Returns the new end's index.
    pub(crate) fn open(&mut self, url: &str) -> usize {
        let socket = wire::open(url).unwrap();
        let (index, file) = (self.ends.len(), socket.get_ref().as_raw_fd());
        let registry = self.poll.registry();
        registry
            .register(&mut SourceFd(&file), Token(index), Interest::READABLE)
            .unwrap();
        self.ends.push(End {
            socket,
            opponent: None,
            on_the_way: VecDeque::new(),
            unread: VecDeque::new(),
        });
        index
    }

    /// It never sleeps, which would add a delay of our own.
    pub(crate) fn receive(&mut self) {
        self.poll
            .poll(&mut self.events, Some(Duration::ZERO))
            .unwrap();
        for event in &self.events {
            let index = event.token().0;
            while let Some(message) = wire::read(&mut self.ends[index].socket).unwrap() {
                if (self.is_timed)(&message)
                    && let Some(opponent) = self.ends[index].opponent
                    && let Some(sent_at) = self.ends[opponent].on_the_way.pop_front()
                {
                    self.delays.push(sent_at.elapsed());
                }
                self.ends[index].unread.push_back(message);
            }
        }
    }

    /// For a packet that is passed on to the opponent.
    pub(crate) fn send_timed(&mut self, index: usize, message: Vec<u8>) {
        self.ends[index].on_the_way.push_back(Instant::now());
        self.send(index, message);
    }

    pub(crate) fn send(&mut self, index: usize, message: Vec<u8>) {
        self.ends[index]
            .socket
            .send(Message::binary(message))
            .unwrap();
    }
}
