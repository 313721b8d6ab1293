//! The game as a bot knows it from the messages so far.

use std::array;

use twinwell_sim::{AttackTable, Board, Cell, Clear, Kicks, Piece, Placement};

use super::message::{Randomizer, Start};
use crate::{
    movegen::Landing,
    view::{GarbageMeter, View},
};

const MAX_QUEUE_PIECES: usize = 4096;

/// Its errors describe what was sent, and read on from "sent".
pub(super) struct GameState {
    board: Board,
    /// The piece in play, then the previews.
    queue: Vec<Piece>,
    hold: Option<Piece>,
    combo: u8,
    back_to_back: bool,
}

impl GameState {
    pub(super) fn of(view: &View) -> Self {
        Self {
            board: view.board,
            queue: view.queue.clone(),
            hold: view.hold,
            combo: view.combo,
            back_to_back: view.back_to_back,
        }
    }

    pub(super) fn from_start(start: Start) -> Result<Self, String> {
        if start.board.len() > Board::HEIGHT {
            return Err(format!("a board of more than {} rows", Board::HEIGHT));
        }
        let mut state = Self {
            board: Board::default(),
            queue: Vec::new(),
            hold: start.hold,
            combo: start.combo.try_into().unwrap_or(u8::MAX),
            back_to_back: start.back_to_back,
        };
        for (y, row) in start.board.iter().enumerate() {
            for (x, cell) in row.iter().enumerate() {
                if cell.is_some() {
                    state.board.fill(x, y, Cell::Garbage);
                }
            }
        }
        for piece in start.queue {
            state.deal(piece)?;
        }
        Ok(state)
    }

    pub(super) fn to_start(&self, randomizer: Randomizer) -> Start {
        let row = |y| array::from_fn(|x| self.board.cell(x, y).map(Cell::letter));
        Start {
            hold: self.hold,
            queue: self.queue.clone(),
            combo: self.combo.into(),
            back_to_back: self.back_to_back,
            board: (0..Board::HEIGHT).map(row).collect(),
            randomizer,
        }
    }

    /// `None` while there is no piece to play. The protocol tells nothing of garbage or time.
    pub(super) fn view(&self) -> Option<View> {
        Some(View {
            board: self.board,
            piece: Placement::spawn(*self.queue.first()?),
            queue: self.queue.clone(),
            hold: self.hold,
            can_hold: true,
            combo: self.combo,
            back_to_back: self.back_to_back,
            kicks: Kicks::Srs,
            attack_table: AttackTable::EARLY,
            can_sonic_drop: true,
            has_high_gravity: false,
            garbage: GarbageMeter::default(),
        })
    }

    /// The pieces that `later` adds to the queue, if it differs in nothing else.
    pub(super) fn pieces_added_in<'a>(&self, later: &'a Self) -> Option<&'a [Piece]> {
        let is_same_game = self.board.columns() == later.board.columns()
            && self.hold == later.hold
            && self.combo == later.combo
            && self.back_to_back == later.back_to_back;
        if !is_same_game {
            return None;
        }
        later.queue.strip_prefix(self.queue.as_slice())
    }

    pub(super) fn deal(&mut self, piece: Piece) -> Result<(), String> {
        if self.queue.len() == MAX_QUEUE_PIECES {
            return Err(format!("a queue of more than {MAX_QUEUE_PIECES} pieces"));
        }
        self.queue.push(piece);
        Ok(())
    }

    pub(super) fn play(&mut self, landing: Landing) -> Result<(), String> {
        self.take_piece(landing.at.piece)?;
        if self.board.drop_distance(landing.at).is_none() {
            return Err("a move that overlaps the stack or a wall".into());
        }
        let lines = self.board.place(landing.at).count_ones();
        if lines == 0 {
            self.combo = 0;
        } else {
            self.combo = self.combo.saturating_add(1);
            self.back_to_back = Clear::is_difficult(lines, landing.spin);
        }
        Ok(())
    }

    /// A move for any piece but the one in play means that hold was used.
    fn take_piece(&mut self, piece: Piece) -> Result<(), String> {
        match (self.queue.as_slice(), self.hold) {
            (&[current, ..], _) if current == piece => {
                self.queue.remove(0);
            }
            (&[current, ..], Some(held)) if held == piece => {
                self.hold = Some(current);
                self.queue.remove(0);
            }
            (&[current, next, ..], None) if next == piece => {
                self.hold = Some(current);
                self.queue.drain(..2);
            }
            _ => {
                let letter = piece.letter();
                return Err(format!(
                    "a move for {letter}, which is neither in play nor in hold"
                ));
            }
        }
        Ok(())
    }
}
