//! The file's outer layer: a signature, then tagged records that each carry a CRC.

use crc32fast::Hasher;

use crate::Error;

pub(crate) const MAGIC: &[u8; 4] = b"\x89TWR";
const FORMAT_VERSION: u8 = 1;
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;
pub(crate) const FILE_LIMIT: Error = Error::TooLarge("16 MiB a replay");

/// Tag, three bytes of length, and a check byte that tells a damaged length from a cut file.
const HEAD_BYTES: usize = 5;
const CRC_BYTES: usize = 4;

fn head_check(head: &[u8]) -> u8 {
    head[..4].iter().fold(0xA5, |check, byte| check ^ byte)
}

/// Each CRC covers all earlier heads and payloads too, so records cannot be dropped or reordered.
pub(crate) struct Writer {
    /// What has been written and not yet taken.
    pub(crate) bytes: Vec<u8>,
    total_bytes: usize,
    crc: Hasher,
}

impl Writer {
    pub(crate) fn new() -> Self {
        let bytes = [&MAGIC[..], &[FORMAT_VERSION]].concat();
        Self { total_bytes: bytes.len(), bytes, crc: Hasher::new() }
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
        Error::Damaged { offset: self.offset, problem }
    }
}

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    pub(crate) offset: usize,
    crc: Hasher,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FILE_LIMIT);
        }
        match bytes.strip_prefix(MAGIC) {
            Some([FORMAT_VERSION, ..]) => {
                Ok(Self { bytes, offset: MAGIC.len() + 1, crc: Hasher::new() })
            }
            Some([0, ..]) => Err(Error::Damaged { offset: 4, problem: "no format has version 0" }),
            Some([newer, ..]) => Err(Error::NewerFormat(*newer)),
            _ if MAGIC.starts_with(bytes) => Err(Error::CutShort),
            _ => Err(Error::NotAReplay),
        }
    }

    /// The next whole record; `None` where the file ends, cleanly or in mid-record.
    pub(crate) fn next(&mut self) -> Result<Option<Record<'a>>, Error> {
        let (offset, rest) = (self.offset, &self.bytes[self.offset..]);
        // After a power cut, file systems can leave zeros where the last writes should be.
        let Some(head) = rest.get(..HEAD_BYTES).filter(|_| rest.iter().any(|&byte| byte != 0))
        else {
            return Ok(None);
        };
        if head[4] != head_check(head) {
            return Err(Error::Damaged { offset, problem: "a record's head fails its check" });
        }
        let end = HEAD_BYTES + u32::from_le_bytes([head[1], head[2], head[3], 0]) as usize;
        let Some(stored_crc) = rest.get(end..end + CRC_BYTES) else {
            return Ok(None);
        };
        self.crc.update(&rest[..end]);
        if stored_crc != self.crc.clone().finalize().to_le_bytes() {
            return Err(Error::Damaged { offset, problem: "a record does not match its CRC" });
        }
        self.offset += end + CRC_BYTES;
        Ok(Some(Record { tag: head[0], payload: &rest[HEAD_BYTES..end], offset }))
    }
}
