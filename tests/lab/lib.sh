# shellcheck shell=bash
# What the lab's scripts share. Sourcing this restarts the script in namespaces of its own, where
# it stands for the internet: servers run there, on $SERVER, and players on hosts that it routes.

set -euo pipefail

if [[ ${1-} != --isolated ]]; then
    TWINWELL=$(realpath -e "${TWINWELL:?set TWINWELL to the twinwell binary}")
    as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    export TWINWELL PATH=$PATH:/usr/sbin:/sbin
    exec unshare "${as_root[@]}" --net --mount bash "$0" --isolated
fi

readonly SERVER=203.0.113.1
# Seconds before a wait counts as a hang. Only a failing run takes this long.
readonly PATIENCE=90
declare -A pids=()

say() { echo "[${SECONDS}s] $*"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || fail "this test needs $program"
    done
}

clean_up() {
    local status=$?
    if ((status != 0)); then
        tail -v -n 30 ./*.log >&2 || true
    fi
    # Otherwise the shell reports each process that it kills.
    exec 2>/dev/null
    kill -KILL "${pids[@]}" || true
    wait
    rm -rf "$work"
    exit "$status"
}

# Hosts

# on HOST COMMAND...
on() { nsenter --net="/run/netns/$1" "${@:2}"; }

# add_host HOST GATEWAY PREFIX: the host is PREFIX.2, and its gateway PREFIX.1 on a link named HOST.
add_host() {
    local host=$1 gateway=$2 prefix=$3
    ip netns add "$host"
    on "$gateway" ip -batch - <<END
link add name $host type veth peer name uplink netns $host
address add $prefix.1/24 dev $host
link set dev $host up
END
    on "$host" ip -batch - <<END
address add $prefix.2/24 dev uplink
link set dev lo up
link set dev uplink up
route add default via $prefix.1
END
    on "$gateway" sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
}

# add_home HOST NUMBER [MASQUERADE_FLAGS]: a host behind a NAT router of its own.
add_home() {
    local host=$1 router=$1-router
    add_host "$router" internet "198.18.$2"
    add_host "$host" "$router" "192.168.$2"
    # Without the input rule, a peer's early packet would claim the port that STUN has announced.
    on "$router" nft -f - <<END
table ip home {
    chain outward { type nat hook postrouting priority srcnat; oifname uplink masquerade ${3-}; }
    chain inward { type filter hook input priority filter; iifname uplink drop; }
}
END
}

# block_udp: from now on, the internet passes none.
block_udp() {
    nft -f - <<END
table ip firewall {
    chain no_udp { type filter hook prerouting priority filter; ip protocol udp drop; }
}
END
}

# Processes

# start NAME HOST COMMAND...: in the background, logging to NAME.log.
start() {
    : >"$1.log"
    nsenter --net="/run/netns/$2" "${@:3}" >>"$1.log" 2>&1 &
    pids[$1]=$!
}

# peer NAME HOST ARGUMENT...: a headless twinwell that writes NAME.log, NAME.json and NAME.twr.
peer() {
    : >"$1.log"
    TWINWELL_HOME=$work/home-$1 nsenter --net="/run/netns/$2" \
        "$TWINWELL" "${@:3}" --headless --json --out "$1.twr" >"$1.json" 2>>"$1.log" &
    pids[$1]=$!
}

is_running() { kill -0 "${pids[$1]}" 2>/dev/null; }
has_exited() { ! is_running "$1"; }
has_logged() { grep -qF -- "$2" "$1.log"; }
is_listening() { [[ -n $(ss -Hlntu "sport = :$1") ]]; }

# wait_until WHAT COMMAND...
wait_until() {
    local deadline=$((SECONDS + PATIENCE))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "waited $PATIENCE s for $1"
        sleep 0.1
    done
}

# while_running NAME WHAT COMMAND...: wait_until, but NAME's exit ends the wait.
while_running() {
    wait_until "$2" holds_or_exited "$1" "${@:3}"
    "${@:3}" || fail "$1 exited while we waited for $2"
}
holds_or_exited() { "${@:2}" || has_exited "$1"; }

expect_log() { while_running "$1" "$1 to log \"$2\"" has_logged "$1" "$2"; }
expect_port() { while_running "$1" "$1 to listen on port $2" is_listening "$2"; }

# expect_exit NAME STATUS
expect_exit() {
    local status=0
    wait_until "$1 to exit" has_exited "$1"
    wait "${pids[$1]}" || status=$?
    unset "pids[$1]"
    ((status == $2)) || fail "$1 exited with $status, not $2"
    ! has_logged "$1" panicked || fail "$1 panicked"
}

# expect_json NAME FILTER
expect_json() {
    jq -en "input | $2" "$1.json" >/dev/null || fail "$1's report lacks $2: $(jq -c . "$1.json")"
}

# Servers

# start_relay NAME ADDRESS:PORT [OPTION...]
start_relay() {
    start "$1" internet "$TWINWELL" relay --listen "${@:2}"
    expect_log "$1" "Listening on"
}

carried_packets() {
    curl -fsS --noproxy '*' "http://$SERVER:3536/metrics" |
        sed -n 's/^twinwell_relay_carried_packets_total //p'
}

# is_direct NAME: a second of NAME's match passes, and the relay carries little of it. Two players
# send some 120 packets a second, and test the route that they are not using with far fewer.
is_direct() {
    local packets frames
    frames=$(saved_frames "$1") || return
    packets=$(carried_packets)
    sleep 1
    (($(carried_packets) - packets < 60)) && has_saved "$1" $((frames + 1))
}
expect_direct() { wait_until "$1 to play directly" is_direct "$1"; }

# start_coturn OPTION...
start_coturn() {
    need turnserver
    start coturn internet turnserver -n --listening-ip "$SERVER" --no-tcp --no-tls --no-dtls \
        --no-cli --log-file stdout --pidfile "$work/coturn.pid" --db "$work/coturn.db" "$@"
    expect_port coturn 3478
}

# Matches

# meet CREATOR JOINER ARGUMENT...: `twinwell duel ARGUMENT...` on the hosts left, then right.
meet() {
    peer "$1" left duel "${@:3}" --name "$1"
    while_running "$1" "$1 to reach the relay" has_reached_relay "$1" left
    peer "$2" right duel "${@:3}" --name "$2"
    while_running "$2" "$2 to reach the relay" has_reached_relay "$2" right
}

# A peer logs that it waits before it connects, so the log alone leaves the order of arrival open.
has_reached_relay() { on "$2" ss -HOtnpi | grep "pid=${pids[$1]},.*bytes_received" >/dev/null; }

saved_frames() { "$TWINWELL" info "$1.twr" --json 2>/dev/null | jq .frames; }
has_saved() { [[ $(saved_frames "$1") -ge $2 ]]; }

# expect_play NAME...: waits until each has confirmed five more seconds of the match.
expect_play() {
    local name frames
    frames=$(saved_frames "$1") || frames=0
    for name; do
        while_running "$name" "$name to play on" has_saved "$name" $((frames + 300))
    done
}

# expect_route ROUTE NAME...: after the match.
expect_route() {
    local name
    for name in "${@:2}"; do expect_json "$name" ".net.route == \"$1\""; done
}

# forfeit LOSER WINNER [SPECTATOR...]: ends the match, and checks that all agree on it.
forfeit() {
    kill -INT "${pids[$1]}"
    expect_result "$@"
}

# expect_result LOSER WINNER [SPECTATOR...]: waits for the match to end, and checks that all agree.
expect_result() {
    local name
    for name; do
        expect_exit "$name" 0
        expect_json "$name" ".players[.winner].name == \"$2\" and all(.players[]; .pieces > 0)"
        expect_json "$name" '.net == null or .net.desyncs + .net.own_well_rewrites == 0'
        cmp "$1.twr" "$name.twr" || fail "$1 and $name saved different replays"
    done
    "$TWINWELL" verify "$1.twr" >verify.log 2>&1 || fail "$1's replay does not verify"
}

# expect_no_route CREATOR JOINER: the joiner gives up, and the creator waits for someone else.
expect_no_route() {
    local message="could not connect: a firewall or NAT is in the way" met=$SECONDS
    wait_until "$2 to give up" holds_or_exited "$2" has_logged "$2" "The match begins"
    ! has_logged "$2" "The match begins" || fail "$1 and $2 connected, but should have had no route"
    expect_exit "$2" 1
    expect_log "$1" "$message"
    has_logged "$2" "$message" || fail "$2 did not say why it could not connect"
    # The promise is 20 s. This checks a shorter timer, not the machine's speed.
    ((SECONDS - met <= 20)) || fail "it took $((SECONDS - met)) s to report no route"
    sleep 1
    is_running "$1" || fail "$1 stopped waiting"
    kill -INT "${pids[$1]}"
    expect_exit "$1" 1
}

need ip ss nft nsenter jq curl
work=$(mktemp -d)
cd "$work" || exit
trap clean_up EXIT
trap 'exit 130' INT TERM
export TWINWELL_HOME=$work/home

# A private /run keeps the hosts' names from other runs, and ends the hosts with this one.
mount -n -t tmpfs lab /run
ip netns attach internet $$
ip link set dev lo up
ip address add "$SERVER/32" dev lo
# Packets for private addresses vanish, as they do on the internet. With no route at all, sending
# one is an error, on which coturn ends the allocation.
ip link add name void type veth peer name void-end
ip link set dev void arp off up
ip link set dev void-end up
ip route add default dev void
