//! Plays a parsed script, which gives its replay.

use std::collections::VecDeque;

use anyhow::{Context, Result, anyhow, ensure};
use twinwell_core::Simulation;
use twinwell_input::Key;
use twinwell_replay::{Ending, Header, Origin, Replay};
use twinwell_sim::{
    Board, Edge, Game, Handling, HeldKeys, Input, Recorded, Setup, TICKS_PER_FRAME,
};

use super::{
    any_case::AnyCase,
    schema::{HeldKey, Hole, KeyEvent, ReceivedGarbage, Script, ScriptHandling, ScriptPlayer},
    values::{Row, SoftDrop, Tenths},
};

/// The rules of a script that names none.
const DEFAULT_VERSION: u32 = 1;

pub(super) fn play(script: Script) -> Result<Replay<Game>> {
    let header = header(&script)?;
    let mut tracks = Vec::new();
    for (seat, AnyCase(player)) in script.players.0.into_iter().enumerate() {
        let track = Track::new(player, script.countdown);
        tracks.push(track.with_context(|| format!("players[{seat}]"))?);
    }

    let through_last_key = tracks.iter().map(Track::frames_through_last_key).max();
    let frames = script.frames.or(through_last_key).unwrap_or(0);
    ensure!(
        frames <= Replay::<Game>::MAX_FRAMES,
        "too large: the limit is 8,000,000 frames"
    );

    let mut replay = Replay::new(header)?;
    let mut game = replay.header().start();
    let mut inputs = [Input::default(); 2];
    while replay.frames() < frames && !game.is_over() && replay.ending().is_none() {
        for (input, track) in inputs.iter_mut().zip(&mut tracks) {
            *input = track.take_input(replay.frames());
        }
        game.step(&replay.header().setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }

    // A replay that reaches its size limit ends itself.
    ensure!(
        replay.frames() == frames || game.is_over(),
        "too large: only {} of its {frames} frames fit a replay",
        replay.frames()
    );

    let ending = script.forfeit.map_or(Ending::FrameLimit, Ending::Forfeit);
    replay.finish(ending, &game);
    Ok(replay)
}

fn header(script: &Script) -> Result<Header<Game>> {
    let version = script.version.unwrap_or(DEFAULT_VERSION);
    ensure!(
        version == Game::VERSION,
        "it is for rules version {version}; this build plays {}",
        Game::VERSION
    );

    let AnyCase(mode) = script.mode;
    let listed = script.players.0.len();
    ensure!(
        listed == mode.players(),
        "`players` lists {listed}, but a {} has {}",
        mode.name(),
        mode.players()
    );
    ensure!(
        script.forfeit.is_none_or(|seat| usize::from(seat) < listed),
        "`forfeit` names no player; they count from 0"
    );

    let mut header = Header::new(setup(script)?, script.seed);
    header.origin = Origin::Script;
    header.seed_chosen = true;
    for (name, AnyCase(player)) in header.names.iter_mut().zip(&script.players.0) {
        if let Some(given) = &player.name {
            name.clone_from(given);
        }
    }
    Ok(header)
}

fn setup(script: &Script) -> Result<Setup> {
    let mut setup = Setup::new(script.mode.0);
    setup.kicks = script.kicks.0;
    setup.countdown_frames = script.countdown;
    setup.first_to = script.first_to.unwrap_or(1);
    setup.rules = script.rules.0;
    setup.board = board(&script.board.0);
    setup
        .set_queue(&script.queue.0)
        .map_err(|problem| anyhow!(problem))?;

    for (seat, AnyCase(player)) in script.players.0.iter().enumerate() {
        setup.handling[seat] = handling(&player.handling.0);
        setup.held[seat] = held_keys(&player.held.0);
        if let Some(frame) = player.recorded_from {
            ensure!(
                setup.recorded.is_none(),
                "only one player can have `recorded_from`"
            );
            let from_frame = frame.saturating_add(script.countdown.into()).max(0) as u32;
            setup.recorded = Some(Recorded::new(seat as u8, from_frame));
        }
    }
    Ok(setup)
}

fn board(rows_downwards: &[Row]) -> Board {
    let mut board = Board::default();
    for (y, row) in rows_downwards.iter().rev().enumerate() {
        for (x, cell) in row.0.into_iter().enumerate() {
            if let Some(cell) = cell {
                board.fill(x, y, cell);
            }
        }
    }
    board
}

fn handling(given: &ScriptHandling) -> Handling {
    let mut handling = Handling::default();
    handling.das_ticks = given.das.map_or(handling.das_ticks, unsigned);
    handling.arr_ticks = given.arr.map_or(handling.arr_ticks, unsigned);
    handling.dcd_ticks = given.dcd.map_or(handling.dcd_ticks, unsigned);
    handling.guard_ticks = given.guard.map_or(handling.guard_ticks, unsigned);
    match given.sdf {
        Some(SoftDrop::Factor(factor)) => handling.sdf_tenths = Some(unsigned(factor)),
        Some(SoftDrop::Instant) => handling.sdf_tenths = None,
        None => {}
    }
    handling
}

/// A value that does not fit becomes the largest, which the setup's own check refuses by name.
fn unsigned(value: Tenths) -> u16 {
    u16::try_from(value.0).unwrap_or(u16::MAX)
}

fn held_keys(listed: &[HeldKey]) -> HeldKeys {
    let mut held = HeldKeys::default();
    for &HeldKey { key, charge } in listed {
        if let Some(press) = key.action(true) {
            held.apply(press);
        }
        match key {
            Key::Left => held.left = Some(unsigned(charge)),
            Key::Right => held.right = Some(unsigned(charge)),
            _ => {}
        }
    }
    held
}

/// What one player has yet to do, in the order of time.
struct Track {
    /// The script's times count from the end of the countdown, and the replay's from its start.
    countdown_frames: i64,
    keys: VecDeque<KeyEvent>,
    holes: VecDeque<Hole>,
    receives: VecDeque<ReceivedGarbage>,
}

impl Track {
    fn new(player: ScriptPlayer, countdown_frames: u16) -> Result<Self> {
        let mut track = Self {
            countdown_frames: countdown_frames.into(),
            keys: player.keys.0.into(),
            holes: player.holes.0.into(),
            receives: player.receives.0.into(),
        };
        track.check_times()?;

        // The sorts are stable, since the order within a tick decides where a piece lands.
        track.keys.make_contiguous().sort_by_key(|event| event.tick);
        track.holes.make_contiguous().sort_by_key(|hole| hole.frame);
        track
            .receives
            .make_contiguous()
            .sort_by_key(|garbage| garbage.frame);
        Ok(track)
    }

    fn check_times(&self) -> Result<()> {
        let keys = self.keys.iter().map(|event| i64::from(event.tick));
        let holes = self.holes.iter().map(|hole| ticks(hole.frame.into()));
        let receives = self
            .receives
            .iter()
            .map(|garbage| ticks(garbage.frame.into()));
        for tick in keys.chain(holes).chain(receives) {
            ensure!(
                u32::try_from(tick + ticks(self.countdown_frames)).is_ok(),
                "the time {} is outside the game",
                tick as f64 / f64::from(TICKS_PER_FRAME)
            );
        }
        Ok(())
    }

    fn frames_through_last_key(&self) -> u32 {
        let Some(last) = self.keys.iter().rfind(|event| event.action.is_some()) else {
            return 0;
        };
        let replay_tick = i64::from(last.tick) + ticks(self.countdown_frames);
        replay_tick as u32 / TICKS_PER_FRAME + 1
    }

    /// Call this for each of the replay's frames in turn.
    fn take_input(&mut self, replay_frame: u32) -> Input {
        let frame = i64::from(replay_frame) - self.countdown_frames;
        let mut input = Input::default();

        // Keys that a full input has no room for stay, and start the next frame.
        while let Some(event) = self.keys.front()
            && i64::from(event.tick) < ticks(frame + 1)
        {
            let tick_in_frame = (i64::from(event.tick) - ticks(frame)).max(0) as u32;
            if let Some(action) = event.action
                && !input.push(Edge::new(tick_in_frame, action))
            {
                break;
            }
            self.keys.pop_front();
        }

        // If a frame is listed twice, its last entry counts.
        while let Some(hole) = self
            .holes
            .pop_front_if(|next| i64::from(next.frame) == frame)
        {
            input.set_hole(hole.column);
        }
        while let Some(garbage) = self
            .receives
            .pop_front_if(|next| i64::from(next.frame) == frame)
        {
            input.set_received(garbage.lines, garbage.hole);
        }
        input
    }
}

fn ticks(frames: i64) -> i64 {
    frames * i64::from(TICKS_PER_FRAME)
}
