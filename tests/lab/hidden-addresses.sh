#!/usr/bin/env bash
# A player with `--via relay` and their opponent send each other nothing, though they could. Nor do a
# spectator and the players.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

add_host left internet 10.0.1
add_host right internet 10.0.2
add_host stands internet 10.0.3
start_relay relay "$SERVER:3536"
# What goes to the relay is not forwarded, so these count only packets between hosts.
nft -f - <<END
table inet lab {
    counter total {}
    counter stands {}
    chain count {
        type filter hook forward priority filter
        counter name total
        iifname stands counter name stands
        oifname stands counter name stands
    }
}
END
packets() { nft --json list counter inet lab "$1" | jq '.nftables[].counter.packets // empty'; }

# Only one of them asks for it.
peer ann left duel shy --relay "$SERVER" --ice none --name ann
while_running ann "ann to reach the relay" has_reached_relay ann left
peer bob right duel shy --relay "$SERVER" --ice none --name bob --via relay
expect_play ann bob
forfeit bob ann
expect_route relay ann bob
(($(packets total) == 0)) || fail "$(packets total) packets passed between the players"
say "with --via relay, nothing passed between the players"

meet cat dan watched --relay "$SERVER" --ice none
peer eve stands spectate watched --relay "$SERVER" --ice none
expect_play cat dan eve
forfeit dan cat eve
(($(packets total) > 0)) || fail "the players' direct packets were not counted"
(($(packets stands) == 0)) || fail "$(packets stands) packets passed to or from the spectator"
say "nothing passed between the spectator and the players"
