//! Starting headless players and spectators in one room.

use twinwell_play::Replay;

use crate::common::{Home, Process, wait_for};

/// Two players who never attack much, so that their match lasts until the test ends it.
pub(crate) const ENDLESS: [&str; 2] = ["--bot classic"; 2];

/// Starts two players in turn, so that `a` creates the room, and waits for their match to begin.
/// They save `a.twr` and `b.twr`.
pub(crate) fn duel(home: &Home, relay: &str, [flags_a, flags_b]: [&str; 2]) -> [Process; 2] {
    let a = join(home, relay, "a", flags_a);
    let b = join(home, relay, "b", flags_b);
    a.wait_for_line("The match begins");
    b.wait_for_line("The match begins");
    [a, b]
}

/// Starts a player, who saves `NAME.twr`.
pub(crate) fn join(home: &Home, relay: &str, name: &str, flags: &str) -> Process {
    let player = home.start(&format!(
        "duel My-Room --relay {relay} --headless --json --name {name} --out {name}.twr {flags}"
    ));
    wait_until_in_room(&player);
    player
}

/// Starts a spectator, who saves `file`.
pub(crate) fn spectate(home: &Home, relay: &str, file: &str) -> Process {
    home.start(&format!(
        "spectate myroom --relay {relay} --headless --json --out {file}"
    ))
}

pub(crate) fn wait_until_in_room(peer: &Process) {
    peer.wait_for_line("Reached a relay");
}

/// Waits until a replay that is being saved has this many frames.
pub(crate) fn wait_for_frames(home: &Home, file: &str, frames: u32) {
    wait_for("the match to get going", || {
        let replay = Replay::open(home.path(file)).ok()?;
        replay.frames().checked_sub(frames)
    });
}
