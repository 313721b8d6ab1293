#!/usr/bin/env bash
# Between routers that pick a new port for each destination, STUN finds no route. If the relay does
# not carry the match either, the error names the ways out.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_home left 1 fully-random
add_home right 2 fully-random
start_relay relay "$SERVER:3536" --no-carry
start_coturn --stun-only

meet ann bob stuck --relay "$SERVER" --ice "stun:$SERVER:3478"
expect_no_route ann bob
for way_out in "carries the match" TURN "twinwell doctor"; do
    has_logged bob "$way_out" || fail "bob's error does not say \"$way_out\""
done
say "$(tail -n 1 bob.log)"
