//! Effects, and the two states and the fraction that a game draws from.

use std::collections::BTreeMap;

use twinwell_replay::Playhead;

use super::party::{Happening, Party, Rules};
use crate::{Effect, EffectStatus};

/// Checks that each effect is new and then settled, once each. Returns those with this outcome.
fn settled_as(outcome: EffectStatus, effects: &[Effect<Happening>]) -> Vec<(u32, Happening)> {
    let mut reports: BTreeMap<u64, Vec<_>> = BTreeMap::new();
    for effect in effects {
        reports.entry(effect.id).or_default().push(effect);
    }
    let mut found = Vec::new();
    for reports in reports.values() {
        let [first, last] = reports[..] else {
            panic!("{reports:?}");
        };
        assert!(first.status == EffectStatus::New && last.status != EffectStatus::New);
        assert_eq!((first.frame, first.event), (last.frame, last.event));
        if last.status == outcome {
            found.push((last.frame, last.event));
        }
    }
    found.sort_by_key(|found| (found.0, format!("{:?}", found.1)));
    found
}

#[test]
fn the_confirmed_effects_are_the_replays_events_and_the_rest_are_cancelled() {
    let mut party = Party::playing(3, Rules::drop_in(2, 500));
    party.enter();
    party.run(2.0);
    party.crash(2);
    party.finish(&[0, 1, 3]);

    let replay = party.replay(0);
    let mut events = Vec::new();
    let mut playhead = Playhead::new(replay);
    for frame in 1..=replay.frames() {
        playhead.step(replay, &mut |event| events.push((frame, event)));
    }
    events.sort_by_key(|event| (event.0, format!("{:?}", event.1)));
    assert!(events.iter().any(|event| event.1 == Happening::Joined(3)));
    assert!(events.iter().any(|event| event.1 == Happening::Left(2)));

    for guest in &party.guests[..2] {
        assert_eq!(settled_as(EffectStatus::Confirmed, &guest.effects), events);
        // A held trigger is predicted to stay held.
        assert!(settled_as(EffectStatus::Cancelled, &guest.effects).len() > 20);
    }
}

#[test]
fn a_remote_shot_is_new_as_soon_as_a_rollback_raises_it() {
    let mut party = Party::playing(3, Rules::drop_in(2, 900));
    party.cut(2, 0);
    let confirmed_frames = |party: &Party| party.replay(0).frames();
    party.run(0.1);
    let stuck_at = confirmed_frames(&party);
    party.guests[0].effects.clear();
    party.shots_in_20 = 20;
    party.run(0.1);

    assert_eq!(confirmed_frames(&party), stuck_at);
    let is_news = |effect: &Effect<_>| {
        effect.event == Happening::Shot(1) && effect.status == EffectStatus::New
    };
    assert!(party.guests[0].effects.iter().any(is_news));
}

#[test]
fn leaving_cancels_what_was_only_predicted() {
    let mut party = Party::playing(2, Rules::drop_in(2, 900));
    party.shots_in_20 = 20;
    party.run(0.5);
    party.room(0).resign();
    party.run(0.5);
    let last = party.guests[0].effects.last().unwrap();
    assert!(last.frame > party.replay(0).frames());
    let cancelled = settled_as(EffectStatus::Cancelled, &party.guests[0].effects);
    assert!(cancelled.contains(&(last.frame, last.event)));
}

#[test]
fn what_is_drawn_moves_steadily_and_holds_still_in_a_stall() {
    let drawn = |party: &Party| {
        let session = party.session(0);
        assert_eq!(session.state().frame, session.frame());
        assert_eq!(session.previous_state().frame + 1, session.frame());
        session.previous_state().frame as f32 + session.frame_fraction()
    };
    // Alone, every frame is confirmed as soon as it is played.
    for players in [1, 2] {
        let mut party = Party::playing(players, Rules::drop_in(1, 900));
        party.run(2.0);
        for _ in 0..200 {
            let before = drawn(&party);
            party.step();
            let frames_a_step = drawn(&party) - before;
            assert!((0.45..0.51).contains(&frames_a_step), "{frames_a_step}");
        }
    }

    let mut party = Party::playing(2, Rules::drop_in(1, 900));
    party.crash(1);
    party.run(0.5);
    let stalled = drawn(&party);
    for _ in 0..20 {
        party.step();
        assert_eq!(drawn(&party), stalled);
    }
}
