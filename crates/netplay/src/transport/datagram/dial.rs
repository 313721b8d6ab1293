//! One attempt to reach a peer at an address, and how far it has come.

use super::packet::{Cookie, Name, Token};
use crate::{PeerId, random::random_bytes, timer::Deadline};

pub(super) struct Dial<A> {
    pub(super) address: A,
    pub(super) purpose: Purpose,
    /// The answers must carry it, so nobody elsewhere can forge one.
    pub(super) token: Token,
    pub(super) challenge: Option<Challenge>,
    pub(super) next_hello: Deadline,
    /// It starts with the first hello, since we do not know the time before we are polled.
    pub(super) deadline: Option<Deadline>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Join,
    /// Another member told us of this peer, and it has been reported as found.
    Meet {
        peer: PeerId,
        name: Name,
    },
    /// The peer at this address fell silent. A host that crashed knows no address but its own, so it
    /// is for us to find it when it starts again.
    Check,
}

#[derive(Clone, Copy)]
pub(super) struct Challenge {
    pub(super) name: Name,
    pub(super) cookie: Cookie,
}

impl<A> Dial<A> {
    pub(super) fn new(address: A, purpose: Purpose) -> Self {
        Self {
            address,
            purpose,
            token: random_bytes(),
            challenge: None,
            next_hello: Deadline::default(),
            deadline: None,
        }
    }

    /// The peer that we were told of, if that is why we dial.
    pub(super) fn introduced(&self) -> Option<(PeerId, Name)> {
        match self.purpose {
            Purpose::Meet { peer, name } => Some((peer, name)),
            Purpose::Join | Purpose::Check => None,
        }
    }
}
