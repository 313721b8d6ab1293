//! A small case for each rule. Options go through the importer, by TETR.IO's names for them.

mod attack;
mod ending;
mod garbage;
mod handling;
mod pieces;

use serde_json::{Value, json};
use twinwell_sim::{Cell, Piece, Placement};

use crate::{
    Action, Grid, Happening, Incoming, Key, Lock, Player, Seat, falling::Falling, import,
    player::Context,
};

/// It deals J Z S I T O L. As holes, its draws are 1, 4, 3, 4, 6, 0, 2 and so on.
const SEED: u32 = 1_532_151_903;

/// One player, whose stack and piece a test can set.
struct Well {
    player: Player,
    seat: Seat,
    happenings: Vec<Happening>,
}

impl Well {
    /// Unless the options say otherwise, there is no gravity, DAS is 10 and ARR is 2.
    fn new(options: Value) -> Self {
        let mut all = json!({
            "version": 19, "seed": SEED, "g": 0, "hasgarbage": true,
            "handling": {"das": 10, "arr": 2, "sdf": 6},
        });
        for (name, value) in options.as_object().unwrap() {
            match name.strip_prefix("handling.") {
                Some(name) => all["handling"][name] = value.clone(),
                None => all[name] = value.clone(),
            }
        }
        let file = json!({"replay": {"frames": 0, "events": [], "options": all}});
        let replay = import(file.to_string().as_bytes()).unwrap();
        let seat = replay.header().setup.rounds[0].seats[0];
        Self {
            player: Player::new(&seat),
            seat,
            happenings: Vec::new(),
        }
    }

    fn plain() -> Self {
        Self::new(json!({}))
    }

    /// Replaces the stack with these rows, from the top.
    fn stack(&mut self, rows: &[&str]) -> &mut Self {
        let mut grid = Grid::new(self.player.grid.rows() as u8);
        for (y, row) in rows.iter().rev().enumerate() {
            for (x, letter) in row.chars().enumerate() {
                if let Some(cell) = Cell::from_letter(letter) {
                    grid.fill(x, y, cell);
                }
            }
        }
        self.player.grid = grid;
        self
    }

    /// Replaces the falling piece with one that has just spawned.
    fn give(&mut self, piece: Piece) -> &mut Self {
        self.player.falling = Falling::spawn(piece);
        self
    }

    /// The same, but turned, and with the bottom left of its box here.
    fn put(&mut self, piece: Piece, rotation: u8, x: i8, y: i8) -> &mut Self {
        let spawn = self.give(piece).at();
        let at = &mut self.player.falling.at;
        at.rotation = rotation;
        at.x += x - spawn.x;
        at.y += f64::from(spawn.y - y);
        assert!(at.fits(&self.player.grid));
        self
    }

    fn frame(&mut self, actions: &[Action]) -> &mut Self {
        let context = &mut Context {
            rules: &self.seat.rules,
            handling: &self.seat.handling,
            report: &mut |what| self.happenings.push(what),
        };
        self.player.play_frame(actions.iter().copied(), context);
        self.player.invariant().unwrap();
        self
    }

    fn wait(&mut self, frames: u32) -> &mut Self {
        for _ in 0..frames {
            self.frame(&[]);
        }
        self
    }

    /// A frame that starts with this key going down.
    fn press(&mut self, key: Key) -> &mut Self {
        self.frame(&[down(key, 0.0)])
    }

    /// A frame that starts with this key going down and up.
    fn tap(&mut self, key: Key) -> &mut Self {
        self.frame(&[down(key, 0.0), up(key, 0.0)])
    }

    /// Clears so many lines with an upright I, and leaves something on the board.
    fn clear(&mut self, lines: usize) -> &mut Self {
        let mut rows = vec!["J........."];
        rows.extend(vec!["JJJJJJJJJ."; lines]);
        self.stack(&rows).put(Piece::I, 1, 7, 10).tap(Key::HardDrop)
    }

    /// A frame in which garbage arrives and is confirmed.
    fn attacked(&mut self, id: u32, rows: u32) -> &mut Self {
        self.frame(&[Action::Garbage(incoming(id, rows)), Action::Confirm { id }])
    }

    fn at(&self) -> Placement {
        self.player.piece().unwrap()
    }

    fn y(&self) -> f64 {
        self.player.falling.at.y
    }

    fn pieces(&self) -> u32 {
        self.player.stats().pieces
    }

    fn last_lock(&self) -> Lock {
        let lock = self.happenings.iter().rev().find_map(|what| match what {
            Happening::Locked(lock) => Some(*lock),
            _ => None,
        });
        lock.unwrap()
    }

    fn queue(&self) -> Vec<u32> {
        let batches = self.player.garbage();
        batches.iter().map(|batch| batch.rows).collect()
    }

    /// The holes of the garbage rows, oldest first.
    fn holes(&self) -> Vec<usize> {
        let rows = self.player.grid().to_string();
        let garbage = rows.lines().filter(|row| row.contains('G'));
        garbage.map(|row| row.find('.').unwrap()).collect()
    }
}

fn down(key: Key, subframe: f64) -> Action {
    Action::Press {
        key,
        subframe,
        is_hoisted: false,
    }
}

fn up(key: Key, subframe: f64) -> Action {
    Action::Release { key, subframe }
}

fn incoming(id: u32, rows: u32) -> Incoming {
    Incoming {
        id,
        rows,
        acknowledged: None,
        hole: None,
    }
}
