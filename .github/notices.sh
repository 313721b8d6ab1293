#!/usr/bin/env bash
# Prints the licence notices of all that is built into a package, by default on any platform. It needs jq.
# usage: .github/notices.sh PACKAGE [TARGET]
set -euo pipefail
cd "$(dirname "$0")/.."

linked=$(cargo tree --locked --package "${1:?usage: $0 PACKAGE [TARGET]}" --target "${2:-all}" \
    --edges normal,no-proc-macro --prefix none --format '{p}' | cut -d ' ' -f 1,2)
packages=$(cargo metadata --locked --format-version 1 | jq -r --arg linked "$linked" '
    ($linked | split("\n")) as $linked | .packages[] | "\(.name) v\(.version)" as $name
    | select($name | IN($linked[]))
    | [$name, (.manifest_path | rtrimstr("/Cargo.toml")), .license // "see its files",
       (.authors + [.repository // empty] | join(", "))] | @tsv')

echo "Twinwell holds the following software and fonts, each with its licence, authors and source."
echo "The notices that they come with follow the list. One that has none is used under the standard"
echo "text of its licence, which is among them."
echo
declare -A holders first_file
digests=()
while IFS=$'\t' read -r name folder licence makers; do
    echo "$name: $licence. $makers"
    # The root package's folder is the whole checkout.
    [[ $folder == "$PWD" ]] && continue
    while read -r digest file; do
        [[ -v first_file[$digest] ]] || digests+=("$digest")
        first_file[$digest]=$file
        holders[$digest]+="${holders[$digest]:+, }$name"
    done < <(find -L "$folder" -type f -regextype posix-extended ! -name '*.rs' -iregex \
        '.*/(((un)?licen[cs]e|copying|copyright|notice)[^/]*|(licenses|fonts)/[^/]*\.txt)' \
        -exec sha256sum {} + | sort)
done <<<"$packages"

for digest in "${digests[@]}"; do
    printf '\n\n======== %s\n\n' "${holders[$digest]}"
    cat "${first_file[$digest]}"
done
