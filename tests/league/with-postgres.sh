#!/usr/bin/env bash
# Runs a command with a new PostgreSQL server, whose URL is in LEAGUE_TEST_POSTGRES. It needs Debian's
# postgresql package. The server listens only on loopback, and is deleted afterwards.
set -euo pipefail

programs=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)
export PATH=$programs:$PATH
folder=$(mktemp -d)
# PostgreSQL refuses to run as root.
as_owner=()
if ((EUID == 0)); then
    chown postgres "$folder"
    as_owner=(runuser -u postgres --)
fi
postgres_tool() { (cd "$folder" && "${as_owner[@]}" "$programs/$1" --pgdata "$folder/data" "${@:2}" >/dev/null); }

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
trap 'postgres_tool pg_ctl stop --mode immediate; rm -rf "$folder"' EXIT
postgres_tool initdb --username postgres --auth trust --encoding UTF8 --no-sync
postgres_tool pg_ctl start --wait --log "$folder/log" --options "-h 127.0.0.1 -p $port -k $folder -N 200"

LEAGUE_TEST_POSTGRES=postgres://postgres@127.0.0.1:$port/postgres "$@"
