//! The simulation by itself: its golden replay, and its rules.

use floe::{Event, Floe, Rules, Stick};
use twinwell_core::Simulation;
use twinwell_replay::Header;

const RULES: Rules = Rules { seconds: 10 };

#[test]
fn golden_replays_verify() {
    twinwell_replay::tool::assert_replays_verify::<Floe>("replays");
}

/// Seat 0 dashes to the right, at seat 1, who stands still. Returns all that happens.
fn charge(mut before_frame: impl FnMut(&mut Floe, &[Event])) -> (Floe, Vec<Event>) {
    // With this seed, no block is in the way.
    let mut header = Header::<Floe>::new(RULES, 1);
    header.empty_seats = vec![2, 3];
    let mut game = header.start();
    let mut sticks = [Stick::default(); 4];
    let mut events = Vec::new();
    for _ in 0..150 {
        before_frame(&mut game, &events);
        let has_hit = events.contains(&Event::Bump { seats: [0, 1] });
        sticks[0].x = i8::from(!has_hit);
        sticks[0].dash = true;
        game.step(&RULES, &sticks, &mut |event| events.push(event));
        game.invariant(&RULES).unwrap();
    }
    (game, events)
}

#[test]
fn shoving_a_puck_into_the_water_scores() {
    let (game, events) = charge(|_, _| {});
    let by = Some(0);
    assert!(
        events.contains(&Event::Splash { seat: 1, by }),
        "{events:?}"
    );
    assert_eq!([game.points(0), game.points(1)], [Some(1), Some(0)]);
}

#[test]
fn a_newcomer_does_not_get_the_point_of_a_player_who_left() {
    let mut has_swapped = false;
    let (game, events) = charge(|game, events| {
        if !has_swapped && events.contains(&Event::Bump { seats: [0, 1] }) {
            has_swapped = true;
            game.on_leave(&RULES, 0, &mut |_| {});
            game.on_join(&RULES, 0, &mut |_| {});
        }
    });
    let by = None;
    assert!(
        events.contains(&Event::Splash { seat: 1, by }),
        "{events:?}"
    );
    assert_eq!(game.points(0), Some(0));
}
