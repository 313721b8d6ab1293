//! The records of format version 1, as `docs/replay-format.md` specifies them.
//!
//! bincode structs cannot gain fields, so these never change: a new format gets its own.

use std::{cmp::Ordering, io::Read, ops::Range};

use serde::{Deserialize, Serialize};
use twinwell_codec::{decode, decode_prefix};
use twinwell_core::Simulation;

use crate::{
    Ending, Error, Header, Origin, Replay,
    container::{Reader, Record, Writer},
    encoding::{decode_old_setup, encode},
    packing,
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
const HEADER_LIMIT: Error = Error::TooLarge("1 MiB a header");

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
            writer.record(
                END,
                &encode(&EndV1 {
                    ending,
                    checksum: checksum.to_le_bytes(),
                })?,
            )?;
        }
        Ok(writer.bytes)
    }

    /// Reads as far as the ending, or as the file goes.
    pub(crate) fn read(bytes: &[u8]) -> Result<(Self, Reader<&[u8]>), Error> {
        let mut reader = Reader::new(bytes)?;
        let mut replay = Self::read_header(&mut reader)?;
        replay.reserve(bytes)?;
        replay.read_records(&mut reader, |_| {})?;
        Ok((replay, reader))
    }

    /// Reads all that follows the header. `after_frames` sees each record of frames once it is
    /// unpacked, and may take its inputs and checkpoints away.
    pub(crate) fn read_records(
        &mut self,
        reader: &mut Reader<impl Read>,
        mut after_frames: impl FnMut(&mut Self),
    ) -> Result<(), Error> {
        let mut declared = Declared::new(self);
        while let Some(record) = reader.next()? {
            match record.tag {
                FRAMES => {
                    let stored = declared.add(self, &record)?;
                    self.read_frames(stored, &record)?;
                    after_frames(self);
                }
                END => return self.read_end(&record),
                FIRST_EXTRA.. if self.extras.len() < MAX_EXTRAS => {
                    self.extras.push((record.tag, record.payload.to_vec()));
                }
                FIRST_EXTRA.. => return Err(Error::TooLarge("256 extra sections")),
                _ => return Err(record.damaged("a record is of no known kind")),
            }
        }
        Ok(())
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

    pub(crate) fn read_header(reader: &mut Reader<impl Read>) -> Result<Self, Error> {
        let record = reader.next()?.ok_or(Error::CutShort)?;
        if record.payload.len() > MAX_HEADER_BYTES {
            return Err(HEADER_LIMIT);
        }
        let unreadable = || record.damaged("its header is unreadable");
        let stored = decode::<HeaderV1>(record.payload).filter(|_| record.tag == HEADER);
        let stored = stored
            .filter(|it| it.checkpoint_frames > 0)
            .ok_or_else(unreadable)?;
        if stored.game != G::NAME {
            return Err(Error::other_game(stored.game));
        }
        let other_rules = Error::OtherRules {
            found: stored.version,
            supported: G::VERSION,
        };
        let setup = match stored.version.cmp(&G::VERSION) {
            Ordering::Equal => decode(stored.setup).ok_or(Error::OtherSetup)?,
            Ordering::Less => {
                decode_old_setup::<G>(stored.version, stored.setup).ok_or(other_rules)?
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
        for seat in 0..self.changes.len() {
            let changes = self.changes_within(seat, frames.clone());
            packed.push((changes.len() as u32, packing::pack(changes, frames.start)?));
        }
        let index = |frame: u32| (frame / self.checkpoint_frames) as usize;
        let checkpoints = &self.checkpoints[index(frames.start)..index(frames.end)];
        let record = FramesV1 {
            frames: frames.end - frames.start,
            checkpoints: &checkpoints
                .iter()
                .flat_map(|sum| sum.to_le_bytes())
                .collect::<Vec<_>>(),
            seats: packed
                .iter()
                .map(|(count, bytes)| (*count, &bytes[..]))
                .collect(),
        };
        writer.record(FRAMES, &encode(&record)?)
    }

    /// Reads ahead, so that a limit refuses the file before any of it is unpacked.
    fn reserve(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (mut reader, mut declared) = (Reader::new(bytes)?, Declared::new(self));
        while let Some(record) = reader.next()?.filter(|record| record.tag != END) {
            if record.tag == FRAMES {
                declared.add(self, &record)?;
            }
        }
        self.checkpoints
            .reserve_exact((declared.frames / self.checkpoint_frames) as usize);
        for (changes, count) in self.changes.iter_mut().zip(declared.changes) {
            changes.reserve_exact(count);
        }
        Ok(())
    }

    fn read_frames(&mut self, stored: FramesV1, record: &Record) -> Result<(), Error> {
        let frames = self.frames..self.frames + stored.frames;
        for (changes, (count, bytes)) in self.changes.iter_mut().zip(stored.seats) {
            packing::unpack(bytes, count, frames.clone(), changes)
                .ok_or_else(|| record.damaged("its inputs are unreadable"))?;
        }
        self.frames = frames.end;
        let expected = frames.end / self.checkpoint_frames - frames.start / self.checkpoint_frames;
        if stored.checkpoints.len() != 4 * expected as usize {
            return Err(record.damaged("it has the wrong number of checksums"));
        }
        self.checkpoints.extend(
            stored
                .checkpoints
                .as_chunks()
                .0
                .iter()
                .map(|&it| u32::from_le_bytes(it)),
        );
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

/// What the records of frames so far say that they hold.
struct Declared {
    frames: u32,
    changes: Vec<usize>,
}

impl Declared {
    fn new<G: Simulation>(replay: &Replay<G>) -> Self {
        Self {
            frames: 0,
            changes: vec![0; replay.changes.len()],
        }
    }

    /// Parses one more, and refuses it if the replay would then be too large.
    fn add<'a, G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        record: &Record<'a>,
    ) -> Result<FramesV1<'a>, Error> {
        // The seat count is checked first, so that a wild one allocates nothing.
        let stored: FramesV1 = decode_prefix::<(u32, &[u8], usize)>(record.payload)
            .filter(|&((.., seats), _)| seats == self.changes.len())
            .and_then(|_| decode(record.payload))
            .ok_or_else(|| record.damaged("a record of frames is unreadable"))?;
        self.frames = self.frames.saturating_add(stored.frames);
        for (total, &(count, _)) in self.changes.iter_mut().zip(&stored.seats) {
            *total = total.saturating_add(count as usize);
        }
        let changes = self
            .changes
            .iter()
            .fold(0usize, |sum, &count| sum.saturating_add(count));
        if self.frames > MAX_FRAMES {
            Err(Error::TooLarge("8,000,000 frames"))
        } else if !Replay::<G>::fits(changes, (self.frames / replay.checkpoint_frames) as usize) {
            Err(Error::TooLarge("32 MiB of unpacked inputs and checksums"))
        } else {
            Ok(stored)
        }
    }
}
