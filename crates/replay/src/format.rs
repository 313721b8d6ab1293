//! The records of format versions 1 and 2, as `docs/replay-format.md` specifies them.
//!
//! bincode structs cannot gain fields, so these never change: a new format gets its own.

use std::{cmp::Ordering, io::Read, ops::Range};

use serde::{Deserialize, Serialize};
use twinwell_codec::{MAX_SETUP_BYTES, decode, decode_prefix};
use twinwell_core::{Seating, Simulation};

use crate::{
    Ending, Error, Header, Origin, Replay, SeatChange,
    container::{Format, Reader, Record, Writer},
    encoding::{decode_old_setup, encode},
    header::MAX_PLAYERS,
    packing,
    replay::{End, MAX_FRAMES, SETUP_LIMIT},
    seat_change::seat_changes_within,
    section::SectionTag,
};

const HEADER: u8 = 1;
const FRAMES: u8 = 2;
const END: u8 = 3;
const SEAT_CHANGE: u8 = 4;
/// From here up, tags are extra sections, which a reader may skip.
const FIRST_SECTION: u8 = 128;

/// Few enough that a cut file keeps most of a long game; many enough that the model learns.
const FRAMES_A_RECORD: u32 = 18_000;
const MAX_V1_HEADER_BYTES: usize = 1 << 20;
/// The largest setup, with room to spare for the names.
const MAX_V2_HEADER_BYTES: usize = MAX_SETUP_BYTES + (64 << 10);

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
struct HeaderV2<'a> {
    #[serde(borrow)]
    v1: HeaderV1<'a>,
    empty_seats: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct SeatChangeV2<'a> {
    frame: u32,
    seat: u8,
    joiner: Option<&'a str>,
}

#[derive(Serialize, Deserialize)]
struct FramesV1<'a> {
    frames: u32,
    /// Little-endian, four bytes each.
    checkpoints: &'a [u8],
    #[serde(borrow)]
    seats: Vec<SeatV1<'a>>,
}

/// The start of a [`FramesV1`], as far as the length of its list.
#[derive(Deserialize)]
struct FramesStartV1<'a> {
    _frames: u32,
    _checkpoints: &'a [u8],
    seats: usize,
}

#[derive(Serialize, Deserialize)]
struct SeatV1<'a> {
    changes: u32,
    packed: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct EndV1 {
    ending: Ending,
    checksum: [u8; 8],
}

impl<G: Simulation> Replay<G> {
    /// The contents of a `.twr` file. The same game always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.write_all()?.bytes)
    }

    pub(crate) fn write_all(&self) -> Result<Writer, Error> {
        let mut writer = self.write_header()?;
        for first in (0..self.frames).step_by(FRAMES_A_RECORD as usize) {
            self.write_frames(first..self.frames.min(first + FRAMES_A_RECORD), &mut writer)?;
        }
        for section in &self.sections {
            writer.record(section.tag.0, &section.payload)?;
        }
        if let Some(end) = self.end {
            let stored = EndV1 {
                ending: end.ending,
                checksum: end.checksum.to_le_bytes(),
            };
            writer.record(END, &encode(&stored)?)?;
        }
        Ok(writer)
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
        let format = reader.format;
        while let Some(record) = reader.next()? {
            match record.tag {
                FRAMES => {
                    let stored = declared.add(self, &record)?;
                    self.read_frames(stored, &record)?;
                    after_frames(self);
                }
                SEAT_CHANGE if format == Format::V2 => self.read_seat_change(&record)?,
                END => {
                    self.read_end(&record)?;
                    break;
                }
                // A journal appends a section again when it changes, so the last one counts.
                FIRST_SECTION.. => {
                    self.set_section(SectionTag(record.tag), record.payload.to_vec())?;
                }
                _ => return Err(record.damaged("a record is of no known kind")),
            }
        }
        // A file may be cut between a seat change and its frame.
        self.drop_unplayed_seat_changes();
        Ok(())
    }

    /// Chooses format 1 wherever that will do, so that older programs can open the file.
    pub(crate) fn write_header(&self) -> Result<Writer, Error> {
        let header = &self.header;
        let v1 = HeaderV1 {
            game: G::NAME,
            version: G::VERSION,
            seed: header.seed,
            seed_chosen: header.seed_chosen,
            origin: header.origin,
            date: header.date,
            checkpoint_frames: self.checkpoint_frames,
            names: header.names.iter().map(String::as_str).collect(),
            setup: &encode(&header.setup)?,
        };
        let mut format = Format::V1;
        let mut record = encode(&v1)?;
        if record.len() > MAX_V1_HEADER_BYTES || G::seating(&header.setup) != Seating::Fixed {
            let empty_seats: Vec<u8> = header.empty_seats.iter().map(|&seat| seat as u8).collect();
            format = Format::V2;
            record = encode(&HeaderV2 {
                v1,
                empty_seats: &empty_seats,
            })?;
        }
        let mut writer = Writer::new(format);
        writer.record(HEADER, &record)?;
        Ok(writer)
    }

    pub(crate) fn read_header(reader: &mut Reader<impl Read>) -> Result<Self, Error> {
        let format = reader.format;
        let record = reader.next()?.ok_or(Error::CutShort)?;
        let HeaderV2 {
            v1: stored,
            empty_seats,
        } = decode_header(format, &record)?;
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
        // One too many is enough for the header's own check to refuse.
        let names = stored.names.into_iter().take(MAX_PLAYERS + 1);
        let empty_seats = empty_seats.iter().take(MAX_PLAYERS + 1);
        let header = Header {
            setup,
            seed: stored.seed,
            seed_chosen: stored.seed_chosen,
            names: names.map(String::from).collect(),
            date: stored.date,
            origin: stored.origin,
            empty_seats: empty_seats.map(|&seat| seat.into()).collect(),
        };
        Self::with_checkpoints(header, stored.checkpoint_frames)
    }

    pub(crate) fn write_frames(
        &self,
        frames: Range<u32>,
        writer: &mut Writer,
    ) -> Result<(), Error> {
        for change in seat_changes_within(&self.seat_changes, frames.clone()) {
            let stored = SeatChangeV2 {
                frame: change.frame,
                seat: change.seat as u8,
                joiner: change.joiner.as_deref(),
            };
            writer.record(SEAT_CHANGE, &encode(&stored)?)?;
        }

        let mut packed = Vec::new();
        for seat in 0..self.seats() {
            packed.push(packing::pack(
                self.changes_within(seat, frames.clone()),
                frames.start,
            )?);
        }
        let mut seats = Vec::new();
        for (seat, packed) in packed.iter().enumerate() {
            let changes = self.changes_within(seat, frames.clone()).len() as u32;
            seats.push(SeatV1 { changes, packed });
        }

        let index = |frame: u32| (frame / self.checkpoint_frames) as usize;
        let mut checkpoints = Vec::new();
        for checksum in &self.checkpoints[index(frames.start)..index(frames.end)] {
            checkpoints.extend(checksum.to_le_bytes());
        }

        let record = FramesV1 {
            frames: frames.end - frames.start,
            checkpoints: &checkpoints,
            seats,
        };
        writer.record(FRAMES, &encode(&record)?)
    }

    /// Reads ahead, so that a limit refuses the file before any of it is unpacked.
    fn reserve(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut reader = Reader::new(bytes)?;
        let mut declared = Declared::new(self);
        while let Some(record) = reader.next()? {
            if record.tag == END {
                break;
            }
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
        for (changes, seat) in self.changes.iter_mut().zip(stored.seats) {
            packing::unpack(seat.packed, seat.changes, frames.clone(), changes)
                .ok_or_else(|| record.damaged("its inputs are unreadable"))?;
        }
        self.frames = frames.end;
        let expected = frames.end / self.checkpoint_frames - frames.start / self.checkpoint_frames;
        if stored.checkpoints.len() != 4 * expected as usize {
            return Err(record.damaged("it has the wrong number of checksums"));
        }
        let (checksums, _) = stored.checkpoints.as_chunks();
        self.checkpoints
            .extend(checksums.iter().copied().map(u32::from_le_bytes));
        Ok(())
    }

    fn read_seat_change(&mut self, record: &Record) -> Result<(), Error> {
        let stored: SeatChangeV2 =
            decode(record.payload).ok_or_else(|| record.damaged("a seat change is unreadable"))?;
        let joiner = stored.joiner.map(String::from);
        self.add_seat_change(SeatChange::new(stored.frame, stored.seat.into(), joiner))
    }

    fn read_end(&mut self, record: &Record) -> Result<(), Error> {
        let unreadable = || record.damaged("its ending is unreadable");
        let stored: EndV1 = decode(record.payload).ok_or_else(unreadable)?;
        if let Ending::Forfeit(seat) = stored.ending
            && usize::from(seat) >= self.seats()
        {
            return Err(unreadable());
        }
        self.end = Some(End {
            ending: stored.ending,
            checksum: u64::from_le_bytes(stored.checksum),
        });
        Ok(())
    }
}

