//! The records of format version 1, as `docs/replay-format.md` specifies them.
//!
//! bincode structs cannot gain fields, so these never change: a new format gets its own.

use std::{cmp::Ordering, ops::Range, path::Path};

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

use crate::{
    Ending, Error, Header, Origin, Replay,
    container::{self, MAGIC, Reader, Record, Writer},
    internal::{self, decode, encode},
    link, packing,
    replay::MAX_FRAMES,
};

const HEADER: u8 = 1;
const FRAMES: u8 = 2;
const END: u8 = 3;
/// From here up, tags are extras that a reader may skip.
const FIRST_EXTRA: u8 = 128;

/// Few enough that a cut file keeps most of a long game; many enough that the model learns.
const FRAMES_A_RECORD: u32 = 18_000;
const MAX_EXTRAS: usize = 256;
const MAX_HEADER_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct HeaderV1<'a> {
    game: &'a str,
    version: u32,
    seed: u32,
    seed_chosen: bool,
    origin: Origin,
    date: Option<u64>,
    checkpoint_frames: u32,
    #[serde(borrow)]
    names: Vec<&'a str>,
    setup: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct FramesV1<'a> {
    frames: u32,
    /// Little-endian, four bytes each.
    checkpoints: &'a [u8],
    /// For each seat: how many inputs changed, and their packed bytes.
    #[serde(borrow)]
    seats: Vec<(u32, &'a [u8])>,
}

#[derive(Serialize, Deserialize)]
struct EndV1 {
    ending: Ending,
    checksum: [u8; 8],
}

