//! Which effect an event calls for, and where the listener hears it.

use twinwell_sim::{Event, Happening, Spin};

const OPPONENT_GAIN: f32 = 0.4;
const OPPONENT_PAN: f32 = 0.65;
/// With both wells at full volume, each gives way a little.
const SHARED_GAIN: f32 = 0.8;
const SHARED_PAN: f32 = 0.5;

/// A sound that no event of the simulation calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    Win,
    Loss,
    OpponentFound,
    MenuMove,
    MenuConfirm,
    MenuBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Shift,
    Turn(Spin),
    Hold,
    Lock { is_hard: bool, clear: Clear },
    Attacked { lines: u8 },
    GarbageRose { rows: u8 },
    Count,
    Go,
    LevelUp,
    KnockOut,
    Sound(Sound),
}

/// What a lock earned, if anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Clear {
    pub(crate) lines: u8,
    pub(crate) combo: u8,
    pub(crate) spin: Spin,
    pub(crate) is_back_to_back: bool,
    pub(crate) is_perfect: bool,
}

/// An effect, and where the listener hears it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cue {
    pub(crate) effect: Effect,
    pub(crate) gain: f32,
    pub(crate) pan: f32,
}

impl Cue {
    pub(crate) fn centred(effect: Effect) -> Self {
        Self {
            effect,
            gain: 1.0,
            pan: 0.0,
        }
    }

    pub(crate) fn of(event: &Event, listener: Option<usize>, is_duel: bool) -> Option<Self> {
        let effect = effect(event.what)?;
        // A listener's own well is drawn on the left.
        let side = if event.seat == listener.unwrap_or(0) {
            -1.0
        } else {
            1.0
        };
        match (listener, effect) {
            // The countdown comes from seat 0, but is everybody's.
            (_, Effect::Count | Effect::Go) => Some(Self::centred(effect)),
            (Some(seat), _) if seat == event.seat => Some(Self::centred(effect)),
            (Some(_), Effect::Shift | Effect::Turn(_) | Effect::Hold) => None,
            (Some(_), _) => Some(Self {
                effect,
                gain: OPPONENT_GAIN,
                pan: side * OPPONENT_PAN,
            }),
            (None, _) if is_duel => Some(Self {
                effect,
                gain: SHARED_GAIN,
                pan: side * SHARED_PAN,
            }),
            (None, _) => Some(Self::centred(effect)),
        }
    }
}

fn effect(what: Happening) -> Option<Effect> {
    Some(match what {
        Happening::Countdown(0) => Effect::Go,
        Happening::Countdown(_) => Effect::Count,
        Happening::Shifted => Effect::Shift,
        Happening::Turned(spin) => Effect::Turn(spin),
        Happening::Held => Effect::Hold,
        Happening::Locked(lock) => Effect::Lock {
            is_hard: lock.dropped_rows > 0,
            clear: Clear {
                lines: lock.cleared_rows.count_ones() as u8,
                combo: lock.combo,
                spin: lock.spin,
                is_back_to_back: lock.back_to_back,
                is_perfect: lock.perfect_clear,
            },
        },
        Happening::Attacked { lines, .. } => Effect::Attacked { lines },
        Happening::GarbageRose(rows) => Effect::GarbageRose { rows },
        Happening::LevelUp(_) => Effect::LevelUp,
        Happening::KnockedOut => Effect::KnockOut,
        _ => return None,
    })
}