/// Either format's header, in the newer's form.
fn decode_header<'a>(format: Format, record: &Record<'a>) -> Result<HeaderV2<'a>, Error> {
    let bytes = record.payload;
    let stored = match format {
        Format::V1 if bytes.len() > MAX_V1_HEADER_BYTES => {
            return Err(Error::TooLarge("1 MiB a header of format 1"));
        }
        Format::V2 if bytes.len() > MAX_V2_HEADER_BYTES => return Err(SETUP_LIMIT),
        Format::V1 => decode(bytes).map(|v1| HeaderV2 {
            v1,
            empty_seats: &[],
        }),
        Format::V2 => decode(bytes),
    };
    match stored {
        Some(stored) if record.tag == HEADER && stored.v1.checkpoint_frames > 0 => Ok(stored),
        _ => Err(record.damaged("its header is unreadable")),
    }
}

/// What the records of frames so far say that they hold.
struct Declared {
    frames: u32,
    /// For each seat.
    changes: Vec<usize>,
}

impl Declared {
    fn new<G: Simulation>(replay: &Replay<G>) -> Self {
        Self {
            frames: 0,
            changes: vec![0; replay.seats()],
        }
    }

    /// Parses one more, and refuses it if the replay would then be too large.
    fn add<'a, G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        record: &Record<'a>,
    ) -> Result<FramesV1<'a>, Error> {
        let unreadable = || record.damaged("a record of frames is unreadable");
        // The seat count is checked first, so that a wild one allocates nothing.
        let (start, _) = decode_prefix::<FramesStartV1>(record.payload).ok_or_else(unreadable)?;
        if start.seats != replay.seats() {
            return Err(unreadable());
        }
        let stored: FramesV1 = decode(record.payload).ok_or_else(unreadable)?;

        self.frames = self.frames.saturating_add(stored.frames);
        for (total, seat) in self.changes.iter_mut().zip(&stored.seats) {
            *total = total.saturating_add(seat.changes as usize);
        }
        let changes = self.changes.iter().copied().fold(0, usize::saturating_add);
        if self.frames > MAX_FRAMES {
            Err(Error::TooLarge("8,000,000 frames"))
        } else if !Replay::<G>::fits(changes, (self.frames / replay.checkpoint_frames) as usize) {
            Err(Error::TooLarge("32 MiB of unpacked inputs and checksums"))
        } else {
            Ok(stored)
        }
    }
}
