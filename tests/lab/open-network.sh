#!/usr/bin/env bash
# Where a direct route exists, the match moves to it, and the relay is left nearly idle.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay "$SERVER:3536"

meet ann bob open --relay "$SERVER" --ice none
expect_direct ann
expect_play ann bob
forfeit bob ann
expect_route direct ann bob
say "the relay carried only $(carried_packets) packets"
