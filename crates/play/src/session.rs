//! What a player sees and hears of an online match, whether it is in a room or in a league.

use twinwell_netplay::{Certainty, Session};
use twinwell_sim::{Event, Game, Happening, Input};

use crate::preview::preview;
use crate::seat::Seat;

/// The state to draw, with what has been pressed so far in the coming frame.
pub(crate) fn preview_of(session: &Session<Game>, seat: Option<&Seat>) -> Game {
    let game = session.state();
    let mut pending = [Input::default(); 2];
    if let Some(seat) = seat
        && session.replay().ending().is_none()
        && !is_halted(session)
    {
        pending[session.seat()] = seat.pending(game, session.seat(), &session.next_frame());
    }
    preview(&session.replay().header().setup, game, &pending)
}

/// Whether play stands still, for a cut or for the countdown after one.
fn is_halted(session: &Session<Game>) -> bool {
    session.paused().is_some() || session.resumes_in().is_some()
}

/// A session raises an event when it is predicted and again when it is confirmed. This keeps the
/// first of the two that can be trusted.
pub(crate) fn certain_events(session: &Session<Game>) -> impl Iterator<Item = Event> {
    let is_trusted = |(event, certainty): &&(Event, Certainty)| {
        if survives_rollback(event, session.seat()) {
            *certainty == Certainty::Predicted
        } else {
            *certainty == Certainty::Confirmed
        }
    };
    session
        .events()
        .iter()
        .filter(is_trusted)
        .map(|&(event, _)| event)
}

/// No rollback rewrites the countdown or the player's own well. An incoming attack and a knockout
/// depend on the opponent's inputs.
fn survives_rollback(event: &Event, own_seat: usize) -> bool {
    match event.what {
        Happening::Countdown(_) => true,
        Happening::Attacked { .. } | Happening::KnockedOut => false,
        _ => event.seat == own_seat,
    }
}
