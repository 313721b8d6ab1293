//! The bytes that checksums cover. `docs/replay-format.md` specifies them, and stored replays
//! depend on them: timers, caches and layout stay out, so that tuning breaks no file.

use twinwell_core::Checksum;

use crate::Player;

pub(crate) const NONE: u8 = 255;

/// Gathers the bytes first, since hashing them in one go is several times faster.
#[derive(Default)]
struct Bytes(heapless::Vec<u8, 1024>);

impl Bytes {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0
            .extend_from_slice(bytes)
            .expect("two full wells and queues take under 700 bytes");
    }

    fn finish(&self) -> u64 {
        let mut sum = Checksum::default();
        sum.write(&self.0);
        sum.finish()
    }
}

/// `outcome` is its code in the format.
pub(crate) fn game(frame: u32, round: u32, outcome: u8, players: &[Player]) -> u64 {
    let mut sum = Bytes::default();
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
    let mut sum = Bytes::default();
    write_well(&mut sum, player);
    sum.finish()
}

fn write_well(sum: &mut Bytes, player: &Player) {
    let height = player.board.height();
    sum.write(&[height as u8]);
    for row in player.board.canonical_rows().take(height) {
        sum.write(&row.to_le_bytes()[..5]);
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
