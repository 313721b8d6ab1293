#!/usr/bin/env bash
# Two players whose routers pick a new port for each destination play through TURN, if the relay
# does not carry their match.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_home left 1 fully-random
add_home right 2 fully-random
start_relay relay "$SERVER:3536" --no-carry
# As in docs/hosting.md, so the players' own addresses are refused and they must carry on.
start_coturn --verbose --relay-ip "$SERVER" --lt-cred-mech --realm lab --user player:sesame \
    --no-multicast-peers --denied-peer-ip 10.0.0.0-10.255.255.255 \
    --denied-peer-ip 172.16.0.0-172.31.255.255 --denied-peer-ip 192.168.0.0-192.168.255.255 \
    --denied-peer-ip 169.254.0.0-169.254.255.255

meet cat dan turn --relay "$SERVER" --ice "turn:player:sesame@$SERVER:3478"
expect_play cat dan
forfeit dan cat
say "with TURN, they play"

meet gus hal both --relay "$SERVER" --ice "stun:$SERVER" --ice "turn:player:sesame@$SERVER"
expect_play gus hal
forfeit hal gus
say "with STUN and TURN, they fall back on TURN"

meet eve fay wrong-password --relay "$SERVER" --ice "turn:player:barley@$SERVER:3478"
expect_no_route eve fay
! grep -q barley eve.log fay.log || fail "the password is in a log"
say "with a wrong password, both are told that there is no route"
