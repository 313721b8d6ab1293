//! The socket that ggrs talks to. This module is all that knows ggrs's private messages.
//!
//! ggrs trusts its peers: many a packet can make it panic or exhaust its memory. So ggrs's messages
//! never cross the network. Its inputs and checksums are put into our own [`Tick`]s, and a tick that
//! arrives is checked before it is turned back into messages.
//!
//! The room has already shaken hands, and the session has its own pings and resends, which follow
//! the caller's clock. So ggrs's versions of those stop here.
//!
//! ggrs is pinned to one version. `tests.rs` fails if another lays out its messages differently.

mod message;
mod payload;
#[cfg(test)]
mod tests;

use std::{cell::RefCell, rc::Rc};

use self::message::{Body, ConnectionStatus};
use crate::wire::{FrameChecksum, MatchId, Tick, Timing};

/// ggrs compares the players' checksums every so many frames.
pub(super) const CHECKSUM_INTERVAL_FRAMES: u32 = 20;
/// A checksum is sent in this many ticks, so that loss rarely skips one.
const CHECKSUM_REPEATS: u8 = 4;

/// ggrs owns one clone, and the session another. An address is a seat.
#[derive(Clone)]
pub(super) struct GgrsSocket(Rc<RefCell<State>>);

struct State {
    window_frames: u32,
    /// One for each seat. Ours is unused.
    remotes: Vec<Remote>,
    /// What ggrs has yet to read, and from which seat.
    inbox: Vec<(usize, ggrs::Message)>,
}

/// What we exchange with one seat.
#[derive(Clone, Default)]
struct Remote {
    /// How many of its inputs ggrs has acknowledged.
    received_frames: u32,
    /// The frame of the last checksum that it sent.
    their_checksum_frame: u32,
    outgoing_inputs: Option<OutgoingInputs>,
    outgoing_checksum: Option<OutgoingChecksum>,
}

/// Our inputs that a seat has not acknowledged, as ggrs last sent them.
#[derive(Clone)]
struct OutgoingInputs {
    first_frame: u32,
    packed: Vec<u8>,
}

#[derive(Clone)]
struct OutgoingChecksum {
    checksum: FrameChecksum,
    repeats_left: u8,
}

/// Why no honest peer could have sent a tick.
#[derive(Debug, PartialEq)]
pub(super) enum BadTick {
    Malformed,
    AcknowledgesUnsentInputs,
    SkipsFrames,
    /// Inputs past the window would overflow ggrs's queues.
    OutrunsWindow,
}

impl GgrsSocket {
    pub(super) fn new(seats: usize, window_frames: u32) -> Self {
        let state = State {
            window_frames,
            remotes: vec![Remote::default(); seats],
            inbox: Vec::new(),
        };
        Self(Rc::new(RefCell::new(state)))
    }

    pub(super) fn received_frames(&self, seat: usize) -> u32 {
        self.0.borrow().remotes[seat].received_frames
    }

    /// This frame's tick for a seat. `None` until ggrs has sent an input.
    pub(super) fn next_tick(&self, seat: usize, match_id: MatchId, timing: Timing) -> Option<Tick> {
        let remote = &mut self.0.borrow_mut().remotes[seat];
        let inputs = remote.outgoing_inputs.clone()?;
        Some(Tick {
            match_id,
            received_frames: remote.received_frames,
            first_frame: inputs.first_frame,
            inputs: inputs.packed,
            checksum: remote.next_checksum(),
            timing,
        })
    }

    /// Passes a seat's tick on to ggrs. `sent_frames` is how many of our own inputs have left.
    pub(super) fn receive_tick(
        &self,
        seat: usize,
        tick: Tick,
        sent_frames: u32,
    ) -> Result<(), BadTick> {
        let state = &mut *self.0.borrow_mut();
        let remote = &mut state.remotes[seat];
        if tick.received_frames > sent_frames {
            return Err(BadTick::AcknowledgesUnsentInputs);
        }
        let known = remote
            .received_frames
            .checked_sub(tick.first_frame)
            .ok_or(BadTick::SkipsFrames)?;
        let inputs = payload::for_ggrs(&tick.inputs, known).ok_or(BadTick::Malformed)?;
        if tick.first_frame + inputs.count > tick.received_frames + state.window_frames + 1 {
            return Err(BadTick::OutrunsWindow);
        }

        if let Some(FrameChecksum { frame, checksum }) = tick.checksum
            && frame > remote.their_checksum_frame
            && frame <= sent_frames
            && frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES)
        {
            remote.their_checksum_frame = frame;
            state.deliver(
                seat,
                Body::ChecksumReport {
                    checksum: checksum.into(),
                    frame: frame as i32,
                },
            );
        }

        // ggrs's handling of disconnects can panic, so it is told that everyone is connected.
        let connected = ConnectionStatus {
            disconnected: false,
            last_frame: ggrs::NULL_FRAME,
        };
        let input = Body::Input {
            peer_connect_status: vec![connected; state.remotes.len()],
            disconnect_requested: false,
            start_frame: (tick.first_frame + inputs.skipped) as i32,
            ack_frame: tick.received_frames as i32 - 1,
            bytes: inputs.packed,
        };
        state.deliver(seat, input);
        Ok(())
    }
}

impl State {
    fn deliver(&mut self, seat: usize, body: Body) {
        self.inbox.push((seat, body.into_ggrs()));
    }
}

impl Remote {
    fn next_checksum(&mut self) -> Option<FrameChecksum> {
        let outgoing = self.outgoing_checksum.as_mut()?;
        outgoing.repeats_left = outgoing.repeats_left.checked_sub(1)?;
        Some(outgoing.checksum)
    }
}

impl ggrs::NonBlockingSocket<usize> for GgrsSocket {
    fn send_to(&mut self, message: &ggrs::Message, &seat: &usize) {
        let state = &mut *self.0.borrow_mut();
        let remote = &mut state.remotes[seat];
        match Body::from_ggrs(message) {
            Body::SyncRequest { random_request } => {
                state.deliver(
                    seat,
                    Body::SyncReply {
                        random_reply: random_request,
                    },
                );
            }
            Body::Input {
                start_frame, bytes, ..
            } => match payload::for_network(&bytes) {
                Some(packed) => {
                    remote.outgoing_inputs = Some(OutgoingInputs {
                        first_frame: start_frame as u32,
                        packed,
                    })
                }
                None => {
                    tracing::warn!("the game's inputs are too large to send");
                    remote.outgoing_inputs = None;
                }
            },
            Body::InputAck { ack_frame } => remote.received_frames = (ack_frame + 1) as u32,
            Body::ChecksumReport { checksum, frame } => {
                remote.outgoing_checksum = Some(OutgoingChecksum {
                    checksum: FrameChecksum {
                        frame: frame as u32,
                        checksum: checksum as u64,
                    },
                    repeats_left: CHECKSUM_REPEATS,
                });
            }
            Body::SyncReply { .. }
            | Body::QualityReport { .. }
            | Body::QualityReply { .. }
            | Body::KeepAlive => {}
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        std::mem::take(&mut self.0.borrow_mut().inbox)
    }
}
