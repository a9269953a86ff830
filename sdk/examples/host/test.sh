#!/bin/sh
# test.sh HAME PLUGIN: uses the plugin as a user would, in a new home.
set -eu
program=$1 plugin=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
hame() { env -i PATH="$PATH" HOME="$scratch" "$program" --plugin "$plugin" "$@"; }

# A stand-in for the CLI. With the real one, run `hame plugin check PLUGIN --live`.
cat >acme <<'END'
#!/bin/sh
echo '{"type": "done", "session": "s1", "text": "Hello.", "tokens": {"in": 12, "out": 3}}'
END
chmod +x acme
hame harness new plain
hame harness run plain 'Greet me.' --host "example" --host-option program="$PWD/acme" --unconfined |
  grep -x Hello.
