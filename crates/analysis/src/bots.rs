//! Which seats of a replay a program played.
//!
//! Online, each player declares it, and the signatures cover that. On one machine, the origin `Cpu`
//! means every seat, and a section of the replay lists any other choice.

use twinwell_replay::{Origin, SectionTag, signing::Signatures};

use crate::Replay;

/// A byte for each seat: 1 for a bot, and 0 for a person.
const BOT_SEATS: SectionTag = SectionTag::game(0);

/// Notes in an unsigned replay which seats a program plays.
pub fn declare_bots(replay: &mut Replay, is_bot: &[bool]) {
    replay.remove_section(BOT_SEATS);
    if unsigned_bots(replay) != is_bot {
        let bytes = is_bot.iter().copied().map(u8::from).collect();
        // Only a replay that is full of sections refuses, and it plays as well without this one.
        let _ = replay.set_section(BOT_SEATS, bytes);
    }
}

/// For each seat, whether a program played it.
pub(crate) fn bots(replay: &Replay) -> Vec<bool> {
    match Signatures::read(replay) {
        Ok(Some(signatures)) => signatures.signers().iter().map(|it| it.is_bot).collect(),
        _ => unsigned_bots(replay),
    }
}

/// Like [`bots`], for a replay with no signatures that hold.
pub(crate) fn unsigned_bots(replay: &Replay) -> Vec<bool> {
    let header = replay.header();
    match replay.section(BOT_SEATS) {
        Some(bytes) if bytes.len() == header.names.len() => {
            bytes.iter().map(|&byte| byte != 0).collect()
        }
        _ => vec![header.origin == Origin::Cpu; header.names.len()],
    }
}
