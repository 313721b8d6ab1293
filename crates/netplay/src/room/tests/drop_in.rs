//! Players who leave, crash and join while the rest play on.

use twinwell_core::Mulberry32;
use twinwell_replay::Ending;

use super::{
    network::{link, seconds},
    party::{Party, Rules},
};
use crate::{Error, Pacing};

const SEEDS: u32 = 10;

fn drop_out(frames: u32) -> Rules {
    Rules {
        min_players: None,
        ..Rules::drop_in(0, frames)
    }
}

#[test]
fn a_player_leaves_and_the_rest_play_on_with_no_stall() {
    for leaver in 0..4 {
        let mut party = Party::playing(4, drop_out(300));
        let spectator = party.enter_as(None);
        party.run(1.0);
        party.room(leaver).resign();
        party.run(0.5);
        assert!(party.room(leaver).can_leave());
        assert_eq!(
            party.replay(leaver).ending(),
            Some(Ending::Forfeit(leaver as u8))
        );

        let rest: Vec<_> = (0..=spectator).filter(|&index| index != leaver).collect();
        party.finish(&rest);
        party.assert_prefix(leaver, rest[0]);
        assert_eq!(party.seat_changes(rest[0]), [(leaver, None)]);
        let last_input = party.guests[leaver].inputs.len() as u32;
        assert_eq!(party.replay(rest[0]).seat_changes()[0].frame, last_input);
        assert!(party.session(rest[0]).stats().stalled_frames < 12);
    }
}

/// Peer 3 reaches only peer 0 for its last few frames, and then crashes.
fn crash_that_one_peer_saw_more_of() -> (Party, u32) {
    let mut party = Party::playing(4, drop_out(300));
    party.cut(3, 1);
    party.cut(3, 2);
    party.run(1.0);
    party.crash(3);
    let given_frames = party.guests[3].inputs.len() as u32;
    assert!(party.replay(1).frames() + 10 < given_frames);
    (party, given_frames)
}

#[test]
fn all_agree_on_a_crash_whose_last_inputs_reached_only_one() {
    let (mut party, given_frames) = crash_that_one_peer_saw_more_of();
    party.finish(&[0, 1, 2]);
    assert_eq!(party.replay(1).seat_changes()[0].frame, given_frames);
}

#[test]
fn all_agree_when_that_one_crashes_too_at_any_point_of_the_vote() {
    let mut frames = Vec::new();
    for step in 0..25 {
        let (mut party, _) = crash_that_one_peer_saw_more_of();
        party.run(1.8);
        party.cut(0, 2);
        party.run(0.1 + 0.04 * f64::from(step));
        party.crash(0);
        party.finish(&[1, 2]);
        let changes = party.replay(2).seat_changes();
        assert_eq!(changes.len(), 2);
        frames.push(
            changes
                .iter()
                .find(|change| change.seat == 3)
                .unwrap()
                .frame,
        );
    }
    assert!(frames.iter().min() < frames.iter().max(), "{frames:?}");
}

#[test]
fn a_crash_as_the_game_ends_leaves_nobody_without_the_result() {
    for frames_left in 1..12 {
        let mut party = Party::playing(4, drop_out(200));
        party.run_until(|party| party.session(3).frame() + frames_left >= 200);
        party.cut(3, 1);
        party.run(0.4);
        party.crash(3);
        party.finish(&[0, 1, 2]);
    }
}

#[test]
fn a_match_starts_with_empty_seats_and_players_join_it_with_no_stall() {
    let mut party = Party::playing(2, Rules::drop_in(2, 600));
    assert_eq!(party.replay(0).header().empty_seats, [2, 3]);
    assert_eq!(party.session(1).state().seated, [true, true, false, false]);
    let spectator = party.enter_as(None);
    let first = party.enter();
    party.run(0.5);
    let joiners = [first, party.enter()];

    party.finish(&[0, 1, spectator, joiners[0], joiners[1]]);
    assert_eq!(party.seat_changes(0), [(2, Some("p3")), (3, Some("p4"))]);
    for (joiner, change) in joiners.into_iter().zip(party.replay(0).seat_changes()) {
        assert_eq!(party.session(joiner).seats(), [change.seat]);
        for (frame, (_, given)) in (change.frame + 1..600).zip(&party.guests[joiner].inputs) {
            let recorded = party.replay(0).input(change.seat, frame);
            assert_eq!(recorded.stick.to_bits(), given.stick.to_bits());
        }
    }
    assert_eq!(party.session(0).stats().stalled_frames, 0);
}

