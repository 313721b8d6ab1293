//! Players who crash or leave their page, and come back. `soak/chaos.rs` mixes this with other faults.

use std::time::Duration;

use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Ending, Origin, Replay};

use super::network::{link, seconds};
use crate::{Error, Profile, Room, Route, Session, Ticket, soak::Internet, test_game::Tally};

const STEP: Duration = Duration::from_millis(8);
const MACHINES: usize = 4;

/// Two players in a match, with machines to spare.
struct Table {
    internet: Internet,
    rooms: [Option<Room<Tally>>; MACHINES],
    errors: [Option<Error>; MACHINES],
    now: Duration,
    rng: Mulberry32,
}

type Stored = (Ticket, Replay<Tally>);

/// These matches are signed wherever that is built in. Every player has the same key.
fn profile(frames: u32) -> Profile<Tally> {
    #[allow(unused_mut, reason = "only a key changes it")]
    let mut profile = Profile::new("", frames);
    #[cfg(feature = "signing")]
    {
        profile.key = Some(twinwell_replay::signing::SecretKey::from_bytes([1; 32]));
    }
    profile
}

impl Table {
    fn in_match(frames: u32) -> Self {
        let mut table = Self {
            internet: Internet::new(MACHINES, 1),
            rooms: Default::default(),
            errors: Default::default(),
            now: Duration::ZERO,
            rng: Mulberry32::new(1),
        };
        for machine in 0..MACHINES {
            table.internet.access(machine).conditions = link(60);
        }
        table.join(0, frames);
        table.join(1, frames);
        table.run(5.0);
        assert!(table.session(0).replay().frames() > 150);
        table
    }

    fn join(&mut self, machine: usize, frames: u32) {
        let room = Room::join(self.internet.start(machine), &profile(frames));
        self.rooms[machine].insert(room.unwrap()).set_ready(true);
    }

    fn rejoin(&mut self, machine: usize, (ticket, saved): Stored) {
        let transport = self.internet.start(machine);
        let room = Room::rejoin(transport, &profile(60), ticket, Some(saved));
        self.rooms[machine].insert(room.unwrap()).set_ready(true);
    }

    fn stored(&self, machine: usize) -> Stored {
        let session = self.session(machine);
        (session.ticket(), session.replay().clone())
    }

    fn crash(&mut self, machine: usize) -> Stored {
        let stored = self.stored(machine);
        self.internet.kill(machine, false);
        self.rooms[machine] = None;
        stored
    }

    fn run(&mut self, time: f64) {
        let end = self.now + seconds(time);
        while self.now < end {
            self.now += STEP;
            self.internet.advance_to(self.now);
            for (room, error) in self.rooms.iter_mut().zip(&mut self.errors) {
                if let Some(room) = room {
                    *error = room
                        .update(self.now, |_| 1 + self.rng.below(999) as u16)
                        .err();
                }
            }
        }
    }

    fn room(&mut self, machine: usize) -> &mut Room<Tally> {
        self.rooms[machine].as_mut().unwrap()
    }

    fn session(&self, machine: usize) -> &Session<Tally> {
        self.rooms[machine].as_ref().unwrap().session().unwrap()
    }

    fn ending(&self, machine: usize) -> Option<Ending> {
        self.session(machine).replay().ending()
    }

    #[track_caller]
    fn assert_same_replay(&self, ending: Ending) {
        assert_eq!(self.ending(0), Some(ending));
        let file = |machine| self.session(machine).replay().to_bytes().unwrap();
        assert_eq!(file(0), file(1));
        #[cfg(feature = "signing")]
        {
            let signed = super::signing::signed_to_end(self.session(0).replay());
            // Only a player who stayed away forfeits here, and they do not sign the opponent's word for it.
            assert_eq!(signed, [true, ending != Ending::Forfeit(1)]);
        }
    }
}

