//! Runs the scripts in `lab/`, which put real routers, proxies and servers around the game.

#![allow(unreachable_pub, reason = "these modules are one test program")]

#[cfg(target_os = "linux")]
#[path = "lab/bad_link.rs"]
mod bad_link;
#[cfg(target_os = "linux")]
#[path = "lab/bridge/mod.rs"]
mod bridge;
#[cfg(target_os = "linux")]
mod common;

use std::process::Command;

fn run(script: &str) {
    let ran = Command::new("bash")
        .arg(format!("tests/lab/{script}.sh"))
        .env("TWINWELL", env!("CARGO_BIN_EXE_twinwell"))
        .output()
        .unwrap();
    assert!(
        ran.status.success(),
        "{}{}",
        String::from_utf8_lossy(&ran.stdout),
        String::from_utf8_lossy(&ran.stderr)
    );
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn with_udp_blocked_the_relay_carries_the_match_to_its_end() {
    run("udp-blocked");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn on_an_open_network_the_match_moves_to_the_direct_route() {
    run("open-network");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn the_match_moves_to_the_relay_when_udp_dies() {
    run("udp-dies");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn the_match_goes_on_when_a_players_address_changes() {
    run("new-address");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn no_packet_passes_between_peers_who_must_not_learn_addresses() {
    run("hidden-addresses");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq, curl and coturn"]
fn with_no_route_and_no_carrying_the_error_names_the_ways_out() {
    run("no-route");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq, curl and coturn"]
fn peers_behind_nat_connect_directly_with_stun() {
    run("nat-direct");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq, curl and coturn"]
fn peers_behind_strict_nat_connect_through_turn() {
    run("nat-turn");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq, curl and coturn"]
fn the_doctor_tells_routers_apart_and_tests_turn() {
    run("doctor");
}

#[test]
#[ignore = "needs Linux network namespaces, nftables, jq and curl"]
fn a_match_survives_short_cuts_and_a_long_one_interrupts_it() {
    run("cuts");
}

#[test]
#[ignore = "needs Linux network namespaces, jq, curl, and MATCHBOX_SERVER naming a matchbox_server"]
fn the_game_works_through_a_stock_matchbox_server() {
    run("stock-relay");
}

#[test]
#[ignore = "needs Linux network namespaces, jq, nginx, curl and openssl"]
fn the_documented_nginx_configuration_routes_rooms_over_tls() {
    run("nginx");
}
