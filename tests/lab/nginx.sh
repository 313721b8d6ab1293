#!/usr/bin/env bash
# docs/nginx.conf terminates TLS, keeps each room on one relay, and spreads rooms over two.

example=$(realpath "$(dirname "$0")/../../docs/nginx.conf")
# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$(dirname "$0")/lib.sh"

readonly ROOMS=16
need nginx openssl curl

add_host left internet 10.0.1
add_host right internet 10.0.2
start_relay relay-1 127.0.0.1:3536
start_relay relay-2 127.0.0.1:3537

certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@" 2>>openssl.log
}
certificate -subj /CN=lab-ca -keyout ca.key -out ca.pem
certificate -subj "/CN=$SERVER" -keyout privkey.pem -out fullchain.pem -CA ca.pem -CAkey ca.key \
    -addext "subjectAltName=IP:$SERVER" -addext basicConstraints=CA:FALSE

sed -e "s|/etc/letsencrypt/live/relay.example.org|$work|" -e "s|/var/log/nginx|$work|" \
    "$example" >site.conf
cat >nginx.conf <<END
daemon off;
master_process off;
user root;
pid nginx.pid;
events {}
http {
    $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
    include site.conf;
}
END
start nginx internet nginx -p "$work" -c nginx.conf -e stderr
expect_port nginx 443

# websocket NAME HOST ROOM: stays in a room over TLS, and logs the frames that the relay sends.
websocket() {
    start "$1" "$2" curl -isSN --http1.1 --noproxy '*' --cacert ca.pem "https://$SERVER/$3" \
        -H 'Connection: Upgrade' -H 'Upgrade: websocket' -H 'Sec-WebSocket-Version: 13' \
        -H "Sec-WebSocket-Key: $(openssl rand -base64 16)"
    expect_log "$1" "101 Switching Protocols"
    expect_log "$1" IdAssigned
}
open_rooms() { curl -fsS --noproxy '*' "http://127.0.0.1:$1/health" | jq .rooms; }

for ((room = 0; room < ROOMS; room++)); do
    websocket "first-$room" left "room$room"
    websocket "second-$room" right "room$room"
    expect_log "first-$room" NewPeer
    rm "first-$room.log" "second-$room.log"
done
one=$(open_rooms 3536) other=$(open_rooms 3537)
((one > 0 && other > 0 && one + other == ROOMS)) || fail "$ROOMS rooms became $one and $other"
say "over wss://, every pair met; the relays hold $one and $other rooms"

# ann names the authority in her settings. For bob it is the system's, which OpenSSL's variable moves.
mkdir home-ann
cp ca.pem home-ann/own.pem
echo 'online.certificate_authority = "own.pem"' >home-ann/settings.toml
peer ann left duel secure --relay "wss://$SERVER" --ice none --name ann
SSL_CERT_FILE=$work/ca.pem peer bob right duel secure --relay "wss://$SERVER" --ice none --name bob
expect_play ann bob
forfeit bob ann
say "a duel is played over wss://, with the authority trusted in either way"

peer cat left duel untrusted --relay "wss://$SERVER" --ice none
expect_exit cat 1
has_logged cat online.certificate_authority || fail "cat did not say how to trust the certificate"
say "an untrusted certificate is refused: $(tail -n 1 cat.log)"
