//! All that a bot is told: what is on the player's own screen.

use twinwell_core::Simulation;
use twinwell_sim::{AttackTable, Board, Game, Kicks, Piece, Placement, Setup};

use crate::movegen::{Choice, Mover, can_sonic_drop};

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
    pub(crate) attack_table: AttackTable,
    pub(crate) can_sonic_drop: bool,
    /// Whether gravity is so high that the piece was resting before there was time to think.
    pub(crate) has_high_gravity: bool,
    pub(crate) garbage: GarbageMeter,
}

/// The garbage that waits.
#[derive(Clone, Copy, Default)]
pub(crate) struct GarbageMeter {
    pub(crate) lines: u8,
    /// How much will be ripe for the first piece. For later ones, all of it is taken to be.
    pub(crate) ripe_lines: u8,
    /// The most that rises at one lock.
    pub(crate) cap_rows: u8,
}

/// Tells each piece of a match from the others.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PieceId {
    pub(crate) round: u32,
    /// How many pieces the seat had locked before it, in all rounds.
    pub(crate) number: u32,
}

/// Where should this piece go?
pub(crate) struct Question {
    pub(crate) view: View,
    pub(crate) piece_id: PieceId,
    /// How many pieces the round's bags have dealt, previews included, if a player could know.
    pub(crate) dealt: Option<u32>,
}

impl View {
    /// `None` while the seat has no piece in play. `drop_frame` is when the piece will be dropped.
    pub(crate) fn new(setup: &Setup, game: &Game, seat: usize, drop_frame: u32) -> Option<Self> {
        let player = game.player(seat);
        let piece = player.piece()?;

        let mut garbage = GarbageMeter {
            lines: 0,
            ripe_lines: 0,
            cap_rows: setup.rules.garbage_cap_rows,
        };
        for attack in player.garbage() {
            garbage.lines = garbage.lines.saturating_add(attack.lines);
            if attack.ripe_frame <= drop_frame {
                garbage.ripe_lines = garbage.ripe_lines.saturating_add(attack.lines);
            }
        }

        Some(Self {
            board: *player.board(),
            piece,
            queue: [&[piece.piece], player.previews()].concat(),
            hold: player.hold(),
            can_hold: player.can_hold(),
            combo: player.combo(),
            back_to_back: player.back_to_back() > 0,
            kicks: setup.kicks,
            attack_table: AttackTable::new(setup, game.round_frames() / Game::FRAMES_PER_SECOND),
            can_sonic_drop: can_sonic_drop(setup, seat),
            has_high_gravity: player.rest_ticks() > 0,
            garbage,
        })
    }

    /// The piece that hold would bring into play, if hold is allowed.
    pub(crate) fn piece_after_hold(&self) -> Option<Piece> {
        if !self.can_hold {
            return None;
        }
        self.hold.or(self.queue.get(1).copied())
    }

    /// Every choice that keys can carry out. Those without hold come first, and then the nearest.
    pub(crate) fn choices(&self) -> Vec<Choice> {
        let mover = Mover {
            board: &self.board,
            kicks: self.kicks,
            can_sonic_drop: self.can_sonic_drop,
        };
        let mut choices = Vec::new();
        for landing in mover.reach(self.piece).landings() {
            choices.push(Choice {
                holds: false,
                landing,
            });
        }
        if let Some(piece) = self.piece_after_hold() {
            for landing in mover.reach(Placement::spawn(piece)).landings() {
                choices.push(Choice {
                    holds: true,
                    landing,
                });
            }
        }
        choices
    }
}
