#!/usr/bin/env bash
# A player's address changes in mid-match, which ends all their connections. The match goes on.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay "$SERVER:3536"

meet ann bob moving --relay "$SERVER" --ice none
expect_direct ann
on right ip -batch - <<END
address delete 10.0.2.2/24 dev uplink
address add 10.0.2.3/24 dev uplink
route replace default via 10.0.2.1
END
expect_play ann bob
forfeit bob ann
say "the match went on, with $(jq .net.stalled_frames ann.json) stalled frames"
