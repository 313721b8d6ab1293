#!/usr/bin/env bash
# Installs Twinwell as strangers would, outside the checkout, and tries what they get.
# It needs git, Xvfb, xdotool, a graphics adapter and Linux network namespaces.
set -euo pipefail

step() { printf '\n== [%ds] %s\n' "$SECONDS" "$*"; }
fail() { echo "FAILED: $*" >&2 && exit 1; }

# try BINARY: runs the demo and opens the window, in a network namespace that leads nowhere.
try() {
    ip link set lo up
    ip link add v0 type veth peer name v1
    ip address add 10.77.0.1/24 dev v0
    ip link set v0 up
    ip link set v1 up
    ip route add default dev v0
    cd "$(dirname "$1")"
    export TWINWELL_HOME=$PWD/home
    unset DISPLAY WAYLAND_DISPLAY

    "$1" demo --out demo
    [[ -s demo/last-frame.png ]] || fail "the demo drew no picture"

    # Servers in other namespaces cannot see this number taken, yet share its files.
    export DISPLAY=:$((100 + $$ % 30000))
    trap 'jobs -p | xargs -r kill' EXIT
    mkfifo ready
    Xvfb "$DISPLAY" -noreset -displayfd 1 -nolisten tcp -nolisten unix >ready &
    read -r <ready || fail "Xvfb did not start"
    "$1" &
    timeout 120 xdotool search --sync --name 'Twinwell.-' >/dev/null || fail "no window opened"
    # Long enough to fail in, if the first frames cannot be drawn.
    sleep 2
    kill -TERM $!
    wait $! || fail "the window did not close cleanly"
}

# tug BINARY: plays the tutorial's game over UDP, in a network namespace. Only the host pulls.
tug() {
    ip link set lo up
    timeout 60 "$1" < <(yes "") >/dev/null &
    timeout 60 "$1" 127.0.0.1:7777 </dev/null | grep -c "seat 0 heaves" >/dev/null || fail "the guest saw no pull"
    wait $! || fail "the host did not finish its match"
}

# blocks LANGUAGE [N]: those code blocks of "Bring your own game", or only the Nth.
blocks() {
    awk -v opening="\`\`\`$1" -v wanted="${2:-0}" '
        /^```/ { inside = $0 == opening; count += inside; next }
        inside && (!wanted || count == wanted)' "$work/twinwell/docs/bring-your-own-game.md"
}

# with_change OLD NEW EXPECTED ARGUMENT...: with that change, the tutorial's program must fail and say EXPECTED.
with_change() {
    sed -i "s/$1/$2/" src/lib.rs
    verdict=$(cargo run --quiet -- "${@:4}" 2>&1) && fail "$4 passes with \"$2\""
    [[ $verdict == *"$3"* ]] || fail "with \"$2\", $4 gave: $verdict"
    blocks rust 1 >src/lib.rs
}

if [[ ${1:-} == --try || ${1:-} == --tug ]]; then
    "${1#--}" "$2"
    exit
fi

script=$(realpath "$0")
checkout=$(realpath "$(dirname "$script")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Debug builds in the checkout's target folder reuse the dependencies that the tests compiled.
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$checkout/target}")
export CARGO_TARGET_DIR CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
# The synthesiser is slow to optimise, and nothing here listens to it.
install=(cargo install --quiet --debug --locked --config profile.dev.package.twinwell-audio.opt-level=0)

step "A repository of the files as they are now"
git init --quiet "$work/twinwell"
cd "$work/twinwell"
git --git-dir="$PWD/.git" -C "$checkout" --work-tree=. add --all
git -c user.name=check -c user.email=check@example.org -c commit.gpgsign=false commit --quiet --message Check
git checkout --quiet .

step "Install from the packages"
# Installing builds them all at once, where verifying would build their dependencies for each.
cargo package --quiet --locked --workspace --no-verify --target-dir "$work/packed"
mkdir "$work/packages"
cd "$work/packages"
patches=()
for package in "$work"/packed/package/twinwell*.crate; do
    folder=$(basename "$package" .crate)
    tar xzf "$package"
    if grep -qx "publish = false" "$folder/Cargo.toml"; then continue; fi
    [[ -s $folder/README.md ]] || fail "$folder has no readme"
    cmp --quiet "$folder/LICENSE" "$checkout/LICENSE" || fail "$folder has no licence"
    patches+=(--config "patch.crates-io.${folder%-*}.path='$PWD/$folder'")
done
"${install[@]}" --root "$work/from-packages" --path twinwell-[0-9]* "${patches[@]}"

step "Install from git"
"${install[@]}" --root "$work/from-git" --git "file://$work/twinwell" twinwell

step "Follow \"Bring your own game\""
cd "$work"
cargo new --quiet --vcs none tug
cd tug
mkdir examples
blocks toml >>Cargo.toml
blocks rust 1 >src/lib.rs
blocks rust 2 >src/main.rs
blocks rust 3 >examples/online.rs
# So that it has the versions that are tested.
cp ../twinwell/Cargo.lock .
blocks sh | sh -e
with_change 'between(1, 3)' 'between(1, 4)' FAIL verify replays
with_change 'strength >= 30' 'strength > 0' overflow fuzz
cargo build --quiet --example online
unshare -rn "$script" --tug "$CARGO_TARGET_DIR/debug/examples/online"
cargo run --quiet -- diff host.twr guest.twr
cd ..

# Nothing may be read from the sources at run time.
rm -rf packages twinwell
for origin in packages git; do
    step "Try the binary from $origin"
    unshare -rn "$script" --try "$work/from-$origin/bin/twinwell"
done

step "Passed"
