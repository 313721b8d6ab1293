//! Large states and setups.

use std::rc::Rc;

use serde_json::Value;
use twinwell_replay::Ending;

use super::party::{Party, Rules};
use crate::{Error, Memory, Room};

fn with_state_of(ballast_bytes: usize) -> Rules {
    Rules {
        ballast_bytes,
        ..Rules::drop_in(2, 600)
    }
}

#[test]
fn a_peer_holds_few_more_heavy_states_than_its_window() {
    let mut party = Party::playing(2, with_state_of(100_000));
    let mut most_states = 0;
    for _ in 0..600 {
        party.step();
        most_states = most_states.max(Rc::strong_count(&party.session(0).state().census));
    }
    assert!((5..=16).contains(&most_states), "{most_states}");
    party.finish(&[0, 1]);
}

#[test]
fn a_player_joins_from_a_snapshot_of_a_megabyte_and_nobody_waits_for_it() {
    let mut party = Party::playing(2, with_state_of(1 << 20));
    let joiner = party.enter();
    party.finish(&[0, 1, joiner]);
    assert_eq!(party.seat_changes(0), [(2, Some("p2"))]);
    assert_eq!(party.session(0).stats().stalled_frames, 0);
}

#[test]
fn one_small_report_names_the_frame_and_field_of_a_desync_in_a_megabyte() {
    for bug_frame in [120, 141, 179, 595, 600] {
        let mut party = Party::playing(
            2,
            with_state_of(if bug_frame == 141 { 1 << 20 } else { 78_000 }),
        );
        party.guests[1].bug_frame = Some(bug_frame);
        party.run_until(|party| (0..2).all(|index| party.guests[index].room.can_leave()));

        for (index, expected) in ["ballast[777]: 0 != 1", "ballast[777]: 1 != 0"]
            .into_iter()
            .enumerate()
        {
            assert_eq!(party.replay(index).ending(), Some(Ending::Desync));
            let report = party.session(index).desync_report().unwrap();
            assert!(report.len() < 100_000, "{}", report.len());
            let report: Value = serde_json::from_str(&report).unwrap();
            let theirs = report["peers"][1]["moments"].as_array().unwrap();
            let first = theirs
                .iter()
                .find(|moment| moment.get("differences").is_some())
                .unwrap();
            assert_eq!(first["frame"], bug_frame);
            assert_eq!(first["differences"], serde_json::json!([expected]));
        }
    }
}

#[test]
fn a_setup_of_four_megabytes_reaches_players_a_joiner_and_a_spectator() {
    let mut party = Party::new(Rules {
        level: vec![7; 4_000_000],
        ..Rules::drop_in(2, 2400)
    });
    party.enter();
    party.rules.level.clear();
    party.enter();
    party.run_until(|party| party.is_playing(1));
    let others = [party.enter(), party.enter_as(None)];
    party.finish(&[0, 1, others[0], others[1]]);
    assert_eq!(
        party.replay(others[0]).header().setup.level.len(),
        4_000_000
    );
}

#[test]
fn a_large_setup_that_both_have_is_not_sent() {
    let party = Party::playing(
        2,
        Rules {
            level: vec![7; 4_000_000],
            ..Rules::drop_in(2, 600)
        },
    );
    assert!(party.is_playing(0) && party.is_playing(1));

    let mut profile = party.profile();
    profile.setup.level = vec![7; 4 << 20];
    let refusal = Room::join(Memory::mesh(1).remove(0), &profile).err();
    assert_eq!(
        refusal,
        Some(Error::BadSetup("a setup holds 4 MiB at most".into()))
    );
}
