#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

printf 'CALL\te1\tfind\t{"name": "Noor"}\tC7\nCALL\te1\tbill\t{"id": "C7"}\tpaid\n' >calls.log
hame plugin check "$plugin" --sample calls.log
printf 'CALL\te1\trefund\t{"id": "C7"}\tdone\n' >later.log
hame capture import calls.log later.log --capture mine
hame capture export mine | grep '"tool":"bill","args":{"id":"C7"},"result":"paid".*"refund"'
