//! What the whole API has in common: paging, refusals, rate limits, CORS and its OpenAPI document.

use serde_json::Value;
use twinwell_league::Options;
use twinwell_league_api::http::{Match, Page};

use crate::common::{Client, Node, samples::duel};

/// Whether a client is refused within three times the burst that an address may send.
fn is_ever_limited(client: &Client) -> bool {
    (0..1500).any(|_| client.get("/api/league").status == 429)
}

#[test]
fn a_new_match_does_not_shift_the_pages_of_a_list() {
    let node = Node::start();
    let [alice, bob] = ["alice", "bob"].map(|name| node.register(name));
    let played = [(); 4].map(|()| node.finish_duel(duel(&alice, &bob)));
    let paths = ["/api/matches", "/api/players/bob/matches"];
    let first_pages = paths.map(|path| node.get(&format!("{path}?limit=2")).json::<Page<Match>>());

    node.finish_duel(duel(&bob, &alice));
    for (path, first) in paths.into_iter().zip(first_pages) {
        assert_eq!(first.items, [played[3].clone(), played[2].clone()]);
        let next = first.next.unwrap();
        let last: Page<Match> = node.get(&format!("{path}?limit=2&after={next}")).json();
        assert_eq!(last.items, [played[1].clone(), played[0].clone()]);
        assert_eq!(last.next, None);
    }
}

#[test]
fn a_page_has_50_items_unless_asked_and_never_more_than_100() {
    let node = Node::start();
    node.execute(
        "WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 101)
         INSERT INTO players (id, name, joined, last_played, rating, deviation, volatility, listed_until)
         SELECT id, 'someone', 0, 0, 1500, 60, 0.06, 99999999999 FROM ids",
    );
    for (query, length) in [("", 50), ("limit=1000", 100), ("after=100", 1)] {
        let page: Page<Value> = node.get(&format!("/api/leaderboards/duel?{query}")).json();
        assert_eq!(
            (page.items.len(), page.next.is_some()),
            (length, length > 1)
        );
    }
}

#[test]
fn every_refusal_is_a_problem_that_any_page_may_read() {
    let node = Node::start();
    let json = node.with_header("content-type", "application/json");
    let post = |body: &[u8]| json.send("POST", "/api/sessions", body);
    for (answer, status, code) in [
        (node.get("/api/nothing"), 404, "not_found"),
        (node.get("/api/players/nobody"), 404, "not_found"),
        (node.get("/api/players/%00"), 404, "not_found"),
        (node.get("/api/players/%FF"), 400, "bad_request"),
        (node.get("/api/matches/%00"), 404, "not_found"),
        (node.get("/api/replays/%00"), 404, "not_found"),
        (node.get("/api/leaderboards/marathon"), 404, "not_found"),
        (node.get("/api/matches?limit=0"), 400, "bad_request"),
        (node.get("/api/matches?limit=-1"), 400, "bad_request"),
        (node.get("/api/matches?after=x"), 400, "bad_request"),
        (node.send("DELETE", "/api/league", &[]), 405, "bad_request"),
        (
            node.send("POST", "/api/sessions", b"{}"),
            415,
            "bad_request",
        ),
        (post(b"{"), 400, "bad_request"),
        (post(br#"{"key": "x"}"#), 422, "bad_request"),
        (post(&[b'['; 4000]), 422, "bad_request"),
        (post(&[b' '; 5000]), 413, "too_large"),
    ] {
        assert!(!answer.assert_problem(status, code).is_empty());
        assert_eq!(answer.header("access-control-allow-origin"), "*");
    }
    for board in ["duel", "sprint"] {
        let far = format!("/api/leaderboards/{board}?after=4294967295&limit=4294967295");
        assert!(node.get(&far).json::<Page<Value>>().items.is_empty());
    }
}

#[test]
fn a_page_from_elsewhere_may_send_a_token() {
    let node = Node::start();
    let preflight = node
        .with_header("origin", "https://game.example")
        .with_header("access-control-request-method", "PATCH")
        .send("OPTIONS", "/api/me", &[]);
    assert_eq!(preflight.status, 200);
    assert_eq!(preflight.header("access-control-allow-methods"), "*");
    assert!(
        preflight
            .header("access-control-allow-headers")
            .contains("authorization")
    );
}

#[test]
fn requests_are_limited_by_the_address_that_a_trusted_proxy_gives() {
    let node = Node::behind_proxy();
    let from = |address| node.with_header("x-forwarded-for", address);
    assert!(is_ever_limited(&from("2001:db8::1")));
    // The limit allows one more every 20 ms.
    let neighbour = from("192.0.2.9, 2001:db8::2");
    let refusal = (0..200)
        .map(|_| neighbour.get("/api/league"))
        .find(|it| it.status != 200);
    refusal.unwrap().assert_problem(429, "rate_limited");
    assert_eq!(from("192.0.2.9").get("/api/league").status, 200);
}

#[test]
fn loopback_is_not_limited_whatever_it_claims_to_forward() {
    let node = Node::start();
    assert!(!is_ever_limited(
        &node.with_header("x-forwarded-for", "192.0.2.1")
    ));
}

#[test]
fn the_limit_on_connections_covers_the_api_and_the_relay_together() {
    let node = Node::with(Options {
        max_connections: 1,
        ..Options::default()
    });
    let _room = tungstenite::connect(node.socket_url("/room")).unwrap();
    let mut refused = std::net::TcpStream::connect(node.league().address).unwrap();
    let answer = std::io::read_to_string(&mut refused).unwrap();
    assert!(answer.starts_with("HTTP/1.1 503"), "{answer}");
}

#[test]
fn the_openapi_document_is_whole_and_describes_what_is_served() {
    let node = Node::start();
    node.register("alice");
    let document: Value = node.get("/api/openapi.json").json();
    let schemas = &document["components"]["schemas"];
    for reference in document.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas[name].is_object(), "{name} is missing");
    }

    let keys = |value: &Value| {
        let mut keys: Vec<_> = value.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys
    };
    let player: Value = node.get("/api/players/alice").json();
    assert_eq!(keys(&player), keys(&schemas["Player"]["properties"]));

    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() >= 16);
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let path = path.replace(['{', '}'], "");
            let answer = node.send(&method.to_uppercase(), &path, &[]);
            assert!(!answer.text().contains("no such route") && answer.status != 405);
            let needs_token = operation["security"].is_array();
            assert_eq!(answer.status == 401, needs_token, "{method} {path}");
        }
    }
}
