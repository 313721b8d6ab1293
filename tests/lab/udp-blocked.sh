#!/usr/bin/env bash
# With all UDP blocked, the relay carries a match to its end.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay "$SERVER:3536"
block_udp

# So uneven that it is soon over.
duel=(duel blocked --relay "$SERVER" --ice none --seed 1 --first-to 1)
peer ann left "${duel[@]}" --name ann --bot hard --pps 10
while_running ann "ann to reach the relay" has_reached_relay ann left
peer bob right "${duel[@]}" --name bob --bot easy --pps 1
expect_result bob ann
expect_json ann '.ended == "knockout"'
expect_route relay ann bob
say "the relay carried $(carried_packets) packets"
