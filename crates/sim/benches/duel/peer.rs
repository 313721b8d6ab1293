//! `falling-tetromino-engine`, set up to play the same game with as little work as it can: our
//! cheap bag, no notifications, and no key release that it does not need.

use std::time::Duration;

use falling_tetromino_engine::{
    Button, DelayCurve, DelayParameters, GameRng, Input, SoftDropRate, SuperRot, Tetromino,
    TetrominoGenerator, prelude_generic::Game,
};
use twinwell_sim::{Action, Bag, Piece, TICKS_PER_FRAME};

pub(crate) type Board = Game<SameBag, SuperRot, Tetromino>;
/// A key, or with `None` the end of a frame.
pub(crate) type Update = (Duration, Option<Input>);

#[derive(Clone)]
pub(crate) struct SameBag(Bag);

impl TetrominoGenerator for SameBag {
    fn from_rng(_: &mut GameRng) -> Self {
        Self(Bag::new(0))
    }

    fn using_rng<'a>(&'a mut self, _: &'a mut GameRng) -> impl Iterator<Item = Tetromino> + 'a {
        self.0.by_ref().map(|piece| match piece {
            Piece::I => Tetromino::I,
            Piece::O => Tetromino::O,
            Piece::T => Tetromino::T,
            Piece::S => Tetromino::S,
            Piece::Z => Tetromino::Z,
            Piece::J => Tetromino::J,
            Piece::L => Tetromino::L,
        })
    }
}

pub(crate) fn start(seed: u32) -> Board {
    let row_time = DelayParameters::constant(time(500).into());
    Board::builder()
        .seed(0)
        .tetromino_generator(SameBag(Bag::new(seed)))
        .generate_piece_preview(5)
        .fall_delay_curve(DelayCurve::Left(row_time))
        .soft_drop_rate(SoftDropRate::Right(Duration::ZERO.into()))
        .delayed_soft_drop(None)
        .spawn_delay(Duration::ZERO)
        .line_clear_duration(Duration::ZERO)
        .allow_spawn_manipulation(false)
        .send_notifications(false)
        .build()
}

/// One seat's calls for a whole game, worked out before the clock starts.
pub(crate) fn updates(inputs: impl Iterator<Item = twinwell_sim::Input>) -> Vec<Update> {
    let mut updates = Vec::new();
    for (input, tick) in inputs.zip((0..).step_by(TICKS_PER_FRAME as usize)) {
        for edge in input.edges() {
            updates.push((time(tick + edge.tick()), Some(key(edge.action()))));
        }
        updates.push((time(tick + TICKS_PER_FRAME), None));
    }
    updates
}

fn time(ticks: u32) -> Duration {
    Duration::from_secs(ticks.into()) / (60 * TICKS_PER_FRAME)
}

fn key(action: Action) -> Input {
    let button = match action {
        Action::PressLeft | Action::ReleaseLeft => Button::MoveLeft,
        Action::PressRight | Action::ReleaseRight => Button::MoveRight,
        Action::PressSoftDrop | Action::ReleaseSoftDrop => Button::DropSoft,
        Action::HardDrop => Button::DropHard,
        Action::Clockwise => Button::RotateRight,
        Action::CounterClockwise => Button::RotateLeft,
        Action::Flip => Button::Rotate180,
        Action::Hold => Button::HoldPiece,
        other => panic!("the peer has no {other:?}"),
    };
    if action.is_press() {
        Input::Activate(button)
    } else {
        Input::Deactivate(button)
    }
}
