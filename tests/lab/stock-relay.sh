#!/usr/bin/env bash
# A duel, a spectator and a quick match work through a stock matchbox_server, $MATCHBOX_SERVER.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

[[ -x ${MATCHBOX_SERVER-} ]] || fail "set MATCHBOX_SERVER to the absolute path of matchbox_server"

add_host left internet 10.0.1
add_host right internet 10.0.2
add_host stands internet 10.0.3
start matchbox internet "$MATCHBOX_SERVER" "$SERVER:3536"
expect_port matchbox 3536

meet ann bob stock --relay "$SERVER" --ice none
expect_play ann bob
peer cat stands spectate stock --relay "$SERVER" --ice none
expect_play ann bob cat
forfeit bob ann cat
say "a duel is played, and a late spectator saves the same replay"

meet dan eve --quick --relay "$SERVER" --ice none
expect_play dan eve
forfeit eve dan
say "a quick match is played"
