//! Converts between ggrs's packed inputs and those of a tick.
//!
//! ggrs writes each input as its length (`u16`, little-endian) and then its bytes, XORed with those
//! of the input before. It compresses the whole list with `bitfield_rle`.
//!
//! In a tick, each length is XORed with the length before too. Frames with no change then make one
//! long run of zeros. That more than halves a tick, which keeps it within SCTP's congestion window.

const MAX_UNPACKED_BYTES: usize = 40_000;
/// Enough for any block within that limit.
const MAX_VARINT_BYTES: usize = 3;

/// A tick's inputs as ggrs takes them.
pub(super) struct GgrsInputs {
    /// How many inputs the tick had.
    pub(super) count: u32,
    /// How many of the first were left out.
    pub(super) skipped: u32,
    pub(super) packed: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Direction {
    ToNetwork,
    ToGgrs,
}

/// `None` if the inputs are too large.
pub(super) fn for_network(from_ggrs: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = decompress(from_ggrs)?;
    convert_lengths(&mut bytes, Direction::ToNetwork)?;
    Some(bitfield_rle::encode(bytes))
}

/// `None` if the bytes are malformed.
///
/// The first `known` inputs are left out, since ggrs would spend longer on skipping them than on all
/// the rest of a frame. The last input always stays.
pub(super) fn for_ggrs(from_network: &[u8], known: u32) -> Option<GgrsInputs> {
    let mut bytes = decompress(from_network)?;
    let count = convert_lengths(&mut bytes, Direction::ToGgrs)?;

    let skipped = known.min(count.saturating_sub(1));
    let mut rest = &bytes[..];
    for _ in 0..skipped {
        let (&length, after_length) = rest.split_first_chunk()?;
        rest = after_length.get(usize::from(u16::from_le_bytes(length))..)?;
    }
    Some(GgrsInputs {
        count,
        skipped,
        packed: bitfield_rle::encode(rest),
    })
}

/// XORs each stored length with the true length before it. Returns how many inputs there are.
fn convert_lengths(mut rest: &mut [u8], direction: Direction) -> Option<u32> {
    let mut previous_length = 0;
    let mut count = 0;
    while !rest.is_empty() {
        let (field, after_field) = rest.split_first_chunk_mut()?;
        let stored = u16::from_le_bytes(*field);
        let converted = stored ^ previous_length;
        *field = converted.to_le_bytes();

        let length = match direction {
            Direction::ToNetwork => stored,
            Direction::ToGgrs => converted,
        };
        rest = after_field.get_mut(usize::from(length)..)?;
        previous_length = length;
        count += 1;
    }
    Some(count)
}

/// Decodes `bitfield_rle`. That crate's own decoder cannot be given a stranger's bytes: it panics on
/// a varint that is cut short, and allocates whatever a run claims.
///
/// Each block starts with a varint. If its lowest bit is 0, the other bits are the number of plain
/// bytes that follow. If it is 1, the next bit fills a run, whose length is in the other bits.
fn decompress(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        let header = take_varint(&mut packed)?;
        let is_run = header & 1 == 1;
        let length = if is_run { header >> 2 } else { header >> 1 };
        if bytes.len() + length > MAX_UNPACKED_BYTES {
            return None;
        }

        if is_run {
            let fill = if header & 2 == 0 { 0x00 } else { 0xFF };
            bytes.resize(bytes.len() + length, fill);
        } else {
            bytes.extend(packed.split_off(..length)?);
        }
    }
    Some(bytes)
}

/// Seven bits a byte, lowest first. A byte's top bit says that another follows.
fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for index in 0..MAX_VARINT_BYTES {
        let byte = bytes.split_off_first()?;
        value |= usize::from(byte & 0x7F) << (7 * index);
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}
