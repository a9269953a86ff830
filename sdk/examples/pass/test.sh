#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

for city in Oslo Lima; do
  echo '{"steps": [{"tool": "log_in", "args": {"as": "bot"}, "result": "ok"},' \
    '{"tool": "book", "args": {"city": "'$city'"}, "result": "ok"}], "outcome": {"reward": 1}}'
done >log.jsonl
hame capture import log.jsonl --capture trips
hame compile trips --replace staticize="example" --out trips.jdsl
hame package inspect trips.jdsl >listing
shows() { grep "$1" listing || { echo "the package does not show $1" && false; }; }
shows 'log_in(as="bot")'
shows 'the episodes part here'
