#!/usr/bin/env bash
# A match survives 15 seconds without packets, both ways or one, and a longer cut has no winner.
# $CUT_SECONDS tries another length.

# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

readonly LEFT=10.0.1.2 RIGHT=10.0.2.2 CUT_SECONDS=${CUT_SECONDS:-15}

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay "$SERVER:3536"
nft -f - <<END
table ip lab {
    set muted { type ipv4_addr; flags timeout; }
    chain cut { type filter hook prerouting priority filter; ip saddr @muted drop; }
}
END

milliseconds() { echo $((${EPOCHREALTIME//[.,]/} / 1000)); }

# survive_cut A B ADDRESS...: drops what those addresses send, to the relay too, for a while.
survive_cut() {
    local elements name mended
    meet "$1" "$2" "$1" --relay "$SERVER" --ice none
    expect_play "$1" "$2"
    # A busy machine can pause a match too, and those lines must not count.
    for name in "$1" "$2"; do : >"$name.log"; done
    # The kernel ends the cut, so that a busy machine cannot lengthen it.
    printf -v elements "%s timeout ${CUT_SECONDS}s," "${@:3}"
    nft add element ip lab muted "{ $elements }"
    mended=$(($(milliseconds) + CUT_SECONDS * 1000))
    for name in "$1" "$2"; do expect_log "$name" "The link is cut"; done
    for name in "$1" "$2"; do expect_log "$name" "The match resumes"; done
    say "both resumed $(($(milliseconds) - mended)) ms after the cut ended"
    expect_play "$1" "$2"
    forfeit "$2" "$1"
}

survive_cut ann bob "$LEFT" "$RIGHT"
say "a cut both ways is survived"

survive_cut cat dan "$LEFT"
say "a cut one way is survived"

meet eve fay lasting --relay "$SERVER" --ice none
expect_play eve fay
nft add element ip lab muted "{ $LEFT, $RIGHT }"
for name in eve fay; do
    expect_exit "$name" 1
    expect_json "$name" 'has("winner") and .winner == null and .ended == "interrupted"'
done
"$TWINWELL" diff eve.twr fay.twr >diff.log 2>&1 || true
grep -qE 'identical|prefix' diff.log || fail "the interrupted replays disagree"
say "a cut that stays has no winner: $(<diff.log)"