#[test]
fn either_player_gets_the_seat_back_and_both_count_down_together() {
    for crashed in [0, 1] {
        let mut table = Table::in_match(600);
        let other = 1 - crashed;
        let stored = table.crash(crashed);
        table.run(5.0);
        assert!(table.session(other).paused().is_some());
        let seen = table.session(other).replay().clone();

        table.rejoin(crashed, stored);
        table.run(2.0);
        assert_eq!(table.session(crashed).seat(), crashed);
        let [first, second] = [0, 1].map(|machine| table.session(machine).resumes_in().unwrap());
        assert!(first.abs_diff(second) < seconds(0.45) && first > seconds(1.0));
        assert_eq!(table.session(other).paused(), None);
        assert_eq!(table.session(other).replay().frames(), seen.frames());

        let stalled_frames = table.session(other).stats().stalled_frames;
        table.run(12.0);
        table.assert_same_replay(Ending::Finished);
        assert!(table.session(other).stats().stalled_frames < stalled_frames + 5);
    }
}

#[test]
fn an_input_that_was_delivered_stands_even_if_its_frame_was_not_confirmed() {
    let mut table = Table::in_match(600);
    // The first player stops, so the second's inputs run a window ahead of the confirmed frames.
    let stopped = table.rooms[0].take();
    table.run(1.0);
    let ahead = table.session(1).replay().frames() + 10;
    let stored = table.crash(1);
    table.rooms[0] = stopped;
    table.rejoin(1, stored);

    while table.now < seconds(25.0) {
        table.now += STEP;
        table.internet.advance_to(table.now);
        let now = table.now;
        table.room(0).update(now, |_| 0).unwrap();
        table.room(1).update(now, |_| 0).unwrap();
    }
    // Inputs before the crash were never 0.
    assert_ne!(table.session(1).replay().input(1, ahead), 0);
}

#[test]
fn nobody_else_can_take_the_empty_seat() {
    let mut table = Table::in_match(600);
    let stored = table.crash(0);
    table.join(2, 600);
    let forged = Ticket::new(
        stored.0.match_id(),
        0,
        stored.0.pacing(),
        &[(&[0], [7; 32]), (&[1], [7; 32])],
    );
    table.rejoin(3, (forged, stored.1.clone()));
    table.run(4.0);
    assert_eq!(
        table.errors[2..],
        [Some(Error::RoomFull), Some(Error::RoomFull)]
    );

    table.rejoin(0, stored);
    table.run(15.0);
    table.assert_same_replay(Ending::Finished);
}

#[test]
fn a_copy_that_differs_from_the_saved_replay_is_refused() {
    let mut table = Table::in_match(600);
    let (ticket, saved) = table.crash(1);
    let mut other = saved.branch(0, Origin::Live);
    for _ in 0..saved.frames() {
        other.push(&[1, 2], table.session(0).confirmed_state());
    }
    table.rejoin(1, (ticket, other));
    table.run(2.0);
    assert!(table.room(1).session().is_none() && !table.room(1).is_rejoining());
    let notice = table.room(1).take_notice().unwrap().to_string();
    assert!(notice.contains("another match"), "{notice}");
}

#[test]
fn the_wait_is_the_rooms_own_and_can_be_ended_after_18_seconds() {
    let mut table = Table::in_match(9000);
    table.room(0).set_wait(seconds(60.0));
    let stored = table.crash(1);
    table.run(17.0);
    table.room(0).stop_waiting();
    table.run(13.0);
    assert_eq!(table.session(0).paused().unwrap().as_secs(), 30);
    table.room(0).stop_waiting();
    table.run(0.1);
    assert_eq!(table.ending(0), Some(Ending::Interrupted));

    // One who is too late still gets the same replay.
    table.rejoin(1, stored);
    table.run(2.0);
    table.assert_same_replay(Ending::Interrupted);
}

#[test]
fn two_who_both_crashed_start_a_new_match() {
    let mut table = Table::in_match(9000);
    let stored = [0, 1].map(|machine| table.crash(machine));
    for (machine, stored) in stored.into_iter().enumerate() {
        table.rejoin(machine, stored);
    }
    table.run(5.0);
    table.assert_same_replay(Ending::Finished);
    assert_eq!(table.session(0).replay().frames(), 60);
}

