//! The queue of a quick match. It has no I/O or clock.
//!
//! The relay puts arrivals in groups, and nobody can enter a group that is complete. So the first of
//! the group names an ordinary room, and all move there. A player who crashes can then come back. The
//! first moves last, so it sees whether the others are alive. Whoever is let down queues again.

use std::time::Duration;

use super::signal::{Control, RelayEvent, RelayRequest, SignallingId};
use crate::{
    Address,
    timer::{Deadline, Timer},
};

pub(super) struct Pairing {
    group_size: usize,
    /// Those in our group who came before us. A plain matchbox server does not say.
    earlier: Vec<SignallingId>,
    later: Vec<SignallingId>,
    phase: Phase,
}

enum Phase {
    /// The group is incomplete, as far as we know.
    Waiting {
        recheck: Option<Deadline>,
    },
    /// The first of the group should now name a room.
    Following(Deadline),
    Leading {
        code: String,
        deadline: Deadline,
    },
}

#[derive(Debug)]
pub(super) enum Step {
    Stay,
    Send(Vec<RelayRequest>),
    MoveTo(String),
    QueueAgain,
}

impl Pairing {
    pub(super) fn new(group_size: usize) -> Self {
        Self {
            group_size,
            earlier: Vec::new(),
            later: Vec::new(),
            phase: Phase::Waiting { recheck: None },
        }
    }

    pub(super) fn on_event(&mut self, event: RelayEvent, now: Duration) -> Step {
        match event {
            RelayEvent::IdAssigned(_) => {
                // We may have completed the group of someone who has frozen, and would never know.
                let recheck = Some(Timer::BlindQueue.start(now));
                self.phase = Phase::Waiting { recheck };
                self.on_arrival(now)
            }
            RelayEvent::Welcome { peers, .. } => {
                self.earlier = peers;
                self.on_arrival(now)
            }
            RelayEvent::NewPeer(id) if !self.later.contains(&id) => {
                self.later.push(id);
                self.on_arrival(now)
            }
            RelayEvent::PeerLeft(id) => self.on_departure(id),
            RelayEvent::Signal { data, .. } => match Control::read(data) {
                Some(Control::Move { code }) => Step::MoveTo(code),
                _ => Step::Stay,
            },
            _ => Step::Stay,
        }
    }

    pub(super) fn on_tick(&self, now: Duration) -> Step {
        match self.phase {
            Phase::Waiting {
                recheck: Some(deadline),
            }
            | Phase::Following(deadline)
            | Phase::Leading { deadline, .. }
                if deadline.has_passed(now) =>
            {
                Step::QueueAgain
            }
            _ => Step::Stay,
        }
    }

    fn on_arrival(&mut self, now: Duration) -> Step {
        if self.earlier.len() + self.later.len() + 1 != self.group_size {
            return Step::Stay;
        }
        let deadline = Timer::Pairing.start(now);
        if !self.earlier.is_empty() {
            self.phase = Phase::Following(deadline);
            return Step::Stay;
        }

        let code = Address::new_code();
        if self.later.is_empty() {
            return Step::MoveTo(code);
        }
        let others = self.later.iter();
        let moves = others
            .map(|&id| Control::Move { code: code.clone() }.to(id))
            .collect();
        self.phase = Phase::Leading { code, deadline };
        Step::Send(moves)
    }

    fn on_departure(&mut self, id: SignallingId) -> Step {
        let was_known = self.earlier.contains(&id) || self.later.contains(&id);
        self.earlier.retain(|&other| other != id);
        self.later.retain(|&other| other != id);
        match &self.phase {
            Phase::Leading { code, .. } if self.later.is_empty() => Step::MoveTo(code.clone()),
            Phase::Following(_) if self.earlier.is_empty() => Step::QueueAgain,
            Phase::Waiting { .. } if !was_known => Step::QueueAgain,
            _ => Step::Stay,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::ZERO;
    const LATER: Duration = Duration::from_secs(5);

    fn id(number: u128) -> SignallingId {
        matchbox_protocol::PeerId(uuid::Uuid::from_u128(number))
    }

    fn welcomed(peers: &[u128]) -> Pairing {
        let mut pairing = Pairing::new(2);
        let welcome = RelayEvent::Welcome {
            id: id(9),
            carries: true,
            peers: peers.iter().copied().map(id).collect(),
            later: Vec::new(),
            waiting: 1,
        };
        assert!(matches!(pairing.on_event(welcome, NOW), Step::Stay));
        pairing
    }

    #[test]
    fn a_pair_moves_to_the_room_that_the_first_names() {
        let mut first = welcomed(&[]);
        assert!(matches!(first.on_tick(LATER * 100), Step::Stay));
        let Step::Send(mut requests) = first.on_event(RelayEvent::NewPeer(id(2)), NOW) else {
            panic!("the first named no room");
        };
        let Some(RelayRequest::Signal { data, .. }) = requests.pop() else {
            panic!("{requests:?}");
        };
        let signal = RelayEvent::Signal {
            sender: id(1),
            data,
        };
        let second_step = welcomed(&[1]).on_event(signal, NOW);
        let first_step = first.on_event(RelayEvent::PeerLeft(id(2)), NOW);
        assert!(matches!((first_step, second_step), (Step::MoveTo(a), Step::MoveTo(b)) if a == b));
    }

    #[test]
    fn whoever_is_paired_with_a_frozen_or_killed_player_queues_again() {
        let mut first = welcomed(&[]);
        first.on_event(RelayEvent::NewPeer(id(2)), NOW);
        assert!(matches!(first.on_tick(LATER), Step::QueueAgain));
        assert!(matches!(welcomed(&[1]).on_tick(LATER), Step::QueueAgain));

        let mut on_plain_server = Pairing::new(2);
        on_plain_server.on_event(RelayEvent::IdAssigned(id(9)), NOW);
        assert!(matches!(
            on_plain_server.on_tick(LATER * 5),
            Step::QueueAgain
        ));
        for mut second in [welcomed(&[1]), on_plain_server] {
            let step = second.on_event(RelayEvent::PeerLeft(id(1)), NOW);
            assert!(matches!(step, Step::QueueAgain));
        }
    }
}
