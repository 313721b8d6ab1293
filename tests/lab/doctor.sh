#!/usr/bin/env bash
# The doctor names each kind of router, and gets a real allocation from coturn.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

readonly SECOND_SERVER=203.0.113.2
ip address add "$SECOND_SERVER/32" dev lo
add_host open internet 198.18.9
add_home ordinary 1
add_home strict 2 fully-random
add_home office 3
on office-router nft -f - <<END
table ip office {
    chain through { type filter hook forward priority filter; meta l4proto udp drop; }
}
END
start_relay carrying "$SERVER:3536"
start introducing internet "$TWINWELL" relay --listen "$SERVER:3537" --no-carry
expect_log introducing "Listening on"
start_coturn --listening-ip "$SECOND_SERVER" --relay-ip "$SERVER" --lt-cred-mech --realm lab \
    --user player:sesame

# doctor NAME HOST RELAY_PORT ARGUMENT...: in the background, with both STUN servers.
doctor() {
    : >"$1.log"
    nsenter --net="/run/netns/$2" "$TWINWELL" doctor --json --relay "$SERVER:$3" \
        --ice "stun:$SERVER" --ice "stun:$SECOND_SERVER" "${@:4}" >"$1.json" 2>>"$1.log" &
    pids[$1]=$!
}

# expect_report NAME EXIT_STATUS VERDICT CHECK RESULT
expect_report() {
    expect_exit "$1" "$2"
    expect_json "$1" ".status == \"$3\" and any(.checks[]; .name == \"$4\" and .result == \"$5\")"
    say "$1: $(jq -r '.headline + ". " + .explanation' "$1.json")"
}

doctor open open 3537
doctor ordinary ordinary 3537
doctor strict strict 3537
doctor turn strict 3537 --ice "turn:player:sesame@$SERVER"
doctor wrong-password strict 3537 --ice "turn:player:barley@$SERVER"
doctor office office 3537 --ice "turn:player:sesame@$SERVER"
doctor carried office 3536

expect_report open 0 ok NAT none
expect_report ordinary 0 ok NAT same_port
expect_report strict 0 warning NAT port_per_destination
expect_report turn 0 ok TURN works
expect_report wrong-password 0 warning TURN wrong_password
expect_report office 1 failed TURN no_answer
expect_report carried 0 ok NAT udp_blocked
