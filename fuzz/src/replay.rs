//! Replay files.

use twinwell_analysis::{Summary, finesse_faults};
use twinwell_replay::{
    Failure, Replay,
    signing::{SignatureError, Signatures},
};
use twinwell_sim::Game;

/// Longer games are parsed but not played, to leave the fuzzer its speed.
const MAX_PLAYED_FRAMES: u32 = 4_000;

// The file's layout, from docs/replay-format.md.
const SIGNATURE_BYTES: usize = 5;
const HEAD_BYTES: usize = 5;
const CRC_BYTES: usize = 4;

pub fn check(bytes: &[u8]) -> bool {
    let Ok(replay) = Replay::<Game>::from_bytes(&with_mended_crcs(bytes)) else {
        return false;
    };
    check_accepted(&replay);
    true
}

/// A replay that opens must save, open again unchanged, and play without a panic.
pub(crate) fn check_accepted(replay: &Replay<Game>) {
    if replay.frames() > MAX_PLAYED_FRAMES {
        return;
    }
    let saved = replay.to_bytes().expect("a replay that opens can be saved");
    let reopened = Replay::<Game>::from_bytes(&saved).expect("a saved replay opens");
    assert_eq!(reopened.frames(), replay.frames());
    assert_eq!(reopened.ending(), replay.ending());
    let signed_frames = |replay: &Replay<Game>| {
        let signatures = Signatures::read(replay)?;
        Ok::<_, SignatureError>(signatures.map(|it| [0, 1].map(|seat| it.signed_frames(seat))))
    };
    assert_eq!(signed_frames(&reopened), signed_frames(replay));
    let result = replay.verify();
    assert!(!matches!(result, Err(Failure::Panic { .. })), "{result:?}");
    assert_eq!(reopened.verify().ok(), result.ok());
    assert!(!Summary::of(replay).to_string().contains('\u{1B}'));
    std::hint::black_box(finesse_faults(replay, 0));
}

/// Without this, nearly every mutation would stop at a record's CRC and reach no parser behind it.
fn with_mended_crcs(bytes: &[u8]) -> Vec<u8> {
    let mut mended = bytes.to_vec();
    let mut crc = crc32fast::Hasher::new();
    let mut start = SIGNATURE_BYTES;
    while let Some([tag, low, middle, high, check]) = mended.get_mut(start..start + HEAD_BYTES) {
        *check = 0xA5 ^ *tag ^ *low ^ *middle ^ *high;
        let payload_bytes = u32::from_le_bytes([*low, *middle, *high, 0]) as usize;
        let end = start + HEAD_BYTES + payload_bytes;
        if end + CRC_BYTES > mended.len() {
            break;
        }
        crc.update(&mended[start..end]);
        mended[end..end + CRC_BYTES].copy_from_slice(&crc.clone().finalize().to_le_bytes());
        start = end + CRC_BYTES;
    }
    mended
}

#[test]
fn a_replay_whose_crc_is_wrong_gets_through_once_it_is_mended() {
    let mut bytes = crate::frozen("draw.twr");
    *bytes.last_mut().unwrap() ^= 0x55;
    assert!(Replay::<Game>::from_bytes(&bytes).is_err());
    assert!(check(&bytes));
}
