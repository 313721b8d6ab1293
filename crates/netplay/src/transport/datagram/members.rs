//! Who is in the room: opening and closing links, and introducing the peers to each other.
//!
//! Both ends of a new link list the members whom they have links to. That completes the mesh even
//! if two join at once: any member meets one of them second, and tells it of the first.

use tracing::debug;

use super::{
    DatagramTransport, MAX_MEMBERS, Standing,
    dial::{Dial, Purpose},
    link::{Link, Member},
    network::Datagrams,
    packet::{Arrival, Name, Token},
};
use crate::{Detail, Error, Incoming, PeerId};

const MAX_CLOSED: usize = 256;

impl<D: Datagrams> DatagramTransport<D> {
    pub(super) fn link_to(&self, name: Name) -> Option<usize> {
        let mut links = self.links.iter();
        links.position(|link| link.member.arrival.name == name)
    }

    pub(super) fn knows(&self, name: Name) -> bool {
        name == self.name
            || self.link_to(name).is_some()
            || self.dial_to(name).is_some()
            || self.closed.contains(&name)
    }

    pub(super) fn is_full(&self) -> bool {
        let introduced = self.dials.iter().filter_map(Dial::introduced).count();
        1 + self.links.len() + introduced >= MAX_MEMBERS
    }

    pub(super) fn open_link(&mut self, member: Member<D::Address>, their_token: Token) {
        let name = member.arrival.name;
        let peer = match self.take_introduction(name) {
            Some(peer) => peer,
            None if self.is_full() => return,
            None => self.report_found(member.arrival),
        };
        debug!(peer = peer.0, "a link is open");
        let own_token = self.secret.link_token(name);
        self.links
            .push(Link::new(peer, member, own_token, their_token, self.now));
        self.send_members(self.links.len() - 1);
    }

    /// Leaves out those who may be gone, since the receiver would wait for them.
    pub(super) fn send_members(&mut self, receiver: usize) {
        let mut members = Vec::new();
        for (index, link) in self.links.iter().enumerate() {
            if index != receiver && !link.is_silent(self.now) && !link.is_ending() {
                members.push(link.member.clone());
            }
        }
        self.links[receiver].send_members(&mut self.network, &members);
    }

    pub(super) fn on_members(&mut self, sender: usize, members: Vec<Member<D::Address>>) {
        // Not sooner: a room may disconnect a peer as soon as it has been greeted, and we need the list.
        let link = &mut self.links[sender];
        if !link.has_listed_members {
            link.has_listed_members = true;
            self.events.push_back(Incoming::Connected(link.peer));
        }

        let introducer = link.member.address.clone();
        for Member { arrival, address } in members {
            if !self.knows(arrival.name)
                && !self.is_full()
                && let Some(address) = self.network.locate(address, &introducer)
            {
                let peer = self.report_found(arrival);
                let name = arrival.name;
                self.dials
                    .push(Dial::new(address, Purpose::Meet { peer, name }));
            }
        }

        if let Standing::Admitted { rank } = self.standing {
            self.standing = Standing::Member { rank };
            self.report(Incoming::Detail(Detail::RelayReached));
        }
    }

    /// `name` has shown that it is at this address, so whoever was there before is gone.
    pub(super) fn lose_replaced_link(&mut self, address: &D::Address, name: Name) {
        let is_replaced =
            |link: &Link<D>| link.member.address == *address && link.member.arrival.name != name;
        if let Some(index) = self.links.iter().position(is_replaced) {
            self.lose_link(index, "another process has its address");
        }
    }

    pub(super) fn lose_link(&mut self, index: usize, why: &str) {
        let peer = self.links[index].peer;
        debug!(peer = peer.0, "a link has ended: {why}");
        self.report(Incoming::Left(peer));
        self.close_link(index);
    }

    pub(super) fn close_link(&mut self, index: usize) {
        let mut link = self.links.remove(index);
        link.close(&mut self.network);
        self.remember_as_closed(link.member.arrival.name);
        // It was our only way into the room.
        if matches!(self.standing, Standing::Admitted { .. }) {
            self.fail_to_join(Error::no_answer(&link.member.address));
        }
    }

    pub(super) fn remember_as_closed(&mut self, name: Name) {
        self.closed.truncate(MAX_CLOSED - 1);
        self.closed.push_front(name);
    }

    fn report_found(&mut self, theirs: Arrival) -> PeerId {
        let ours = self.arrival().expect("we meet nobody from outside");
        self.highest_rank = self.highest_rank.max(ours.rank).max(theirs.rank);

        let peer = PeerId(self.next_peer);
        self.next_peer += 1;
        let earlier = theirs < ours;
        debug!(peer = peer.0, earlier, "found a peer");
        self.report(Incoming::Found { peer, earlier });
        peer
    }
}
