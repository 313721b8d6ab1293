#!/usr/bin/env bash
# Two players behind ordinary home routers connect directly with STUN. Without it, those who insist
# on a direct route are told why there is none.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_home left 1
add_home right 2
start_relay relay "$SERVER:3536"
start_coturn --stun-only

meet ann bob with-stun --relay "$SERVER" --ice "stun:$SERVER:3478"
expect_direct ann
# With both servers gone, whatever still flows is direct.
kill -TERM "${pids[relay]}" "${pids[coturn]}"
expect_exit relay 0
wait_until "coturn to exit" has_exited coturn
expect_play ann bob
forfeit bob ann
expect_route direct ann bob
say "with STUN, they play directly"

start_relay relay "$SERVER:3536"
meet cat dan without-stun --relay "$SERVER" --ice none --via direct
expect_no_route cat dan
say "without STUN, both are told why not"
