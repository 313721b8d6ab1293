//! What the players send each other after a desync, so that any one's report can say where it began.
//!
//! Each sends a *moment* for each of its last frames. A light state goes in its moment. A heavy one
//! would be too much, so its moment has only its checksum. Both players can then tell which frame is the
//! first that differs, and they exchange that one state.

use twinwell_codec::{decode, encode};
use twinwell_core::Simulation;
use twinwell_replay::{Moment, PeerView};

use super::{answers::Answers, shared::Shared};
use crate::{
    outbox::Outbox,
    wire::{MAX_STATE_BYTES, Message},
};

/// Far more than a light state takes as JSON.
pub(super) const MAX_MOMENT_BYTES: usize = 128_000;

/// Sends our moments up to a desync to the opponents, and returns them.
pub(super) fn share_moments<G: Simulation>(
    shared: &Shared<G>,
    frame: u32,
    outbox: &mut Outbox,
) -> Vec<Moment> {
    let match_id = shared.id;
    let moments = shared.history.moments(frame, &shared.record);
    for moment in &moments {
        let json = serde_json::to_string(moment).expect("a moment holds only JSON values");
        shared.tell_opponents(&Message::Moment { match_id, json }, outbox);
    }
    shared.tell_opponents(&Message::Desync { match_id, frame }, outbox);
    moments
}

/// Sends an opponent our state at the first frame that differs, if the moments leave that out.
pub(super) fn share_first_difference<G: Simulation>(
    shared: &Shared<G>,
    own_moments: &[Moment],
    opponent: usize,
    answers: &mut Answers,
    outbox: &mut Outbox,
) {
    let Some(frame) = Moment::first_unexplained_difference(own_moments, &answers.moments) else {
        return;
    };
    // The opponent waits for an answer, so it gets an empty one if we have no state to send.
    let state = shared.history.state_after(frame, &shared.record);
    let mut state = state
        .and_then(|state| encode(&*state).ok())
        .unwrap_or_default();
    if state.len() > MAX_STATE_BYTES {
        state.clear();
    }
    answers.sent_state = Some((frame, state.clone()));
    let match_id = shared.id;
    shared.opponents[opponent].tell(
        &Message::State {
            match_id,
            frame,
            state,
        },
        outbox,
    );
}

/// Each player's moments, ours first.
pub(super) fn views<G: Simulation>(
    shared: &Shared<G>,
    own_moments: &[Moment],
    answers: &[Answers],
) -> Vec<PeerView> {
    let mut views = vec![PeerView {
        seat: shared.seat(),
        moments: own_moments.to_vec(),
    }];
    for (opponent, answers) in shared.opponents.iter().zip(answers) {
        let mut moments = answers.moments.clone();
        if let Some((frame, ours)) = &answers.sent_state
            && let Some((their_frame, theirs)) = &answers.state
            && their_frame == frame
            && let (Some(ours), Some(theirs)) = (decode::<G>(ours), decode::<G>(theirs))
            && let Some(moment) = moments.iter_mut().find(|moment| moment.frame == *frame)
        {
            moment.note_differences(&ours, &theirs);
        }
        views.push(PeerView {
            seat: opponent.seat(),
            moments,
        });
    }
    views.retain(|view| !view.moments.is_empty());
    views
}
