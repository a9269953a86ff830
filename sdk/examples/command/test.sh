#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

hame "example" runner | grep -x local
