//! Starting and stopping, and what is served beside the API.

use std::{fs, process::Command, thread};

use serde_json::Value;
use twinwell_league::Options;
use twinwell_league_api::http;

use crate::common::{Database, Node, Process, command};

#[test]
fn with_no_set_up_it_serves_from_a_private_file_and_keeps_its_key_and_players() {
    let database = Database::new();
    let start = || {
        let mut command = command(&database);
        Process::of(command.env_remove("TWINWELL_LEAGUE_DATABASE"), &database)
    };
    let first = start();
    let league: http::League = first.get("/api/league").json();
    assert_eq!(league.key.to_string(), first.key);
    assert!(!league.allows_bots);
    let alice = first.sign_in("alice");
    drop(first);

    let second = start();
    assert_eq!(league.key.to_string(), second.key);
    assert_eq!(second.player("alice").id, alice.key.public());
    let file = fs::metadata(database.folder().join("league.db")).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600);
    assert!(file.is_file());
}

#[test]
fn nodes_that_start_at_once_on_an_empty_database_share_one_key() {
    let database = Database::new();
    let nodes = thread::scope(|scope| {
        let starting = [(); 4].map(|()| scope.spawn(|| Process::start(&database, &[])));
        starting.map(|thread| thread.join().unwrap())
    });
    for node in &nodes {
        assert_eq!(node.key, nodes[0].key);
        assert_eq!(node.get("/health").json::<Value>()["status"], "ok");
    }
}

#[cfg(unix)]
#[test]
fn sigterm_says_goodbye_to_a_room_and_leaves_one_whole_file() {
    let database = Database::new();
    let mut league = Process::start(&database, &[]);
    league.sign_in("alice");
    let (mut socket, _) = tungstenite::connect(league.socket_url("/room")).unwrap();
    socket.read().unwrap();

    let id = league.child.id().to_string();
    assert!(
        Command::new("sh")
            .args(["-c", "kill $0", &id])
            .status()
            .unwrap()
            .success()
    );
    let goodbye = socket.read().unwrap();
    assert!(goodbye.to_text().unwrap().contains("shutting down"));
    assert!(league.child.wait().unwrap().success());
    assert!(!database.folder().join("league.db-wal").exists());
}

#[test]
fn flags_and_their_variables_are_read_and_bad_ones_are_explained() {
    let database = Database::new();
    let mut with_variables = command(&database);
    with_variables.env("TWINWELL_LEAGUE_ALLOW_BOTS", "1");
    let league = Process::of(with_variables.args(["--name", "Club"]), &database);
    let about: http::League = league.get("/api/league").json();
    assert_eq!((about.name.as_str(), about.allows_bots), ("Club", true));

    let taken = league.url.trim_start_matches("http://");
    fs::write(
        database.folder().join("notes"),
        "not a database, but long enough",
    )
    .unwrap();
    for (flag, value, reason) in [
        ("--listen", taken, "cannot listen on"),
        ("--grace", "0", "from 1 to 3600"),
        ("--grace", "NaN", "from 1 to 3600"),
        ("--url", "league.example", "such as https://"),
        ("--url", "https://league.example/path", "root of its host"),
        ("--web", ".", "cargo xtask web"),
        ("--database", "notes", "not a database"),
        (
            "--database",
            "no/such/folder.db",
            "cannot open the database",
        ),
        (
            "--database",
            "mysql://a:hunter2@127.0.0.1/b",
            "postgres://HOST",
        ),
        (
            "--database",
            &format!("postgres://a:hunter2@{taken}x/b"),
            "port",
        ),
    ] {
        let mut command = command(&database);
        command.env("TWINWELL_LEAGUE_LISTEN", "127.0.0.1:0");
        let output = command.args([flag, value]).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && error.contains(reason),
            "{error}"
        );
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_websocket_outside_the_api_enters_a_relay_room_even_one_named_after_a_route() {
    let node = Node::start();
    for path in ["/room", "/health", "/play/x", "/players/alice", "/api"] {
        let [mut first, _second] = [(); 2].map(|()| {
            let (mut socket, _) = tungstenite::connect(node.socket_url(path)).unwrap();
            assert!(socket.read().unwrap().to_string().contains("IdAssigned"));
            socket
        });
        assert!(first.read().unwrap().to_string().contains("NewPeer"));
    }
    assert!(tungstenite::connect(node.socket_url("/api/room")).is_err());
}

#[test]
fn the_browser_version_is_under_play_and_says_that_this_is_a_league() {
    let database = Database::new();
    let web = database.folder().join("web");
    fs::create_dir(&web).unwrap();
    fs::write(web.join("index.html"), "the game").unwrap();
    fs::write(database.folder().join("secret"), "secret").unwrap();
    let options = Options {
        web: Some(web),
        ..Options::default()
    };
    let node = Node::on(&database, options);

    for path in ["/play/", "/play/?room=x", "/play/index.html"] {
        let page = node.get(path);
        assert_eq!(page.text(), "the game");
        assert_eq!(page.header("twinwell-league"), "1");
        assert_eq!(page.header("twinwell-relay"), "1");
    }
    assert_eq!(node.get("/play?a=b").header("location"), "/play/?a=b");
    for path in ["/play/../secret", "/play/%2e%2e/secret", "/play/missing"] {
        assert_eq!(node.get(path).status, 404, "{path}");
    }
}

#[test]
fn metrics_have_the_relays_figures_and_ours_and_health_follows_the_database() {
    let node = Node::start();
    node.sign_in("alice");
    node.player("alice");
    let metrics = node.get("/metrics").text();
    for line in [
        "twinwell_league_sign_ins_total 1",
        r#"twinwell_league_requests_total{route="/api/players/{name}",status="200"} 1"#,
        "twinwell_relay_rooms 0",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} in {metrics}");
    }
    assert_eq!(metrics.find("# EOF"), Some(metrics.len() - 6));

    assert_eq!(node.get("/health").status, 200);
    node.block_on(node.store().close());
    assert_eq!(node.get("/health").status, 503);
    node.get("/api/matches").assert_problem(503, "unavailable");
}
