//! All that a bot is told: what is on the player's own screen.

use twinwell_sim::{Board, Kicks, Piece, Placement, Player, Setup};

use crate::{
    grid::Grid,
    moves::{self, Mover},
    position::Position,
};

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) board: Board,
    pub(crate) piece: Placement,
    /// The piece in play, then the previews.
    pub(crate) queue: Vec<Piece>,
    pub(crate) hold: Option<Piece>,
    pub(crate) can_hold: bool,
    pub(crate) combo: u8,
    pub(crate) back_to_back: bool,
    pub(crate) kicks: Kicks,
    pub(crate) can_sink: bool,
    /// Whether gravity is so high that the piece was resting before there was time to think.
    pub(crate) is_heavy: bool,
    pub(crate) meter: Meter,
}

/// The garbage that waits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Meter {
    pub(crate) lines: u8,
    /// How much will be ripe for the first piece. For later ones, all of it is taken to be.
    pub(crate) ripe_lines: u8,
    pub(crate) cap_rows: u8,
}

impl View {
    pub(crate) fn new(
        setup: &Setup,
        player: &Player,
        seat: usize,
        drop_frame: u32,
    ) -> Option<Self> {
        let piece = player.piece()?;
        let lines_by = |frame| {
            let ripe = player.garbage().iter().filter(|it| it.ripe_frame <= frame);
            ripe.fold(0, |sum, it| it.lines.saturating_add(sum))
        };
        Some(Self {
            board: *player.board(),
            piece,
            queue: [&[piece.piece], player.previews()].concat(),
            hold: player.hold(),
            can_hold: player.can_hold(),
            combo: player.combo(),
            back_to_back: player.back_to_back() > 0,
            kicks: setup.kicks,
            can_sink: moves::can_sink(setup, seat),
            is_heavy: player.rest_ticks() > 0,
            meter: Meter {
                lines: lines_by(u32::MAX),
                ripe_lines: lines_by(drop_frame),
                cap_rows: setup.rules.garbage_cap_rows,
            },
        })
    }

    pub(crate) fn position(&self) -> Position {
        Position {
            grid: Grid::of(&self.board),
            hold: self.hold,
            dealt: 0,
            combo: self.combo,
            back_to_back: self.back_to_back,
            waiting_lines: self.meter.lines,
            risen_rows: 0,
        }
    }

    pub(crate) fn mover(&self) -> Mover<'_> {
        Mover {
            board: &self.board,
            kicks: self.kicks,
            can_sink: self.can_sink,
        }
    }

    /// The piece in play and, if hold is allowed, the one that it would bring, with whether it holds.
    pub(crate) fn starts(&self) -> impl Iterator<Item = (Placement, bool)> {
        let swapped = self
            .hold
            .or(self.queue.get(1).copied())
            .filter(|_| self.can_hold);
        [(self.piece, false)]
            .into_iter()
            .chain(swapped.map(|it| (Placement::spawn(it), true)))
    }
}
