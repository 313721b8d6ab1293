//! What `info`, `verify` and `export` make of signed replays.

use serde_json::{Value, json};
use twinwell_replay::Ending;

use crate::common::{Home, SignedDuel};

fn home_with(duel: &SignedDuel) -> Home {
    let home = Home::new();
    duel.replay().save(home.path("a.twr")).unwrap();
    home
}

fn changed(change: impl FnOnce(&mut SignedDuel)) -> SignedDuel {
    let mut duel = SignedDuel::default();
    change(&mut duel);
    duel
}

fn fingerprint(seat: usize) -> String {
    SignedDuel::key(seat).public().fingerprint()
}

fn verdict(home: &Home, arguments: &str) -> Value {
    home.run(&format!("verify {arguments} --json")).json()["files"][0].clone()
}

#[test]
fn info_and_verify_say_whose_keys_signed() {
    let home = home_with(&changed(|duel| duel.is_bot = [false, true]));
    let info = home.run("info a.twr --json").json();
    for (seat, player) in info["players"].as_array().unwrap().iter().enumerate() {
        assert_eq!(player["id"], SignedDuel::key(seat).public().to_string());
        assert_eq!(player["signed_frames"], SignedDuel::FRAMES);
        assert_eq!(player["bot"], seat == 1);
    }
    assert_eq!([&info["kind"], &info["holes"]], ["signed", "right"]);
    assert_eq!(info["witness"], Value::Null);

    let ember = format!("key {} signed to the end as Ember", fingerprint(0));
    let tide = format!("key {} signed to the end as the bot Tide", fingerprint(1));
    for command in [
        "info a.twr",
        "info a.twr --frame 5",
        "verify a.twr --signed",
        "verify a.twr --signed --rollback",
    ] {
        home.run(command)
            .says(0, &ember)
            .says(0, &tide)
            .says(0, "every garbage hole follows");
    }
    home.run("verify a.twr --junit a.xml --html a.html")
        .succeeded();
    assert!(home.read_text("a.xml").contains(&ember));
    assert!(home.read_text("a.html").contains(&ember));
}

#[test]
fn an_older_replay_opens_as_unsigned() {
    let home = Home::new();
    let info = home.run("info @forfeit --json").json();
    assert_eq!(info["players"][0].get("id"), Some(&Value::Null));
    assert_eq!(info["players"][0]["signed_frames"], 0);
    assert_eq!([&info["kind"], &info["holes"]], ["unsigned", "unchecked"]);
    home.run("verify @forfeit").says(0, "unsigned");
    home.run("verify @forfeit --signed")
        .says(1, "it is unsigned");
}

#[test]
fn a_changed_input_name_seed_or_ending_fails_and_is_named() {
    let home = Home::new();
    for (forged, problem) in [
        (
            changed(|it| it.attack_frames[0] += 1),
            "an input was changed",
        ),
        (changed(|it| it.names[1] = "Moss"), "another player's name"),
        (changed(|it| it.seed += 1), "another seed"),
        (
            changed(|it| it.ending = Ending::Forfeit(0)),
            "its ending was changed: it was signed as forfeited by player 2",
        ),
    ] {
        let replay = forged.with_signatures_of(&SignedDuel::default());
        replay.save(home.path("a.twr")).unwrap();
        home.run("verify a.twr --junit a.xml").says(1, problem);
        assert!(home.read_text("a.xml").contains(r#"type="signature""#));

        home.run("info a.twr")
            .says(0, problem)
            .never_says(&fingerprint(0));
        let info = home.run("info a.twr --json").json();
        assert_eq!(info["kind"], "broken");
        assert_eq!(info["players"][0]["id"], Value::Null);
    }
}

#[test]
fn signatures_from_a_match_with_the_same_header_fail() {
    let home = Home::new();
    let other = changed(|duel| duel.attack_frames = [40, 10]);
    let replay = SignedDuel::default().with_signatures_of(&other);
    home.write("link.txt", replay.to_link("twinwell:").unwrap());
    home.run("verify link.txt")
        .says(1, "the signature is from another match");
}

#[test]
fn a_chosen_hole_fails_with_its_frame_and_player() {
    for (seat, frame) in [(0, 11), (1, 41)] {
        let home = home_with(&changed(|duel| duel.cheat = Some(seat)));
        let problem = format!("player {}'s garbage hole in frame {frame} ", seat + 1);
        home.run("verify a.twr")
            .says(1, &problem)
            .never_says("did not sign");
        let verdict = verdict(&home, "a.twr");
        assert_eq!(verdict["kind"], "hole");
        assert_eq!(verdict["frame"], frame);

        let info = home.run("info a.twr --json").json();
        assert_eq!([&info["kind"], &info["holes"]], ["broken", "wrong"]);
    }
}

#[test]
fn a_match_that_one_player_stopped_signing_verifies_but_not_as_signed() {
    let home = home_with(&changed(|duel| duel.signed_frames[1] = Some(120)));
    home.run("verify a.twr")
        .says(0, "signed 120 of 300 frames")
        .says(0, "player 2's garbage holes could not be checked");
    home.run("verify a.twr --signed")
        .says(1, "player 2 signed 120 of 300 frames");

    let verdict = verdict(&home, "a.twr --signed");
    assert_eq!(verdict["kind"], "unsigned");
    assert!(verdict["signatures"]["unchecked"].is_string());
    assert_eq!(verdict["signatures"]["players"][1]["signed_frames"], 120);
    assert_eq!(
        home.run("info a.twr --json").json()["kind"],
        "partly-signed"
    );
}

#[test]
fn a_witness_stands_in_for_a_player_only_if_its_key_is_named() {
    let home = home_with(&changed(|duel| {
        duel.signed_frames[1] = None;
        duel.is_witnessed = true;
    }));
    let league = SignedDuel::league_key().public();
    let stranger = SignedDuel::key(5).public();

    let info = home.run("info a.twr --json").json();
    assert_eq!(info["witness"], league.to_string());
    assert_eq!(info["players"][1]["id"], Value::Null);

    let refusal = format!("no --league names its witness, {}", league.fingerprint());
    home.run("verify a.twr --signed").says(1, &refusal);
    home.run(&format!("verify a.twr --league {stranger}"))
        .says(1, &refusal);
    home.run(&format!(
        "verify a.twr --signed --league {stranger} --league {league}"
    ))
    .says(0, &league.fingerprint());
    home.run(&format!("verify a.twr --league {}", league.fingerprint()))
        .says(2, "64 hexadecimal digits");
}

#[test]
fn signatures_outlive_a_link_and_other_checksums_but_not_a_script_or_a_cut() {
    let home = home_with(&changed(|duel| duel.is_bot = [false, true]));
    for export in [
        "link --out link.txt",
        "replay --checksum-every 1 --out fine.twr",
        "replay --round 1 --out round.twr",
        "script --out script.json",
    ] {
        home.run(&format!("export a.twr --to {export}")).succeeded();
    }
    home.run("verify link.txt fine.twr --signed").succeeded();

    let rerun = home.run("run script.json --out rerun.twr --json").json();
    assert_eq!(rerun["kind"], "scripted");
    assert_eq!(rerun["players"][0]["id"], Value::Null);
    home.run("verify rerun.twr round.twr --signed")
        .says(1, "0 verified, 2 failed");
    let round = home.run("info round.twr --json").json();
    let bots = [&round["players"][0]["bot"], &round["players"][1]["bot"]];
    assert_eq!(bots, [&json!(false), &json!(true)]);
}
