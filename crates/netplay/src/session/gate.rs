//! The socket that ggrs talks to. ggrs trusts its peers, and many a packet can panic it or exhaust
//! its memory, so nothing reaches it that has not been checked here.
//!
//! Only inputs and checksums cross the network. The room has already shaken hands, and pings and
//! resends follow the caller's clock, so ggrs's own versions of those stop at this gate.

use std::{cell::RefCell, rc::Rc};

use serde::{Deserialize, Serialize};
use twinwell_codec::decode;

use super::payload;
use crate::wire::{Tick, Timing, to_bytes};

pub(super) const CHECKSUM_FRAMES: u32 = 20;
/// A checksum rides on this many ticks, so that loss rarely skips one.
const CHECKSUM_REPEATS: u8 = 4;
const MAGIC: u16 = 1;

/// ggrs's `Message`, whose fields are private: the two convert through serde.
#[derive(Serialize, Deserialize)]
struct Mirror {
    magic: u16,
    body: Body,
}

#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        statuses: Vec<(bool, i32)>,
        disconnect: bool,
        start: i32,
        ack: i32,
        bytes: Vec<u8>,
    },
    InputAck(i32),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport {
        checksum: u128,
        frame: i32,
    },
    KeepAlive,
}

#[derive(Clone)]
pub(super) struct Gate(Rc<RefCell<Shared>>);

struct Shared {
    window_frames: u32,
    links: Vec<Link>,
    inbox: Vec<(usize, ggrs::Message)>,
}

#[derive(Clone, Default)]
struct Link {
    received_frames: u32,
    /// The last inputs that ggrs sent, and their first frame.
    outgoing: Option<(u32, Vec<u8>)>,
    checksum: Option<(u32, u64)>,
    checksum_repeats: u8,
    their_checksum_frame: u32,
}

impl Gate {
    pub(super) fn new(players: usize, window_frames: u32) -> Self {
        let links = vec![Link::default(); players];
        Self(Rc::new(RefCell::new(Shared {
            window_frames,
            links,
            inbox: Vec::new(),
        })))
    }

    pub(super) fn received_frames(&self, seat: usize) -> u32 {
        self.0.borrow().links[seat].received_frames
    }

    /// This frame's packet for a seat.
    pub(super) fn tick(&self, seat: usize, match_id: u32, timing: Timing) -> Option<Tick> {
        let link = &mut self.0.borrow_mut().links[seat];
        let (first_frame, inputs) = link.outgoing.clone()?;
        let checksum = link.checksum.filter(|_| link.checksum_repeats > 0);
        link.checksum_repeats = link.checksum_repeats.saturating_sub(1);
        let received_frames = link.received_frames;
        Some(Tick {
            match_id,
            received_frames,
            first_frame,
            inputs,
            checksum,
            timing,
        })
    }

    /// Passes a packet to ggrs if an honest peer could have sent it, given that `sent_frames` of
    /// our inputs have left.
    pub(super) fn admit(&self, seat: usize, tick: Tick, sent_frames: u32) -> bool {
        let shared = &mut *self.0.borrow_mut();
        let (players, link) = (shared.links.len(), &mut shared.links[seat]);
        let known = link.received_frames.saturating_sub(tick.first_frame);
        let Some(fresh) = payload::for_ggrs(&tick.inputs, known) else {
            return false;
        };
        // A peer that ran ahead without acknowledging would overflow ggrs's queues.
        let plausible = tick.received_frames <= sent_frames
            && tick.first_frame <= link.received_frames
            && tick.first_frame + fresh.count <= tick.received_frames + shared.window_frames + 1;
        if !plausible {
            return false;
        }
        let checksum = tick.checksum.filter(|&(frame, _)| {
            (link.their_checksum_frame + 1..=sent_frames).contains(&frame)
                && frame.is_multiple_of(CHECKSUM_FRAMES)
        });
        if let Some((frame, checksum)) = checksum {
            link.their_checksum_frame = frame;
            let report = Body::ChecksumReport {
                checksum: checksum.into(),
                frame: frame as i32,
            };
            shared.deliver(seat, report);
        }
        let input = Body::Input {
            // ggrs's own handling of disconnects can panic, and peers disagree on its outcome.
            statuses: vec![(false, ggrs::NULL_FRAME); players],
            disconnect: false,
            start: (tick.first_frame + fresh.skipped) as i32,
            ack: tick.received_frames as i32 - 1,
            bytes: fresh.inputs,
        };
        shared.deliver(seat, input);
        true
    }
}

impl Shared {
    fn deliver(&mut self, seat: usize, body: Body) {
        let message = decode(&to_bytes(&Mirror { magic: MAGIC, body }));
        self.inbox.extend(message.map(|message| (seat, message)));
    }
}

impl ggrs::NonBlockingSocket<usize> for Gate {
    fn send_to(&mut self, message: &ggrs::Message, &seat: &usize) {
        let shared = &mut *self.0.borrow_mut();
        let link = &mut shared.links[seat];
        match decode::<Mirror>(&to_bytes(message)).map(|mirror| mirror.body) {
            Some(Body::SyncRequest(nonce)) => shared.deliver(seat, Body::SyncReply(nonce)),
            Some(Body::Input { start, bytes, .. }) => {
                link.outgoing = payload::for_network(&bytes).map(|inputs| (start as u32, inputs))
            }
            Some(Body::InputAck(frame)) => link.received_frames = (frame + 1) as u32,
            Some(Body::ChecksumReport { checksum, frame }) => {
                link.checksum = Some((frame as u32, checksum as u64));
                link.checksum_repeats = CHECKSUM_REPEATS;
            }
            _ => {}
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        std::mem::take(&mut self.0.borrow_mut().inbox)
    }
}
