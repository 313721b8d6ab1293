//! A CPU player, for empty hands and for tests.

use rapier2d::math::Vector;

use crate::game::{FLOE_RADIUS, Floe, SEATS, Stick};

/// How far ahead it looks for the edge, in seconds.
const FORESIGHT: f32 = 0.35;
const DASH_RANGE: f32 = 3.5;

/// Charges the nearest puck, unless it is about to slide off.
pub fn stick(game: &Floe, seat: usize) -> Stick {
    let Some(puck) = game.puck(seat) else {
        return Stick::default();
    };
    let here = puck.translation();
    let soon = here + FORESIGHT * puck.linvel();
    let nearest = (0..SEATS)
        .filter(|&other| other != seat)
        .filter_map(|other| Some(game.puck(other)?.translation() - here))
        .min_by(|a, b| a.length().total_cmp(&b.length()));
    match nearest {
        Some(way) if soon.length() < 0.85 * FLOE_RADIUS => Stick {
            dash: way.length() < DASH_RANGE,
            ..towards(way)
        },
        _ => towards(-soon),
    }
}

/// The nearest of the stick's eight directions.
fn towards(way: Vector) -> Stick {
    let direction = (1.3 * way.normalize_or_zero()).round();
    Stick {
        x: direction.x as i8,
        y: direction.y as i8,
        dash: false,
    }
}