impl<G: Simulation> Replay<G> {
    /// The contents of a `.twr` file. The same game always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut writer = self.write_header()?;
        for first in (0..self.frames).step_by(FRAMES_A_RECORD as usize) {
            self.write_frames(first..self.frames.min(first + FRAMES_A_RECORD), &mut writer)?;
        }
        for (tag, payload) in &self.extras {
            writer.record(*tag, payload)?;
        }
        if let Some((ending, checksum)) = self.end {
            writer.record(END, &encode(&EndV1 { ending, checksum: checksum.to_le_bytes() })?)?;
        }
        Ok(writer.bytes)
    }

    /// Writes the file atomically: a crash leaves the old file or the new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(internal::write_atomically(path.as_ref(), &self.to_bytes()?)?)
    }

    /// Opens a `.twr` file, a text file that holds a link, or a link itself.
    pub fn open(path_or_link: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path_or_link.as_ref();
        match path.to_str() {
            Some(text) if link::is_link(text) && !path.exists() => Self::from_link(text),
            _ => {
                let bytes = internal::read_at_most(path, container::MAX_FILE_BYTES)?;
                Self::from_bytes(&bytes.ok_or(container::FILE_LIMIT)?)
            }
        }
    }

    /// Reads the contents of a `.twr` file, or of a text file that holds a link. A file that is
    /// cut short gives the frames before the cut, unfinished.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.starts_with(MAGIC)
            && bytes.len() <= link::MAX_LINK_BYTES
            // A link is ASCII, whatever encoding the words around it are in.
            && let text = internal::decode_text(bytes)
                .unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
            && link::is_link(&text)
        {
            return Self::from_link(&text);
        }
        let (replay, end) = Self::read(bytes)?;
        if replay.end.is_some() && end < bytes.len() {
            return Err(Error::Damaged { offset: end, problem: "bytes follow its end" });
        }
        Ok(replay)
    }

    /// Also returns how many bytes were read.
    pub(crate) fn read(bytes: &[u8]) -> Result<(Self, usize), Error> {
        let mut reader = Reader::new(bytes)?;
        let mut replay = Self::read_header(&reader.next()?.ok_or(Error::CutShort)?)?;
        replay.reserve(reader.clone())?;
        while let Some(record) = reader.next()? {
            match record.tag {
                FRAMES => replay.read_frames(&record)?,
                END => {
                    replay.read_end(&record)?;
                    break;
                }
                FIRST_EXTRA.. if replay.extras.len() < MAX_EXTRAS => {
                    replay.extras.push((record.tag, record.payload.to_vec()));
                }
                FIRST_EXTRA.. => return Err(Error::TooLarge("256 extra sections")),
                _ => return Err(record.damaged("a record is of no known kind")),
            }
        }
        Ok((replay, reader.offset))
    }

    pub(crate) fn write_header(&self) -> Result<Writer, Error> {
        let header = &self.header;
        let record = encode(&HeaderV1 {
            game: G::NAME,
            version: G::VERSION,
            seed: header.seed,
            seed_chosen: header.seed_chosen,
            origin: header.origin,
            date: header.date,
            checkpoint_frames: self.checkpoint_frames,
            names: header.names.iter().map(String::as_str).collect(),
            setup: &encode(&header.setup)?,
        })?;
        if record.len() > MAX_HEADER_BYTES {
            return Err(HEADER_LIMIT);
        }
        let mut writer = Writer::new();
        writer.record(HEADER, &record)?;
        Ok(writer)
    }

    fn read_header(record: &Record) -> Result<Self, Error> {
        if record.payload.len() > MAX_HEADER_BYTES {
            return Err(HEADER_LIMIT);
        }
        let unreadable = || record.damaged("its header is unreadable");
        let stored = decode::<HeaderV1>(record.payload).filter(|_| record.tag == HEADER);
        let stored = stored.filter(|it| it.checkpoint_frames > 0).ok_or_else(unreadable)?;
        if stored.game != G::NAME {
            return Err(Error::OtherGame(stored.game.chars().take(64).collect()));
        }
        let other_rules = Error::OtherRules { found: stored.version, supported: G::VERSION };
        let setup = match stored.version.cmp(&G::VERSION) {
            Ordering::Equal => decode(stored.setup).ok_or_else(unreadable)?,
            Ordering::Less => {
                internal::decode_old_setup::<G>(stored.version, stored.setup).ok_or(other_rules)?
            }
            Ordering::Greater => return Err(other_rules),
        };
        let header = Header {
            setup,
            seed: stored.seed,
            seed_chosen: stored.seed_chosen,
            names: stored.names.into_iter().take(9).map(String::from).collect(),
            date: stored.date,
            origin: stored.origin,
        };
        Self::with_checkpoints(header, stored.checkpoint_frames)
    }

    pub(crate) fn write_frames(
        &self,
        frames: Range<u32>,
        writer: &mut Writer,
    ) -> Result<(), Error> {
        let mut packed = Vec::new();
        for changes in &self.changes {
            let index = |frame| changes.partition_point(|&(at, _)| at < frame);
            let changes = &changes[index(frames.start)..index(frames.end)];
            packed.push((changes.len() as u32, packing::pack(changes, frames.start)?));
        }
        let index = |frame: u32| (frame / self.checkpoint_frames) as usize;
        let checkpoints = &self.checkpoints[index(frames.start)..index(frames.end)];
        let record = FramesV1 {
            frames: frames.end - frames.start,
            checkpoints: &checkpoints.iter().flat_map(|sum| sum.to_le_bytes()).collect::<Vec<_>>(),
            seats: packed.iter().map(|(count, bytes)| (*count, &bytes[..])).collect(),
        };
        writer.record(FRAMES, &encode(&record)?)
    }

    fn parse_frames<'a>(&self, record: &Record<'a>) -> Result<FramesV1<'a>, Error> {
        // The seat count is checked first, so that a wild one allocates nothing.
        let seats = internal::decode_prefix::<(u32, &[u8], usize)>(record.payload);
        seats
            .filter(|&((.., seats), _)| seats == self.changes.len())
            .and_then(|_| decode(record.payload))
            .ok_or_else(|| record.damaged("a record of frames is unreadable"))
    }

    /// Adds up what the records declare, so that a limit refuses them before any is unpacked.
    fn reserve(&mut self, mut reader: Reader) -> Result<(), Error> {
        let (mut frames, mut changes) = (0u32, vec![0usize; self.changes.len()]);
        while let Some(record) = reader.next()?.filter(|record| record.tag != END) {
            if record.tag != FRAMES {
                continue;
            }
            let stored = self.parse_frames(&record)?;
            frames = frames.saturating_add(stored.frames);
            for (total, (count, _)) in changes.iter_mut().zip(stored.seats) {
                *total = total.saturating_add(count as usize);
            }
        }
        let total_changes = changes.iter().fold(0usize, |sum, &count| sum.saturating_add(count));
        let checkpoints = (frames / self.checkpoint_frames) as usize;
        if frames > MAX_FRAMES {
            return Err(Error::TooLarge("8,000,000 frames"));
        } else if !Self::fits(total_changes, checkpoints) {
            return Err(Error::TooLarge("32 MiB of unpacked inputs and checksums"));
        }
        self.checkpoints.reserve_exact(checkpoints);
        self.changes.iter_mut().zip(changes).for_each(|(seat, count)| seat.reserve_exact(count));
        Ok(())
    }

    fn read_frames(&mut self, record: &Record) -> Result<(), Error> {
        let stored = self.parse_frames(record)?;
        let frames = self.frames..self.frames + stored.frames;
        for (changes, (count, bytes)) in self.changes.iter_mut().zip(stored.seats) {
            packing::unpack(bytes, count, frames.clone(), changes)
                .ok_or_else(|| record.damaged("its inputs are unreadable"))?;
        }
        self.frames = frames.end;
        let expected = (self.frames / self.checkpoint_frames) as usize - self.checkpoints.len();
        if stored.checkpoints.len() != 4 * expected {
            return Err(record.damaged("it has the wrong number of checksums"));
        }
        self.checkpoints
            .extend(stored.checkpoints.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)));
        Ok(())
    }

    fn read_end(&mut self, record: &Record) -> Result<(), Error> {
        let seated = |end: &EndV1| match end.ending {
            Ending::Forfeit(seat) => usize::from(seat) < self.changes.len(),
            _ => true,
        };
        let end = decode(record.payload).filter(seated);
        let end = end.ok_or_else(|| record.damaged("its ending is unreadable"))?;
        self.end = Some((end.ending, u64::from_le_bytes(end.checksum)));
        Ok(())
    }
}

const HEADER_LIMIT: Error = Error::TooLarge("1 MiB a header");
