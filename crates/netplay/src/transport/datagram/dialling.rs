//! The handshake at the end that starts it: hello, challenge, hello with proof, welcome.
//!
//! Only the dialler repeats itself, which makes up for the loss of any of the four.

use tracing::debug;

use super::{
    DatagramTransport, MAX_MEMBERS, Standing,
    dial::{Challenge, Dial, Purpose},
    link::{Link, Member},
    network::Datagrams,
    packet::{self, Body, Cookie, Hello, Name, Proof, Refusal, Request, Token, Welcome},
};
use crate::{Detail, Error, Incoming, PeerId, timer::Timer, wire::another_version};

impl<D: Datagrams> DatagramTransport<D> {
    pub(super) fn check_silent_links(&mut self) {
        // Until we are a member, losing our one link puts us outside, where we can meet nobody.
        if !matches!(self.standing, Standing::Member { .. }) {
            return;
        }
        for link in &self.links {
            let address = &link.member.address;
            if link.is_silent(self.now)
                && self.dials.len() < MAX_MEMBERS
                && self.dials.iter().all(|dial| dial.address != *address)
            {
                debug!(peer = link.peer.0, "checking on a silent peer");
                self.dials.push(Dial::new(address.clone(), Purpose::Check));
            }
        }
    }

    pub(super) fn tick_dials(&mut self) {
        let now = self.now;
        // Backwards, since a dial may be removed on the way.
        for index in (0..self.dials.len()).rev() {
            let dial = &mut self.dials[index];
            let timer = match dial.purpose {
                Purpose::Join | Purpose::Meet { .. } => Timer::Dial,
                Purpose::Check => Timer::LinkGiveUp,
            };
            let deadline = dial.deadline.get_or_insert(timer.start(now));
            if deadline.has_passed(now) {
                let error = Error::no_answer(&dial.address);
                self.fail_dial(index, error);
            } else if dial.next_hello.has_passed(now) {
                self.send_hello(index);
            }
        }
    }

    pub(super) fn stop_dialling(&mut self, peer: PeerId) {
        let mut introduced = self.dials.iter().filter_map(Dial::introduced);
        if let Some((_, name)) = introduced.find(|&(id, _)| id == peer) {
            self.take_introduction(name);
            self.remember_as_closed(name);
        }
    }

    /// Ends our dial to a peer that we were told of, and returns the id that it was found under.
    pub(super) fn take_introduction(&mut self, name: Name) -> Option<PeerId> {
        let index = self.dial_to(name)?;
        let (peer, _) = self.dials.remove(index).introduced()?;
        Some(peer)
    }

    pub(super) fn dial_to(&self, name: Name) -> Option<usize> {
        let mut introduced = self.dials.iter().map(Dial::introduced);
        introduced.position(|peer| peer.is_some_and(|(_, other)| other == name))
    }

    pub(super) fn on_challenge(&mut self, token: Token, name: Name, cookie: Cookie) {
        let Some(index) = self.dial_with(token) else {
            return;
        };
        if self.dials[index].challenge.is_some() {
            return;
        }
        let mut dial = self.dials.remove(index);
        self.lose_replaced_link(&dial.address, name);

        match dial.purpose {
            // Two members who both let us in might give us two ranks.
            Purpose::Join => self.dials.clear(),
            Purpose::Meet { peer, name: wanted } if name != wanted => {
                debug!(peer = peer.0, "another process has a peer's address");
                self.remember_as_closed(wanted);
                self.report(Incoming::Left(peer));
                return;
            }
            Purpose::Check if self.knows(name) => return,
            Purpose::Meet { .. } | Purpose::Check => {}
        }
        dial.challenge = Some(Challenge { name, cookie });
        self.dials.push(dial);
        self.send_hello(self.dials.len() - 1);
    }

    pub(super) fn on_welcome(&mut self, token: Token, welcome: Welcome) {
        let Some(index) = self.dial_with(token) else {
            return;
        };
        let arrival = welcome.arrival;
        let dial = &self.dials[index];
        if dial.challenge.map(|challenge| challenge.name) != Some(arrival.name) {
            return;
        }
        let address = dial.address.clone();
        match dial.purpose {
            Purpose::Join => {
                let rank = welcome.your_rank;
                debug!(rank, "a member has let us in");
                self.standing = Standing::Admitted { rank };
                self.dials.remove(index);
            }
            Purpose::Check => {
                self.dials.remove(index);
            }
            // Opening the link ends this dial.
            Purpose::Meet { .. } => {}
        }
        if self.link_to(arrival.name).is_none() && !self.closed.contains(&arrival.name) {
            self.open_link(Member { arrival, address }, welcome.link_token);
        }
    }

    pub(super) fn on_refusal(&mut self, token: Token, refusal: Refusal) {
        let Some(index) = self.dial_with(token) else {
            return;
        };
        debug!(?refusal, "a peer has refused us");
        let address = self.dials[index].address.clone();
        match (refusal, self.dials[index].purpose) {
            (Refusal::Full, _) => self.fail_dial(index, Error::TooManyPeers),
            // Its bye was lost.
            (_, Purpose::Check) => {
                self.dials.remove(index);
                let is_that_link =
                    |link: &Link<D>| link.member.address == address && link.is_silent(self.now);
                if let Some(link) = self.links.iter().position(is_that_link) {
                    self.lose_link(link, "it has closed its end");
                }
            }
            (_, Purpose::Meet { peer, .. }) => {
                self.stop_dialling(peer);
                self.report(Incoming::Left(peer));
            }
            (_, Purpose::Join) => self.fail_dial(index, Error::no_answer(&address)),
        }
    }

    pub(super) fn on_other_version(&mut self, token: Token, version: u8) {
        if let Some(index) = self.dial_with(token) {
            let ours = packet::VERSION.into();
            let error = another_version("datagram protocol", version.into(), ours);
            self.fail_dial(index, error);
        }
    }

    fn dial_with(&self, token: Token) -> Option<usize> {
        self.dials.iter().position(|dial| dial.token == token)
    }

    fn send_hello(&mut self, index: usize) {
        let rank = self.arrival().map_or(0, |arrival| arrival.rank);
        let dial = &mut self.dials[index];
        dial.next_hello = Timer::Hello.start(self.now);
        let request = match dial.purpose {
            Purpose::Join => Request::Join,
            Purpose::Meet { .. } => Request::Meet { rank },
            Purpose::Check => Request::Check {
                rank,
                highest_rank: self.highest_rank,
            },
        };
        let proof = dial.challenge.map(|challenge| Proof {
            cookie: challenge.cookie,
            link_token: self.secret.link_token(challenge.name),
        });
        let hello = Hello {
            name: self.name,
            request,
            proof,
        };
        let datagram = packet::encode(dial.token, Body::Hello(hello), &[]);
        self.network.send(&dial.address, &datagram);
    }

    fn fail_dial(&mut self, index: usize, error: Error) {
        debug!(error = error.for_log(), "a dial has failed");
        match self.dials.remove(index).purpose {
            // A member's own answer says more than the others' silence.
            Purpose::Join if self.dials.is_empty() || !matches!(error, Error::NoAnswer(_)) => {
                self.dials.clear();
                self.fail_to_join(error);
            }
            Purpose::Meet { peer, name } => {
                self.remember_as_closed(name);
                self.report(Incoming::Detail(Detail::Refused(peer, error)));
                self.report(Incoming::Left(peer));
            }
            Purpose::Join | Purpose::Check => {}
        }
    }
}
