#!/usr/bin/env bash
# When the direct route dies in mid-match, the relay takes over.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay "$SERVER:3536"

meet ann bob dying --relay "$SERVER" --ice none
expect_direct ann
block_udp
expect_play ann bob
forfeit bob ann
expect_route relay ann bob
say "the match went on, with $(jq .net.stalled_frames ann.json) stalled frames"
