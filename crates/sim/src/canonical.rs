//! The bytes that checksums cover. `docs/replay-format.md` specifies them, and stored replays
//! depend on them: timers, caches and layout stay out, so that tuning breaks no file.

use twinwell_core::Checksum;

use crate::Player;

pub(crate) const NONE: u8 = 255;

/// Two full wells and queues take 691.
const MAX_BYTES: usize = 704;

/// Gathers the bytes first, since hashing them in one go is several times faster. The buffer is
/// borrowed, and all that writes to it is inlined, so that `length` stays in a register.
struct Bytes<'a> {
    buffer: &'a mut [u8; MAX_BYTES],
    length: usize,
}

impl<'a> Bytes<'a> {
    #[inline(always)]
    fn new(buffer: &'a mut [u8; MAX_BYTES]) -> Self {
        Self { buffer, length: 0 }
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.buffer[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        Checksum::of_bytes(&self.buffer[..self.length])
    }
}

/// `outcome` is its code in the format.
pub(crate) fn game(frame: u32, round: u32, outcome: u8, players: &[Player]) -> u64 {
    let mut buffer = [0; MAX_BYTES];
    let mut sum = Bytes::new(&mut buffer);
    sum.write(&frame.to_le_bytes());
    sum.write(&round.to_le_bytes());
    sum.write(&[outcome]);
    for player in players {
        write_well(&mut sum, player);
        sum.write(&[player.garbage().len() as u8]);
        for garbage in player.garbage() {
            sum.write(&garbage.ripe_frame.to_le_bytes());
            sum.write(&[garbage.lines, garbage.hole]);
        }
    }
    sum.finish()
}

/// All of a player but the garbage queue, which is the one thing that a rollback may correct.
pub(crate) fn well(player: &Player) -> u64 {
    let mut buffer = [0; MAX_BYTES];
    let mut sum = Bytes::new(&mut buffer);
    write_well(&mut sum, player);
    sum.finish()
}

#[inline(always)]
fn write_well(sum: &mut Bytes, player: &Player) {
    let height = player.board.height();
    sum.write(&[height as u8]);
    for band in player.board.bands(height) {
        for row in band {
            sum.write(&row.canonical().to_le_bytes()[..5]);
        }
    }
    match player.piece() {
        Some(at) => sum.write(&[at.piece as u8, at.rotation, at.x as u8, at.y as u8]),
        None => sum.write(&[NONE; 4]),
    }
    sum.write(&[
        player.hold.map_or(NONE, |piece| piece as u8),
        player.hold_used.into(),
    ]);
    sum.write(&player.previews.map(|piece| piece as u8));
    sum.write(&[
        player.combo,
        player.back_to_back,
        player.out.into(),
        player.rounds,
    ]);
    let stats = &player.stats;
    let finish_tick = player.finish_tick.unwrap_or(u32::MAX);
    for number in [
        player.rng.state(),
        stats.pieces,
        stats.lines,
        stats.attack,
        finish_tick,
    ] {
        sum.write(&number.to_le_bytes());
    }
    sum.write(&stats.score.to_le_bytes());
}
