//! The real game against the real league. `TWINWELL_LEAGUE` is the path of `twinwell-league`.

mod common;

use common::{Home, league::League};
use serde_json::Value;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
#[ignore = "needs the league's binary, named by TWINWELL_LEAGUE"]
fn a_ranked_duel_outlasts_a_crash_changes_both_ratings_and_is_proved_by_its_replay() {
    let league = League::start("--allow-bots");
    let [ember, tide, moss] = [(); 3].map(|()| Home::new());
    let winner = league.enter(
        &ember,
        "Ember",
        "--bot hard --json --out won.twr --lag 30 --loss 2",
    );
    let crashing = league.enter(&tide, "Tide", "");
    crashing.wait_for_line("The match begins");
    // Long enough for the countdown and some pieces.
    std::thread::sleep(std::time::Duration::from_secs(5));
    drop(crashing);
    winner.wait_for_line("Waiting for Tide (1500, a bot), who forfeits in");

    let loser = league.enter(&tide, "Tide", "");
    loser.wait_for_line("The match resumes");
    loser.signal("INT");
    let loser = loser
        .end()
        .says(0, "You lose")
        .says(0, "Tide: rating 1500 to 1");
    let report = winner.end().succeeded().json();
    let ranked = &report["ranked"];
    assert!(number(&ranked["rating_after"]) > number(&ranked["rating_before"]));
    assert_eq!(
        (&report["winner"], &ranked["ended"]),
        (&report["net"]["seat"], &"resigned".into())
    );
    assert!(
        ranked["players"]
            .as_array()
            .unwrap()
            .iter()
            .all(|player| player["is_bot"] == true)
    );
    let link = ranked["link"].as_str().unwrap();
    loser.says(0, link);

    let verify = format!("verify --signed --league {}", league.key);
    ember.run(&format!("{verify} won.twr")).succeeded();
    moss.run(&format!("{verify} {link}")).succeeded();
    let shared = ember.run(&format!("share won.twr --league {}", league.address));
    assert_eq!(shared.succeeded().stdout.trim(), link);
    let live = link.replace("/r/", "/live/");
    let watched = moss
        .run(&format!("spectate {live} --headless --json"))
        .succeeded()
        .json();
    assert_eq!(watched["winner"], report["winner"]);

    league.command(&format!("void {link}")).succeeded();
    moss.run(&format!("info {link}")).says(0, "is void");

    let share = format!("share @duel --league {} --name EMBER", league.address);
    moss.run(&share).says(1, "taken");
    let taken = league.enter(&moss, "EMBER", "");
    taken.end().says(2, "give another with --name");
}

#[test]
#[ignore = "needs the league's binary, named by TWINWELL_LEAGUE"]
fn a_short_link_works_wherever_a_file_does_until_its_owner_deletes_it() {
    let league = League::start("");
    let [owner, friend] = [(); 2].map(|()| Home::new());
    owner.run("share @duel").says(2, "this needs a league");
    owner.write(
        "settings.toml",
        format!("online.league = '{}'", league.address),
    );
    let shared = owner.run("share @duel --frame 600").succeeded().stdout;
    let link = shared.trim();
    assert!(
        link.starts_with(&league.address) && link.ends_with("?f=600"),
        "{link}"
    );

    let from_file = friend.run("info @duel --json").succeeded().json();
    assert_eq!(friend.run(&format!("info {link} --json")).json(), from_file);
    for command in [
        "verify",
        "diff @duel",
        "export --to trace --out trace.jsonl",
    ] {
        friend.run(&format!("{command} {link}")).succeeded();
    }
    let long = friend
        .run(&format!("export {link} --to link"))
        .succeeded()
        .stdout;
    assert_eq!(
        friend.run(&format!("info {} --json", long.trim())).json(),
        from_file
    );

    let listed = owner.run("share --list --json").succeeded().json();
    assert_eq!(listed["links"][0]["link"], link.replace("?f=600", ""));
    friend
        .run(&format!("share --delete {link}"))
        .says(1, "only the player who shared");
    owner
        .run(&format!("share --delete {link}"))
        .says(0, "Deleted");
    friend.run(&format!("info {link}")).says(2, "replay");
    owner.run("share --list").says(0, "You have no short links");

    league.enter(&owner, "Ember", "").end().says(1, "bot");
}
