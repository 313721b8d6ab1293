//! Whole matches over a bad network of datagrams.

use std::time::Duration;

use twinwell_replay::{Ending, Replay};

use super::fixture::{Wire, bad_network};
use crate::{DatagramTransport, Error, Profile, Room, Transport, test_game::Tally};

pub(super) const FRAMES: u32 = 300;

pub(super) fn player<const PLAYERS: usize>(
    transport: impl Transport + 'static,
) -> Room<Tally<1, PLAYERS>> {
    let mut room = Room::join(transport, &Profile::new("", FRAMES)).unwrap();
    room.set_ready(true);
    room
}

/// `step` moves the clock on, and returns the time.
#[track_caller]
pub(super) fn play_until<const PLAYERS: usize>(
    rooms: &mut [Room<Tally<1, PLAYERS>>],
    mut step: impl FnMut() -> Duration,
    is_done: impl Fn(&Replay<Tally<1, PLAYERS>>) -> bool,
) {
    for _ in 0..6000 {
        let now = step();
        for (index, room) in rooms.iter_mut().enumerate() {
            // It changes often enough to cause rollbacks.
            let input = (now.as_millis() / 70 + index as u128) % 3;
            room.update(now, |_| input as u16).unwrap();
        }
        if rooms.iter().all(|room| replay(room).is_some_and(&is_done)) {
            return;
        }
    }
    panic!("the match did not get that far");
}

/// Plays to the end, and checks that all have the same whole replay.
#[track_caller]
pub(super) fn finish<const PLAYERS: usize>(
    rooms: &mut [Room<Tally<1, PLAYERS>>],
    step: impl FnMut() -> Duration,
) {
    play_until(rooms, step, |replay| replay.ending().is_some());
    let first = replay(&rooms[0]).unwrap();
    assert_eq!(first.ending(), Some(Ending::Finished));
    assert_eq!(first.frames(), FRAMES);
    assert!(first.verify().is_ok());
    for room in rooms.iter() {
        assert_eq!(
            replay(room).unwrap().to_bytes().unwrap(),
            first.to_bytes().unwrap()
        );
    }
}

fn replay<const PLAYERS: usize>(
    room: &Room<Tally<1, PLAYERS>>,
) -> Option<&Replay<Tally<1, PLAYERS>>> {
    match room.broadcast() {
        Some(broadcast) => Some(broadcast.replay()),
        None => Some(room.session()?.replay()),
    }
}

#[test]
fn four_play_and_two_come_to_watch_in_mid_match_one_through_the_other() {
    let wire = Wire::new(bad_network(), 1);
    let join = |address| DatagramTransport::join(wire.port(address), [address - 1]);
    let mut rooms = vec![player::<4>(DatagramTransport::host(wire.port(0)))];
    rooms.extend((1..4).map(|address| player(join(address))));
    play_until(&mut rooms, || wire.step(), |replay| replay.frames() > 30);

    rooms.extend((4..6).map(|address| Room::spectate(join(address))));
    finish(&mut rooms, || wire.step());
}

#[test]
fn a_host_who_crashes_hosts_again_and_gets_the_seat_back() {
    let wire = Wire::new(bad_network(), 2);
    let mut rooms = vec![
        player::<2>(DatagramTransport::join(wire.port(1), [0])),
        player(DatagramTransport::host(wire.port(0))),
    ];
    play_until(&mut rooms, || wire.step(), |replay| replay.frames() > 100);

    let ticket = rooms[1].session().unwrap().ticket();
    wire.crash(0, rooms.pop());
    let transport = DatagramTransport::host(wire.port(0));
    rooms.push(Room::rejoin(transport, &Profile::new("", FRAMES), ticket, None).unwrap());
    finish(&mut rooms, || wire.step());
}

#[test]
fn a_room_that_nobody_answers_fails() {
    let wire = Wire::new(bad_network(), 1);
    let mut room = player::<2>(DatagramTransport::join(wire.port(1), [0]));
    let error = (0..1100).find_map(|_| room.update(wire.step(), |_| 0).err());
    assert_eq!(error, Some(Error::NoAnswer("0".into())));
}
