//! `twinwell doctor`, against real relays on loopback. `tests/lab/doctor.sh` has routers and TURN.

use serde_json::Value;

use crate::common::{
    Home, in_own_network,
    nostr::{DEAD_NOSTR_RELAY, NostrRelay, StrfryDates},
    with_no_network,
};

fn field_of(report: &Value, name: &str, field: &str) -> Vec<Value> {
    let checks = report["checks"].as_array().unwrap().iter();
    let named = checks.filter(|check| check["name"] == name);
    named.map(|check| check[field].clone()).collect()
}

#[test]
fn each_nostr_relay_is_tested_and_a_refused_date_shows_the_clock() {
    let plain = NostrRelay::start();
    let demanding =
        NostrRelay::with(|relay| relay.min_pow(8).write_policy(StrfryDates::ahead_by(600)));
    let too_demanding = NostrRelay::with(|relay| relay.min_pow(28));
    let relays = [
        &plain.address,
        &demanding.address,
        &too_demanding.address,
        DEAD_NOSTR_RELAY,
    ];
    let words = format!(
        "doctor --json --ice none --relay {}",
        relays.join(" --relay ")
    );
    let report = Home::new().run(&words).json();

    assert_eq!(
        field_of(&report, "Relay", "status"),
        ["ok", "ok", "failed", "failed"]
    );
    assert!(field_of(&report, "Relay", "milliseconds")[0].is_u64());
    let details = field_of(&report, "Relay", "detail");
    assert!(
        details[1].to_string().contains("8 bits of work"),
        "{report}"
    );
    assert!(details[2].to_string().contains("pow:"), "{report}");
    assert_eq!(field_of(&report, "Clock", "result"), ["slow"]);
    assert_eq!(plain.events().len(), 1);
}

#[test]
fn with_no_relay_that_works_it_fails_and_says_what_to_do() {
    Home::new()
        .run("doctor --relay 127.0.0.1:1 --ice none")
        .says(1, "ws://127.0.0.1:1")
        .says(1, "No relay works")
        .says(1, "choose other relays");
}

#[test]
fn bad_servers_and_a_bad_authority_are_bad_input() {
    let home = Home::new();
    home.run("doctor --relay 127.0.0.1:1 --ice tcp:x")
        .says(2, "must be written");

    home.write("settings.toml", "online.certificate_authority = 'ca.pem'");
    let words = "doctor --relay wss://127.0.0.1:1 --ice none";
    home.run(words).says(2, "online.certificate_authority");
    home.write("ca.pem", "not a certificate");
    home.run(words).says(2, "PEM format");
    home.write("ca.pem", vec![b'-'; 2 << 20]);
    home.run(words).says(2, "1 MiB");
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn the_relay_in_the_settings_is_tested_and_can_carry_a_match() {
    in_own_network(|| {
        let home = Home::new();
        let (_relay, url) = home.relay();
        home.write("settings.toml", format!("online.relays = [{url:?}]"));
        let report = home.run("doctor --json").succeeded().json();
        assert_eq!(report["can_play"], true);
        assert_eq!(field_of(&report, "Relay", "result"), ["twinwell_carrying"]);
        assert_eq!(field_of(&report, "Clock", "result"), ["right"]);
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_machine_with_no_network_is_told_so() {
    with_no_network(|| {
        let relay = NostrRelay::start();
        let words = format!("doctor --relay {}", relay.address);
        Home::new().run(&words).says(1, "has no network");
    });
}

#[test]
fn the_route_comes_from_the_flag_or_else_from_settings_that_can_be_read() {
    let home = Home::new();
    let words = format!("doctor --ice none --relay {DEAD_NOSTR_RELAY}");
    home.write("settings.toml", "online.via = 'Relay'");
    home.run(&words).says(2, "needs a Twinwell relay");
    home.write("settings.toml", "online.via = relay");
    home.run(&words).says(2, "hide your address");
    home.run("duel x --headless --ice none --relay 127.0.0.1:1")
        .says(2, "hide your address");
    home.run(&format!("{words} --via auto"))
        .says(1, "No relay works");
}
