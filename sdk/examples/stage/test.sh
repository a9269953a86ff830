#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

hame plugin check "$plugin" --module ideation
mkdir repo evaluation
echo 1 >repo/value
echo 'Objective  Raise the value.' >brief.md
cat >agent.sh <<'END'
case $HAME_MODULE in
  ideation) echo 'Add one.' ;;
  implementation) echo $(($(cat value) + 1)) >value ;;
  feedback) echo '{"valid": true, "stop": false, "feedback": "Fine."}' >"$HAME_OUTPUT" ;;
esac
END
cat >evaluation/evaluate.sh <<'END'
echo "score: $(cat value)"
END
hame build --brief brief.md --repo repo --evaluation evaluation --output campaign --maximize \
  --host command --host-option run="sh $PWD/agent.sh" --unconfined --budget-experiments 3 \
  --stage ideation="example" --json | grep '"move": "explore"'
