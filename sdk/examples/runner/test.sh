#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

# The score is the evaluator's own niceness, and the agent does nothing.
mkdir evaluation
cat >evaluation/evaluate.sh <<'END'
echo "niceness: $(nice)"
END
echo 'Objective  Be nice.' >brief.md
hame build --brief brief.md --evaluation evaluation --output campaign --maximize --unconfined \
  --host command --host-option run=true --budget-experiments 1 --runner "example"
grep '"score": 19' campaign/.kapso/solution.json
