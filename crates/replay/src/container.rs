//! The file's outer layer: a signature, then tagged records that each carry a CRC.

use std::io::Read;

use crc32fast::Hasher;

use crate::Error;

pub(crate) const MAGIC: &[u8; 4] = b"\x89TWR";
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;
pub(crate) const FILE_LIMIT: Error = Error::TooLarge("16 MiB a replay");

/// Tag, three bytes of length, and a check byte that tells a damaged length from a cut file.
const HEAD_BYTES: usize = 5;
const CRC_BYTES: usize = 4;

/// The byte after the signature.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    V1 = 1,
    /// Adds empty seats, joins and leaves, and a larger header.
    V2 = 2,
}

fn head_check(head: &[u8]) -> u8 {
    head[..4].iter().fold(0xA5, |check, byte| check ^ byte)
}

/// Whether `stored` is some start of `expected`, and then zeros.
fn is_zeroed_copy(stored: &[u8], expected: &[u8]) -> bool {
    let pairs = stored.iter().zip(expected);
    let matching = pairs
        .take_while(|(stored, expected)| stored == expected)
        .count();
    stored[matching..].iter().all(|&byte| byte == 0)
}

/// Each CRC covers all earlier heads and payloads too, so records cannot be dropped or reordered.
pub(crate) struct Writer {
    /// What has been written and not yet taken.
    pub(crate) bytes: Vec<u8>,
    total_bytes: usize,
    crc: Hasher,
}

impl Writer {
    pub(crate) fn new(format: Format) -> Self {
        let bytes = [&MAGIC[..], &[format as u8]].concat();
        Self {
            total_bytes: bytes.len(),
            bytes,
            crc: Hasher::new(),
        }
    }

    pub(crate) fn record(&mut self, tag: u8, payload: &[u8]) -> Result<(), Error> {
        self.total_bytes += HEAD_BYTES + payload.len() + CRC_BYTES;
        if self.total_bytes > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        }
        let [low, middle, high, _] = (payload.len() as u32).to_le_bytes();
        let mut head = [tag, low, middle, high, 0];
        head[4] = head_check(&head);
        for part in [&head[..], payload] {
            self.crc.update(part);
            self.bytes.extend(part);
        }
        self.bytes.extend(self.crc.clone().finalize().to_le_bytes());
        Ok(())
    }
}

pub(crate) struct Record<'a> {
    pub(crate) tag: u8,
    pub(crate) payload: &'a [u8],
    pub(crate) offset: usize,
}

impl Record<'_> {
    pub(crate) fn damaged(&self, problem: &'static str) -> Error {
        Error::Damaged {
            offset: self.offset,
            problem,
        }
    }
}

/// Holds one record at a time.
pub(crate) struct Reader<R> {
    source: R,
    pub(crate) format: Format,
    record: Vec<u8>,
    /// Where the last whole record ends.
    pub(crate) offset: usize,
    crc: Hasher,
}

impl<R: Read> Reader<R> {
    pub(crate) fn new(source: R) -> Result<Self, Error> {
        let mut reader = Self {
            source,
            format: Format::V1,
            record: Vec::new(),
            offset: 0,
            crc: Hasher::new(),
        };
        reader.read(MAGIC.len() + 1)?;
        reader.offset = reader.record.len();
        match reader.record.strip_prefix(MAGIC) {
            Some([1]) => Ok(reader),
            Some([2]) => {
                reader.format = Format::V2;
                Ok(reader)
            }
            Some([0]) => Err(Error::Damaged {
                offset: 4,
                problem: "no format has version 0",
            }),
            Some(&[newer]) => Err(Error::NewerFormat(newer)),
            _ if MAGIC.starts_with(&reader.record) => Err(Error::CutShort),
            _ => Err(Error::NotAReplay),
        }
    }

    /// The next whole record; `None` where the file ends, cleanly or in mid-record.
    pub(crate) fn next(&mut self) -> Result<Option<Record<'_>>, Error> {
        let offset = self.offset;
        self.record.clear();
        self.read(HEAD_BYTES)?;
        let [tag, low, middle, high, check] = self.record[..] else {
            return Ok(None);
        };
        if check != head_check(&self.record) {
            if check == 0 && self.only_zeros_follow()? {
                return Ok(None);
            }
            return Err(Error::Damaged {
                offset,
                problem: "a record's head fails its check",
            });
        }
        let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
        if !self.read(length + CRC_BYTES)? {
            return Ok(None);
        }
        let covered = HEAD_BYTES + length;
        self.crc.update(&self.record[..covered]);
        let crc = self.crc.clone().finalize().to_le_bytes();
        let stored = &self.record[covered..];
        if stored != crc {
            if is_zeroed_copy(stored, &crc) && self.only_zeros_follow()? {
                return Ok(None);
            }
            return Err(Error::Damaged {
                offset,
                problem: "a record does not match its CRC",
            });
        }
        self.offset += self.record.len();
        Ok(Some(Record {
            tag,
            payload: &self.record[HEAD_BYTES..covered],
            offset,
        }))
    }

    /// After a power cut, file systems can leave zeros where the last writes should be.
    fn only_zeros_follow(&mut self) -> Result<bool, Error> {
        let start = self.record.len();
        self.read(MAX_FILE_BYTES)?;
        Ok(self.record[start..].iter().all(|&byte| byte == 0))
    }

    /// Refuses a file that goes on after the last record read.
    pub(crate) fn expect_end(&mut self) -> Result<(), Error> {
        if self.read(1)? {
            return Err(Error::Damaged {
                offset: self.offset,
                problem: "bytes follow its end",
            });
        }
        Ok(())
    }

    /// Adds to the record. Returns whether there were that many bytes.
    fn read(&mut self, bytes: usize) -> Result<bool, Error> {
        let read = self
            .source
            .by_ref()
            .take(bytes as u64)
            .read_to_end(&mut self.record)?;
        if self.offset + self.record.len() > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        }
        Ok(read == bytes)
    }
}