#[test]
fn one_player_starts_alone_and_the_match_outlives_everyone_who_began_it() {
    let mut party = Party::playing(1, Rules::drop_in(1, 900));
    assert!(
        party.room(0).session().is_none(),
        "others may be in the room already"
    );
    party.run(2.0);
    for newcomer in 1..4 {
        party.enter();
        party.run(2.5);
        party.room(newcomer - 1).resign();
    }
    party.finish(&[3]);
    let expected = [
        (1, Some("p1")),
        (0, None),
        (0, Some("p2")),
        (1, None),
        (1, Some("p3")),
        (0, None),
    ];
    assert_eq!(party.seat_changes(3), expected);
}

#[test]
fn a_player_who_crashed_gets_a_seat_again_in_a_match_that_was_full() {
    let mut party = Party::playing(4, Rules::drop_in(2, 500));
    party.crash(0);
    let again = party.enter();
    party.finish(&[1, 2, 3, again]);
    assert_eq!(party.seat_changes(1), [(0, None), (0, Some("p4"))]);
}

#[test]
fn a_player_can_leave_and_be_ready_again_at_once() {
    let mut party = Party::playing(3, Rules::drop_in(2, 500));
    party.room(0).resign();
    party.room(0).set_ready(true);
    party.run_until(|party| party.guests[0].room.matches() == 2);
    party.finish(&[0, 1, 2]);
    assert_eq!(party.seat_changes(1), [(0, None), (0, Some("p0"))]);
}

#[test]
fn a_joiner_who_is_held_up_at_any_point_gets_in_afterwards() {
    for step in 0..8 {
        let mut party = Party::playing(3, Rules::drop_in(2, 600));
        let joiner = party.enter();
        party.run(0.3 + 0.06 * f64::from(step));
        party.cut(0, joiner);
        party.room(2).resign();
        party.run(4.5);
        party.heal();
        party.run(0.5);
        party.room(joiner).set_ready(true);
        party.run_until(|party| party.is_playing(joiner));
        party.finish(&[0, 1, joiner]);
    }
}

#[test]
fn a_player_who_wavers_while_the_snapshot_comes_joins_once_and_stalls_nobody() {
    let mut party = Party::playing(
        2,
        Rules {
            ballast_bytes: 400_000,
            ..Rules::drop_in(2, 400)
        },
    );
    let joiner = party.enter();
    for ready in [false, true] {
        party.run(0.4);
        party.room(joiner).set_ready(ready);
    }
    party.finish(&[0, 1, joiner]);
    assert_eq!(party.seat_changes(0), [(2, Some("p2"))]);
}

#[test]
fn a_joiner_with_a_large_setup_of_its_own_gets_in() {
    let mut party = Party::playing(2, Rules::drop_in(2, 400));
    party.rules.level = vec![1; 200_000];
    let joiner = party.enter();
    party.finish(&[0, 1, joiner]);
}

#[test]
fn a_spectator_sees_the_end_of_a_match_that_its_last_players_leave_together() {
    let mut party = Party::playing(2, Rules::drop_in(2, 200));
    let spectator = party.enter_as(None);
    party.run(0.5);
    for index in 0..2 {
        party.room(index).resign();
    }
    party.run(4.0);
    assert_eq!(party.replay(spectator).ending(), Some(Ending::Interrupted));
}

