//! ggrs's packed inputs: run-length blocks that expand to each input's length and its XOR with the
//! one before.
//!
//! On the network each length is XORed with the one before too, so that unchanged frames are one
//! long run of zeros. That more than halves a tick, which keeps it within SCTP's congestion window.

const MAX_UNPACKED_BYTES: usize = 40_000;

pub(super) fn for_network(from_ggrs: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = expand(from_ggrs)?;
    rewrite_lengths(&mut bytes, |stored, last| (stored, stored ^ last))?;
    Some(bitfield_rle::encode(bytes))
}

/// Leaves out the first `known` inputs, though never the last: ggrs would spend longer on skipping
/// them than on all the rest of a frame. `None` unless it is well formed.
pub(super) fn for_ggrs(from_network: &[u8], known: u32) -> Option<Fresh> {
    let mut bytes = expand(from_network)?;
    let count = rewrite_lengths(&mut bytes, |stored, last| (stored ^ last, stored ^ last))?;
    let (skipped, mut rest) = (known.min(count.saturating_sub(1)), &bytes[..]);
    for _ in 0..skipped {
        let (length, after) = rest.split_first_chunk()?;
        rest = after.get(usize::from(u16::from_le_bytes(*length))..)?;
    }
    Some(Fresh {
        count,
        skipped,
        inputs: bitfield_rle::encode(rest),
    })
}

pub(super) struct Fresh {
    /// How many inputs came, the skipped ones included.
    pub(super) count: u32,
    pub(super) skipped: u32,
    pub(super) inputs: Vec<u8>,
}

/// `convert` takes a stored length and the last true one, and gives the true one and what to store.
fn rewrite_lengths(mut rest: &mut [u8], convert: fn(u16, u16) -> (u16, u16)) -> Option<u32> {
    let (mut last, mut count) = (0, 0);
    while !rest.is_empty() {
        let (stored, after) = rest.split_first_chunk_mut()?;
        let (length, rewritten) = convert(u16::from_le_bytes(*stored), last);
        (*stored, last, count) = (rewritten.to_le_bytes(), length, count + 1);
        rest = after.get_mut(usize::from(length)..)?;
    }
    Some(count)
}

/// The crate's own decoder panics on a cut varint, and allocates whatever a run claims.
fn expand(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        let width = packed.iter().take(3).position(|byte| byte & 128 == 0)? + 1;
        let (varint, rest) = packed.split_at(width);
        let block = varint
            .iter()
            .rev()
            .fold(0, |high, byte| high << 7 | usize::from(byte & 127));
        let is_run = block & 1 == 1;
        let length = block >> if is_run { 2 } else { 1 };
        if bytes.len() + length > MAX_UNPACKED_BYTES {
            return None;
        } else if is_run {
            bytes.resize(bytes.len() + length, if block & 2 == 0 { 0 } else { 255 });
            packed = rest;
        } else {
            bytes.extend(rest.get(..length)?);
            packed = &rest[length..];
        }
    }
    Some(bytes)
}
