//! What each page says, and where its links lead.

use twinwell_league::{Options, names::Name, store::FinishedDuel};
use twinwell_league_api::http::Ended;
use twinwell_sim::Mode;

use super::fixtures::{HOSTILE, Html, RankedMatch, list_as_live, new_name, node_with_web};
use crate::common::{Node, encoded, samples};

#[test]
fn a_new_league_says_how_to_join_and_invites_on_every_page() {
    let node = Node::start();
    let port = node.league().address.port();
    Html::get(&node, "/")
        .says(&format!("twinwell duel --ranked --league {}", node.url))
        .says(&node.league().key.public().to_string())
        .says("First place is open")
        .says("Play the first match")
        .never_says("Play in your browser")
        .says(&format!(
            "twinwell://league/#l=http%3A%2F%2F127.0.0.1%3A{port}"
        ));
    for (path, invitation) in [
        ("/leaderboards/duel", "First place is open"),
        ("/leaderboards/sprint", "finish one sprint"),
        ("/leaderboards/ultra", "finish one ultra"),
        ("/matches", "Play the first match"),
        ("/live", "The wells are quiet"),
        ("/players", "Every name is still free"),
    ] {
        Html::get(&node, path).says(invitation).links_to("/#join");
    }
    let (with_web, _folder) = node_with_web();
    Html::get(&with_web, "/").links_to("/play/");
}

#[test]
fn links_have_the_public_address_or_else_the_host_that_was_asked() {
    let node = Node::start();
    let asking = |host| Html::get(&node.with_header("host", host), "/");
    asking("192.168.1.5:3537").says("--league http://192.168.1.5:3537 ");
    asking("a;b$(c)").says(&format!("--league {} ", node.url));

    let node = Node::with(Options {
        urls: vec!["https://league.example".parse().unwrap()],
        ..Options::default()
    });
    Html::get(&node, "/").says("--league https://league.example ");
}

#[test]
fn the_ladder_the_front_page_and_a_players_page_show_the_results() {
    let node = Node::start();
    let [ada, ..] = node.fill_ladder(["Ada", "Bo", "Cy", "Di"]);
    let sprint = node.finish_run(samples::run(&ada, Mode::Sprint, 62_345));
    node.finish_run(samples::run(&ada, Mode::Ultra, 123_456));
    let rating = node.player("Ada").rating.round();

    Html::get(&node, "/").says(&format!("1 Ada 12 – 3 {rating} 2 Bo"));
    Html::get(&node, "/leaderboards/duel")
        .says(&format!("1 Ada 12 3 {rating} Latest 2 Bo"))
        .links_to("/players/Ada/latest");
    Html::get(&node, "/leaderboards/ultra").says("123,456");
    let replay = format!("/replays/{}", sprint.run.id);
    Html::get(&node, "/leaderboards/sprint")
        .says("1:02.345")
        .links_to(&replay);
    Html::get(&node, &replay).says("Ranked sprint");

    let page = Html::get(&node, "/players/aDA");
    page.says(&format!("Rating {rating} Rank 1"))
        .says("12 – 3 80% won")
        .says("Best sprint 1:02.345")
        .says("Bo 4 – 1 Cy 4 – 1 Di 4 – 1")
        .says(&format!("3 – 1 {rating} +"))
        .says("Score Rating Won Di")
        .links_to(&replay)
        .links_to(node.get("/players/Ada/latest").header("location"));
    let graph = format!("Rating graph: from 1500 to {rating},");
    assert!(page.0.contains(&graph));
}

#[test]
fn paging_reaches_every_row_once() {
    let node = Node::start();
    let host = node.register("Host");
    let mut matches = Vec::new();
    let mut runs = Vec::new();
    for index in 0..55 {
        let guest = node.register(&new_name());
        let run = node.finish_run(samples::run(&guest, Mode::Sprint, 30_000 + index));
        runs.push(format!("/replays/{}", run.run.id));
        if index < 35 {
            let game = node.finish_duel(samples::duel(&host, &guest));
            matches.insert(0, format!("/matches/{}", game.id));
        }
    }
    for (first, prefix, rows) in [
        ("/leaderboards/sprint", "/replays/", &runs),
        ("/matches", "/matches/", &matches),
        ("/players/Host", "/matches/", &matches),
    ] {
        let mut listed = Vec::new();
        let mut next = Some(first.to_owned());
        while let Some(path) = next {
            let page = Html::get(&node, &path);
            listed.extend(page.links().into_iter().filter(|it| it.starts_with(prefix)));
            assert!(path != first || listed.len() < rows.len());
            next = page.next();
        }
        assert_eq!(&listed, rows, "{first}");
    }
    Html::get(&node, "/leaderboards/sprint?after=4000000000").says("The end of the list");
}

#[test]
fn a_matchs_page_has_its_rounds_ratings_and_signatures() {
    let node = Node::start();
    let game = RankedMatch::between(&node, ["Ada", "Bo"]);
    let id = &game.id;
    let league_key = node.league().key.public();
    let winner = &game.summary.players[0];
    let page = Html::get(&node, &format!("/matches/{id}"));
    page.says(&format!(
        "Ranked match {} Ada wins By knockout",
        game.score()
    ))
    .says("Ada 1662 +162 Bo 1338 −162")
    .says(&format!("Attack a minute {:.1}", winner.rates.apm))
    .says(&format!("{} Ada", game.summary.rounds.len()))
    .says(&format!("Witness This league {}", league_key.fingerprint()))
    .says(&format!("twinwell watch {}/r/{id}", node.url))
    .says(&format!(
        "verify --signed {}/r/{id} --league {league_key}",
        node.url
    ))
    .links_to("/players/Bo")
    .links_to(&format!("/api/replays/{id}"));
    for (name, player) in ["Ada", "Bo"].iter().zip(&game.players) {
        let key = player.key.public().fingerprint();
        page.says(&format!("{name} {key} Signed to the end"));
    }
}

