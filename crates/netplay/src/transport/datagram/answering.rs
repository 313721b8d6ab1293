//! The handshake at the end that is dialled.
//!
//! A datagram's sender can be forged. So until a dialler has sent our cookie back, we store nothing,
//! and answer each hello with one shorter datagram.

use tracing::{debug, trace};

use super::{
    DatagramTransport, Standing,
    link::Member,
    network::Datagrams,
    packet::{self, Arrival, Body, Hello, Refusal, Request, Token, Welcome},
};

impl<D: Datagrams> DatagramTransport<D> {
    pub(super) fn on_hello(&mut self, from: D::Address, token: Token, hello: Hello) {
        // The dialler keeps trying until we are in the room ourselves.
        let is_inside = matches!(self.standing, Standing::Alone | Standing::Member { .. });
        if !is_inside || hello.name == self.name {
            return;
        }
        if self.closed.contains(&hello.name) {
            return self.answer(&from, token, Body::Refusal(Refusal::Unwanted));
        }

        let cookie = self.secret.cookie(hello.name, &from);
        let Some(proof) = hello.proof else {
            let name = self.name;
            return self.answer(&from, token, Body::Challenge { name, cookie });
        };

        if let Some(index) = self.link_to(hello.name) {
            // Our welcome was lost, or we dialled each other at once.
            let link = &self.links[index];
            if link.their_token == proof.link_token {
                self.welcome(&from, token, link.member.arrival);
            }
            return;
        }
        if proof.cookie != cookie {
            trace!("ignoring a hello with a wrong cookie");
            return;
        }

        self.lose_replaced_link(&from, hello.name);
        match self.admit(hello) {
            Ok(arrival) => {
                self.welcome(&from, token, arrival);
                let address = from;
                self.open_link(Member { arrival, address }, proof.link_token);
            }
            Err(refusal) => {
                debug!(?refusal, "refusing a peer");
                self.answer(&from, token, Body::Refusal(refusal));
            }
        }
    }

    pub(super) fn answer(&mut self, to: &D::Address, token: Token, body: Body) {
        let datagram = packet::encode(token, body, &[]);
        debug_assert!(datagram.len() < packet::HELLO_BYTES);
        self.network.send(to, &datagram);
    }

    /// Decides the dialler's place in the order of arrival, and ours if it is the first that we meet.
    fn admit(&mut self, hello: Hello) -> Result<Arrival, Refusal> {
        if self.is_full() && self.dial_to(hello.name).is_none() {
            return Err(Refusal::Full);
        }
        let rank = match (hello.request, self.standing) {
            (Request::Join, _) => self.highest_rank.saturating_add(1),
            (Request::Meet { rank }, _) => rank,
            // We have restarted, and the room went on without us. That makes us its newest member.
            (Request::Check { rank, highest_rank }, Standing::Alone) => {
                let own_rank = highest_rank.saturating_add(1);
                self.standing = Standing::Member { rank: own_rank };
                rank
            }
            // Two rooms must not merge. If it is in ours, a member will introduce us.
            (Request::Check { .. }, _) => return Err(Refusal::Unwanted),
        };
        if self.standing == Standing::Alone {
            self.standing = Standing::Member { rank: 0 };
        }
        let name = hello.name;
        Ok(Arrival { rank, name })
    }

    fn welcome(&mut self, to: &D::Address, token: Token, dialler: Arrival) {
        let welcome = Welcome {
            arrival: self.arrival().expect("only a member answers"),
            link_token: self.secret.link_token(dialler.name),
            your_rank: dialler.rank,
        };
        self.answer(to, token, Body::Welcome(welcome));
    }
}
