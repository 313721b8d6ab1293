//! Layouts, encodings, rounds and refusals.

use serde_json::{Value, json};
use twinwell_replay::{Ending, Playhead};
use twinwell_sim::Outcome;
use twinwell_tetrio::{
    Action, Event, Happening, Key, Reason, Record, Setup, import, is_tetrio_file,
};

use crate::{NEW, OLD, differences, error, events, game, open, parsed, with_rounds};

#[test]
fn both_layouts_play_as_recorded() {
    for (sample, date) in [(NEW, 1_772_366_400), (OLD, 1_659_355_200)] {
        let file = parsed(sample);
        assert_eq!(differences(&file), [""; 0]);
        let replay = open(&file);
        assert_eq!(replay.header().names, ["first", "second"]);
        assert_eq!(replay.header().date, Some(date));
        assert_eq!(replay.ending(), Some(Ending::Finished));
        assert_eq!(Record::of(&replay).unwrap().mode.as_deref(), Some("league"));
        let last = replay.verify_with_rollback().unwrap();
        assert_eq!(last.outcome(), Some(Outcome::Won(0)));
        let board = last.player(0).grid().to_board();
        assert_eq!(board.to_string(), ".......Z..\n..T...ZZ..\n");
    }
}

#[test]
fn version_18_has_the_old_layout_and_draws_its_own_holes() {
    let old = OLD.replace(r#""version":15"#, r#""version":18"#);
    let last = |text: &str| open(&parsed(text)).verify().unwrap();
    assert_eq!(last(&old).player(1).grid(), last(NEW).player(1).grid());
    assert_ne!(last(&old).player(1).grid(), last(OLD).player(1).grid());
}

#[test]
fn the_date_decides_whether_cancelling_moves_the_hole() {
    for (date, moves) in [
        ("2025-05-06T18:59:59Z", false),
        ("2025-05-06T19:00:00Z", true),
    ] {
        let mut file = parsed(NEW);
        file["ts"] = date.into();
        let rules = open(&file).header().setup.rounds[0].seats[0].rules;
        assert_eq!(rules.garbage.cancelling_moves_hole, moves);
    }
}

#[test]
fn solo_games_open_in_both_layouts() {
    let user = json!({"username": "alone"});
    let new = json!({"users": [user], "replay": game(&mut parsed(NEW), 0, 1)});
    let old = json!({"user": user, "data": parsed(OLD)["data"][0]["replays"][1]});
    for file in [new, old] {
        assert_eq!(differences(&file), [""; 0]);
        let replay = open(&file);
        assert_eq!(replay.header().names, ["alone"]);
        assert_eq!(replay.verify().unwrap().outcome(), Some(Outcome::ToppedOut));
    }
}

#[test]
fn a_timed_game_finishes_only_when_its_time_is_up() {
    let mut solo = game(&mut parsed(NEW), 0, 0).take();
    solo["results"]["gameoverreason"] = "clear".into();
    solo["options"]["objective_type"] = "timed".into();
    for (milliseconds, ended) in [(1500, Reason::Finished), (3000, Reason::Unexplained)] {
        solo["options"]["objective_time"] = milliseconds.into();
        let last = open(&json!({"replay": solo})).verify().unwrap();
        assert_eq!(last.player(0).ended(), Some(ended));
    }
}

#[test]
fn however_a_file_was_saved_it_gives_the_same_replay() {
    let pretty = serde_json::to_string_pretty(&parsed(NEW)).unwrap();
    let marked = format!("\u{FEFF}{}", pretty.replace('\n', "\r\n"));
    let expected = import(NEW.as_bytes()).unwrap().to_bytes().unwrap();
    for bytes in [
        pretty.into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        assert!(is_tetrio_file(&bytes));
        assert_eq!(import(&bytes).unwrap().to_bytes().unwrap(), expected);
    }
    assert!(!is_tetrio_file(br#"{"mode": "duel", "names": ["replay"]}"#));
}

#[test]
fn players_keep_the_first_rounds_order_and_rounds_can_be_sought() {
    let mut file = with_rounds(3);
    for round in [1, 2] {
        file["replay"]["rounds"][round][0]["username"] = "second".into();
        file["replay"]["rounds"][round][1]["username"] = "first".into();
    }
    assert_eq!(differences(&file), [""; 0]);
    let replay = open(&file);
    let spans: Vec<_> = replay.header().setup.round_spans().collect();
    assert_eq!(
        spans[1],
        91 + Setup::PAUSE_FRAMES..182 + Setup::PAUSE_FRAMES
    );

    let mut playhead = Playhead::new(&replay);
    for (index, winner) in [(2, 1), (0, 0), (1, 1)] {
        playhead.seek(&replay, spans[index].end);
        assert_eq!(playhead.state().round_outcome(), Some(Outcome::Won(winner)));
        playhead.seek(&replay, spans[index].start);
        let state = playhead.state();
        assert_eq!((state.round_index(), state.round_frames()), (index, 0));
    }
    let last = replay.verify().unwrap();
    assert_eq!((last.wins(0), last.wins(1)), (1, 2));
    assert_eq!(last.outcome(), Some(Outcome::Won(1)));
}

#[test]
fn events_tell_the_story_of_a_round() {
    let replay = open(&with_rounds(2));
    let mut playhead = Playhead::new(&replay);
    let mut told = Vec::new();
    for _ in 0..91 + Setup::PAUSE_FRAMES {
        playhead.step(&replay, &mut |event| match event {
            Event::Well(_, Happening::Shifted | Happening::Turned(_) | Happening::Locked(_)) => {}
            _ => told.push(event),
        });
    }
    let expected = [
        Event::Well(0, Happening::Sent(1)),
        Event::Well(1, Happening::Attacked(1)),
        Event::Well(1, Happening::GarbageRose(1)),
        Event::Well(1, Happening::Ended(Reason::ToppedOut)),
        Event::Well(0, Happening::Ended(Reason::Won)),
        Event::RoundEnded(Outcome::Won(0)),
        Event::RoundStarted,
    ];
    assert_eq!(told, expected);
}

#[test]
fn if_both_top_out_the_one_who_lasted_longer_wins() {
    let mut file = parsed(NEW);
    *game(&mut file, 0, 0) = game(&mut file, 0, 1).clone();
    assert_eq!(
        open(&file).verify().unwrap().outcome(),
        Some(Outcome::Drawn)
    );
    for event in events(game(&mut file, 0, 1)) {
        event["frame"] = (event["frame"].as_u64().unwrap() + 1).into();
    }
    assert_eq!(
        open(&file).verify().unwrap().outcome(),
        Some(Outcome::Won(1))
    );
}

#[test]
fn a_crowded_frame_keeps_every_event_and_its_exact_subframe() {
    let subframes = (0..23).map(|index| 7.0 + f64::from(index / 3) / 10.0 - 7.0);
    let release = |subframe: f64| json!({"frame": 0, "type": "keyup", "data": {"key": "hold", "subframe": subframe}});
    let mut file = parsed(NEW);
    events(game(&mut file, 0, 1)).splice(..0, subframes.clone().map(release));
    let replay = open(&file);
    let (input, setup) = (replay.input(1, 0), &replay.header().setup);
    let key = Key::Hold;
    let expected = subframes.map(|subframe| Action::Release { key, subframe });
    assert!(input.actions(setup).eq(expected));
    assert_eq!(setup.crowded_frames.len(), 1);
}

/// Why the middle round of three is refused after this change to it. The others must still match.
fn refusal(change: impl Fn(&mut Value)) -> String {
    let mut file = with_rounds(3);
    change(&mut file["replay"]["rounds"][1]);
    assert_eq!(differences(&file), [""; 0]);
    let replay = open(&file);
    let rounds = replay.header().setup.rounds.iter();
    assert!(rounds.map(|round| round.number).eq([1, 3]));
    let [refused] = &Record::of(&replay).unwrap().refused[..] else {
        panic!("one round should be refused");
    };
    refused.to_string()
}

#[test]
fn an_option_that_is_not_simulated_is_refused_by_name() {
    let options = json!({
        "bagtype": "14-bag", "kickset": "ARS", "spinbonuses": "stupid", "boardwidth": 4,
        "survivalmode": "timer", "zenith": true, "map": "__#", "are": 7, "passthrough": true,
        "display_hold": false, "messiness_inner": 0.3, "messiness_change": 0, "locktime": -1,
        "g": "fast", "seed": null, "handling": [], "clutch": "no", "boardheight": 101,
        "gincrease": -1, "version": 17,
    });
    for (name, value) in options.as_object().unwrap() {
        let reason = refusal(|round| round[1]["replay"]["options"][name] = value.clone());
        assert!(reason.contains(&format!(" {name} ")), "{name}: {reason}");
    }
    assert_eq!(
        refusal(|round| round[0]["replay"]["options"]["kickset"] = "\u{1B}c".into()),
        "round 2 is refused: the option kickset is \"\u{FFFD}c\", which is not simulated"
    );
    let goal = refusal(|round| round[0]["replay"]["options"]["objective_type"] = "garbage".into());
    assert!(goal.contains("objective \"garbage\""));
}

#[test]
fn a_round_with_other_players_or_broken_events_is_refused() {
    let has = |reason: String, part| assert!(reason.contains(part), "{reason}");
    has(
        refusal(|round| *round = json!([round[0], round[1], round[1]])),
        "3 players",
    );
    has(refusal(|round| *round = json!([round[0]])), "its players");
    has(
        refusal(|round| round[1]["username"] = "third".into()),
        "its players",
    );
    has(
        refusal(|round| round[1]["replay"] = Value::Null),
        "game is missing",
    );
    has(
        refusal(|round| events(&mut round[0]["replay"]).swap(1, 2)),
        "out of order",
    );
    let late = |round: &mut Value| round[0]["replay"]["events"][0]["data"]["subframe"] = 2.into();
    has(refusal(late), "subframe");
    let flood = |round: &mut Value| {
        let events = events(&mut round[0]["replay"]);
        events.splice(..0, vec![events[0].clone(); 256]);
    };
    has(refusal(flood), "256 events");
}

#[test]
fn a_file_with_no_other_round_is_refused_by_the_options_name() {
    let file = NEW.replace(r#""g":0,"boardheight""#, r#""usebombs":true,"boardheight""#);
    assert!(error(file).contains("the option usebombs is true"));
}

#[test]
fn long_names_are_cut_and_missing_ones_are_filled_in() {
    let mut file = parsed(NEW);
    file["replay"]["rounds"][0][0]["username"] = "双".repeat(100).into();
    file["replay"]["rounds"][0][1]["username"] = Value::Null;
    assert_eq!(
        open(&file).header().names,
        ["双".repeat(42), "Player 2".into()]
    );
}

#[test]
fn the_last_frame_is_finished_only_if_the_game_ended_in_it() {
    // A piece locks at the end of each frame, and the second is above the well.
    let options = json!({
        "version": 19, "seed": 1_532_151_903, "g": 30, "locktime": 0, "boardheight": 1,
        "handling": {"das": 10, "arr": 2, "sdf": 6},
    });
    for (reason, pieces, ended) in [("winner", 1, Reason::Won), ("topout", 2, Reason::ToppedOut)] {
        let results = json!({"gameoverreason": reason});
        let solo = json!({"frames": 1, "events": [], "options": options, "results": results});
        let last = open(&json!({"replay": solo})).verify().unwrap();
        assert_eq!(last.player(0).stats().pieces, pieces);
        assert_eq!(last.player(0).ended(), Some(ended));
    }
}