#[test]
fn a_live_match_can_be_watched_and_its_link_then_leads_to_its_result() {
    let (with_web, _folder) = node_with_web();
    let without_web = Node::start();
    for (node, watch) in [(&with_web, "/play/#live="), (&without_web, "/live/")] {
        let [ada, bo] = ["Ada", "Bo"].map(|name| node.register(name));
        let id = list_as_live(node, [&ada, &bo]);
        let link = format!("/live/{id}");
        for path in ["/", "/live"] {
            Html::get(node, path)
                .says("Ada 1500 2 – 1 Watch Bo 1500")
                .links_to(&format!("{watch}{id}"));
        }
        Html::get(node, &link).says(&format!("twinwell spectate {}{link}", node.url));

        node.finish_duel(FinishedDuel {
            id: id.clone(),
            ..samples::duel(&ada, &bo)
        });
        assert_eq!(node.get(&link).header("location"), format!("/matches/{id}"));
    }
}

#[test]
fn pages_follow_a_rename_a_deletion_and_a_voiding() {
    let node = Node::start();
    let game = RankedMatch::between(&node, ["Adaline", "Bolivar"]);
    let path = format!("/matches/{}", game.id);
    let deleted_key = game.players[1].key.public().fingerprint();
    Html::get(&node, &path)
        .says("Adaline wins")
        .says(&deleted_key);

    let store = node.store();
    let [ada, bo] = ["Adaline", "Bolivar"].map(|name| node.account(name).id);
    node.block_on(store.rename(ada, &Name::new("Eve").unwrap()))
        .unwrap();
    node.block_on(store.delete_player(bo)).unwrap();
    for path in [&path, "/players/Eve", "/"] {
        let page = Html::get(&node, path);
        page.says("Deleted player").never_says(&deleted_key);
        page.never_says("Adaline").never_says("Bolivar");
        assert!(!page.links().iter().any(|link| link.contains("Deleted")));
    }

    node.block_on(store.void_match(&game.id)).unwrap();
    Html::get(&node, &path)
        .says("Void match")
        .never_says("wins")
        .never_says("Ranked match");
}

#[test]
fn a_match_whose_replay_was_lost_still_has_a_page_and_a_picture() {
    let node = Node::start();
    let game = node.finish_duel(FinishedDuel {
        ended: Ended::Void,
        winner: None,
        replay: Vec::new(),
        ..samples::duel(&node.register("Ada"), &node.register("Bo"))
    });
    Html::get(&node, &format!("/matches/{}", game.id))
        .says("Its replay was lost")
        .never_says("Download");
    assert_eq!(node.get(&format!("/r/{}/picture.png", game.id)).status, 200);
}

#[test]
fn a_search_finds_names_by_their_start_whatever_their_case() {
    let node = Node::start();
    for name in ["Adam", "Ada", "Nada", "a%b", "双子"] {
        node.register(name);
    }
    for (query, found) in [
        ("ADA", &["Ada", "Adam"][..]),
        ("a%", &["a%25b"]),
        ("双", &["%E5%8F%8C%E5%AD%90"]),
        ("%", &[]),
        ("a\0", &[]),
    ] {
        let links = Html::get(&node, &format!("/players?q={}", encoded(query))).links();
        let names = links.iter().filter_map(|it| it.strip_prefix("/players/"));
        assert_eq!(names.collect::<Vec<_>>(), found, "{query:?}");
    }
}

#[test]
fn a_hostile_name_stays_text_on_every_page() {
    let node = Node::start();
    let players = node.fill_ladder([HOSTILE, "Bo", "Cy", "Di"]);
    let live = list_as_live(&node, [&players[0], &players[1]]);
    let links = Html::get(&node, "/leaderboards/duel").links();
    let own_page = links.iter().find(|it| it.starts_with("/players/"));
    let own_page = own_page.unwrap();
    let latest = node.get(&format!("{own_page}/latest"));
    for path in [
        "/",
        "/leaderboards/duel",
        "/matches",
        "/players",
        "/players/Bo",
        "/live",
        &format!("/live/{live}"),
        &format!("/players?q={}", encoded(HOSTILE)),
        own_page,
        latest.header("location"),
    ] {
        let page = Html::get(&node, path);
        page.says(HOSTILE);
        assert!(!page.0.contains("<img src=x"), "{path}");
    }
}

#[test]
fn an_address_that_leads_nowhere_gets_a_page_that_says_why() {
    let node = Node::start();
    for (path, status, heading) in [
        ("/nothing/here", 404, "No such page"),
        ("/leaderboards/marathon", 404, "No such page"),
        ("/players/Nobody", 404, "No such player"),
        ("/players/a%00", 404, "No such player"),
        ("/matches/abc", 404, "No such match"),
        ("/live/abc", 404, "No such match"),
        ("/r/%00", 404, "No such replay"),
        ("/r/abc/picture.png", 404, "No such replay"),
        ("/r/abc?f=-1", 400, "has a mistake"),
        ("/players/%FF", 400, "has a mistake"),
        ("/matches?after=x", 400, "has a mistake"),
    ] {
        Html::with_status(&node, path, status).says(heading);
    }
    node.get("/api/nothing").assert_problem(404, "not_found");
}