#[test]
fn when_two_sides_meet_again_only_one_leaves() {
    let mut party = Party::playing(3, Rules::drop_in(3, 600));
    for other in [1, 2] {
        party.cut(0, other);
        party.cut(other, 0);
    }
    party.run(5.0);
    party.room(2).resign();
    party.run(1.0);
    party.heal();
    party.finish(&[1]);
    assert_eq!(party.replay(0).ending(), Some(Ending::Interrupted));
}

#[test]
fn a_host_who_crashes_keeps_a_joiner_out_for_no_longer_than_its_seat_is_held() {
    for step in 0..5 {
        let mut party = Party::playing(3, Rules::drop_in(2, 9000));
        let joiner = party.enter();
        party.run(0.1 * f64::from(step));
        party.crash(0);
        party.run(8.0);
        assert!(party.is_playing(joiner), "step {step}");
    }
}

#[test]
fn a_rematch_does_not_wait_for_a_player_who_crashed() {
    for crashed in [0, 2] {
        let mut party = Party::playing(3, Rules::drop_in(2, 200));
        party.crash(crashed);
        let rest = [1, 2 - crashed];
        party.finish(&rest);
        for index in rest {
            party.room(index).set_ready(true);
        }
        party.run(1.5);
        assert!(party.is_playing(1));
    }
}

#[test]
fn a_full_match_turns_a_newcomer_away() {
    let mut party = Party::playing(4, Rules::drop_in(2, 600));
    let fifth = party.enter();
    party.finish(&[0, 1, 2, 3]);
    assert_eq!(party.guests[fifth].error, Some(Error::RoomFull));
}

#[test]
fn where_nobody_may_join_a_newcomer_waits_for_the_next_match() {
    let mut party = Party::playing(4, drop_out(400));
    party.crash(1);
    let newcomer = party.enter();
    party.finish(&[0, 2, 3]);
    assert_eq!(party.room(newcomer).matches(), 0);
    for index in [0, 2, 3] {
        party.room(index).set_ready(true);
    }
    party.run_until(|party| party.is_playing(newcomer));
    party.finish(&[0, 2, 3, newcomer]);
}

#[test]
fn local_players_share_a_peer_and_come_and_go_together() {
    let mut party = Party::new(Rules::drop_in(3, 500));
    let enter_pair = |party: &mut Party| {
        let mut profile = party.profile();
        profile.companions.push("friend".into());
        party.enter_as(Some(profile))
    };
    party.enter();
    enter_pair(&mut party);
    party.run(2.0);
    assert_eq!(party.replay(0).header().names, ["p0", "p1", "friend", ""]);
    assert_eq!(party.session(1).seats(), [1, 2]);
    party.crash(1);
    let pair = enter_pair(&mut party);

    party.finish(&[0, pair]);
    let expected = [(1, None), (2, None), (1, Some("p2")), (2, Some("friend"))];
    assert_eq!(party.seat_changes(0), expected);
    let first_frame = party.replay(0).seat_changes()[2].frame + 1;
    for (frame, given) in (first_frame..500).zip(party.guests[pair].inputs.chunks(2)) {
        for &(seat, controls) in given {
            assert_eq!(party.replay(0).input(seat, frame).fires, controls.fires);
        }
    }
}

#[test]
fn two_pairs_of_local_players_fill_four_fixed_seats() {
    let mut party = Party::new(Rules {
        is_fixed: true,
        ..Rules::drop_in(0, 900)
    });
    for companions in [1, 2, 1] {
        let mut profile = party.profile();
        profile.companions = vec!["friend".into(); companions];
        party.enter_as(Some(profile));
    }
    party.run(2.0);
    assert_eq!(party.guests[1].error, Some(Error::RoomFull));

    let ticket = party.session(2).ticket();
    let saved = party.replay(2).clone();
    party.crash(2);
    let back = party.rejoin(ticket, saved);
    party.finish(&[0, back]);
    assert_eq!(party.session(back).seats(), [2, 3]);
}