#[test]
fn a_page_that_is_left_forfeits_unless_it_is_back_in_15_seconds() {
    for (absence, ending) in [(13.0, Ending::Finished), (16.0, Ending::Forfeit(1))] {
        let mut table = Table::in_match(600);
        let stored = table.stored(1);
        assert!(table.room(1).step_away());
        table.rooms[1] = None;
        table.run(absence);
        assert_eq!(
            table.session(0).is_opponent_away(),
            ending == Ending::Finished
        );
        table.rejoin(1, stored);
        table.run(15.0);
        table.assert_same_replay(ending);
    }
}

#[test]
fn leaving_a_match_that_waits_for_the_opponent_is_no_forfeit() {
    let mut table = Table::in_match(600);
    assert!(table.room(1).step_away());
    table.run(0.5);
    assert!(!table.room(0).step_away());
}

#[test]
fn leaving_as_the_game_ends_is_no_forfeit() {
    let mut table = Table::in_match(600);
    while !table.session(1).state().is_over() {
        table.run(0.001);
    }
    assert!(!table.room(1).step_away());
}

#[test]
fn a_match_moves_between_routes_and_a_spectator_is_only_ever_relayed() {
    let mut table = Table::in_match(9000);
    table.rooms[2] = Some(Room::spectate(table.internet.start(2)));
    table.run(5.0);
    assert_eq!(table.session(0).stats().route, Route::Direct);

    table.internet.access(1).no_udp_until = table.now + seconds(5.0);
    table.run(4.0);
    assert_eq!(table.session(0).stats().route, Route::Relay);
    assert_eq!(table.session(0).paused(), None);
    table.run(3.0);
    assert_eq!(table.session(0).stats().route, Route::Direct);

    let members = table.room(2).members();
    let routes: Vec<_> = members.iter().map(|member| member.route).collect();
    assert_eq!(routes, [Some(Route::Relay); 2]);
}

#[test]
fn a_spectator_who_was_dropped_comes_back() {
    let mut table = Table::in_match(2700);
    table.rooms[2] = Some(Room::spectate(table.internet.start(2)));
    table.room(2).set_wait(seconds(60.0));
    table.run(2.0);
    let end_of_cut = table.now + seconds(26.0);
    table.internet.access(2).cannot_send_until = end_of_cut;
    table.internet.access(2).cannot_receive_until = end_of_cut;
    table.run(25.0);
    assert!(table.room(2).is_cut_off() && table.room(2).members().is_empty());

    table.run(18.0);
    let seen = table
        .room(2)
        .broadcast()
        .unwrap()
        .replay()
        .to_bytes()
        .unwrap();
    assert_eq!(table.ending(0), Some(Ending::Finished));
    assert_eq!(seen, table.session(0).replay().to_bytes().unwrap());
}

#[test]
fn time_spent_suspended_does_not_count_against_a_spectators_wait() {
    let mut table = Table::in_match(2700);
    table.rooms[2] = Some(Room::spectate(table.internet.start(2)));
    table.run(2.0);
    let end_of_sleep = table.now + seconds(28.0);
    table.internet.access(2).cannot_send_until = end_of_sleep;
    table.internet.access(2).cannot_receive_until = end_of_sleep;
    table.run(0.5);
    let suspended = table.rooms[2].take();
    table.run(25.0);
    table.rooms[2] = suspended;

    table.run(5.0);
    let seen = table.room(2).broadcast().unwrap().replay();
    assert_eq!(seen.ending(), None);
}

#[test]
fn a_wait_of_nothing_does_not_end_a_healthy_match() {
    let mut table = Table::in_match(600);
    table.room(0).set_wait(Duration::ZERO);
    table.run(10.0);
    table.assert_same_replay(Ending::Finished);
}

#[test]
fn a_panic_keeps_the_seat_and_a_short_wait_of_ones_own_does_not_lose_it() {
    let mut table = Table::in_match(600);
    let stored = table.stored(1);
    let room = std::panic::AssertUnwindSafe(table.rooms[1].take());
    let panicked = std::panic::catch_unwind(|| {
        let _room = room;
        panic!("a bug in the game");
    });
    assert!(panicked.is_err());
    table.run(16.0);
    assert_eq!(table.ending(0), None);

    table.internet.access(1).cannot_send_until = table.now + seconds(1.2);
    table.rejoin(1, stored);
    table.room(1).set_wait(seconds(1.0));
    table.run(15.0);
    table.assert_same_replay(Ending::Finished);
}
