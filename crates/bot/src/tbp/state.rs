//! The game as a bot knows it from the messages so far.

use std::array;

use twinwell_sim::{Board, Cell, Kicks, Piece, Placement, Spin};

use super::message::{Randomizer, Start};
use crate::{
    landing::Landing,
    view::{Meter, View},
};

const MAX_QUEUE_PIECES: usize = 4096;

pub(super) struct Table {
    board: Board,
    queue: Vec<Piece>,
    hold: Option<Piece>,
    combo: u8,
    back_to_back: bool,
}

impl Table {
    pub(super) fn of(view: &View) -> Self {
        let View {
            board,
            hold,
            combo,
            back_to_back,
            ..
        } = *view;
        Self {
            board,
            queue: view.queue.clone(),
            hold,
            combo,
            back_to_back,
        }
    }

    pub(super) fn from_start(start: Start) -> Result<Self, String> {
        if start.board.len() > Board::HEIGHT {
            return Err(format!("a board of more than {} rows", Board::HEIGHT));
        }
        let mut table = Self {
            board: Board::default(),
            queue: Vec::new(),
            hold: start.hold,
            combo: start.combo.try_into().unwrap_or(u8::MAX),
            back_to_back: start.back_to_back,
        };
        for (y, row) in start.board.iter().enumerate() {
            for x in (0..Board::WIDTH).filter(|&x| row[x].is_some()) {
                table.board.fill(x, y, Cell::Garbage);
            }
        }
        start
            .queue
            .into_iter()
            .try_for_each(|piece| table.deal(piece))?;
        Ok(table)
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

    /// `None` while there is no piece to play.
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
            can_sink: true,
            is_heavy: false,
            meter: Meter::default(),
        })
    }

    /// The pieces that `view` adds to the queue, if it differs in nothing else.
    pub(super) fn new_pieces<'a>(&self, view: &'a View) -> Option<&'a [Piece]> {
        let is_same = self.board.columns() == view.board.columns()
            && (self.hold, self.combo, self.back_to_back)
                == (view.hold, view.combo, view.back_to_back);
        view.queue.strip_prefix(&self.queue[..]).filter(|_| is_same)
    }

    pub(super) fn deal(&mut self, piece: Piece) -> Result<(), String> {
        if self.queue.len() == MAX_QUEUE_PIECES {
            return Err(format!("a queue of more than {MAX_QUEUE_PIECES} pieces"));
        }
        self.queue.push(piece);
        Ok(())
    }

    pub(super) fn play(&mut self, Landing { at, spin }: Landing) -> Result<(), String> {
        let current = self.queue.first().copied();
        let holds = current != Some(at.piece);
        if holds
            && (current.is_none() || self.hold.or(self.queue.get(1).copied()) != Some(at.piece))
        {
            return Err(format!(
                "a move for {}, which is neither in play nor in hold",
                at.piece.letter()
            ));
        } else if self.board.drop_distance(at).is_none() {
            return Err("a move that overlaps the stack or a wall".into());
        }
        self.queue
            .drain(..1 + usize::from(holds && self.hold.is_none()));
        self.hold = if holds { current } else { self.hold };
        let lines = self.board.place(at).count_ones();
        self.combo = if lines == 0 {
            0
        } else {
            self.combo.saturating_add(1)
        };
        if lines > 0 {
            self.back_to_back = lines == 4 || spin != Spin::None;
        }
        Ok(())
    }
}