#[test]
fn a_player_who_was_cut_off_learns_so_and_can_join_again() {
    for can_send in [false, true] {
        let mut party = Party::playing(3, Rules::drop_in(1, 900));
        for other in [1, 2] {
            party.cut(other, 0);
            if !can_send {
                party.cut(0, other);
            }
        }
        party.run(8.0);
        party.heal();
        party.run(0.5);
        assert_eq!(party.replay(0).ending(), Some(Ending::Interrupted));

        party.room(0).set_ready(true);
        party.run_until(|party| party.is_playing(0));
        party.finish(&[0, 1, 2]);
        assert_eq!(party.seat_changes(1), [(0, None), (0, Some("p0"))]);
    }
}

#[test]
fn a_link_that_fails_between_two_players_costs_only_the_later_its_seat() {
    for cuts in [&[(1, 2), (2, 1)][..], &[(1, 2)], &[(2, 1)]] {
        let mut party = Party::playing(4, drop_out(300));
        for &(from, to) in cuts {
            party.cut(from, to);
        }
        party.finish(&[0, 1, 3]);
        assert_eq!(party.seat_changes(0), [(2, None)]);
        assert_eq!(party.replay(2).ending(), Some(Ending::Interrupted));
    }
}

#[test]
fn an_input_that_is_too_long_fails_at_its_frame_and_only_for_its_own_peer() {
    let mut party = Party::playing(4, drop_out(300));
    let frame = party.guests[2].inputs.len() as u32 + 1;
    party.guests[2].controls[2].too_much = Some([0.0; 8]);
    party.finish(&[0, 1, 3]);
    assert_eq!(
        party.guests[2].error,
        Some(Error::InputTooLarge { frame, seat: 2 })
    );
    assert!(party.replay(2).verify().is_ok());
}

/// Does one thing to one player, unless that could leave the match with nobody in it.
fn disturb(party: &mut Party, rng: &mut Mulberry32) {
    let playing: Vec<_> = (0..party.guests.len())
        .filter(|&index| party.is_playing(index))
        .collect();
    let settled = playing
        .iter()
        .filter(|&&index| party.guests[index].inputs.len() > 10);
    let can_spare_one = settled.count() > 1;
    let anyone = rng.below(party.guests.len() as u32) as usize;
    match rng.below(6) {
        0 | 1 if party.guests.len() < 12 => drop(party.enter()),
        2 if can_spare_one => party.crash(anyone),
        3 if can_spare_one && !party.guests[anyone].has_crashed => {
            party.room(anyone).resign();
            party.room(anyone).set_ready(true);
        }
        4 if can_spare_one => {
            let other = rng.below(party.guests.len() as u32) as usize;
            party.cut(anyone, other);
            party.run(0.3 * rng.next_f64());
            party.crash(anyone);
        }
        _ => {}
    }
}

#[test]
fn whoever_comes_and_goes_whenever_those_who_stay_end_with_one_replay() {
    let mut seat_changes = 0;
    for seed in 0..SEEDS {
        let mut rng = Mulberry32::new(seed);
        let mut party = Party::new(Rules::drop_in(2, 1500));
        party.rng = Mulberry32::new(!seed);
        party.link = link(rng.below(120).into());
        party.link.loss = 0.15 * rng.next_f64();
        for _ in 0..2 + rng.below(3) {
            let mut profile = party.profile();
            profile.pacing = Some(Pacing::new(rng.below(9), 2 + rng.below(31)));
            party.enter_as(Some(profile));
        }
        party.run_until(|party| (0..party.guests.len()).all(|index| party.is_playing(index)));

        while party.now < seconds(16.0) {
            disturb(&mut party, &mut rng);
            let calm = [0.1, 0.5, 2.5][rng.below(3) as usize];
            party.run(calm * rng.next_f64());
        }
        for index in 0..party.guests.len() {
            party.room(index).set_ready(false);
        }
        party.run(5.0);

        let stayers: Vec<_> = (0..party.guests.len())
            .filter(|&index| party.is_playing(index))
            .collect();
        println!("seed {seed}: {stayers:?}");
        party.finish(&stayers);
        seat_changes += party.seat_changes(stayers[0]).len();
    }
    assert!(seat_changes > 5 * SEEDS as usize, "{seat_changes}");
}
