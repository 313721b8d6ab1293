use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result, anyhow, ensure};
use twinwell_core::Simulation;
use twinwell_input::Key;
use twinwell_replay::{Ending, Origin};
use twinwell_sim::{
    Action, Edge, Game, Handling, HeldKeys, Input, Recorded, Setup, TICKS_PER_FRAME,
};

use super::{
    Script, ScriptHandling, ScriptPlayer,
    values::{Direction, Tenths},
};
use crate::{Header, Replay};

impl Script {
    pub(super) fn play(self) -> Result<Replay> {
        let header = self.header()?;
        let tracks = self.players.iter().enumerate().map(|(seat, player)| {
            Track::new(player, self.countdown).with_context(|| format!("players[{seat}]"))
        });
        let mut tracks = tracks.collect::<Result<Vec<_>>>()?;
        let last_ticks = tracks
            .iter()
            .filter_map(|track| Some(track.edges.back()?.0));
        let frames = self.frames.unwrap_or(
            last_ticks
                .max()
                .map_or(0, |tick| tick / TICKS_PER_FRAME + 1),
        );
        ensure!(
            frames <= Replay::MAX_FRAMES,
            "too large: the limit is 8,000,000 frames"
        );

        let mut replay = Replay::new(header)?;
        let (mut game, mut inputs) = (replay.header().start(), [Input::default(); 2]);
        while replay.frames() < frames && !game.is_over() && replay.ending().is_none() {
            for (input, track) in inputs.iter_mut().zip(&mut tracks) {
                *input = track.input(replay.frames());
            }
            game.step(&replay.header().setup, &inputs, &mut |_| {});
            replay.push(&inputs, &game);
        }
        replay.finish(
            self.forfeit.map_or(Ending::FrameLimit, Ending::Forfeit),
            &game,
        );
        Ok(replay)
    }

    fn header(&self) -> Result<Header> {
        let (version, wanted, found) = (
            self.version.unwrap_or(1),
            self.mode.players(),
            self.players.len(),
        );
        ensure!(
            version == Game::VERSION,
            "it is for rules version {version}; this build plays {}",
            Game::VERSION
        );
        ensure!(
            found == wanted,
            "`players` lists {found}, but a {} has {wanted}",
            self.mode.name()
        );

        ensure!(
            self.forfeit.is_none_or(|seat| usize::from(seat) < wanted),
            "`forfeit` names no player; they count from 0"
        );

        let mut setup = Setup::new(self.mode);
        (setup.kicks, setup.countdown_frames, setup.rules) =
            (self.kicks, self.countdown, self.rules);
        setup.first_to = self.first_to.unwrap_or(1);
        setup
            .set_queue(&self.queue.0)
            .map_err(|problem| anyhow!(problem))?;
        for (y, row) in self.board.iter().rev().enumerate() {
            for (x, cell) in row.0.iter().enumerate() {
                cell.iter().for_each(|&cell| setup.board.fill(x, y, cell));
            }
        }
        for (seat, player) in self.players.iter().enumerate() {
            (setup.handling[seat], setup.held[seat]) =
                (player.handling.resolve(), held_keys(&player.held));
            if let Some(frame) = player.recorded_from {
                ensure!(
                    setup.recorded.is_none(),
                    "only one player can have `recorded_from`"
                );
                let from_frame = frame.saturating_add(self.countdown.into()).max(0) as u32;
                setup.recorded = Some(Recorded::new(seat as u8, from_frame));
            }
        }
        let mut header = Header::new(setup, self.seed);
        (header.origin, header.seed_chosen) = (Origin::Script, true);
        for (name, player) in header.names.iter_mut().zip(&self.players) {
            player.name.iter().for_each(|given| name.clone_from(given));
        }
        Ok(header)
    }
}

impl ScriptHandling {
    fn resolve(&self) -> Handling {
        let mut handling = Handling::default();
        handling.das_ticks = self.das.map_or(handling.das_ticks, unsigned);
        handling.arr_ticks = self.arr.map_or(handling.arr_ticks, unsigned);
        handling.dcd_ticks = self.dcd.map_or(handling.dcd_ticks, unsigned);
        handling.guard_ticks = self.guard.map_or(0, unsigned);
        handling.sdf_tenths = self
            .sdf
            .as_ref()
            .map_or(handling.sdf_tenths, |sdf| sdf.0.map(unsigned));
        handling
    }
}

/// What does not fit becomes a value that the setup's own check refuses by name.
fn unsigned(value: Tenths) -> u16 {
    u16::try_from(value.0).unwrap_or(u16::MAX)
}

fn held_keys(listed: &[(Key, Tenths)]) -> HeldKeys {
    let mut held = HeldKeys::default();
    for &(key, charge) in listed {
        key.action(true)
            .into_iter()
            .for_each(|press| held.apply(press));
        match key {
            Key::Left => held.left = Some(unsigned(charge)),
            Key::Right => held.right = Some(unsigned(charge)),
            _ => {}
        }
    }
    held
}

/// One player's part, timed from the start of the countdown.
struct Track {
    edges: VecDeque<(u32, Action)>,
    holes: BTreeMap<u32, u8>,
    received: BTreeMap<u32, (u8, u8)>,
}

impl Track {
    fn new(player: &ScriptPlayer, countdown_frames: u16) -> Result<Self> {
        let since_start = |ticks: i64| {
            u32::try_from(ticks + i64::from(countdown_frames) * i64::from(TICKS_PER_FRAME))
                .map_err(|_| anyhow!("the time {} is outside the game", ticks as f64 / 10.0))
        };
        let frame =
            |frame: i32| since_start(i64::from(frame) * 10).map(|tick| tick / TICKS_PER_FRAME);
        let mut edges = Vec::new();
        for &(time, key, direction) in &player.keys {
            let tick = since_start(time.0.into())?;
            edges.extend(
                key.action(direction == Direction::Down)
                    .map(|action| (tick, action)),
            );
        }
        // Stable, since the order within a tick decides where a piece lands.
        edges.sort_by_key(|&(tick, _)| tick);
        let holes = player
            .holes
            .iter()
            .map(|&(at, hole)| Ok((frame(at)?, hole.0)));
        let received = player
            .receives
            .iter()
            .map(|&(at, lines, hole)| Ok((frame(at)?, (lines, hole.0))));
        Ok(Self {
            edges: edges.into(),
            holes: holes.collect::<Result<_>>()?,
            received: received.collect::<Result<_>>()?,
        })
    }

    fn input(&mut self, frame: u32) -> Input {
        let (mut input, first_tick) = (Input::default(), frame * TICKS_PER_FRAME);
        while let Some(&(tick, action)) = self.edges.front()
            && tick < first_tick + TICKS_PER_FRAME
            && input.push(Edge::new(tick.saturating_sub(first_tick), action))
        {
            self.edges.pop_front();
        }
        self.holes
            .get(&frame)
            .into_iter()
            .for_each(|&hole| input.set_hole(hole));
        self.received
            .get(&frame)
            .into_iter()
            .for_each(|&(lines, hole)| input.set_received(lines, hole));
        input
    }
}
