//! The packet that a player sends each opponent once a frame.
//!
//! A tick repeats every input that the opponent has not acknowledged, so any tick may be lost. It
//! must also be small. After a loss, SCTP lets only about 1,200 bytes be on their way, and at a round
//! trip of 400 ms that is shared by 24 ticks. So an input that equals its prediction takes no room.
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | 128 + the low seven bits of the match's id |
//! | 2 | the low 16 bits of `first_frame` |
//! | 1 | `received_frames` − `first_frame`, signed |
//! | any | for each *change*: 128 + how many predicted inputs precede it, and then the input |
//! | 1 | how many predicted inputs follow the last change |
//! | any | those two again, for each further seat that the sender has |
//! | any | options: each is a tag, a length, and that many bytes |

use serde::{Serialize, de::DeserializeOwned};
use twinwell_codec::{MAX_INPUT_BYTES, append, decode_prefix};

use super::{
    datagram::{Stamps, Timing},
    ids::MatchId,
};

/// More than the largest window and input delay leave unacknowledged.
pub(crate) const MAX_TICK_FRAMES: usize = 127;
const HIGH_BIT: u8 = 0x80;
const TIMING_TAG: u8 = 0;
const CHECKSUM_TAG: u8 = 1;
/// Most ticks fit, so that encoding allocates once.
const USUAL_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tick<I> {
    /// How many of the receiver's inputs the sender has.
    pub(crate) received_frames: u32,
    pub(crate) first_frame: u32,
    /// For each of the sender's seats, equally many inputs from that frame on. `None` is one that
    /// equals its prediction.
    pub(crate) inputs: Vec<Vec<Option<I>>>,
    pub(crate) timing: Option<Timing>,
    pub(crate) checksum: Option<FrameChecksum>,
}

/// The checksum of the state after this many frames, with its halves XORed together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FrameChecksum {
    pub(crate) frame: u32,
    pub(crate) checksum: u32,
}

/// Whether a packet on the unreliable channel is a tick, rather than a `Datagram`.
pub(crate) fn is_tick(packet: &[u8]) -> bool {
    packet.first().is_some_and(|&kind| kind >= HIGH_BIT)
}

impl<I: Serialize + DeserializeOwned> Tick<I> {
    /// The frame after its last input.
    pub(crate) fn end_frame(&self) -> u32 {
        self.first_frame + self.inputs.first().map_or(0, Vec::len) as u32
    }

    pub(crate) fn encode(&self, match_id: MatchId) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        bytes.push(first_byte(match_id));
        bytes.extend((self.first_frame as u16).to_le_bytes());
        // Acknowledging too little is harmless, and an honest opponent never leads by this much.
        let difference = i64::from(self.received_frames) - i64::from(self.first_frame);
        bytes.push(difference.clamp(i8::MIN.into(), i8::MAX.into()) as u8);

        for inputs in &self.inputs {
            put_inputs(&mut bytes, inputs);
        }

        if let Some(timing) = self.timing {
            let Stamps { sent_ms, echo_ms } = timing.stamps;
            let lead = timing.lead_sixteenths as u16;
            match echo_ms {
                Some(echo_ms) => put_option(&mut bytes, TIMING_TAG, &[sent_ms, lead, echo_ms]),
                None => put_option(&mut bytes, TIMING_TAG, &[sent_ms, lead]),
            }
        }
        if let Some(FrameChecksum { frame, checksum }) = self.checksum {
            let words = [frame as u16, checksum as u16, (checksum >> 16) as u16];
            put_option(&mut bytes, CHECKSUM_TAG, &words);
        }
        bytes
    }

    /// `None` if the bytes are malformed, or are of another match. A frame's missing bits are taken
    /// from `near_frame`.
    pub(crate) fn decode(
        mut bytes: &[u8],
        match_id: MatchId,
        seats: usize,
        near_frame: u32,
    ) -> Option<Self> {
        if *bytes.split_off_first()? != first_byte(match_id) {
            return None;
        }
        let first_frame = widen_frame(take_word(&mut bytes)?, near_frame)?;
        let difference = *bytes.split_off_first()? as i8;
        let inputs = (0..seats).map(|_| take_inputs(&mut bytes));
        let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
        if inputs.iter().any(|seat| seat.len() != inputs[0].len()) {
            return None;
        }
        let mut tick = Self {
            received_frames: first_frame.checked_add_signed(difference.into())?,
            first_frame,
            inputs,
            timing: None,
            checksum: None,
        };

        while let Some(&tag) = bytes.split_off_first() {
            let length = *bytes.split_off_first()?;
            let value = bytes.split_off(..usize::from(length))?;
            match tag {
                TIMING_TAG => tick.timing = Some(read_timing(value)?),
                CHECKSUM_TAG => tick.checksum = Some(read_checksum(value, near_frame)?),
                _ => {}
            }
        }
        Some(tick)
    }
}

fn first_byte(match_id: MatchId) -> u8 {
    HIGH_BIT | match_id as u8
}

fn put_inputs<I: Serialize>(bytes: &mut Vec<u8>, inputs: &[Option<I>]) {
    debug_assert!(inputs.len() <= MAX_TICK_FRAMES);
    let mut predicted = 0;
    for input in inputs {
        match input {
            None => predicted += 1,
            Some(change) => {
                bytes.push(HIGH_BIT | predicted);
                append(change, bytes)
                    .expect("an input that cannot be encoded is refused as it is given");
                predicted = 0;
            }
        }
    }
    bytes.push(predicted);
}

fn put_option(bytes: &mut Vec<u8>, tag: u8, words: &[u16]) {
    bytes.extend([tag, size_of_val(words) as u8]);
    for word in words {
        bytes.extend(word.to_le_bytes());
    }
}

fn take_inputs<I: DeserializeOwned>(bytes: &mut &[u8]) -> Option<Vec<Option<I>>> {
    let mut inputs = Vec::with_capacity(MAX_TICK_FRAMES / 2);
    loop {
        let run = *bytes.split_off_first()?;
        let has_change = run >= HIGH_BIT;
        inputs.resize_with(inputs.len() + usize::from(run & !HIGH_BIT), || None);
        if has_change {
            let (change, length) = decode_prefix(&bytes[..bytes.len().min(MAX_INPUT_BYTES)])?;
            *bytes = &bytes[length..];
            inputs.push(Some(change));
        }
        if inputs.len() > MAX_TICK_FRAMES {
            return None;
        }
        if !has_change {
            return Some(inputs);
        }
    }
}

fn read_timing(mut value: &[u8]) -> Option<Timing> {
    let sent_ms = take_word(&mut value)?;
    let lead_sixteenths = take_word(&mut value)? as i16;
    let echo_ms = take_word(&mut value);
    Some(Timing {
        stamps: Stamps { sent_ms, echo_ms },
        lead_sixteenths,
    })
}

fn read_checksum(mut value: &[u8], near_frame: u32) -> Option<FrameChecksum> {
    let frame = widen_frame(take_word(&mut value)?, near_frame)?;
    let checksum = u32::from_le_bytes(*value.first_chunk()?);
    Some(FrameChecksum { frame, checksum })
}

fn take_word(bytes: &mut &[u8]) -> Option<u16> {
    let (&word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u16::from_le_bytes(word))
}

/// The frame nearest to `near_frame` that has these low bits.
fn widen_frame(low_bits: u16, near_frame: u32) -> Option<u32> {
    let difference = low_bits.wrapping_sub(near_frame as u16) as i16;
    near_frame.checked_add_signed(difference.into())
}
