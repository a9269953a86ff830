#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

mkdir -p question/signatures
echo '{"name": "question"}' >question/manifest.json
echo '{"root": {"type": "predict", "signature": "mood"}}' >question/behavior.json
echo '{"id": "mood", "output": {"name": "mood", "schema": {"type": "string", "enum": ["calm", "cross"]}}}' \
  >question/signatures/mood.json
hame package pack question
hame package run question.jdsl --model any --model-plugin "example" | grep 'mood  *"calm"'
