//! The input delay and the window, as the players choose them.

use std::{ops::RangeInclusive, time::Duration};

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

use super::party::{Arena, Party, Rules};
use crate::{Conditions, Error, Memory, Pacing, Profile, Room};

fn match_at_100_ms(proposals: [Pacing; 2]) -> Party {
    let mut party = Party::new(Rules::drop_in(2, 600));
    party.link = Conditions {
        delay: Duration::from_millis(50),
        ..Conditions::default()
    };
    for pacing in proposals {
        let mut profile = party.profile();
        profile.pacing = Some(pacing);
        party.enter_as(Some(profile));
    }
    party.finish(&[0, 1]);
    party
}

#[test]
fn a_delay_that_covers_the_way_there_saves_every_rollback() {
    let undelayed = match_at_100_ms([Pacing::new(0, 8); 2]);
    assert!(undelayed.session(0).stats().rollbacks > 50);

    let delayed = match_at_100_ms([Pacing::new(4, 2), Pacing::new(1, 8)]);
    for index in 0..2 {
        let session = delayed.session(index);
        assert_eq!(session.pacing(), Pacing::new(4, 8));
        assert_eq!(
            (session.stats().rollbacks, session.stats().stalled_frames),
            (0, 0)
        );
        for (frame, (seat, given)) in (4..600).zip(&delayed.guests[index].inputs) {
            assert_eq!(session.replay().input(*seat, frame).fires, given.fires);
        }
    }
}

#[test]
fn a_window_that_is_too_narrow_stalls() {
    let party = match_at_100_ms([Pacing::new(0, 2); 2]);
    let stats = party.session(0).stats();
    assert!(
        stats.stalled_frames > 100 && stats.deepest_rollback <= 2,
        "{stats:?}"
    );
}

#[test]
fn what_is_suggested_from_the_lobbys_ping_plays_without_a_stall() {
    for one_way_ms in [5, 60, 150, 300] {
        let mut party = Party::new(Rules::drop_in(2, 300));
        party.link.delay = Duration::from_millis(one_way_ms);
        party.link.jitter = Duration::from_millis(5);
        for index in 0..2 {
            party.enter();
            party.room(index).set_ready(false);
        }
        party.run(4.0);
        for index in 0..2 {
            let members = party.room(index).members();
            let ping = members
                .iter()
                .filter_map(|member| member.ping)
                .max()
                .unwrap();
            assert!(
                ping.as_millis().abs_diff(u128::from(2 * one_way_ms)) < 30,
                "{ping:?}"
            );
            let mut profile = party.profile();
            profile.pacing = Some(Pacing::for_ping::<Arena>(ping));
            party.room(index).set_profile(&profile).unwrap();
            party.room(index).set_ready(true);
        }
        party.finish(&[0, 1]);
        assert_eq!(party.session(0).stats().stalled_frames, 0);
        assert_eq!(
            party.session(0).pacing().input_delay_frames == 0,
            one_way_ms == 5
        );
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Strict;

impl Simulation for Strict {
    type Setup = ();
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "strict";
    const INPUT_DELAY_LIMITS: RangeInclusive<u32> = 0..=0;
    const WINDOW_LIMITS: RangeInclusive<u32> = 6..=10;

    fn players(_: &()) -> usize {
        2
    }

    fn start(_: &(), _: u32) -> Self {
        Self
    }

    fn step(&mut self, _: &(), _: &[u8], _: &mut dyn FnMut(())) {}

    fn is_over(&self) -> bool {
        false
    }
}

#[test]
fn a_game_can_limit_what_players_choose() {
    assert_eq!(
        Pacing::for_ping::<Strict>(Duration::MAX),
        Pacing::new(0, 10)
    );
    for (pacing, problem) in [
        (Pacing::new(1, 8), "that input delay"),
        (Pacing::new(0, 11), "that window"),
        (Pacing::new(0, 33), "2 to 32"),
    ] {
        let mut profile = Profile::<Strict>::new("", ());
        profile.pacing = Some(pacing);
        let refusal = Room::join(Memory::mesh(1).remove(0), &profile).err();
        assert!(
            matches!(&refusal, Some(Error::BadSetup(text)) if text.contains(problem)),
            "{refusal:?}"
        );
    }
}

#[test]
fn a_room_that_keeps_its_transports_type_runs_on_another_thread() {
    let threads = Memory::mesh(2).into_iter().map(|memory| {
        let mut room = Room::join_with(memory, &Profile::<Strict>::new("", ())).unwrap();
        room.set_ready(true);
        room
    });
    let mut rooms: Vec<_> = threads.collect();
    for update in 0..60 {
        std::thread::scope(|scope| {
            for room in &mut rooms {
                scope.spawn(move || {
                    room.update(Duration::from_millis(20) * update, |_| 1)
                        .unwrap()
                });
            }
        });
    }
    assert!(rooms[0].session().unwrap().replay().frames() > 10);
}
